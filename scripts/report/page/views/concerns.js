// What needs attention in a snapshot, in one form for the overview, the dataset and the column.
import { html, joined } from "../dom.js";
import { drillLink, registerDrill } from "../drill.js";
import { counted, countText, percentOfText } from "../format.js";
import { nameOf, significantChanges, verdictOf } from "../model.js";
import { address, columnLink, snapshotLink } from "../routes.js";
import { flag, icon, showSome } from "../widgets.js";
import { changeText } from "./comparison.js";
import { violationsLink } from "./constraints.js";

/**
 * @typedef {object} Concern
 * @property {"error" | "change" | "warning"} level
 * @property {Snapshot} snapshot
 * @property {string[]} columns
 * @property {() => Content} text
 * @property {() => Content} [link]
 */

/** @type {[Concern["level"], string, string][]} The most serious first. */
export const CONCERN_KINDS = [
  ["error", "failure", "Failed checks"],
  ["change", "significant change", "Significant changes"],
  ["warning", "warning", "Warnings"],
];

/**
 * @param {Snapshot} snapshot
 * @param {Finding} finding
 * @returns {Drill}
 */
export function findingDrill(snapshot, finding) {
  const { rule, columns, rows, result } = finding;
  const isNameShared = snapshot.findings?.some((other) => other !== finding && other.rule === rule);
  return {
    snapshot,
    title: `${columns.length ? columns.join(", ") : snapshot.dataset}: ${rule}`,
    count: finding.failed_count,
    column: columns[0],
    marked: columns,
    options: ["--rule", isNameShared && finding.line ? `${rule}:${finding.line}` : rule],
    rows,
    result,
    hides_result: finding.hides_result,
  };
}

/**
 * @param {Snapshot} snapshot
 * @returns {Concern[]}
 */
function failures(snapshot) {
  return snapshot.findings.flatMap((finding, place) => {
    const level = verdictOf(finding);
    if (level === "pass") return [];
    const rowsLink = finding.has_rows
      ? registerDrill(`finding-${place}`, findingDrill(snapshot, finding))
      : undefined;
    const text = () => [
      !finding.is_built_in && [html("b", "", finding.rule), ": "],
      finding.message,
    ];
    return [
      {
        level,
        snapshot,
        columns: finding.columns,
        text,
        link: () => rowsLink && drillLink(rowsLink, "rows"),
      },
    ];
  });
}

/**
 * Rejected lines count as a failure, unless a rejected_lines rule has judged them.
 * @param {Snapshot} snapshot
 * @returns {Concern[]}
 */
function rejections(snapshot) {
  const count = snapshot.rejected_count;
  if (!count || snapshot.findings.some(({ kind }) => kind === "rejected_lines")) return [];
  return [
    {
      level: "error",
      snapshot,
      columns: [],
      text: () => `${counted(count, "line")} rejected at loading`,
    },
  ];
}

/**
 * @param {Snapshot} snapshot
 * @returns {Concern[]}
 */
function drift(snapshot) {
  if (snapshot.is_missing) {
    return [
      {
        level: "change",
        snapshot,
        columns: [],
        text: () => "missing from the latest load of its folder or database",
      },
    ];
  }
  return significantChanges(snapshot).map((change) => ({
    level: "change",
    snapshot,
    columns: change.column === undefined ? [] : [change.column],
    text: () => changeText(snapshot, change),
    link: () => {
      const query =
        change.column === undefined ? "" : `?${new URLSearchParams({ column: change.column })}`;
      return html("a", { href: address("changes", nameOf(snapshot)) + query }, "compare");
    },
  }));
}

/**
 * @param {Snapshot} snapshot
 * @returns {Concern[]}
 */
function orphans(snapshot) {
  return snapshot.references.flatMap((reference) => {
    const { breach_count: count, checked_count: checked, columns } = reference;
    if (!count) return [];
    const rowsLink = violationsLink(snapshot, reference);
    const amount = `${counted(count, "orphan")} (${percentOfText(count, checked)})`;
    const text = () => `${amount}, not found in ${reference.parent_dataset}`;
    return [
      {
        level: "warning",
        snapshot,
        columns,
        text,
        link: () => rowsLink && drillLink(rowsLink, "rows"),
      },
    ];
  });
}

/** @param {Snapshot} snapshot */
export function concernsOf(snapshot) {
  const all = [
    ...failures(snapshot),
    ...rejections(snapshot),
    ...drift(snapshot),
    ...orphans(snapshot),
  ];
  return CONCERN_KINDS.flatMap(([level]) => all.filter((concern) => concern.level === level));
}

/**
 * A count for each kind.
 * @param {Concern[]} concerns
 */
export function concernFlags(concerns) {
  return CONCERN_KINDS.map(([level, noun]) => {
    const count = concerns.filter((concern) => concern.level === level).length;
    return (
      count > 0 && html("span", { "data-tip": counted(count, noun) }, flag(level, countText(count)))
    );
  });
}

/**
 * @param {Concern[]} concerns
 * @param {"report" | "snapshot" | "column"} scope The view that shows the list.
 */
export function concernList(concerns, scope) {
  const list = html("ul", `concerns of-${scope}`);
  const more = showSome(list, concerns, 6, ({ level, snapshot, columns, text, link }) => {
    const names = joined(
      columns.map((name) => columnLink(snapshot, name)),
      ", ",
    );
    const place = joined(
      [scope === "report" && snapshotLink(snapshot), names.length > 0 && names],
      " › ",
    );
    return html(
      "li",
      "",
      icon(level),
      scope !== "column" && html("span", "place", place.length ? place : "the table"),
      html("span", "text", text()),
      html("span", "way", link && link()),
    );
  });
  return [list, more];
}
