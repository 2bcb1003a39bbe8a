// Each statistic over a dataset's snapshots.
import { html, joined, svg } from "../dom.js";
import { countText, timestampText, percentText, realText } from "../format.js";
import { isKnown, report } from "../model.js";
import { flag, note } from "../widgets.js";
import { across, plot, slot, thinned } from "./plot.js";
import { distance, tickText } from "./scale.js";

/**
 * History follows a count of rows as a fraction, and drops _value from a name.
 * @param {Statistic} statistic
 * @returns {[string, string]}
 */
function trendTitle({ name, kind, title }) {
  return [kind === "rows" ? name.replace(/_count$/, "_share") : name.replace(/_value$/, ""), title];
}

const TREND_NAMES = new Map([
  ...report.about.statistics.map(trendTitle),
  ["row_count", "Rows"],
  ["column_count", "Columns"],
  ["duplicate_rows", "Duplicate rows"],
  ["rejected_count", "Rejected lines"],
  ["distinct_count", "Distinct values"],
  ["distinct_share", "Distinct, as a percentage of rows"],
]);

/** @param {Series} series */
function trendName({ statistic, is_metric: isMetric }) {
  return (!isMetric && TREND_NAMES.get(statistic)) || statistic;
}

/**
 * @param {Series} series
 * @param {number | string} value
 */
function trendText(series, value) {
  if (!series.is_metric && series.statistic.endsWith("_share")) return percentText(Number(value));
  if (!series.is_metric && /_count$|_rows$/.test(series.statistic)) return countText(Number(value));
  return typeof value === "number" ? realText(value) : value;
}

/**
 * @param {Series} series
 * @param {PastSnapshot[]} snapshots
 */
function trendChart(series, snapshots) {
  const height = 70;
  const { values, unusual = [] } = series;
  const ordered = values.filter(isKnown).sort(distance);
  const [min, max] = [ordered[0], ordered[ordered.length - 1]];
  const span = distance(max, min);
  const xOf = (/** @type {number} */ i) => (i + 0.5) / snapshots.length;
  const levelOf = (/** @type {Stat} */ value) => 0.1 + 0.9 * (distance(value, min) / span || 0);
  const marks = values.map((value, i) => {
    if (!isKnown(value)) return undefined;
    const { version, label, loaded_at: loadedAt } = snapshots[i];
    const [previous, y] = [values[i - 1], height * (1 - levelOf(value))];
    const exact =
      typeof value === "number" && !series.statistic.endsWith("_share")
        ? value
        : trendText(series, value);
    const remark = unusual.includes(i) ? ", which is unusual" : "";
    const tip = `snapshot ${version}, ${label || timestampText(loadedAt)}\n${exact}${remark}`;
    return [
      isKnown(previous) &&
        svg("line", {
          class: "trend",
          x1: across(xOf(i - 1)),
          x2: across(xOf(i)),
          y1: height * (1 - levelOf(previous)),
          y2: y,
        }),
      slot({ from: i / snapshots.length, to: (i + 1) / snapshots.length, height, tip }, [
        unusual.includes(i) && svg("circle", { class: "ring", cx: across(xOf(i)), cy: y, r: 7 }),
        svg("circle", {
          class: "point",
          cx: across(xOf(i)),
          cy: y,
          r: snapshots.length > 24 ? 2 : 3,
        }),
      ]),
    ];
  });
  const xTicks = thinned(
    snapshots.map(({ version }, i) => ({ at: xOf(i), label: String(version) })),
    26,
  );
  const yTicks = [min, max].map((value) => ({
    at: levelOf(value),
    label: tickText(trendText(series, value)).replace(/(\d) \d\d:.*/, "$1"),
  }));
  const caption = html(
    "figcaption",
    "",
    trendName(series),
    unusual.length > 0 &&
      flag("warning", `unusual in snapshot ${unusual.map((i) => snapshots[i].version).join(", ")}`),
  );
  return html(
    "figure",
    "",
    caption,
    plot({ xTitle: "snapshot", yTitle: "", xTicks, yTicks, height }, marks),
  );
}

/** @param {unknown} value */
function roughly(value) {
  return /^-?\d*\.\d+$/.test(String(value)) ? Number(value).toPrecision(14) : value;
}

/**
 * A statistic that never moved needs no chart.
 * @param {Series[]} all
 * @param {PastSnapshot[]} snapshots
 */
export function trendCharts(all, snapshots) {
  // SSIS writes 15 digits, so a difference beyond those does not count.
  const isSteady = (/** @type {Series} */ { values }) =>
    new Set(values.filter(isKnown).map((value) => roughly(value))).size < 2;
  const steady = all
    .filter(isSteady)
    .map((series) => [
      `${trendName(series)} `,
      html("b", "", trendText(series, series.values.filter(isKnown)[0])),
    ]);
  return [
    html(
      "div",
      "trends",
      all.map((series) => !isSteady(series) && trendChart(series, snapshots)),
    ),
    steady.length > 0 && note("The same in every snapshot that has it: ", joined(steady, " · ")),
  ];
}
