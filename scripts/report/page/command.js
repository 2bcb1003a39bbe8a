// The `assay rows` command behind a figure, for a POSIX shell.
import { visible } from "./dom.js";
import { isStandIn } from "./format.js";
import { countOf, isNumeric, report, titleOf } from "./model.js";

/** @param {string} word */
function shellWord(word) {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word)) return word;
  const isPlain = visible(word) === word && !word.includes("\n");
  // Where double quotes are safe, they serve on Windows too.
  if (isPlain && !/["$`\\!]/.test(word)) return `"${word}"`;
  if (isPlain) return `'${word.replace(/'/g, "'\\''")}'`;
  // Pasted as they are, controls would act on the terminal.
  const bytes = Array.from(new TextEncoder().encode(word), (byte) => {
    const character = String.fromCharCode(byte);
    return /[\w ]/.test(character) ? character : `\\x${byte.toString(16).padStart(2, "0")}`;
  });
  return `$'${bytes.join("")}'`;
}

/**
 * @param {Drill} drill
 * @returns {string | undefined} Nothing if no command line can hold it.
 */
export function commandOf({ load, column, options }) {
  if (!options || load.columns.some((other) => other.is_name_hidden)) return undefined;
  const [option, argument] = options;
  const names =
    column === undefined || option === "--where" ? [titleOf(load)] : [titleOf(load), column];
  const rest = [
    ...(/^-/.test(argument) ? [`${option}=${argument}`] : options),
    ...["--limit", "all"],
    ...(report.about.workbench ? ["--db", report.about.workbench] : []),
  ];
  const words = names.some((name) => /^-/.test(name))
    ? [...rest, "--", ...names]
    : [...names, ...rest];
  const isUnspellable = words.some((word) => word.includes("\0"));
  return isUnspellable ? undefined : `assay rows ${words.map(shellWord).join(" ")}`;
}

/** @param {Column} column */
function sqlName({ name }) {
  return name.includes("]") ? `"${name.replace(/"/g, '""')}"` : `[${name}]`;
}

/**
 * SQL that compares a column of numbers, dates or times with a value.
 * @param {Column} column
 * @param {string} operator
 * @param {string} value
 */
function sqlComparison(column, operator, value) {
  const name = sqlName(column);
  if (!isNumeric(column)) return `${name} ${operator} '${value}'`;
  // The typed view holds a number as text where a double would lose digits.
  if (column.type === "float") return `${name} + 0 ${operator} ${value}`;
  const isLong = Number(countOf(column, "precision")) > 15;
  return isLong
    ? `decimal_compare(${name}, '${value}') ${operator} 0`
    : `${name} ${operator} ${value}`;
}

/**
 * The options for a column's rows from one value to under another. Either may be missing.
 * @param {Column} column
 * @param {string | undefined} low
 * @param {string | undefined} high
 */
export function rangeOptions(column, low, high) {
  const terms = [low && sqlComparison(column, ">=", low), high && sqlComparison(column, "<", high)];
  return ["--where", terms.filter(Boolean).join(" AND ") || `${sqlName(column)} NOTNULL`];
}

/**
 * The options for a value as the profile lists it.
 * @param {Stat} value
 */
export function valueOptions(value) {
  return typeof value === "string" && !isStandIn(value) ? ["--value", value] : undefined;
}

/**
 * The same for an extreme or for zero, which is canonical even where values go by their spelling.
 * @param {Column} column
 * @param {Stat} value
 */
export function canonicalOptions(column, value) {
  if (column.equality !== "text" || column.type === "text") return valueOptions(value);
  const isComparable =
    typeof value === "string" && (isNumeric(column) || /date|time/.test(String(column.type)));
  return isComparable ? ["--where", sqlComparison(column, "=", value)] : undefined;
}
