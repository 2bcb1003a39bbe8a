// How a snapshot's source was read, and the lines that were rejected or ignored.
import { html } from "../dom.js";
import { absentNode, counted, countText, valueNode } from "../format.js";
import { table } from "../table.js";
import { facts, flag, note, section } from "../widgets.js";

/** @param {Snapshot} snapshot */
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
        cell: ({ text }) => (text === undefined ? absentNode("left out") : valueNode(text)),
      },
    ],
    skipped,
    10,
  );
  return [
    html("h3", "", `${counted(total, "line")} rejected or ignored`),
    lines,
    total > skipped.length &&
      note(`These are ${skipped.length} of them. The view assay_skipped has them all.`),
  ];
}

/** @param {Snapshot} snapshot */
export function readingSection(snapshot) {
  const options = snapshot.options.map((option) => `--${option.replace("=", " ")}`).join(" ");
  const { rejected_count: rejected, short_row_count: short } = snapshot;
  return section(
    "How it was read",
    html(
      "div",
      "prose",
      facts([
        ["Source", html("code", "", snapshot.source)],
        [
          "Imported",
          snapshot.imported_from && [
            "from the SSIS results in ",
            html("code", "", snapshot.imported_from),
          ],
        ],
        ["Layout", snapshot.layout && html("code", "", snapshot.layout)],
        ["Options", options && html("code", "", options)],
        ["Isolation", snapshot.isolation],
        [
          "Short rows",
          short ? `${counted(short, "row")} ended early, and the missing cells are null` : "",
        ],
        ["Rejected or ignored", describeUnlistedLines(snapshot, rejected)],
      ]),
    ),
    snapshot.skipped.length > 0 && skippedLines(snapshot),
  );
}

/**
 * Says how many lines were rejected, unless the page lists the lines themselves.
 * @param {Snapshot} snapshot
 * @param {number | undefined} rejected
 */
function describeUnlistedLines(snapshot, rejected) {
  if (snapshot.skipped.length) return "";
  if (rejected) return `${counted(rejected, "line")} rejected`;
  return snapshot.layout ? "no lines" : "";
}
