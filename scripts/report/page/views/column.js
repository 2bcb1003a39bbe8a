// One column: its figures and its lists.
import { histogram, lengthChart } from "../charts/histogram.js";
import { percentileChart } from "../charts/percentiles.js";
import { trendCharts } from "../charts/trend.js";
import { canonicalOptions, valueOptions } from "../command.js";
import { html, joined } from "../dom.js";
import { drillLink, offerDrill } from "../drill.js";
import {
  absence,
  counted,
  countText,
  isStandIn,
  plainText,
  rowsText,
  shareText,
  statNode,
  valueNode,
} from "../format.js";
import { countOf, isKnown, nameOf, statOf, sumOf } from "../model.js";
import { address, loadLink } from "../routes.js";
import { table } from "../table.js";
import { blank, heading, meter, note, section, tag } from "../widgets.js";
import { columnComparison } from "./comparison.js";
import { concernList, concernsOf } from "./concerns.js";
import { metricSection, roleTags } from "./dataset.js";
import { countTiles, statisticsSection } from "./statistics.js";

/**
 * A list with its counts, each of which leads to its rows.
 * @param {Load} load
 * @param {Column} column
 * @param {"values" | "misfits" | "nulls" | "lowest" | "highest" | "patterns" | "lengths"} list
 * @param {string} name Of what is listed.
 */
function countTable(load, column, list, name) {
  const entries = /** @type {Entry<Stat>[]} */ (column[list] || []);
  const isOfPatterns = list === "patterns";
  const items = entries.map(([label, count, rows, example], place) => {
    const option = isOfPatterns ? "--pattern" : list === "lengths" && "--length";
    const ofValue =
      list === "lowest" || list === "highest"
        ? canonicalOptions(column, label)
        : valueOptions(label);
    const options = option ? [option, String(label)] : ofValue;
    const drill = {
      load,
      column: column.name,
      title: `${column.name}: ${option ? `${option.slice(2)} ` : ""}${plainText(label)}`,
      count,
      rows,
      options,
    };
    // In a masked column, this pattern stands for all that would spell a value.
    const isRest = (column.is_masked || column.hides_rare) && label === "(?s).*";
    const leadsNowhere = list === "nulls" || isRest || isStandIn(label);
    return {
      label,
      count,
      example,
      offer: leadsNowhere ? undefined : offerDrill(`${list}-${place + 1}`, drill),
    };
  });
  const top = Math.max(...entries.map(([, count]) => count));
  const hasBars = (list === "values" || isOfPatterns) && top > 1;
  /** @param {{label: Stat, example?: Datum}} item */
  const exampleOf = ({ label, example }) =>
    isKnown(example)
      ? valueNode(example)
      : /^(\(\?s\))?\.\*$/.test(String(label)) && absence("all others");
  return table(
    [
      {
        name,
        kind: isOfPatterns ? "label pattern" : "label",
        cell: ({ label, offer }) => drillLink(offer, valueNode(label)),
      },
      isOfPatterns &&
        items.some(({ example }) => isKnown(example)) && {
          name: "Example",
          kind: "label",
          cell: exampleOf,
        },
      hasBars && {
        name: "Rows, to scale",
        kind: "bars",
        cell: ({ count }) => meter(count / top, rowsText(count, load.row_count), "plain"),
      },
      { name: "Rows", kind: "number tight", cell: ({ count }) => countText(count) },
      Boolean(load.row_count) && {
        name: "Share",
        kind: "number tight",
        cell: ({ count }) => shareText(count, load.row_count),
      },
    ],
    items,
    10,
  );
}

/**
 * @param {Load} load
 * @param {Column} column
 * @param {number} filled Its rows that are not null.
 */
function patternList(load, column, filled) {
  if (column.patterns && column.patterns[0][1] !== null) {
    const entries = /** @type {Entry<string>[]} */ (column.patterns);
    return [
      countTable(load, column, "patterns", "Pattern"),
      remainder(entries, filled, "other patterns"),
    ];
  }
  return table(
    [
      { name: "Pattern", kind: "label pattern", cell: ([regex]) => valueNode(regex) },
      {
        name: "Share, to scale",
        kind: "bars",
        cell: (entry) => meter(entry[4] / 100, `${entry[4]}%`, "plain"),
      },
      { name: "Share", kind: "number tight", cell: (entry) => `${entry[4]}%` },
    ],
    /** @type {ImportedPattern[]} */ (column.patterns),
    10,
  );
}

/**
 * Says what a list leaves out.
 * @param {Entry<unknown>[]} entries
 * @param {number | undefined} rowCount That the whole list would account for.
 * @param {string} others
 */
function remainder(entries, rowCount, others) {
  const rest = Number(rowCount) - sumOf(entries.map(([, count]) => count));
  return rest > 0 && note(`Not listed: ${counted(rest, "row")} with ${others}.`);
}

/**
 * @param {Load} load
 * @param {Column} column
 */
function histogramSection(load, column) {
  const [q1, median, q3] = ["q1", "median", "q3"].map((name) => statOf(column, name));
  const box =
    isKnown(median) &&
    note(
      "The box spans the quartiles, ",
      html("b", "", statNode(q1)),
      " to ",
      html("b", "", statNode(q3)),
      ", and its line marks the median, ",
      html("b", "", statNode(median)),
      ".",
    );
  const middle = column.percentiles && [
    html("h3", "", "Without the far ends"),
    percentileChart(column.name, column.percentiles),
  ];
  return section("Distribution", histogram(load, column), box, middle);
}

/**
 * @param {Load} load
 * @param {Column} column
 */
function listSections(load, column) {
  const { values, misfits, lengths, patterns } = column;
  const filled = Number(load.row_count) - Number(countOf(column, "null_count"));
  const others = Number(countOf(column, "distinct_count")) - (values || []).length;
  const listed = (/** @type {"lowest" | "highest"} */ list, /** @type {string} */ name) =>
    countTable(load, column, list, name);
  return [
    column.bins && histogramSection(load, column),
    values &&
      section(
        values[0][1] > 1 ? "Frequent values" : "Values",
        countTable(load, column, "values", "Value"),
        remainder(values, filled, others > 0 ? counted(others, "other value") : "other values"),
      ),
    misfits &&
      section(
        "Misfits",
        note(`These are no ${column.type} values, and the statistics leave them out.`),
        countTable(load, column, "misfits", "Spelling"),
        remainder(misfits, countOf(column, "misfit_count"), "other misfits"),
      ),
    column.lowest &&
      others > 0 &&
      section(
        "Extremes",
        html("div", "halves", listed("lowest", "Lowest"), listed("highest", "Highest")),
      ),
    patterns && section("Patterns", patternList(load, column, filled)),
    lengths &&
      section(
        "Lengths",
        lengths.length > 1
          ? lengthChart(load, column)
          : countTable(load, column, "lengths", "Characters"),
        remainder(lengths, filled, "rarer lengths"),
      ),
  ];
}

/**
 * Why it has no values to show, if so.
 * @param {Load} load
 * @param {Column} column
 */
function lack(load, column) {
  if (load.row_count === 0) return "The table has no rows, so there is nothing to describe.";
  if (isKnown(load.row_count) && countOf(column, "null_count") === load.row_count)
    return "This column is null in every row.";
  if (load.is_redacted)
    return "This report holds no values of this load: only counts, lengths and general patterns.";
  const remedy = [html("code", "", "--show-personal"), " puts them in."];
  if (column.is_masked)
    return ["This column holds personal data, so its values are not in this file. ", remedy];
  return (
    column.hides_rare && [
      column.bins ? "Beyond its statistics and extremes, values" : "Values",
      " that fewer than 5 rows have are left out, since they could tell of one person. ",
      remedy,
    ]
  );
}

/**
 * @param {Load} load
 * @param {Column} column
 */
function neighbours(load, column) {
  /** @type {(step: number, key: string, word: (name: string) => string) => Content} */
  const link = (step, key, word) => {
    const other = load.columns[load.columns.indexOf(column) + step];
    const attributes = other && {
      href: address("dataset", nameOf(load), other.name),
      "aria-keyshortcuts": key,
      "data-tip": `Press ${key}`,
    };
    return other && html("a", attributes, word(other.name));
  };
  return html(
    "nav",
    { "aria-label": "Columns" },
    link(-1, "[", (name) => `← ${name}`),
    link(1, "]", (name) => `${name} →`),
  );
}

/**
 * @param {Load} load
 * @param {Column} column
 * @returns {View}
 */
export function columnView(load, column) {
  const { name, personal } = column;
  const concerns = concernsOf(load).filter(({ columns }) => columns.includes(name));
  const about = joined(
    [
      column.type || "type not known",
      column.declared_type &&
        `declared ${column.declared_type}${column.forbids_nulls ? " not null" : ""}`,
      `column ${load.columns.indexOf(column) + 1} of ${load.columns.length}`,
    ],
    " · ",
  );
  const above = [
    html("span", "", html("a", { href: address() }, "Overview"), " › ", loadLink(load)),
    neighbours(load, column),
  ];
  const why = lack(load, column);
  const trends = load.history ? load.history.series.filter((series) => series.column === name) : [];
  const compared = columnComparison(load, column);
  const side = [
    column.type !== "empty" && statisticsSection(load, column),
    column.nulls && section("Read as null", countTable(load, column, "nulls", "Spelling")),
    metricSection(load.metrics.filter((metric) => metric.column === name)),
  ];
  const content = [
    heading(
      name,
      [
        about,
        " ",
        joined([...roleTags(load, column), personal && tag(`personal data: ${personal}`)], " "),
      ],
      above,
    ),
    countTiles(load, column),
    concerns.length > 0 && section("Needs attention", concernList(concerns, "column")),
    why && blank(why),
    html("div", "split", html("div", "", listSections(load, column)), html("div", "", side)),
    compared && section("Against the baseline", compared),
    load.history &&
      trends.length > 0 &&
      section("History", trendCharts(trends, load.history.loads)),
  ];
  return { title: `${nameOf(load)} › ${name}`, tab: "", content };
}
