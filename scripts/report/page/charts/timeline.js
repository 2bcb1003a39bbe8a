// A row of bars for each task of an execution, along the clock.
import { html, joined, svg } from "../dom.js";
import { counted } from "../format.js";
import { isKnown } from "../model.js";
import { addressWith } from "../routes.js";
import { icon, showSome } from "../widgets.js";

/**
 * If it is open, its last run has no end, and its seconds count up to the execution's last event.
 * @typedef {TaskTotal & {about: Task, label: string, depth: number, isOpen: boolean}} Lane
 */
/** @typedef {{origin: number, from: number, to: number}} Span The origin is in ms, like a Date. */

const LONG_TASK_SECONDS = 1200;
const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200];
const MAX_CLOCK_TICKS = 8;
const DAY_SECONDS = 86400;
const DAY_NAMES = new Intl.DateTimeFormat("en-US", {
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});

/** Where a bar lies across its row. */
export const BAR_BANDS = { task: { y: 4, height: 14 }, holder: { y: 8, height: 6 } };

/**
 * Like 1:02:03, or 0:00:00.250 for less than a second.
 * @param {number} seconds
 */
export function durationText(seconds) {
  const size = Math.abs(seconds);
  const [minutes, rest] = [(size / 60) % 60, size % 60].map((part) =>
    String(Math.floor(part)).padStart(2, "0"),
  );
  const fraction = size > 0 && size < 1 ? size.toFixed(3).slice(1) : "";
  return `${seconds < 0 ? "-" : ""}${Math.floor(size / 3600)}:${minutes}:${rest}${fraction}`;
}

/**
 * As in `assay timings`: slower by at least a minute, and by at least 50%.
 * @param {{seconds?: number, usual?: number}} times
 */
export function isSlowerThanUsual({ seconds, usual }) {
  return isKnown(seconds) && isKnown(usual) && seconds >= Math.max(usual + 60, 1.5 * usual);
}

/** @param {Lane} lane */
export function againstUsual({ seconds, usual, isOpen }) {
  if (!isKnown(seconds) || !usual || seconds < (isOpen ? usual : 0)) return "";
  const ratio = seconds / usual;
  const percent = Math.round(100 * (ratio - 1));
  return ratio >= 2
    ? `${ratio.toFixed(ratio < 10 ? 1 : 0)}×`
    : `${percent < 0 ? "" : "+"}${percent + 0}%`;
}

export function barClass(status = "succeeded") {
  return status === "succeeded" ? "run" : `run ${status === "failed" ? status : "cut"}`;
}

/** @param {string | undefined} status */
export function statusIcon(status) {
  return (
    Boolean(status) && status !== "succeeded" && icon(status === "failed" ? "error" : "warning")
  );
}

/**
 * The log's times must not be shifted to the reader's time zone, so they are all treated as UTC.
 * @param {Span} span
 * @param {number} seconds
 */
function clockText({ origin }, seconds) {
  return new Date(origin + Math.round(1000 * seconds)).toISOString().slice(0, -5).replace("T", " ");
}

/** @param {Span} span */
function clockTicks(span) {
  const rough = (span.to - span.from) / MAX_CLOCK_TICKS;
  const step =
    CLOCK_STEPS.find((size) => size >= rough) || DAY_SECONDS * Math.ceil(rough / DAY_SECONDS);
  const offset = span.origin / 1000;
  const ticks = [];
  for (let at = Math.ceil((offset + span.from) / step) * step; at <= offset + span.to; at += step) {
    const text = clockText(span, at - offset);
    const isMidnight = at % DAY_SECONDS === 0;
    ticks.push({
      at: at - offset,
      text: isMidnight ? DAY_NAMES.format(1000 * at) : text.slice(11, step < 60 ? 19 : 16),
    });
  }
  return ticks;
}

/**
 * @param {Span} span
 * @param {number} seconds
 */
function percentAlong({ from, to }, seconds) {
  return 100 * Math.min(Math.max((seconds - from) / (to - from), 0), 1);
}

/**
 * Where a bar lies. A bar without an end runs to `end`, and one without a start is a point.
 * @param {Bar} bar
 * @param {number} end
 */
export function barExtent([start, stop], end) {
  const edges = [start, isKnown(start) && !isKnown(stop) ? end : stop].filter(isKnown);
  return edges.sort((a, b) => a - b);
}

/**
 * @param {Lane} lane
 * @param {Bar} bar
 * @param {Span} span
 * @param {number} end
 */
function barTip(lane, [start, stop, seconds, count, status], span, end) {
  const least = isKnown(start) ? `at least ${durationText(end - start)}` : "";
  const [first, last] = [start, stop].map((time) => (isKnown(time) ? clockText(span, time) : "?"));
  const isSameDay = first.slice(0, 10) === last.slice(0, 10);
  return [
    lane.about.path || lane.label,
    `${first} to ${isSameDay ? last.slice(11) : last}`,
    [
      isKnown(seconds) ? durationText(seconds) : least,
      count > 1 && `in ${counted(count, "run")}`,
      status,
    ]
      .filter(Boolean)
      .join(", "),
    isKnown(lane.usual) &&
      `usually ${durationText(lane.usual)}${lane.run_count > 1 ? " in all" : ""}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/**
 * @param {Lane} lane
 * @param {Span} span
 * @param {number} end
 */
function laneBars(lane, span, end) {
  const bars = lane.bars.map((bar) => {
    const edges = barExtent(bar, end);
    const [low, high] = [edges[0], edges[edges.length - 1]];
    if (!edges.length || high < span.from || low > span.to) return false;
    const [left, right] = [percentAlong(span, low), percentAlong(span, high)];
    const kind = barClass(bar[4]) + (isKnown(bar[1]) ? "" : " open");
    const box = { x: `${left}%`, width: `${Math.max(right - left, 0.2)}%` };
    return svg("rect", {
      class: kind,
      ...box,
      ...BAR_BANDS[lane.about.kind === "task" ? "task" : "holder"],
      "data-tip": barTip(lane, bar, span, end),
    });
  });
  const [start] = lane.bars[0];
  const usualEnd =
    lane.run_count === 1 && isSlowerThanUsual(lane) && isKnown(start)
      ? start + Number(lane.usual)
      : NaN;
  const place = `${percentAlong(span, usualEnd)}%`;
  return [
    bars,
    usualEnd > span.from &&
      usualEnd < span.to &&
      svg("line", { class: "usual", x1: place, x2: place, y2: "100%" }),
  ];
}

/** @param {Lane} lane */
export function laneTime({ seconds, isOpen }) {
  return isKnown(seconds) ? durationText(seconds) + (isOpen ? "+" : "") : "";
}

/**
 * @param {Lane[]} lanes
 * @param {Span} span
 * @param {number} end The seconds to the execution's last event.
 */
export function timeline(lanes, span, end) {
  const ticks = clockTicks(span).map(({ at, text }) => ({ x: `${percentAlong(span, at)}%`, text }));
  const rules = () =>
    ticks.map(({ x }) => svg("line", { class: "level", x1: x, x2: x, y2: "100%" }));

  /** @param {Lane} lane */
  function row(lane) {
    const isTask = lane.about.kind === "task";
    const kind = [
      isTask ? "task" : "holder",
      isTask && Number(lane.seconds) >= LONG_TASK_SECONDS && "long",
      isSlowerThanUsual(lane) && "slow",
    ];
    const basis = isTask ? "" : `\n${lane.about.kind}, known by ${lane.about.known_by}`;
    const link = { href: addressWith("zoom", String(lane.task)), "data-tip": lane.label + basis };
    const name = html(
      "div",
      "who",
      statusIcon(lane.status),
      html("a", link, lane.label),
      lane.run_count > 1 && html("small", "", counted(lane.run_count, "run")),
    );
    name.style.setProperty("--depth", String(lane.depth));
    const change = isSlowerThanUsual(lane) && html("small", "", againstUsual(lane));
    return html(
      "li",
      kind.filter(Boolean).join(" "),
      name,
      svg("svg", { "aria-hidden": "true" }, rules(), laneBars(lane, span, end)),
      html("div", "number", joined([change, laneTime(lane)], " ")),
    );
  }

  const labels = ticks.map(({ x, text }, place) =>
    svg("text", { x, y: "70%", class: place % 2 ? "spare" : "" }, text),
  );
  const axis = html(
    "div",
    "clock",
    html("div", "who"),
    svg("svg", "", labels),
    html("div", "number"),
  );
  const list = html("ul", "");
  const more = showSome(list, lanes, 300, row);
  return [html("div", "timeline", axis, list), more];
}
