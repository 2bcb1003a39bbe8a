// Figures and values in words.
import { html } from "./dom.js";
import { isKnown, isNumeric } from "./model.js";

/** The widest decimal of a database, with its sign and point, is shown in full. */
const MOST_DIGITS = 41;

const GROUPED = new Intl.NumberFormat("en-US");
const ROUNDED = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 6, useGrouping: false });

/** @param {number} count */
export function countText(count) {
  return GROUPED.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
  return `${countText(count)} ${count === 1 ? noun : plural}`;
}

/**
 * It never rounds to none or to all, unless it is.
 * @param {number} share
 */
export function percentText(share) {
  if (share > 0 && share < 0.0001) return "<0.01%";
  if (share < 1 && share > 0.9999) return ">99.99%";
  if (share === 0 || share === 1) return `${100 * share}%`;
  return `${(100 * share).toFixed(share < 0.01 || (share > 0.99 && share < 1) ? 2 : 1)}%`;
}

/**
 * Empty where there is no whole to speak of.
 * @param {number} part
 * @param {number | undefined} whole
 */
export function shareText(part, whole) {
  return whole ? percentText(part / whole) : "";
}

/**
 * Like "12 rows (5%)".
 * @param {number} count
 * @param {number | undefined} whole
 */
export function rowsText(count, whole) {
  return counted(count, "row") + (whole ? ` (${shareText(count, whole)})` : "");
}

/**
 * A double to a few digits, unless it is short as it is, like an amount.
 * @param {number} number
 */
export function realText(number) {
  const size = Math.abs(number);
  if (/^-?\d{1,15}(\.\d{1,4})?$/.test(String(number))) return String(number);
  if (size >= 2 ** 53 || (size > 0 && size < 1e-6)) return String(Number(number.toPrecision(6)));
  return size >= 1e5 ? String(Number(number.toFixed(1))) : ROUNDED.format(number + 0);
}

/** @param {string} moment In UTC, like 2027-01-31T09:30:00Z. */
export function momentText(moment) {
  return `${moment.slice(0, 16).replace("T", " ")} UTC`;
}

/**
 * For a tip or a title.
 * @param {Stat} value
 */
export function plainText(value) {
  if (typeof value === "object") return `${value.start}…`;
  return /^\s|\s$|^$/.test(String(value)) ? `"${value}"` : String(value);
}

/** @param {string} word What stands in for a value. */
export function absence(word) {
  return html("span", "absent", word);
}

export function unknown() {
  return html("span", { class: "absent", "data-tip": "The profile does not tell." }, "not known");
}

/**
 * Spaces at its ends, and line breaks, are marked.
 * @param {string} text
 */
function spelling(text) {
  const start = text.length - text.trimStart().length;
  const end = Math.max(start, text.trimEnd().length);
  const marked = (/** @type {string} */ spaces) => spaces && html("span", "spaces", spaces);
  const lines = text.slice(start, end).split("\n");
  return [
    marked(text.slice(0, start)),
    lines.map((line, place) => [place > 0 && html("span", "break", "\n"), line]),
    marked(text.slice(end)),
  ];
}

/**
 * Whether it is the pattern of a value that was left out.
 * @param {Cell} value
 */
export function isStandIn(value) {
  return typeof value === "string" && /^‹.*(\\[dp]|\[[Aa]-|\.\*).*›$/.test(value);
}

/**
 * @param {Cell | undefined} value
 * @returns {Content}
 */
export function valueNode(value) {
  if (!isKnown(value)) return absence("null");
  if (value === true || value === "‹masked›") return html("span", "masked", "masked");
  if (isStandIn(value)) {
    const tip = "Fewer than 5 rows have this value, so its pattern stands in.";
    return html("span", { class: "masked stand-in", "data-tip": tip }, String(value).slice(1, -1));
  }
  if (value === "") return absence("empty");
  if (typeof value !== "object") return html("bdi", "value", spelling(String(value)));
  return [html("bdi", "value", value.start), absence(`… ${countText(value.length)} characters`)];
}

/**
 * A double is rounded, and has all its digits in a tip.
 * @param {Stat | undefined} value
 * @returns {Content}
 */
export function statNode(value) {
  if (!isKnown(value)) return unknown();
  if (typeof value !== "number") return valueNode(value);
  const text = realText(value);
  return html("span", { "data-tip": text !== String(value) && String(value) }, text);
}

/**
 * A column's figure. Exact numbers come with all their digits, which may be hundreds of zeros.
 * @param {Column} column
 * @param {Stat | undefined} value
 * @returns {Content}
 */
export function figureNode(column, value) {
  const isLong = isNumeric(column) && typeof value === "string" && value.length > MOST_DIGITS;
  const number = isLong ? Number(value) : NaN;
  return number && Number.isFinite(number)
    ? html("span", { "data-tip": String(value) }, String(number))
    : statNode(value);
}

/** @param {number | undefined} count */
export function countNode(count) {
  return isKnown(count) ? countText(count) : unknown();
}
