// A chart's axes. Positions are fractions of its width, so it fits any window or paper.
import { html, svg } from "../dom.js";

/** @typedef {{at: number, label: string}} Tick At a fraction of the axis. */

const CHARACTERS_IN_AN_AXIS = 64;

/** @param {number} fraction */
export function across(fraction) {
  return `${(100 * fraction).toFixed(3)}%`;
}

/**
 * Keeps every nth tick, so that the labels do not overlap.
 * @param {Tick[]} ticks
 */
export function thinned(ticks, room = CHARACTERS_IN_AN_AXIS) {
  const labels = ticks.map(({ label }) => label);
  const width = 2 + Math.max(...labels.map(({ length }) => length));
  const least = Math.ceil(ticks.length / Math.max(2, Math.floor(room / width)));
  const step = [1, 2, 4, 5, 10, 20].find((round) => round >= least) || least;
  // The roundest number stays.
  const zeros = labels.map((label) =>
    label === "0"
      ? Infinity
      : /^-?\d+$/.test(label)
        ? label.length - label.replace(/0+$/, "").length
        : 0,
  );
  const anchor = zeros.indexOf(Math.max(...zeros));
  return ticks.filter((_, index) => (index - anchor) % step === 0);
}

/**
 * Keeps the ticks that lie on the axis and do not overlap earlier ones, and sorts them.
 * @param {Tick[]} ticks
 */
export function spaced(ticks) {
  /** @type {Tick[]} */
  const kept = [];
  for (const tick of ticks.filter(({ at }) => at < 1.001)) {
    const room = Math.max(tick.label.length, 4) / CHARACTERS_IN_AN_AXIS;
    if (kept.every(({ at }) => Math.abs(at - tick.at) > room)) kept.push(tick);
  }
  return kept.sort((a, b) => a.at - b.at);
}

/**
 * A long label at an end stays inside the chart, and a narrow window drops every other one.
 * @param {Tick} tick
 * @param {boolean} isSpare
 */
function tickClass({ at, label }, isSpare) {
  const side = label.length > 7 && at > 0.93 ? "last" : label.length > 12 && at < 0.07 && "first";
  return ["x", side, isSpare && "spare"].filter(Boolean).join(" ");
}

/**
 * @param {object} chart
 * @param {string} chart.xTitle
 * @param {string} chart.yTitle
 * @param {Tick[]} chart.xTicks
 * @param {Tick[]} chart.yTicks
 * @param {number} chart.height
 * @param {number} [chart.gap] Room for marks between the axis and its labels.
 * @param {Content} marks
 */
export function plot({ xTitle, yTitle, xTicks, yTicks, height, gap = 0 }, marks) {
  const levels = yTicks.map(({ at, label }) => {
    const y = height * (1 - at);
    return [
      svg("line", { class: "level", x2: "100%", y1: y, y2: y }),
      svg("text", { class: "y", x: -8, y: y + 4 }, label),
    ];
  });
  const isCrowded = xTicks.map(({ label }) => label).join("  ").length > CHARACTERS_IN_AN_AXIS / 2;
  const places = xTicks.map(({ at, label }, index) => [
    svg("line", { class: "axis", x1: across(at), x2: across(at), y1: height, y2: height + 4 }),
    svg(
      "text",
      {
        class: tickClass({ at, label }, isCrowded && index % 2 === 1),
        x: across(at),
        y: height + gap + 18,
      },
      label,
    ),
  ]);
  const chart = svg(
    "svg",
    { height: height + gap + 40, role: "group", "aria-label": `${yTitle} by ${xTitle}` },
    levels,
    places,
    svg("line", { class: "axis", x2: "100%", y1: height, y2: height }),
    svg("text", { class: "title", x: -8, y: -12 }, yTitle),
    svg("text", { class: "x title", x: "50%", y: height + gap + 36 }, xTitle),
    marks,
  );
  const holder = html("div", "chart", chart);
  holder.style.setProperty("--label", String(Math.max(...yTicks.map(({ label }) => label.length))));
  return holder;
}

/**
 * An area of full height over a range of the axis, which responds to the pointer and the keyboard.
 * @param {{from: number, to: number, height: number, tip: string, link?: Attributes,
 *   skipsFocus?: boolean}} stretch
 * @param {Content} marks
 */
export function slot({ from, to, height, tip, link, skipsFocus }, marks) {
  return svg(
    link ? "a" : "g",
    {
      ...(link || { tabindex: !skipsFocus && 0, role: "img" }),
      "data-tip": tip,
      "aria-label": tip,
    },
    svg("rect", { class: "slot", x: across(from), width: across(to - from), height }),
    marks,
  );
}

/** @param {[string, Content][]} keys Each is the class of a mark, and its meaning. */
export function legend(keys) {
  /** @param {[string, Content]} key */
  const entry = ([kind, meaning]) =>
    html(
      "span",
      "",
      svg(
        "svg",
        { width: 18, height: 12 },
        svg("rect", { class: kind, x: 1, y: 1, width: 16, height: 10 }),
      ),
      meaning,
    );
  return html("p", "legend", keys.map(entry));
}
