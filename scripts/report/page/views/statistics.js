// A column's statistics: tiles for the main counts, and lists that follow the table of statistics.
import { canonicalOptions, rangeOptions } from "../command.js";
import { html } from "../dom.js";
import { drillLink, registerDrill } from "../drill.js";
import {
  countNode,
  countText,
  columnStatNode,
  plainText,
  percentOfText,
  percentText,
  unknown,
} from "../format.js";
import { countOf, isKnown, isNumeric, report, statisticNamed, statOf } from "../model.js";
import { facts, section, tiles } from "../widgets.js";
import { nullsLink } from "./dataset.js";

/** These are shown as tiles, and not in the lists below them. */
const IN_TILES = ["null_count", "distinct_count", "once_count", "misfit_count"];

/** These come first in their lists. The others follow in the order of the table of statistics. */
const FIRST_IN_LIST = [
  ...["mean", "stddev", "stddev_sample"],
  ...["outlier_count", "zero_count", "negative_count", "infinite_count"],
  ...["precision", "scale"],
];

const TEXT_TITLES = new Map([
  ["min_value", "First in order"],
  ["max_value", "Last in order"],
]);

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
 * @param {string} name The key of its rows in `column.rows`.
 * @param {Omit<Drill, "snapshot">} drill
 */
function statisticLink(snapshot, column, name, drill) {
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
  const [nulls, distinct, once, invalid] = IN_TILES.map((name) => countOf(column, name));
  const percentage = (/** @type {number | undefined} */ count) =>
    count ? percentOfText(count, snapshot.row_count) : "";
  const invalidLink = invalid
    ? statisticLink(snapshot, column, "misfits", {
        title: `not ${column.type}`,
        count: invalid,
        options: ["--misfits"],
      })
    : undefined;
  return tiles([
    ["Rows", countNode(snapshot.row_count), snapshot.is_sample && "a sample"],
    [
      "Nulls",
      drillLink(nulls ? nullsLink(snapshot, column) : undefined, countNode(nulls)),
      percentage(nulls),
    ],
    ["Distinct", countNode(distinct), once ? `${countText(once)} only once` : ""],
    isKnown(invalid) &&
      column.type !== "text" &&
      column.type !== "empty" && [
        statisticNamed("misfit_count").title,
        drillLink(invalidLink, countText(invalid)),
        percentage(invalid),
      ],
  ]);
}

/**
 * Returns the statistics of these kinds, in the order in which they are listed.
 * @param {string[]} kinds
 */
function statisticsOfKinds(kinds) {
  const others = report.about.statistics.filter(
    ({ name }) => !FIRST_IN_LIST.includes(name) && !IN_TILES.includes(name),
  );
  const all = [...FIRST_IN_LIST.map(statisticNamed), ...others];
  return all.filter(({ kind }) => kinds.includes(kind));
}

/**
 * Returns the name of a count's rows in the column, and the options of `assay rows` that find them.
 * Returns nothing if its rows cannot be shown.
 * @param {Column} column
 * @param {string} name
 * @returns {[string, string[] | undefined] | undefined}
 */
function rowsOfCount(column, name) {
  // Minus infinity is not counted among the negatives.
  const lowest = countOf(column, "infinite_count")
    ? String(statOf(column, "min_value"))
    : undefined;
  if (name === "outlier_count") return ["outliers", ["--outliers"]];
  if (name === "zero_count") return ["zeros", canonicalOptions(column, "0")];
  if (name === "negative_count") return ["negatives", rangeOptions(column, lowest, "0")];
  return name === "empty_count" ? ["empty", ["--value", ""]] : undefined;
}

/**
 * @param {Snapshot} snapshot
 * @param {Column} column
 * @param {Statistic} statistic
 * @param {number} count
 * @returns {Content}
 */
function rowCountNode(snapshot, column, { name, title }, count) {
  const rows = rowsOfCount(column, name);
  const link =
    rows &&
    statisticLink(snapshot, column, rows[0], {
      title: title.toLowerCase(),
      count,
      options: rows[1],
    });
  return [
    html("small", "", `${percentOfText(count, snapshot.row_count)} `),
    drillLink(link, countText(count)),
  ];
}

/**
 * A value of the column, which links to its rows. The extremes of text are named by their order.
 * @param {Snapshot} snapshot
 * @param {Column} column
 * @param {Statistic} statistic
 * @param {Datum} value
 * @returns {[Content, Content]}
 */
function valueFact(snapshot, column, statistic, value) {
  const isOrdered = isNumeric(column) || isKnown(statOf(column, "median"));
  const title = (!isOrdered && TEXT_TITLES.get(statistic.name)) || statistic.title;
  const link = statisticLink(snapshot, column, statistic.name.replace(/_value$/, ""), {
    title: `the ${title.toLowerCase()}, ${plainText(value)}`,
    options: canonicalOptions(column, value),
  });
  return [title, drillLink(link, columnStatNode(column, value))];
}

/**
 * Returns a statistic's title and its content, which is missing if it is not to be shown.
 * @param {Snapshot} snapshot
 * @param {Column} column
 * @param {Statistic} statistic
 * @returns {[Content, Content]}
 */
function statisticFact(snapshot, column, statistic) {
  const { title, kind } = statistic;
  const value = statOf(column, statistic.name);
  if (!isKnown(value) || (value === 0 && statistic.is_hidden_if_zero)) return [title, undefined];
  if (kind === "value") return valueFact(snapshot, column, statistic, /** @type {Datum} */ (value));
  if (kind === "rows")
    return [title, value && rowCountNode(snapshot, column, statistic, Number(value))];
  if (kind === "count") return [title, countText(Number(value))];
  return [title, kind === "fraction" ? percentText(Number(value)) : columnStatNode(column, value)];
}

/**
 * @param {Snapshot} snapshot
 * @param {Column} column
 */
export function statisticsSection(snapshot, column) {
  const factsOfKinds = (/** @type {string[]} */ kinds) =>
    statisticsOfKinds(kinds).map((statistic) => statisticFact(snapshot, column, statistic));
  const groups = [
    facts(factsOfKinds(["value", "percentile"])),
    facts(factsOfKinds(["number", "exact number"])),
    facts(factsOfKinds(["rows", "count", "fraction"])),
    facts([
      ...factsOfKinds(["length"]),
      ["Unit", column.unit],
      ["Read", CONVENTIONS.get(String(column.convention))],
      ["Compared by", column.equality],
      ["Collation", column.collation],
      ["Would fit", column.narrower_type],
    ]),
  ].filter((group) => group.firstChild);
  return section("Statistics", groups.length ? groups : unknown());
}
