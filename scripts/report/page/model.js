// The report's data, and ways to look things up in it.

const reportJson = /** @type {HTMLElement} */ (document.getElementById("report"));

/** @type {{about: About, snapshots: Snapshot[]}} */
export const report = JSON.parse(String(reportJson.textContent));
reportJson.remove();

/**
 * @template T
 * @param {T | null | undefined} value
 * @returns {value is T}
 */
export function isKnown(value) {
  return value !== undefined && value !== null;
}

/**
 * @template T, Key
 * @param {T[]} items
 * @param {(item: T) => Key} keyOf
 * @returns {Map<Key, T[]>}
 */
export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups
      .set(key, groups.get(key) || [])
      .get(key)
      .push(item);
  }
  return groups;
}

/** @param {number[]} numbers */
export function sumOf(numbers) {
  return numbers.reduce((sum, number) => sum + number, 0);
}

const BY_NAME = new Intl.Collator("en", { numeric: true });

/**
 * @param {string} a
 * @param {string} b
 */
export function compareNames(a, b) {
  return BY_NAME.compare(a, b);
}

report.snapshots.sort((a, b) => compareNames(a.dataset, b.dataset) || a.version - b.version);

const snapshotsByDataset = groupBy(report.snapshots, (snapshot) => snapshot.dataset.toLowerCase());

/** @param {SnapshotHeader} snapshot */
export function titleOf(snapshot) {
  return `${snapshot.dataset}@${snapshot.version}`;
}

/**
 * The dataset's name, with the version if the report has several snapshots of that dataset.
 * @param {Snapshot} snapshot
 */
export function nameOf(snapshot) {
  const siblings = snapshotsByDataset.get(snapshot.dataset.toLowerCase()) || [];
  return siblings.length > 1 ? titleOf(snapshot) : snapshot.dataset;
}

/**
 * @param {string} name Like "orders" or "orders@3".
 * @returns {Snapshot | undefined}
 */
export function findSnapshot(name) {
  const [dataset, version] = name.toLowerCase().split("@");
  const snapshots = snapshotsByDataset.get(dataset) || [];
  return version
    ? snapshots.find((snapshot) => String(snapshot.version) === version)
    : snapshots[snapshots.length - 1];
}

/**
 * @param {Snapshot} snapshot
 * @param {string | undefined} name
 */
export function findColumn(snapshot, name) {
  return snapshot.columns.find((column) => column.name === name);
}

const statisticsByName = new Map(
  report.about.statistics.map((statistic) => [statistic.name, statistic]),
);

/** @param {string} name As in assay_columns. */
export function statisticNamed(name) {
  return /** @type {Statistic} */ (statisticsByName.get(name));
}

/**
 * @param {Column} column
 * @param {string} name As in assay_columns.
 * @returns {Stat | undefined}
 */
export function statOf(column, name) {
  const value = column.statistics[statisticNamed(name).index];
  return value === null ? undefined : value;
}

/**
 * A statistic that is a count.
 * @param {Column} column
 * @param {string} name
 */
export function countOf(column, name) {
  return /** @type {number | undefined} */ (statOf(column, name));
}

/** @param {Column} column */
export function isNumeric(column) {
  return ["integer", "decimal", "float"].includes(String(column.type));
}

/** @param {Snapshot} snapshot */
export function significantChanges(snapshot) {
  return snapshot.comparison
    ? snapshot.comparison.changes.filter((change) => change.is_significant)
    : [];
}

/**
 * @param {Finding} finding
 * @returns {"pass" | "warning" | "error"}
 */
export function verdictOf(finding) {
  if (finding.passed) return "pass";
  return finding.severity === "error" ? "error" : "warning";
}
