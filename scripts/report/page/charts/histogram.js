// Rows counted by value or by length.
import { rangeOptions } from "../command.js";
import { html, svg } from "../dom.js";
import { registerDrill } from "../drill.js";
import { countText, plainText, rowsText } from "../format.js";
import { countOf, isKnown, statOf, sumOf } from "../model.js";
import { across, plot, slot, thinned } from "./plot.js";
import { binsOf, distance, roundTicks, tickText } from "./scale.js";

/** @typedef {{count: number, tip: string, link?: Attributes}} Bar */

const MIN_BAR_HEIGHT = 2; // so that one row in a million shows
const MIN_SLOTS = 6; // a few bars stay in the middle, and do not fill the chart
const QUARTILES = [
  ["min_value", "minimum"],
  ["q1", "first quartile"],
  ["median", "median"],
  ["q3", "third quartile"],
  ["max_value", "maximum"],
];

/**
 * @param {Bar[]} bars
 * @param {{xTitle: string, ticks: import("./plot.js").Tick[], height: number}} axes
 * @param {(place: (fraction: number) => number) => Content} [drawBelow]
 */
function barChart(bars, { xTitle, ticks, height }, drawBelow) {
  const levels = roundTicks(Math.max(...bars.map(({ count }) => count)), 1);
  const top = levels[levels.length - 1];
  const width = 1 / Math.max(bars.length, MIN_SLOTS);
  const place = (/** @type {number} */ fraction) => 0.5 + (fraction - 0.5) * width * bars.length;
  const marks = bars.map(({ count, tip, link }, i) => {
    const from = place(i / bars.length);
    const size = count && Math.max((height * count) / top, MIN_BAR_HEIGHT);
    const bar = {
      class: "bar",
      x: across(from + 0.04 * width),
      width: across(0.92 * width),
      y: height - size,
      height: size,
    };
    return slot({ from, to: from + width, height, tip, link }, svg("rect", bar));
  });
  const xTicks = thinned(ticks).map(({ at, label }) => ({ at: place(at), label }));
  const yTicks = levels.map((level) => ({ at: level / top, label: countText(level) }));
  const below = drawBelow && drawBelow(place);
  return plot({ xTitle, yTitle: "rows", xTicks, yTicks, height, gap: below ? 22 : 0 }, [
    marks,
    below,
  ]);
}

/**
 * A box from the first quartile to the third, on a line from the minimum to the maximum.
 * @param {Column} column
 * @param {(value: Stat) => number} place
 * @param {number} y
 */
export function quartileBox(column, place, y, kind = "", name = "") {
  const values = QUARTILES.map(([statistic]) => statOf(column, statistic)).filter(isKnown);
  const places = values.map(place);
  if (values.length < QUARTILES.length || !places.every(Number.isFinite)) return undefined;
  const [min, q1, median, q3, max] = places;
  const tip = name + QUARTILES.map(([, word], i) => `${word} ${plainText(values[i])}`).join("\n");
  return svg(
    "g",
    { class: `quartiles ${kind}`, "data-tip": tip, "aria-label": tip, role: "img", tabindex: 0 },
    svg("rect", { class: "slot", width: "100%", y: y - 8, height: 16 }),
    svg("line", { x1: across(min), x2: across(max), y1: y, y2: y }),
    svg("rect", { class: "box", x: across(q1), width: across(q3 - q1), y: y - 5, height: 10 }),
    svg("line", { class: "median", x1: across(median), x2: across(median), y1: y - 7, y2: y + 7 }),
  );
}

/**
 * @param {Snapshot} snapshot
 * @param {Column} column
 */
export function histogram(snapshot, column) {
  const height = 190;
  const bins = binsOf(column);
  const bars = bins.map(({ low, high, count, rows, label }, i) => {
    // An outer edge may not be a valid date. It is left out, unless infinities lie beyond it.
    const isClosed = Boolean(countOf(column, "infinite_count"));
    const options = rangeOptions(
      column,
      i > 0 || isClosed ? low : undefined,
      i + 1 < bins.length || isClosed ? high : undefined,
    );
    const drill = {
      snapshot,
      title: `${column.name}: ${label}`,
      count,
      rows,
      options,
      column: column.name,
    };
    return {
      count,
      tip: `${label}\n${rowsText(count, snapshot.row_count)}`,
      link: registerDrill(`bin-${i}`, drill),
    };
  });
  const shift = bins[0].isSingle ? 0.5 : 0;
  const edges = [...bins.map(({ low }) => low), ...(shift ? [] : [String(column.bins_end)])];
  const ticks = edges.map((edge, i) => ({ at: (i + shift) / bins.length, label: tickText(edge) }));
  /** @param {Stat} value */
  const fractionAt = (value) => {
    const i = Math.max(bins.filter(({ low }) => distance(value, low) >= 0).length - 1, 0);
    return (
      (i + shift + distance(value, bins[i].low) / distance(bins[i].high, bins[i].low)) / bins.length
    );
  };
  const xTitle = column.unit ? `${column.name} (${column.unit})` : column.name;
  return barChart(bars, { xTitle, ticks, height }, (place) =>
    quartileBox(column, (value) => place(fractionAt(value)), height + 16),
  );
}

/**
 * @param {Snapshot} snapshot
 * @param {Column} column
 */
export function lengthChart(snapshot, column) {
  const entries = column.lengths || [];
  const [min, max] = [entries[0][0], entries[entries.length - 1][0]];
  const listed = sumOf(entries.map(([, count]) => count));
  const isWhole = listed + Number(countOf(column, "null_count")) === snapshot.row_count;
  // Lengths that no value has are gaps, unless there would be little else to see.
  const lengths =
    max - min < 60
      ? Array.from({ length: max - min + 1 }, (_, i) => min + i)
      : entries.map(([length]) => length);
  const bars = lengths.map((length) => {
    const [, count, rows] = entries.find((entry) => entry[0] === length) || [length, 0];
    const size = count || isWhole ? rowsText(count, snapshot.row_count) : "not listed";
    const title = `${column.name}: length ${length}`;
    const link = registerDrill(`length-${length}`, {
      snapshot,
      column: column.name,
      title,
      count,
      rows,
      options: ["--length", String(length)],
    });
    return {
      count,
      link,
      tip: `length ${length}\n${size}`,
    };
  });
  const ticks = lengths.map((length, i) => ({
    at: (i + 0.5) / lengths.length,
    label: String(length),
  }));
  return barChart(bars, { xTitle: "length in characters", ticks, height: 120 });
}

/**
 * The histogram in a line of a table, or else the most common values.
 * @param {Snapshot} snapshot
 * @param {Column} column
 */
export function sparkline(snapshot, column) {
  const height = 22;
  const items = column.bins
    ? binsOf(column)
    : (column.values || [])
        .slice(0, 12)
        .map(([value, count]) => ({ label: plainText(value), count }));
  const counts = items.map(({ count }) => count);
  const top = Math.max(...counts);
  if (!column.bins && top <= 1) return items.length > 1 && html("span", "absent", "no repeats");
  const width = 1 / Math.max(items.length, 12);
  const bars = items.map(({ label, count }, i) => {
    const size = count && Math.max((height * count) / top, 1.5);
    return svg(
      "g",
      { "data-tip": `${label}\n${rowsText(count, snapshot.row_count)}` },
      svg("rect", { class: "slot", x: across(i * width), width: across(width), height }),
      svg("rect", {
        class: column.bins ? "bar" : "bar ranked",
        x: across(i * width),
        width: across((column.bins ? 0.9 : 0.6) * width),
        y: height - size,
        height: size,
      }),
    );
  });
  return svg(
    "svg",
    {
      class: "spark",
      height,
      role: "img",
      "aria-label": column.bins ? "histogram" : "most common values",
    },
    bars,
  );
}
