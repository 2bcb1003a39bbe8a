// How a load's source was read, and the lines that were set aside.
import { html } from "../dom.js";
import { absence, counted, countText, valueNode } from "../format.js";
import { table } from "../table.js";
import { facts, flag, note, section } from "../widgets.js";

/** @param {Load} load */
function skippedLines({ skipped, skipped_count: total = 0 }) {
  const lines = table(
    [
      new Set(skipped.map(({ file }) => file)).size > 1 && {
        name: "File",
        cell: ({ file }) => file,
      },
      { name: "Line", kind: "number", cell: ({ line }) => countText(line) },
      {
        name: "Why",
        kind: "why",
        cell: ({ reason, is_rejected: isRejected }) =>
          isRejected ? flag("error", `rejected: ${reason}`) : flag("note", reason),
      },
      {
        name: "Text",
        kind: "line",
        cell: ({ text }) => (text === undefined ? absence("left out") : valueNode(text)),
      },
    ],
    skipped,
    10,
  );
  return [
    html("h3", "", `${counted(total, "line")} set aside`),
    lines,
    total > skipped.length &&
      note(`These are ${skipped.length} of them. The view assay_skipped has them all.`),
  ];
}

/** @param {Load} load */
export function readingSection(load) {
  const options = load.options.map((option) => `--${option.replace("=", " ")}`).join(" ");
  const { rejected_count: rejected, short_row_count: short } = load;
  return section(
    "How it was read",
    html(
      "div",
      "prose",
      facts([
        ["Source", html("code", "", load.source)],
        [
          "Imported",
          load.imported_from && ["from the SSIS results in ", html("code", "", load.imported_from)],
        ],
        ["Layout", load.layout && html("code", "", load.layout)],
        ["Options", options && html("code", "", options)],
        ["Isolation", load.isolation],
        [
          "Short rows",
          short ? `${counted(short, "row")} ended early, and the missing cells are null` : "",
        ],
        [
          "Set aside",
          !load.skipped.length &&
            (rejected ? `${counted(rejected, "line")} rejected` : load.layout && "no lines"),
        ],
      ]),
    ),
    load.skipped.length > 0 && skippedLines(load),
  );
}
