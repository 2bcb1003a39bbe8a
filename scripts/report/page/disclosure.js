// What a reader should know before passing the file on: what it holds, and what is masked.
import { html, joined } from "./dom.js";
import { counted, momentText } from "./format.js";
import { nameOf, report, sumOf } from "./model.js";

/** @param {Column} column */
function hidesValues(column) {
  return column.is_masked || column.hides_rare;
}

/** @param {Load[]} loads Those that have values. */
function contents(loads) {
  if (!loads.length) return "This file holds no values of the data: only names, counts and forms.";
  const hiding = loads.filter((load) => load.columns.some(hidesValues)).length;
  const masked = sumOf(loads.map((load) => load.columns.filter((c) => c.is_masked).length));
  const all = "sample values of the data: common, rare and extreme ones, and statistics";
  const common = "counts, patterns, statistics of measures, and values that at least 5 rows have";
  return joined(
    [
      `This file holds ${hiding ? common : all}.`,
      hiding > 0 &&
        hiding < loads.length &&
        "Of tables without personal data, it holds rare and extreme values too.",
      report.about.with_rows ? "It has whole sample rows." : "It has no whole rows.",
      report.about.shows_personal && "Personal data is not masked.",
      !report.about.shows_personal && !hiding && "No personal data was found.",
      masked > 0 && `Personal data is masked in ${counted(masked, "column")}.`,
    ],
    " ",
  );
}

/**
 * What is left out of one load, if anything.
 * @param {Load} load
 */
function omissions(load) {
  const columns = load.is_redacted ? [] : load.columns;
  const masked = columns.filter((column) => column.is_masked);
  // A measure keeps its statistics and extremes, as the text above the list says.
  const rare = columns.filter((c) => c.hides_rare && !c.bins).map(({ name }) => name);
  const sentences = [
    masked.length > 0 &&
      `Masked: ${masked.map(({ name, personal }) => `${name} (${personal})`).join(", ")}.`,
    rare.length > 0 && `Rare values left out: ${rare.join(", ")}.`,
    load.columns.some((column) => column.is_name_hidden) &&
      "Its first row may be data, so its columns go by their numbers.",
  ].filter(Boolean);
  const text = sentences.join(" ");
  return text && html("li", "", html("b", "", nameOf(load)), " ", text);
}

export function disclosure() {
  const text = contents(report.loads.filter((load) => !load.is_redacted));
  const items = report.loads.map(omissions).filter(Boolean);
  const list = [html("summary", "", text), html("ul", "", items)];
  return html(
    "div",
    "disclosure",
    items.length ? html("details", { open: items.length <= 3 }, list) : html("span", "", text),
    html("span", "", `Written ${momentText(report.about.written_at)}`),
  );
}
