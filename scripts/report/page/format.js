// Formatting of counts, percentages, statistics and values.
import { html } from "./dom.js";
import { isKnown, isNumeric } from "./model.js";

/** The widest decimal of a database, with its sign and point, is shown in full. */
const MAX_DIGITS = 41;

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
 * A percentage, written as app/base/display.c writes it for messages. It is shown as 0% or 100%
 * only if it is exactly that.
 * @param {number} fraction
 */
export function percentText(fraction) {
  const percent = 100 * fraction;
  if (fraction > 0 && percent < 0.1) return "<0.1%";
  if (fraction < 1 && percent > 99.9) return ">99.9%";
  const decimals = fraction > 0 && fraction < 1 && (percent < 9.95 || percent > 99) ? 1 : 0;
  // C rounds an exact half to the even digit, so that 12.5 becomes 12. toFixed would round it up.
  const scale = 10 ** decimals;
  const roundsDown = Number.isInteger(4 * percent) && (percent * scale) % 2 === 0.5;
  return `${(roundsDown ? percent - 0.5 / scale : percent).toFixed(decimals)}%`;
}

/**
 * A part as a percentage of a whole. It is empty if the whole is zero or unknown.
 * @param {number} part
 * @param {number | undefined} whole
 */
export function percentOfText(part, whole) {
  return whole ? percentText(part / whole) : "";
}

/**
 * Like "12 rows (5%)".
 * @param {number} count
 * @param {number | undefined} whole
 */
export function rowsText(count, whole) {
  return counted(count, "row") + (whole ? ` (${percentOfText(count, whole)})` : "");
}

/**
 * Rounds a double to a few digits. A short one, such as an amount, is left as it is.
 * @param {number} number
 */
export function realText(number) {
  const size = Math.abs(number);
  if (/^-?\d{1,15}(\.\d{1,4})?$/.test(String(number))) return String(number);
  if (size >= 2 ** 53 || (size > 0 && size < 1e-6)) return String(Number(number.toPrecision(6)));
  return size >= 1e5 ? String(Number(number.toFixed(1))) : ROUNDED.format(number + 0);
}

/** @param {string} timestamp In UTC, like 2027-01-31T09:30:00Z. */
export function timestampText(timestamp) {
  return `${timestamp.slice(0, 16).replace("T", " ")} UTC`;
}

/**
 * A value as plain text, for a tooltip or a title.
 * @param {Stat} value
 */
export function plainText(value) {
  if (typeof value === "object") return `${value.start}…`;
  return /^\s|\s$|^$/.test(String(value)) ? `"${value}"` : String(value);
}

/** @param {string} word Shown in grey in place of a value, like "null". */
export function absentNode(word) {
  return html("span", "absent", word);
}

export function unknown() {
  return html(
    "span",
    { class: "absent", "data-tip": "The profile does not have this." },
    "not known",
  );
}

/**
 * Text in which leading and trailing spaces and line breaks are made visible.
 * @param {string} text
 */
function markedText(text) {
  const start = text.length - text.trimStart().length;
  const end = Math.max(start, text.trimEnd().length);
  const marked = (/** @type {string} */ spaces) => spaces && html("span", "spaces", spaces);
  const lines = text.slice(start, end).split("\n");
  return [
    marked(text.slice(0, start)),
    lines.map((line, index) => [index > 0 && html("span", "break", "\n"), line]),
    marked(text.slice(end)),
  ];
}

/**
 * Whether this is the pattern that replaces a masked value.
 * @param {Cell} value
 */
export function isMaskPattern(value) {
  return typeof value === "string" && /^‹.*(\\[dp]|\[[Aa]-|\.\*).*›$/.test(value);
}

/**
 * @param {Cell | undefined} value
 * @returns {Content}
 */
export function valueNode(value) {
  if (!isKnown(value)) return absentNode("null");
  if (value === true || value === "‹masked›") return html("span", "masked", "masked");
  if (isMaskPattern(value)) {
    const tip = "Fewer than 5 rows have this value, so only its pattern is shown.";
    return html("span", { class: "masked stand-in", "data-tip": tip }, String(value).slice(1, -1));
  }
  if (value === "") return absentNode("empty");
  if (typeof value !== "object") return html("bdi", "value", markedText(String(value)));
  return [html("bdi", "value", value.start), absentNode(`… ${countText(value.length)} characters`)];
}

/**
 * A double is rounded, and has all its digits in a tooltip.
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
 * A column's statistic. A very long exact number is shortened, with all its digits in a tooltip.
 * @param {Column} column
 * @param {Stat | undefined} value
 * @returns {Content}
 */
export function columnStatNode(column, value) {
  const isLong = isNumeric(column) && typeof value === "string" && value.length > MAX_DIGITS;
  const number = isLong ? Number(value) : NaN;
  return number && Number.isFinite(number)
    ? html("span", { "data-tip": String(value) }, String(number))
    : statNode(value);
}

/** @param {number | undefined} count */
export function countNode(count) {
  return isKnown(count) ? countText(count) : unknown();
}
