// A column's single figures.
import { canonicalOptions, rangeOptions } from "../command.js";
import { html } from "../dom.js";
import { drillLink, registerDrill } from "../drill.js";
import {
  countNode,
  countText,
  columnStatNode,
  plainText,
  percentOfText,
  unknown,
} from "../format.js";
import { countOf, isKnown, isNumeric, statOf } from "../model.js";
import { facts, section, tiles } from "../widgets.js";
import { nullsLink } from "./dataset.js";

const ORDER_STATISTICS = [
  ["p1", "1st percentile"],
  ["p5", "5th percentile"],
  ["q1", "First quartile"],
  ["median", "Median"],
  ["q3", "Third quartile"],
  ["p95", "95th percentile"],
  ["p99", "99th percentile"],
];
const MOMENT_STATISTICS = [
  ["mean", "Mean"],
  ["stddev", "Standard deviation"],
  ["stddev_sample", "Sample deviation"],
  ["sum_value", "Sum"],
  ["skewness", "Skewness"],
  ["kurtosis", "Excess kurtosis"],
];
const FORM_STATISTICS = [
  ["precision", "Precision"],
  ["scale", "Scale"],
  ["min_length", "Least length"],
  ["mean_length", "Mean length"],
  ["max_length", "Greatest length"],
];
const CONVENTIONS = new Map(
  Object.entries({
    comma: "with a decimal comma",
    dmy: "with the day first",
    mdy: "with the month first",
    code: "as a code, not a number",
  }),
);

/**
 * @param {Snapshot} snapshot
 * @param {Column} column
 * @param {string} name Of its rows in the column.
 * @param {Omit<Drill, "snapshot">} drill
 */
function figureOffer(snapshot, column, name, drill) {
  const rows = column.rows && column.rows[name];
  return registerDrill(name, {
    snapshot,
    rows,
    column: column.name,
    ...drill,
    title: `${column.name}: ${drill.title}`,
  });
}

/**
 * @param {Snapshot} snapshot
 * @param {Column} column
 */
export function countTiles(snapshot, column) {
  const [nulls, distinct, once, misfits] = ["null", "distinct", "once", "misfit"].map((name) =>
    countOf(column, `${name}_count`),
  );
  const share = (/** @type {number | undefined} */ count) =>
    count ? percentOfText(count, snapshot.row_count) : "";
  const misfitOffer = misfits
    ? figureOffer(snapshot, column, "misfits", {
        title: `not ${column.type}`,
        count: misfits,
        options: ["--misfits"],
      })
    : undefined;
  return tiles([
    ["Rows", countNode(snapshot.row_count), snapshot.is_sample && "a sample"],
    [
      "Nulls",
      drillLink(nulls ? nullsLink(snapshot, column) : undefined, countNode(nulls)),
      share(nulls),
    ],
    ["Distinct", countNode(distinct), once ? `${countText(once)} only once` : ""],
    isKnown(misfits) &&
      column.type !== "text" &&
      column.type !== "empty" && [
        "Misfits",
        drillLink(misfitOffer, countText(misfits)),
        share(misfits),
      ],
  ]);
}

/**
 * @param {Snapshot} snapshot
 * @param {Column} column
 * @returns {[Content, Content][]}
 */
function specialCounts(snapshot, column) {
  // Minus infinity is not counted among the negatives.
  const lowest = countOf(column, "infinite_count")
    ? String(statOf(column, "min_value"))
    : undefined;
  /** @type {[string, string, string?, string[]?][]} */
  const kinds = [
    ["outlier_count", "Outliers", "outliers", ["--outliers"]],
    ["zero_count", "Zeros", "zeros", canonicalOptions(column, "0")],
    ["negative_count", "Negatives", "negatives", rangeOptions(column, lowest, "0")],
    ["infinite_count", "Infinite"],
    ["empty_count", "Empty", "empty", ["--value", ""]],
    ["blank_count", "Only spaces"],
    ["padded_count", "Spaces at an end"],
    ["garbled_count", "Garbled"],
  ];
  return kinds.map(([figure, title, name, options], place) => {
    const count = countOf(column, figure);
    // Of the first three, none is worth knowing too.
    if (!count) return [title, place < 3 && count];
    const rowsLink = name
      ? figureOffer(snapshot, column, name, { title: title.toLowerCase(), count, options })
      : undefined;
    return [
      title,
      [
        html("small", "", `${percentOfText(count, snapshot.row_count)} `),
        drillLink(rowsLink, countText(count)),
      ],
    ];
  });
}

/**
 * @param {Snapshot} snapshot
 * @param {Column} column
 */
export function statisticsSection(snapshot, column) {
  /** @type {(pair: string[]) => [Content, Content]} */
  const line = ([figure, name]) => [
    name,
    isKnown(statOf(column, figure)) && columnStatNode(column, statOf(column, figure)),
  ];
  /** @type {(name: string, title: string) => [Content, Content]} */
  const extreme = (name, title) => {
    const value = /** @type {Datum | undefined} */ (statOf(column, `${name}_value`));
    if (!isKnown(value)) return [title, undefined];
    const rowsLink = figureOffer(snapshot, column, name, {
      title: `the ${title.toLowerCase()}, ${plainText(value)}`,
      options: canonicalOptions(column, value),
    });
    return [title, drillLink(rowsLink, columnStatNode(column, value))];
  };
  const isOrdered = isNumeric(column) || isKnown(statOf(column, "median"));
  const groups = [
    facts([
      extreme("min", isOrdered ? "Minimum" : "First in order"),
      ...ORDER_STATISTICS.map(line),
      extreme("max", isOrdered ? "Maximum" : "Last in order"),
    ]),
    facts(MOMENT_STATISTICS.map(line)),
    facts(specialCounts(snapshot, column)),
    facts([
      ...FORM_STATISTICS.map(line),
      ["Unit", column.unit],
      ["Read", CONVENTIONS.get(String(column.convention))],
      ["Compared by", column.equality],
      ["Collation", column.collation],
      ["Would fit", column.narrower_type],
    ]),
  ].filter((group) => group.firstChild);
  return section("Statistics", groups.length ? groups : unknown());
}
