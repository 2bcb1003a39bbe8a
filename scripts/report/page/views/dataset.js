// One load: its columns, some rows, its keys, and how it was read.
import { sparkline } from "../charts/histogram.js";
import { html, joined } from "../dom.js";
import { drillLink, offerDrill, rowGrid } from "../drill.js";
import {
  absence,
  countNode,
  counted,
  countText,
  figureNode,
  isStandIn,
  momentText,
  rowsText,
  shareText,
  unknown,
  valueNode,
} from "../format.js";
import { countOf, isKnown, nameOf, report, statOf } from "../model.js";
import { address, columnLink } from "../routes.js";
import { table } from "../table.js";
import { blank, facts, heading, meter, note, section, tag, tiles } from "../widgets.js";
import { concernFlags, concernList, concernsOf } from "./concerns.js";
import { constraintSections } from "./constraints.js";
import { readingSection } from "./reading.js";
import { originOf } from "./tree.js";

/**
 * @param {Load} load
 * @param {Column} column
 */
export function roleTags(load, { name }) {
  return [
    (load.primary_key || []).includes(name) && tag("key"),
    load.references.some(({ columns }) => columns.includes(name)) && tag("foreign key"),
  ];
}

/**
 * @param {Load} load
 * @param {Column} column
 */
export function nullsOffer(load, column) {
  const count = countOf(column, "null_count");
  const drill = {
    load,
    column: column.name,
    title: `${column.name}: null`,
    count,
    options: ["--nulls"],
    rows: column.rows && column.rows.nulls,
  };
  return offerDrill(`${load.columns.indexOf(column)}-nulls`, drill);
}

/**
 * @param {Load} load
 * @param {Column} column
 * @param {Attributes | undefined} offer
 */
function nullBar(load, column, offer) {
  const count = countOf(column, "null_count");
  if (!isKnown(count)) return unknown();
  if (!load.row_count) return countText(count);
  const bar = meter(count / load.row_count, `null in ${rowsText(count, load.row_count)}`, "nulls");
  return html(
    "span",
    "with-meter",
    bar,
    html("span", "", count ? drillLink(offer, shareText(count, load.row_count)) : absence("none")),
  );
}

/**
 * Its range, or else its commonest values.
 * @param {Load} load
 * @param {Column} column
 */
function gist(load, column) {
  const [least, most] = [statOf(column, "min_value"), statOf(column, "max_value")];
  const [shortest, longest] = [countOf(column, "min_length"), countOf(column, "max_length")];
  if (column.is_masked) {
    const kind = html("small", "", ` ${column.personal}`);
    return [html("span", "masked", "personal data, masked"), kind];
  }
  if (column.type === "empty") return absence(load.row_count ? "always null" : "no values");
  const values = column.values || [];
  if (
    isKnown(least) &&
    isKnown(most) &&
    (!values.length || !["text", "boolean"].includes(String(column.type)))
  ) {
    return least === most
      ? figureNode(column, least)
      : [figureNode(column, least), html("small", "", " to "), figureNode(column, most)];
  }
  const [commonest] = column.patterns || [];
  if (!values.length && column.hides_rare && commonest && isStandIn(`‹${commonest[0]}›`)) {
    return valueNode(`‹${commonest[0]}›`);
  }
  if (!values.length) {
    return (
      isKnown(shortest) &&
      absence(`${shortest === longest ? "" : `${shortest} to `}${longest} characters`)
    );
  }
  /** @param {Entry<Datum>} entry */
  const common = ([value, count]) => [
    valueNode(value),
    count > 1 && html("small", "", ` ${shareText(count, load.row_count)}`),
  ];
  return joined(
    [...values.slice(0, 3).map(common), Number(countOf(column, "distinct_count")) > 3 && "…"],
    ", ",
  );
}

/**
 * @param {Load} load
 * @param {import("./concerns.js").Concern[]} concerns
 */
function columnTable(load, concerns) {
  const items = load.columns.map((column, place) => ({
    column,
    place,
    offer: nullsOffer(load, column),
  }));
  const about = (/** @type {Column} */ { name }) =>
    concerns.filter(({ columns }) => columns.includes(name));
  return table(
    [
      {
        name: "#",
        kind: "number ordinal",
        cell: ({ place }) => place + 1,
        order: ({ place }) => place,
      },
      {
        name: "Column",
        kind: "name",
        cell: ({ column }) =>
          joined(
            [
              columnLink(load, column.name),
              ...roleTags(load, column),
              html("span", "flags", concernFlags(about(column))),
            ],
            " ",
          ),
        order: ({ column }) => column.name,
      },
      {
        name: "Type",
        cell: ({ column }) => [
          column.type || unknown(),
          column.declared_type && html("small", "", ` ${column.declared_type}`),
        ],
        order: ({ column }) => column.type,
      },
      {
        name: "Nulls",
        kind: "number",
        cell: ({ column, offer }) => nullBar(load, column, offer),
        order: ({ column }) => countOf(column, "null_count"),
      },
      {
        name: "Distinct",
        kind: "number",
        cell: ({ column }) => countNode(countOf(column, "distinct_count")),
        order: ({ column }) => countOf(column, "distinct_count"),
      },
      items.some(({ column }) => column.bins || column.values) && {
        name: "Shape",
        kind: "shape",
        cell: ({ column }) => sparkline(load, column),
      },
      { name: "Values", kind: "gist", cell: ({ column }) => html("div", "", gist(load, column)) },
    ],
    items,
    200,
  );
}

/** @param {Load} load */
function sampleSection(load) {
  if (load.sample) {
    const size = load.sample.length === 1 ? "row" : counted(load.sample.length, "row");
    const remark = `The first ${size}, as spelled in the source.`;
    return section("Sample rows", rowGrid(load, load.sample), note(remark));
  }
  if (!report.about.with_rows && !load.is_redacted && load.has_rows && load.row_count) {
    const remedy = html("code", "", "assay report --with-rows");
    const text = ["This file holds no whole rows. ", remedy, " adds some."];
    return section("Sample rows", blank(text));
  }
  const why = load.is_redacted
    ? "This report holds no values of this load."
    : "The workbench has this load's profile, but not its rows.";
  return section("Sample rows", blank(load.row_count === 0 ? "The table has no rows." : why));
}

/** @param {Load} load */
function sizeTiles(load) {
  const { row_count: rows, duplicate_rows: duplicates, rejected_count: rejected } = load;
  const drill = {
    load,
    title: `${load.dataset}: rows that are alike in every column`,
    options: ["--duplicates"],
    rows: load.duplicates,
  };
  const nulls = load.columns.map((column) => countOf(column, "null_count"));
  const nullCount = nulls.reduce((sum = 0, count) => sum + Number(count), 0) || 0;
  return tiles([
    [
      "Rows",
      countNode(rows),
      load.is_sample && `a sample${load.listed_rows ? ` of ${countText(load.listed_rows)}` : ""}`,
    ],
    ["Columns", countText(load.columns.length)],
    Boolean(rows) &&
      nulls.every(isKnown) && [
        "Null cells",
        shareText(nullCount, Number(rows) * nulls.length),
        nullCount > 0 && countText(nullCount),
      ],
    isKnown(duplicates) && [
      "Duplicate rows",
      drillLink(duplicates ? offerDrill("duplicates", drill) : undefined, countText(duplicates)),
    ],
    Boolean(rejected) && ["Rejected lines", countNode(rejected)],
  ]);
}

/** @param {Load["metrics"]} metrics */
export function metricSection(metrics) {
  return (
    metrics.length > 0 &&
    section(
      "Metrics",
      facts(
        metrics.map(({ name, value }) => [name, isKnown(value) ? valueNode(value) : unknown()]),
      ),
    )
  );
}

/**
 * @param {Load} load
 * @returns {View}
 */
export function datasetView(load) {
  const concerns = concernsOf(load);
  const about = joined(
    [
      `Load ${load.version}${load.label ? ` (${load.label})` : ""}`,
      `${load.imported_from ? "imported from SSIS" : "loaded"} ${momentText(load.loaded_at)}`,
      load.standing && `checks: ${load.standing}`,
      load.timings && html("a", { href: address("timings", nameOf(load)) }, "timings"),
      load.history && html("a", { href: address("changes", nameOf(load)) }, "changes and history"),
    ],
    " · ",
  );
  const above = joined(
    [html("a", { href: address() }, "Overview"), ...originOf(load).map(([, name]) => name)],
    " › ",
  );
  const content = [
    heading(nameOf(load), about, html("span", "", above)),
    sizeTiles(load),
    concerns.length > 0 && section("Needs attention", concernList(concerns, "load")),
    section("Columns", html("div", "of-columns", columnTable(load, concerns))),
    !load.imported_from && sampleSection(load),
    constraintSections(load),
    metricSection(load.metrics.filter(({ column }) => column === undefined)),
    readingSection(load),
  ];
  return { title: nameOf(load), tab: "", content };
}
