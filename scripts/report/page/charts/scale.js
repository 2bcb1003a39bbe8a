// Converts values to positions on an axis.

const TEMPORAL = /^(?:(\d+)-(\d\d)-(\d\d))? ?(?:(\d\d):(\d\d):([\d.]+))?$/;
const MAX_TICK_LENGTH = 14;
const PLAIN_NUMBER = /^(-?\d+)(?:\.(\d+))?$/;

/**
 * Dates and times count in milliseconds.
 * @param {string} text
 */
function magnitude(text) {
  const parts = TEMPORAL.exec(text);
  if (!parts) return Number(text);
  const [year, month, day, hour, minute, second] = parts.slice(1).map((part) => Number(part || 0));
  return (
    new Date(0).setUTCFullYear(year, month - 1, day) + 1000 * (3600 * hour + 60 * minute + second)
  );
}

/**
 * Long numbers may differ only in digits that a double lacks, so they are subtracted exactly.
 * @param {Stat} value
 * @param {Stat} origin
 * @returns {number} NaN if either is not a number, a date or a time.
 */
export function distance(value, origin) {
  const [a, b] = [PLAIN_NUMBER.exec(String(value)), PLAIN_NUMBER.exec(String(origin))];
  if (!a || !b) return magnitude(String(value)) - magnitude(String(origin));
  const scale = Math.max((a[2] || "").length, (b[2] || "").length);
  const [first, second] = [a, b].map(([, whole, part = ""]) =>
    BigInt(whole + part.padEnd(scale, "0")),
  );
  return Number(`${first - second}e-${scale}`);
}

/**
 * A few round numbers, from 0 to one at or above the greatest.
 * @param {number} greatest
 * @param {number} finest The smallest step.
 */
export function roundTicks(greatest, finest) {
  const rough = Math.max(greatest / 5, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * Number([1, 2, 5, 10].find((factor) => factor * power >= rough));
  return Array.from({ length: Math.max(Math.ceil(greatest / step), 1) + 1 }, (_, i) => i * step);
}

/**
 * Leaves out the time at midnight, and the seconds at a whole minute.
 * @param {string} edge
 */
function edgeText(edge) {
  return edge.replace(/ 00:00:00$/, "").replace(/(\d\d:\d\d):00$/, "$1");
}

/**
 * On an axis, a long number gets an exponent, or else keeps its last digits. Tooltips have all.
 * @param {string} value
 */
export function tickText(value) {
  if (value.length <= MAX_TICK_LENGTH || !PLAIN_NUMBER.test(value)) return edgeText(value);
  const digits = value.replace(/\D/g, "").replace(/^0+|0+$/g, "");
  return digits.length <= 6 ? Number(value).toExponential() : `…${value.slice(-8)}`;
}

/**
 * @param {string} low
 * @param {string} high
 */
export function rangeText(low, high) {
  return `${edgeText(low)} to under ${edgeText(high)}`;
}

/**
 * A column's bins with both their edges.
 * @param {Column} column
 */
export function binsOf({ bins = [], bins_end: end = "", type }) {
  return bins.map(([low, count, rows], index) => {
    const high = index + 1 < bins.length ? bins[index + 1][0] : end;
    const width = distance(high, low);
    const isSingle = width === (type === "date" ? 864e5 : type === "integer" && 1);
    const label = isSingle ? edgeText(low) : rangeText(low, high);
    return { low, high, count, rows, isSingle, label };
  });
}
