// A column's values from the 1st to the 99th percentile. It shows what a long tail hides in a
// histogram.
import { svg } from "../dom.js";
import { realText } from "../format.js";
import { across, plot, slot } from "./plot.js";
import { distance, tickText } from "./scale.js";

const LABELLED_PERCENTILES = [1, 10, 25, 50, 75, 90, 99];

/**
 * @param {string} name
 * @param {(number | string)[]} percentiles From 0 to 100.
 */
export function percentileChart(name, percentiles) {
  const height = 130;
  const inner = percentiles.slice(1, 100);
  const xOf = (/** @type {number} */ i) => (i + 0.5) / inner.length;
  const levels = inner.map(
    (value) => distance(value, inner[0]) / distance(inner[98], inner[0]) || 0,
  );
  const yOf = (/** @type {number} */ i) => height * (1 - levels[i]);
  const marks = inner.map((value, i) => [
    i > 0 &&
      svg("line", {
        class: "trend",
        x1: across(xOf(i - 1)),
        x2: across(xOf(i)),
        y1: yOf(i - 1),
        y2: yOf(i),
      }),
    // The statistics list the main percentiles, so the keyboard need not stop at all 99.
    slot(
      {
        from: i / inner.length,
        to: (i + 1) / inner.length,
        height,
        tip: `percentile ${i + 1}\n${value}`,
        skipsFocus: true,
      },
      [],
    ),
  ]);
  const xTicks = LABELLED_PERCENTILES.map((rank) => ({ at: xOf(rank - 1), label: String(rank) }));
  /** @type {import("./plot.js").Tick[]} */
  const yTicks = [];
  for (const rank of [1, 99, 50, 90, 75, 95, 10]) {
    const [at, value] = [levels[rank - 1], percentiles[rank]];
    if (yTicks.every((tick) => Math.abs(tick.at - at) > 0.13)) {
      yTicks.push({ at, label: typeof value === "number" ? realText(value) : tickText(value) });
    }
  }
  return plot({ xTitle: "percentile", yTitle: name, xTicks, yTicks, height }, marks);
}
