// What a reader should know before passing the file on: what it holds, and what is masked.
import { html, joined } from "./dom.js";
import { counted, timestampText } from "./format.js";
import { nameOf, report, sumOf } from "./model.js";

/** @param {Column} column */
function hidesValues(column) {
  return column.is_masked || column.hides_rare;
}

/** @param {Snapshot[]} snapshots Those that have values. */
function contents(snapshots) {
  if (!snapshots.length)
    return "This file holds no values of the data: only names, counts and patterns.";
  const hiding = snapshots.filter((snapshot) => snapshot.columns.some(hidesValues)).length;
  const masked = sumOf(
    snapshots.map((snapshot) => snapshot.columns.filter((c) => c.is_masked).length),
  );
  const all = "sample values of the data: common, rare and extreme ones, and statistics";
  const common =
    "counts, patterns, statistics of numeric amounts, and values that at least 5 rows have";
  return joined(
    [
      `This file holds ${hiding ? common : all}.`,
      hiding > 0 &&
        hiding < snapshots.length &&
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
 * What is left out of one snapshot, if anything.
 * @param {Snapshot} snapshot
 */
function omissions(snapshot) {
  const columns = snapshot.is_redacted ? [] : snapshot.columns;
  const masked = columns.filter((column) => column.is_masked);
  // A column of amounts keeps its statistics and extremes, as the text above the list says.
  const rare = columns.filter((c) => c.hides_rare && !c.bins).map(({ name }) => name);
  const sentences = [
    masked.length > 0 &&
      `Masked: ${masked.map(({ name, personal }) => `${name} (${personal})`).join(", ")}.`,
    rare.length > 0 && `Rare values left out: ${rare.join(", ")}.`,
    snapshot.columns.some((column) => column.is_name_hidden) &&
      "Its first row may be data, so its columns are shown by number.",
  ].filter(Boolean);
  const text = sentences.join(" ");
  return text && html("li", "", html("b", "", nameOf(snapshot)), " ", text);
}

export function disclosure() {
  const text = contents(report.snapshots.filter((snapshot) => !snapshot.is_redacted));
  const items = report.snapshots.map(omissions).filter(Boolean);
  const list = [html("summary", "", text), html("ul", "", items)];
  return html(
    "div",
    "disclosure",
    items.length ? html("details", { open: items.length <= 3 }, list) : html("span", "", text),
    html("span", "", `Written ${timestampText(report.about.written_at)}`),
  );
}
