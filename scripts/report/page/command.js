// The `assay rows` command that lists the rows behind a count, for a POSIX shell.
import { visible } from "./dom.js";
import { isMaskPattern } from "./format.js";
import { countOf, isNumeric, report, titleOf } from "./model.js";

/** @param {string} word */
function shellWord(word) {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word)) return word;
  const isPlain = visible(word) === word && !word.includes("\n");
  // Where double quotes are safe, they are preferred, since they work on Windows too.
  if (isPlain && !/["$`\\!]/.test(word)) return `"${word}"`;
  if (isPlain) return `'${word.replace(/'/g, "'\\''")}'`;
  // Control characters are escaped, since they would act on the terminal when pasted.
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
export function commandOf({ snapshot, column, options }) {
  if (!options || snapshot.columns.some((other) => other.is_name_hidden)) return undefined;
  const [option, argument] = options;
  const names =
    column === undefined || option === "--where"
      ? [titleOf(snapshot)]
      : [titleOf(snapshot), column];
  const rest = [
    ...(/^-/.test(argument) ? [`${option}=${argument}`] : options),
    ...["--limit", "all"],
    ...(report.about.workbench ? ["--db", report.about.workbench] : []),
  ];
  const words = names.some((name) => /^-/.test(name))
    ? [...rest, "--", ...names]
    : [...names, ...rest];
  const hasZeroByte = words.some((word) => word.includes("\0"));
  return hasZeroByte ? undefined : `assay rows ${words.map(shellWord).join(" ")}`;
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
 * The options that select values from `low` up to but not including `high`. Either may be missing.
 * @param {Column} column
 * @param {string | undefined} low
 * @param {string | undefined} high
 */
export function rangeOptions(column, low, high) {
  const terms = [low && sqlComparison(column, ">=", low), high && sqlComparison(column, "<", high)];
  return ["--where", terms.filter(Boolean).join(" AND ") || `${sqlName(column)} NOTNULL`];
}

/**
 * The options that select a value as the profile lists it.
 * @param {Stat} value
 */
export function valueOptions(value) {
  return typeof value === "string" && !isMaskPattern(value) ? ["--value", value] : undefined;
}

/**
 * The options that select a minimum, a maximum or zero. These are canonical values, even in a
 * column whose values are compared as raw text.
 * @param {Column} column
 * @param {Stat} value
 */
export function canonicalOptions(column, value) {
  if (column.equality !== "text" || column.type === "text") return valueOptions(value);
  const isComparable =
    typeof value === "string" && (isNumeric(column) || /date|time/.test(String(column.type)));
  return isComparable ? ["--where", sqlComparison(column, "=", value)] : undefined;
}
