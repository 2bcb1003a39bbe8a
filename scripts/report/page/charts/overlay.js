// The distributions of two snapshots, one over the other. The earlier is a dashed outline.
import { html, svg } from "../dom.js";
import { percentText, rowsText, percentOfText, valueNode } from "../format.js";
import { isKnown, isNumeric, sumOf, titleOf } from "../model.js";
import { table } from "../table.js";
import { quartileBox } from "./histogram.js";
import { across, legend, plot, slot, spaced, thinned } from "./plot.js";
import { binsOf, distance, rangeText, roundTicks, tickText } from "./scale.js";

/** @typedef {{snapshot: SnapshotHeader, column: Column}} Side */

const OVERLAY_HEIGHT = 170;
const MAX_CELLS = 48;
const EPSILON = 1e-9; // allows for the rounding of doubles

/** @param {SnapshotHeader[]} snapshots */
function snapshotsLegend([before, now]) {
  return legend([
    ["before", titleOf(before)],
    ["after", titleOf(now)],
  ]);
}

/**
 * Chooses common bins for two snapshots. The wider bins of the two are used, and are extended on
 * both sides. If the snapshots lie far apart, several bins are merged into one.
 * @param {number[][]} edges By snapshot, as fractions of their joint range.
 */
function commonCuts(edges) {
  const widths = edges.map((some) => (some[some.length - 1] - some[0]) / (some.length - 1));
  const width = Math.max(...widths);
  const count = Math.ceil(1 / width / MAX_CELLS);
  const cuts = edges[widths.indexOf(width)].filter((_, place) => place % count === 0);
  /** @param {number} cut Moves to a nearby edge, because months differ in length. */
  const snapped = (cut) => {
    const [nearest] = edges.flat().sort((a, b) => Math.abs(a - cut) - Math.abs(b - cut));
    return Math.abs(nearest - cut) < width / 10 ? nearest : cut;
  };
  while (cuts[0] > EPSILON) cuts.unshift(snapped(cuts[0] - count * width));
  while (cuts[cuts.length - 1] < 1 - EPSILON)
    cuts.push(snapped(cuts[cuts.length - 1] + count * width));
  return cuts;
}

/**
 * The fraction of a snapshot's values in a range of the axis. A bin that is only partly in the
 * range is drawn in proportion. The tooltip counts whole bins, and so is exact.
 * @param {Side} side
 * @param {number[]} edges
 * @param {number} from
 * @param {number} to
 */
function portionOf({ snapshot, column }, edges, from, to) {
  const bins = binsOf(column).map((bin, i) => {
    const overlap = Math.min(edges[i + 1], to) - Math.max(edges[i], from);
    const part = overlap / (edges[i + 1] - edges[i]);
    // Beside the other snapshot's range, a bin can have no width at all.
    const isInside = edges[i] >= from && edges[i] < to;
    return { ...bin, part: Number.isFinite(part) ? part : Number(isInside) };
  });
  const total = sumOf(bins.map(({ count }) => count));
  const met = bins.filter(({ part }) => part > EPSILON);
  if (!met.length) return { fraction: 0, tip: `${titleOf(snapshot)}: no rows` };
  const range = met.length > 1 ? rangeText(met[0].low, met[met.length - 1].high) : met[0].label;
  return {
    fraction: sumOf(met.map(({ count, part }) => count * part)) / total,
    tip: `${titleOf(snapshot)}, ${range}: ${rowsText(sumOf(met.map(({ count }) => count)), total)}`,
  };
}

/**
 * @param {{from: number, to: number, portions: {fraction: number, tip: string}[]}[]} cells
 * @param {number} top The fraction at the top of the chart.
 */
function overlayMarks(cells, top) {
  const height = OVERLAY_HEIGHT;
  const yOf = (/** @type {number} */ fraction) =>
    height - (fraction && Math.max((height * fraction) / top, 2));
  const bars = cells.map(({ from, to, portions: [, { fraction }] }) =>
    svg("rect", {
      class: "after",
      x: across(from),
      width: across(to - from),
      y: yOf(fraction),
      height: height - yOf(fraction),
    }),
  );
  const steps = cells.map(
    ({ to, portions: [{ fraction }] }) =>
      `V${yOf(fraction)}${fraction ? `H${to}` : `M${to} ${height}`}`,
  );
  const outline = svg(
    "svg",
    { viewBox: `0 0 1 ${height}`, height, preserveAspectRatio: "none" },
    svg("path", { class: "before", d: `M0 ${height}${steps.join("")}V${height}` }),
  );
  const slots = cells.map(({ from, to, portions }) =>
    slot({ from, to, height, tip: portions.map(({ tip }) => tip).join("\n") }, []),
  );
  return [bars, outline, slots];
}

/**
 * @param {Side[]} sides
 * @returns {Content} Nothing unless both fit on one axis.
 */
export function overlaidHistograms(sides) {
  const all = sides.map(({ column }) => binsOf(column));
  // Any numbers go together, and so do "date" and "datetime".
  const kinds = new Set(
    sides.map(({ column }) => isNumeric(column) || String(column.type).slice(0, 4)),
  );
  if (all.some((bins) => !bins.length) || kinds.size > 1) return undefined;
  const texts = all.map((bins) => [...bins.map(({ low }) => low), bins[bins.length - 1].high]);
  const sorted = texts.flat().sort(distance);
  const fractionOf = (/** @type {Stat} */ value) =>
    distance(value, sorted[0]) / distance(sorted[sorted.length - 1], sorted[0]);
  const edges = texts.map((some) => some.map(fractionOf));
  if (!edges.flat().every(Number.isFinite) || edges.every((some) => some[1] - some[0] < EPSILON))
    return undefined;
  const cuts = commonCuts(edges);
  const stretch = (/** @type {number} */ fraction) =>
    (fraction - cuts[0]) / (cuts[cuts.length - 1] - cuts[0]);
  const cells = cuts.slice(1).map((to, i) => ({
    from: stretch(cuts[i]),
    to: stretch(to),
    portions: sides.map((side, place) => portionOf(side, edges[place], cuts[i], to)),
  }));
  // A whole number or a day stands in the middle of its bin.
  const shift = all.every((bins) => bins[0].isSingle) ? (edges[0][1] - edges[0][0]) / 2 : 0;
  const place = (/** @type {Stat} */ value) => stretch(fractionOf(value) + shift);
  const tickAt = (/** @type {string} */ edge) => ({ at: place(edge), label: tickText(edge) });
  const onCuts = cuts.flatMap((cut) =>
    sorted.filter((edge) => Math.abs(fractionOf(edge) - cut) < EPSILON).slice(0, 1),
  );
  const ticks = spaced([
    ...thinned(onCuts.map(tickAt)),
    ...[sorted[0], sorted[sorted.length - 1]].map(tickAt),
  ]);
  const levels = roundTicks(
    Math.max(...cells.flatMap(({ portions }) => portions.map(({ fraction }) => fraction))) -
      EPSILON,
    0.01,
  );
  const top = levels[levels.length - 1];
  const axes = {
    xTitle: sides[1].column.name,
    yTitle: "percentage of values",
    xTicks: ticks,
    yTicks: levels.map((level) => ({ at: level / top, label: `${Math.round(100 * level)}%` })),
    height: OVERLAY_HEIGHT,
    gap: 39,
  };
  const boxes = sides.map(({ snapshot, column }, side) =>
    quartileBox(
      column,
      place,
      OVERLAY_HEIGHT + 16 + 17 * side,
      side ? "" : "earlier",
      `${titleOf(snapshot)}\n`,
    ),
  );
  return [
    plot(axes, [overlayMarks(cells, top), boxes]),
    snapshotsLegend(sides.map(({ snapshot }) => snapshot)),
  ];
}

/**
 * @param {string} name Of what is listed.
 * @param {Pair[]} pairs
 * @param {SnapshotHeader[]} snapshots
 */
export function overlaidBars(name, pairs, snapshots) {
  /** @type {(pair: Pair, side: number) => number | null} */
  const countIn = (pair, side) => (side ? pair[2] : pair[1]);
  /** @type {(pair: Pair, side: number) => number} */
  const fractionIn = (pair, side) =>
    Number(countIn(pair, side)) / (snapshots[side].row_count || Infinity);
  const top = Math.max(...pairs.flatMap((pair) => [fractionIn(pair, 0), fractionIn(pair, 1)]));
  /** @type {(pair: Pair, side: number, word: typeof percentOfText) => string} */
  const textIn = (pair, side, word) => {
    const count = countIn(pair, side);
    return isKnown(count)
      ? word(count, snapshots[side].row_count) || rowsText(count, undefined)
      : "not listed";
  };
  /** @param {Pair} pair */
  const bars = (pair) => {
    const tip = snapshots
      .map((snapshot, side) => `${titleOf(snapshot)}: ${textIn(pair, side, rowsText)}`)
      .join("\n");
    const bar = (/** @type {number} */ side) =>
      fractionIn(pair, side) > 0 &&
      svg("rect", {
        class: side ? "after" : "before",
        width: across(Math.max(fractionIn(pair, side) / top, 0.005)),
        y: side ? 4 : 1,
        height: side ? 10 : 16,
      });
    return svg(
      "svg",
      { class: "paired", height: 18, role: "img", "data-tip": tip, "aria-label": tip },
      bar(1),
      bar(0),
    );
  };
  /** @type {(side: number) => import("../table.js").Field<Pair>} */
  const fractions = (side) => ({
    name: side ? "Now" : "Before",
    kind: "number",
    cell: (pair) =>
      html("span", countIn(pair, side) ? "" : "absent", textIn(pair, side, percentOfText)),
  });
  const list = table(
    [
      {
        name,
        kind: name === "Pattern" ? "label pattern" : "label",
        cell: ([label]) => valueNode(label),
      },
      top > 0 && { name: `Percentage of rows, 0 to ${percentText(top)}`, kind: "wide", cell: bars },
      fractions(0),
      fractions(1),
    ],
    pairs,
  );
  return [list, snapshotsLegend(snapshots)];
}
