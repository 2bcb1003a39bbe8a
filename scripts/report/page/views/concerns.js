// What needs attention in a load, in one form for the overview, the dataset and the column.
import { html, joined } from "../dom.js";
import { drillLink, offerDrill } from "../drill.js";
import { counted, countText, shareText } from "../format.js";
import { nameOf, significantChanges, verdictOf } from "../model.js";
import { address, columnLink, loadLink } from "../routes.js";
import { flag, icon, showSome } from "../widgets.js";
import { changeText } from "./comparison.js";
import { breachOffer } from "./constraints.js";

/**
 * @typedef {object} Concern
 * @property {"error" | "change" | "warning"} mood
 * @property {Load} load
 * @property {string[]} columns
 * @property {() => Content} text
 * @property {() => Content} [link]
 */

/** @type {[Concern["mood"], string, string][]} The gravest first. */
export const CONCERN_KINDS = [
  ["error", "failure", "Failed checks"],
  ["change", "significant change", "Significant changes"],
  ["warning", "warning", "Warnings"],
];

/**
 * @param {Load} load
 * @param {Finding} finding
 * @returns {Drill}
 */
export function findingDrill(load, finding) {
  const { rule, columns, rows, result } = finding;
  const hasNamesake = load.findings?.some((other) => other !== finding && other.rule === rule);
  return {
    load,
    title: `${columns.length ? columns.join(", ") : load.dataset}: ${rule}`,
    count: finding.failed_count,
    column: columns[0],
    marked: columns,
    options: ["--rule", hasNamesake && finding.line ? `${rule}:${finding.line}` : rule],
    rows,
    result,
    hides_result: finding.hides_result,
  };
}

/**
 * @param {Load} load
 * @returns {Concern[]}
 */
function failures(load) {
  return load.findings.flatMap((finding, place) => {
    const mood = verdictOf(finding);
    if (mood === "pass") return [];
    const offer = finding.has_rows
      ? offerDrill(`finding-${place}`, findingDrill(load, finding))
      : undefined;
    const text = () => [
      !finding.is_built_in && [html("b", "", finding.rule), ": "],
      finding.message,
    ];
    return [
      { mood, load, columns: finding.columns, text, link: () => offer && drillLink(offer, "rows") },
    ];
  });
}

/**
 * Rejected lines fail a load, unless a rule has its say on them.
 * @param {Load} load
 * @returns {Concern[]}
 */
function rejections(load) {
  const count = load.rejected_count;
  if (!count || load.findings.some(({ kind }) => kind === "rejected_lines")) return [];
  return [
    {
      mood: "error",
      load,
      columns: [],
      text: () => `${counted(count, "line")} rejected at loading`,
    },
  ];
}

/**
 * @param {Load} load
 * @returns {Concern[]}
 */
function drift(load) {
  if (load.is_missing) {
    return [
      {
        mood: "change",
        load,
        columns: [],
        text: () => "missing from the latest load of its folder or database",
      },
    ];
  }
  return significantChanges(load).map((change) => ({
    mood: "change",
    load,
    columns: change.column === undefined ? [] : [change.column],
    text: () => changeText(load, change),
    link: () => {
      const query =
        change.column === undefined ? "" : `?${new URLSearchParams({ column: change.column })}`;
      return html("a", { href: address("changes", nameOf(load)) + query }, "compare");
    },
  }));
}

/**
 * @param {Load} load
 * @returns {Concern[]}
 */
function orphans(load) {
  return load.references.flatMap((reference) => {
    const { breach_count: count, checked_count: checked, columns } = reference;
    if (!count) return [];
    const offer = breachOffer(load, reference);
    const amount = `${counted(count, "orphan")} (${shareText(count, checked)})`;
    const text = () => `${amount}, not found in ${reference.parent_dataset}`;
    return [
      { mood: "warning", load, columns, text, link: () => offer && drillLink(offer, "rows") },
    ];
  });
}

/** @param {Load} load */
export function concernsOf(load) {
  const all = [...failures(load), ...rejections(load), ...drift(load), ...orphans(load)];
  return CONCERN_KINDS.flatMap(([mood]) => all.filter((concern) => concern.mood === mood));
}

/**
 * A count for each kind.
 * @param {Concern[]} concerns
 */
export function concernFlags(concerns) {
  return CONCERN_KINDS.map(([mood, noun]) => {
    const count = concerns.filter((concern) => concern.mood === mood).length;
    return (
      count > 0 && html("span", { "data-tip": counted(count, noun) }, flag(mood, countText(count)))
    );
  });
}

/**
 * @param {Concern[]} concerns
 * @param {"report" | "load" | "column"} scope What the reader knows that they are about.
 */
export function concernList(concerns, scope) {
  const list = html("ul", `concerns of-${scope}`);
  const more = showSome(list, concerns, 6, ({ mood, load, columns, text, link }) => {
    const names = joined(
      columns.map((name) => columnLink(load, name)),
      ", ",
    );
    const place = joined([scope === "report" && loadLink(load), names.length > 0 && names], " › ");
    return html(
      "li",
      "",
      icon(mood),
      scope !== "column" && html("span", "place", place.length ? place : "the table"),
      html("span", "text", text()),
      html("span", "way", link && link()),
    );
  });
  return [list, more];
}
