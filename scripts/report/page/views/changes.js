// What changed since an earlier snapshot, and the history of each statistic.
import { trendCharts } from "../charts/trend.js";
import { html, joined } from "../dom.js";
import {
  absentNode,
  counted,
  countNode,
  countText,
  timestampText,
  percentText,
} from "../format.js";
import {
  findColumn,
  groupBy,
  isKnown,
  nameOf,
  report,
  significantChanges,
  titleOf,
} from "../model.js";
import { address, columnLink, snapshotLink, recall } from "../routes.js";
import { table } from "../table.js";
import { blank, flag, fold, heading, note, section, showSome, tag, tiles } from "../widgets.js";
import { changeList, changeText, columnComparison } from "./comparison.js";

/** @param {SnapshotHeader} snapshot */
function snapshotText(snapshot) {
  const when = snapshot.label || timestampText(snapshot.loaded_at);
  return `${titleOf(snapshot)} (${when}${snapshot.is_sample ? ", a sample" : ""})`;
}

/**
 * @param {number | undefined} was
 * @param {number | undefined} is
 */
function growth(was, is) {
  if (!isKnown(was) || !isKnown(is)) return "";
  if (was === is) return "as before";
  if (was === 0) return "from 0";
  return `${is > was ? "+" : "−"}${percentText(Math.abs(is - was) / was)}, from ${countText(was)}`;
}

/**
 * @param {Snapshot} snapshot
 * @param {Comparison} comparison
 */
function changeTiles(snapshot, { before, changes, more_changes: more = 0, row_changes: rows }) {
  const count = significantChanges(snapshot).length;
  return [
    tiles([
      ["Significant changes", flag(count ? "change" : "pass", countText(count))],
      ["Minor changes", countText(changes.length - count + more)],
      ["Rows", countNode(snapshot.row_count), growth(before.row_count, snapshot.row_count)],
      [
        "Columns",
        countText(snapshot.column_count),
        growth(before.column_count, snapshot.column_count),
      ],
    ]),
    rows &&
      section(
        `Rows, paired by ${rows.key_columns.join(", ")}`,
        tiles([
          ["Added", countText(rows.added)],
          ["Removed", countText(rows.removed)],
          ["Changed", countText(rows.changed)],
          ["Unchanged", countText(rows.unchanged)],
        ]),
      ),
  ];
}

/**
 * A card for each column that changed significantly, the biggest change first.
 * @param {Snapshot} snapshot
 * @param {Comparison} comparison
 */
function changeCards(snapshot, { changes, columns }) {
  const names = [...new Set(significantChanges(snapshot).map(({ column }) => column))].filter(
    isKnown,
  );
  const about = (/** @type {string | undefined} */ name) =>
    changeList(
      snapshot,
      changes.filter(({ column }) => column === name),
    );
  const cards = html("div", "");
  const more = showSome(cards, names, Math.max(20, names.indexOf(recall("column")) + 1), (name) => {
    const column = findColumn(snapshot, name);
    const title = [
      columnLink(snapshot, name),
      " ",
      column && column.is_masked && tag("personal data, masked"),
    ];
    const card = section(title, (column && columnComparison(snapshot, column)) || about(name));
    card.classList.toggle("target", name === recall("column"));
    return card;
  });
  const steady = columns
    .map(({ position }) => snapshot.columns[position - 1])
    .filter(({ name }) => !names.includes(name));
  const folds = html("div", "folds");
  const moreFolds = showSome(folds, steady, 40, (column) => {
    const minor = changes.filter((change) => change.column === column.name).length;
    const summary = [
      html("b", "", column.name),
      " ",
      minor > 0 && html("small", "", counted(minor, "minor change")),
    ];
    return fold(summary, () => columnComparison(snapshot, column));
  });
  const tableSection = about(undefined) && section("The table", about(undefined));
  const isTableChanged = significantChanges(snapshot).some(({ column }) => column === undefined);
  return [
    isTableChanged && tableSection,
    cards,
    more,
    !isTableChanged && tableSection,
    steady.length > 0 && section("Columns without a significant change", folds, moreFolds),
  ];
}

/**
 * @param {NonNullable<Snapshot["history"]>} history
 * @param {string | undefined} opened The column whose trends are expanded from the start.
 */
function historySection({ snapshots, total, series }, opened) {
  const groups = groupBy(series, ({ column }) => column);
  const folds = html("div", "folds");
  const more = showSome(
    folds,
    [...groups].filter(([name]) => isKnown(name)),
    40,
    ([name, some]) => {
      const unusual = some.filter((one) => one.unusual).length;
      const summary = [
        html("b", "", name),
        " ",
        unusual > 0 && flag("warning", `${counted(unusual, "statistic")} with unusual values`),
      ];
      return fold(summary, () => trendCharts(some, snapshots), name === opened);
    },
  );
  const list = () =>
    table(
      [
        { name: "Snapshot", kind: "number", cell: ({ version }) => version },
        {
          name: "Label",
          cell: (snapshot) => [snapshot.label, " ", Boolean(snapshot.is_sample) && tag("sample")],
        },
        { name: "Loaded", cell: (snapshot) => timestampText(snapshot.loaded_at) },
        { name: "Checks", kind: "wide", cell: ({ standing }) => standing || absentNode("none") },
      ],
      [...snapshots].reverse(),
    );
  return section(
    [
      "History ",
      html(
        "small",
        "",
        total > snapshots.length
          ? `the latest ${snapshots.length} of ${total} snapshots`
          : counted(total, "snapshot"),
      ),
    ],
    trendCharts(groups.get(undefined) || [], snapshots),
    html("div", "folds", fold(html("b", "", "The snapshots"), list)),
    groups.size > 1 && html("h3", "", "By column"),
    folds,
    more,
  );
}

/**
 * @param {Snapshot} snapshot
 * @param {boolean} isAlone
 */
function changesOfSnapshot(snapshot, isAlone) {
  const { comparison, history } = snapshot;
  const above = !isAlone && html("a", { href: address("changes") }, "All changes");
  const span = comparison
    ? `${snapshotText(comparison.before)} → ${snapshotText(snapshot)}`
    : snapshotText(snapshot);
  return [
    heading(
      ["Changes in ", report.about.is_diff ? snapshot.dataset : snapshotLink(snapshot)],
      span,
      above,
    ),
    snapshot.is_missing &&
      blank(
        flag("change", "This table is missing from the latest load of its folder or database."),
      ),
    comparison && [changeTiles(snapshot, comparison), changeCards(snapshot, comparison)],
    !comparison &&
      !snapshot.is_missing &&
      blank(
        "This snapshot has no baseline: no earlier snapshot, or only ones that failed a check.",
      ),
    history &&
      historySection(
        history,
        significantChanges(snapshot)
          .map(({ column }) => column)
          .find(isKnown),
      ),
  ];
}

/** @param {Snapshot[]} snapshots */
function changesOfAll(snapshots) {
  const countIn = (/** @type {Snapshot} */ snapshot) =>
    significantChanges(snapshot).length + Number(Boolean(snapshot.is_missing));
  /** @param {Snapshot} snapshot */
  const biggest = (snapshot) => {
    const [change] = significantChanges(snapshot);
    if (snapshot.is_missing) return "missing from the latest load of its folder or database";
    return change
      ? joined([change.column, changeText(snapshot, change)], ": ")
      : !snapshot.comparison && absentNode("no baseline");
  };
  const list = table(
    [
      {
        name: "Dataset",
        kind: "name",
        order: nameOf,
        cell: (snapshot) =>
          html("a", { href: address("changes", nameOf(snapshot)) }, nameOf(snapshot)),
      },
      {
        name: "Snapshots",
        cell: ({ comparison, version }) =>
          joined([comparison && comparison.before.version, version], " → "),
      },
      {
        name: "Rows",
        kind: "number",
        order: (snapshot) => snapshot.row_count,
        cell: (snapshot) => [
          html(
            "small",
            "",
            growth(snapshot.comparison && snapshot.comparison.before.row_count, snapshot.row_count),
          ),
          " ",
          countNode(snapshot.row_count),
        ],
      },
      {
        name: "Significant",
        kind: "number",
        order: countIn,
        cell: (snapshot) =>
          Boolean(countIn(snapshot) || snapshot.comparison) &&
          flag(countIn(snapshot) ? "change" : "pass", countText(countIn(snapshot))),
      },
      { name: "Biggest change", kind: "wide", cell: biggest },
    ],
    [...snapshots].sort((a, b) => countIn(b) - countIn(a)),
  );
  const changed = snapshots.filter(countIn).length;
  return [
    heading(
      "Changes",
      `${countText(changed)} of ${counted(snapshots.length, "dataset")} changed significantly`,
    ),
    section("Datasets", list),
  ];
}

/**
 * @param {Snapshot} [chosen]
 * @returns {View}
 */
export function changesView(chosen) {
  const snapshots = report.snapshots.filter(
    (snapshot) => snapshot.comparison || snapshot.history || snapshot.is_missing,
  );
  const snapshot = chosen || (snapshots.length === 1 ? snapshots[0] : undefined);
  if (snapshot)
    return {
      title: `Changes in ${nameOf(snapshot)}`,
      tab: "changes",
      content: changesOfSnapshot(snapshot, snapshots.length < 2),
    };
  const none = [
    heading("Changes", ""),
    blank("Each dataset has one snapshot. Once there is another, this view shows what changed."),
  ];
  const rest = report.snapshots.length - snapshots.length;
  const content = snapshots.length
    ? [
        changesOfAll(snapshots),
        rest > 0 && note(`${counted(rest, "other dataset")} with a single snapshot.`),
      ]
    : none;
  return { title: "Changes", tab: "changes", content };
}
