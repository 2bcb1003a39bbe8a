// Keys, dependencies and foreign keys, with their violations.
import { html, joined } from "../dom.js";
import { drillLink, registerDrill } from "../drill.js";
import { absentNode, counted, countText, percentText, valueNode } from "../format.js";
import { findSnapshot, isKnown, nameOf } from "../model.js";
import { address, columnLink, snapshotLink } from "../routes.js";
import { table } from "../table.js";
import { blank, flag, fold, meter, note, section, tag } from "../widgets.js";

/**
 * @param {Snapshot} snapshot
 * @param {string[]} names
 */
export function columnLinks(snapshot, names) {
  return joined(
    names.map((name) => columnLink(snapshot, name)),
    ", ",
  );
}

/** @param {Reference} reference */
export function parentLinks({
  parent_dataset: dataset,
  parent_columns: names,
  parent_version: version,
}) {
  const parent = findSnapshot(dataset);
  const age = parent &&
    version &&
    version !== parent.version && [" ", tag(`as of snapshot ${version}`)];
  return parent
    ? [snapshotLink(parent), " › ", columnLinks(parent, names), age]
    : `${dataset} › ${names.join(", ")}`;
}

/**
 * @param {Snapshot} snapshot
 * @param {Constraint | Reference} constraint
 */
export function violationsLink(snapshot, constraint) {
  const { columns, dependent, drill: options, rows, breach_count: count } = constraint;
  if (!options) return undefined;
  const names = columns.join(", ");
  const index = [...snapshot.keys, ...snapshot.dependencies, ...snapshot.references].indexOf(
    constraint,
  );
  const name = `${options[0].slice(2)}-${index}`;
  if ("parent_dataset" in constraint) {
    return registerDrill(name, {
      snapshot,
      options,
      rows,
      count,
      marked: columns,
      title: `${names}: not found in ${constraint.parent_dataset}`,
    });
  }
  if (dependent === undefined) {
    return registerDrill(name, {
      snapshot,
      options,
      rows,
      marked: columns,
      title: `${names}: rows that share their values`,
    });
  }
  return registerDrill(name, {
    snapshot,
    options,
    rows,
    count,
    marked: [...columns, dependent],
    title: `${dependent}: not the usual one for its ${names}`,
  });
}

/** @param {Constraint} constraint */
export function strengthCell({ strength }) {
  if (!isKnown(strength)) return absentNode("not measured");
  return html(
    "span",
    "with-meter",
    meter(strength, `strength ${strength}`),
    html("span", "", percentText(strength)),
  );
}

/**
 * @param {Constraint} constraint
 * @param {Attributes | undefined} rowsLink
 */
export function violationsCell({ strength, breach_count: count }, rowsLink) {
  if (strength === 1) return flag("pass", "none");
  return (
    isKnown(strength) &&
    flag("warning", drillLink(rowsLink, isKnown(count) ? countText(count) : "some"))
  );
}

/**
 * @param {Snapshot} snapshot
 * @param {Constraint} constraint
 * @param {string} summary
 */
export function violationFold(snapshot, { columns, dependent, violations = [] }, summary) {
  const draw = () =>
    table(
      [
        columns.length > 0 && {
          name: columns.join(", "),
          cell: (v) => joined(v.key_values.map(valueNode), ", "),
        },
        dependent !== undefined &&
          !snapshot.imported_from && { name: dependent, cell: (v) => valueNode(v.dependent_value) },
        {
          name: dependent === undefined ? "Rows" : "Unusual rows",
          kind: "number",
          cell: (v) => countText(v.count),
        },
        dependent !== undefined && {
          name: `Usual ${dependent}`,
          cell: (v) => [
            valueNode(v.usual_value),
            isKnown(v.usual_count) && html("small", "", ` in ${counted(v.usual_count, "row")}`),
          ],
        },
        violations.some((v) => v.first_row) && {
          name: "First row",
          kind: "number",
          cell: (v) => v.first_row,
        },
      ],
      violations,
    );
  return violations.length > 0 && fold(summary, draw);
}

/**
 * @template {Constraint} T
 * @param {Snapshot} snapshot
 * @param {T[]} constraints
 * @param {string[]} words Headings for the constraint, the violating rows, and their list.
 * @param {(constraint: T) => Content} describe
 */
function constraintTable(snapshot, constraints, [name, violationsName, worst], describe) {
  const items = constraints.map((constraint) => ({
    constraint,
    rowsLink: violationsLink(snapshot, constraint),
  }));
  return table(
    [
      {
        name,
        kind: "wide",
        cell: ({ constraint }) => [
          describe(constraint),
          " ",
          tag(constraint.remark),
          violationFold(snapshot, constraint, worst),
        ],
      },
      { name: "Strength", kind: "number", cell: ({ constraint }) => strengthCell(constraint) },
      {
        name: violationsName,
        kind: "number breaches",
        cell: ({ constraint, rowsLink }) => violationsCell(constraint, rowsLink),
      },
    ],
    items,
    8,
  );
}

/** @param {Snapshot} snapshot */
export function constraintSections(snapshot) {
  const { keys, dependencies, references, searched } = snapshot;
  const rest = (/** @type {number | undefined} */ count) =>
    count &&
    note(
      `${countText(count)} more are not in this report. `,
      html("code", "", "assay show"),
      " lists them.",
    );
  const isSearched = searched.includes("keys") || searched.includes("dependencies");
  const hint = [
    html("code", "", "assay discover"),
    " looks for composite keys, dependencies and foreign keys.",
  ];
  /** @param {Constraint} dependency */
  const arrow = ({ columns, dependent }) => [
    columns.length ? columnLinks(snapshot, columns) : absentNode("nothing"),
    " → ",
    columnLink(snapshot, String(dependent)),
  ];
  const isBare = keys.length + dependencies.length + references.length === 0;
  if (isBare && (snapshot.row_count === 0 || snapshot.imported_from)) return undefined;
  return section(
    "Keys and dependencies",
    !keys.length &&
      blank(
        searched.includes("keys") ? "No key was found." : "No single column is known to be a key.",
      ),
    keys.length > 0 &&
      constraintTable(
        snapshot,
        keys,
        ["Key", "Duplicates", "Most common duplicates"],
        ({ columns }) => columnLinks(snapshot, columns),
      ),
    rest(snapshot.more_keys),
    references.length > 0 && [
      constraintTable(
        snapshot,
        references,
        ["Foreign key", "Orphans", "Most common orphans"],
        (reference) => [columnLinks(snapshot, reference.columns), " → ", parentLinks(reference)],
      ),
      note(
        html("a", { href: address("relationships", nameOf(snapshot)) }, "See them in the diagram"),
      ),
    ],
    dependencies.length > 0 &&
      constraintTable(
        snapshot,
        dependencies,
        ["Dependency", "Violations", "Worst violations"],
        arrow,
      ),
    rest(snapshot.more_dependencies),
    !dependencies.length &&
      searched.includes("dependencies") &&
      note("No column determines another, except for what follows from keys and constants."),
    !isSearched && snapshot.has_rows && note(hint),
  );
}
