// One execution from a log of SSIS: where its time went, and how it compares with the others.
import {
  againstUsual,
  BAR_BANDS,
  barExtent,
  durationText,
  isSlowerThanUsual,
  laneTime,
  statusIcon,
  timeline,
} from "../charts/timeline.js";
import { html, joined, svg } from "../dom.js";
import { absentNode, counted, countText, percentOfText, valueNode } from "../format.js";
import { groupBy, isKnown } from "../model.js";
import { addressWith, snapshotLink, recall } from "../routes.js";
import { table } from "../table.js";
import { blank, flag, heading, note, section, tiles } from "../widgets.js";
import {
  executionAddress,
  executionName,
  executionPicker,
  executionStrip,
  timedSnapshots,
  usualLength,
} from "./executions.js";

/** @typedef {import("../charts/timeline.js").Lane} Lane */

/**
 * The rows of a timeline, in order of start. If the log has paths, each task is under its
 * container.
 * @param {Timings} timings
 * @param {Execution} execution
 * @returns {Lane[]}
 */
function lanesOf({ tasks }, { totals = [], seconds: end }) {
  const byName = groupBy(totals, ({ task }) => tasks[task].name);
  const paths = new Set(totals.map(({ task }) => tasks[task].path));
  const parentOf = (/** @type {TaskTotal} */ { task }) => {
    const parent = (tasks[task].path || "").replace(/\\?[^\\]*$/, "");
    return paths.has(parent) ? parent : "";
  };
  const children = groupBy(totals, parentOf);
  /** @type {(path: string, depth: number) => Lane[]} */
  const under = (path, depth) => {
    const found = children.get(path) || [];
    children.delete(path);
    return found.flatMap((total) => {
      const about = tasks[total.task];
      const place = about.path ? parentOf(total).split("\\").pop() : about.id;
      const isShared = (byName.get(about.name) || []).length > 1 && place;
      const label = isShared ? `${about.name} (${place})` : about.name || about.id || "no name";
      const [start, stop] = total.bars[total.bars.length - 1];
      const isOpen = isKnown(start) && !isKnown(stop);
      const seconds = isOpen ? (total.seconds || 0) + end - start : total.seconds;
      return [
        { ...total, about, label, depth, isOpen, seconds },
        ...under(about.path || "", depth + 1),
      ];
    });
  };
  return under("", 0);
}

/**
 * @param {Execution} execution
 * @param {Execution[]} siblings
 * @param {Lane[]} tasks The slowest first.
 */
function executionTiles(execution, siblings, tasks) {
  const { seconds, status } = execution;
  const usual = usualLength(execution, siblings);
  const slower = tasks.filter(isSlowerThanUsual).length;
  const unsuccessful = [...groupBy(tasks, (task) => task.status)].filter(
    ([name]) => name !== "succeeded",
  );
  const level = status === "failed" ? "error" : "warning";
  return tiles([
    ["Time", durationText(seconds), isKnown(usual) && `usually ${durationText(usual)}`],
    [
      "Status",
      status ? flag(status === "succeeded" ? "pass" : level, status) : absentNode("not logged"),
      unsuccessful.map(([name, some]) => `${counted(some.length, "task")} ${name}`).join(", "),
    ],
    tasks.length > 0 && ["Slowest task", laneTime(tasks[0]), tasks[0].label],
    tasks.some((task) => isKnown(task.usual)) && [
      "Slower than usual",
      flag(slower ? "warning" : "pass", countText(slower)),
      `of ${counted(tasks.length, "task")}`,
    ],
  ]);
}

/** @param {Lane[]} lanes */
function timelineLegend(lanes) {
  /** @type {(row: string, bar: string, text: string) => Content} */
  const key = (row, bar, text) =>
    html(
      "span",
      row,
      svg(
        "svg",
        "",
        svg("rect", {
          class: `run ${bar}`,
          width: "100%",
          ...BAR_BANDS[row === "holder" ? row : "task"],
        }),
      ),
      text,
    );
  const bars = lanes.flatMap((lane) => lane.bars);
  const holders = lanes.filter(({ about }) => about.kind !== "task");
  const bases = [...new Set(holders.map(({ about }) => about.known_by))];
  return html(
    "div",
    "legend timeline-keys",
    key("task", "", "task"),
    lanes.some(isSlowerThanUsual) &&
      key("task slow", "", "slower than usual; the line is where it usually ends"),
    bars.some((bar) => bar[4] === "failed") && key("task", "failed", "failed"),
    bars.some((bar) => !["failed", "succeeded"].includes(bar[4])) &&
      key("task", "cut open", "unfinished or cancelled"),
    holders.length > 0 &&
      key("holder", "", `package or container, known by ${bases.join(", or ")}`),
  );
}

/**
 * @param {Execution} execution
 * @param {Lane[]} lanes
 */
function timelineSection(execution, lanes) {
  const end = execution.seconds;
  const edgesOf = (/** @type {Lane} */ lane) => lane.bars.flatMap((bar) => barExtent(bar, end));
  const target = lanes.find((lane) => String(lane.task) === recall("zoom") && edgesOf(lane).length);
  const edges = target ? edgesOf(target) : [0, end];
  const from = Math.min(...edges);
  const origin = Date.parse(`${execution.started_at.replace(" ", "T").replace("+00:00", "")}Z`);
  const span = { origin, from, to: Math.max(...edges, from + 1) };
  const isInSpan = (/** @type {Lane} */ lane) => {
    const [low, high] = [Math.min(...edgesOf(lane)), Math.max(...edgesOf(lane))];
    return low === high ? low >= span.from && low <= span.to : high > span.from && low < span.to;
  };
  const shown = target ? lanes.filter(isInSpan) : lanes;
  const left = Number(execution.task_count) - lanes.length;
  const zoomOut = html("a", { href: addressWith("zoom", "") }, "Show the whole execution.");
  const drawn = section(
    "Timeline",
    note(
      target
        ? ["While ", html("b", "", target.label), " ran. ", zoomOut]
        : "Tasks of 20 minutes or longer are in bold. Click a name to zoom in.",
    ),
    timeline(shown, span, end),
    timelineLegend(shown),
    left > 0 && note(`${counted(left, "quicker task")} left out.`),
  );
  drawn.classList.toggle("target", Boolean(target));
  return drawn;
}

/**
 * @param {Execution} execution
 * @param {Lane[]} tasks
 */
function slowestTable({ seconds: end }, tasks) {
  const hasOthers = tasks.some(({ usual }) => isKnown(usual));
  return table(
    [
      {
        name: "Task",
        kind: "name",
        cell: (task) => html("span", "flag", statusIcon(task.status), html("span", "", task.label)),
        order: (task) => task.label,
      },
      {
        name: "Time",
        kind: "number",
        cell: laneTime,
        order: (task) => task.seconds,
      },
      {
        name: "Of the whole",
        kind: "number extra",
        cell: ({ seconds }) => isKnown(seconds) && seconds >= 0 && percentOfText(seconds, end),
      },
      tasks.some(({ run_count }) => run_count > 1) && {
        name: "Runs",
        kind: "number extra",
        cell: (task) => countText(task.run_count),
        order: (task) => task.run_count,
      },
      hasOthers && {
        name: "Usual",
        kind: "number",
        cell: ({ usual, others }) =>
          isKnown(usual) && [
            durationText(usual),
            html("small", "extra", ` of ${countText(others)}`),
          ],
        order: (task) => task.usual,
      },
      hasOthers && {
        name: "Change",
        kind: "number",
        cell: (task) =>
          isSlowerThanUsual(task) ? flag("warning", againstUsual(task)) : againstUsual(task),
        order: ({ seconds, usual }) =>
          isKnown(seconds) && isKnown(usual) ? seconds - usual : undefined,
      },
    ],
    tasks,
    10,
  );
}

/**
 * Each container repeats its task's error, so a message is shown once, for its innermost source.
 * @param {Lane[]} lanes
 */
function errorSection(lanes) {
  const byMessage = groupBy(
    lanes.filter(({ error }) => error),
    ({ error }) => JSON.stringify(error),
  );
  const sources = [...byMessage.values()].flatMap((some) => {
    const tasks = some.filter(({ about }) => about.kind === "task");
    return tasks.length ? tasks : some.slice(-1);
  });
  const item = (/** @type {Lane} */ { label, error }) =>
    html(
      "li",
      "",
      statusIcon("failed"),
      html("span", "place", label),
      html("span", "text", valueNode(error)),
    );
  return (
    sources.length > 0 && section("Errors", html("ul", "concerns of-snapshot", sources.map(item)))
  );
}

/**
 * @param {Snapshot} [snapshot] By default, the first that has timings.
 * @param {string} [number] By default, its latest execution.
 * @returns {View | undefined}
 */
export function timingsView(snapshot = timedSnapshots[0], number = undefined) {
  const timings = snapshot && snapshot.timings;
  if (!timings) return undefined;
  const { executions, execution_count: count } = timings;
  const execution = number
    ? executions.find((one) => String(one.number) === number)
    : executions[executions.length - 1];
  if (!execution) return undefined;
  const siblings = executions.filter((other) => other.package === execution.package);
  const lanes = lanesOf(timings, execution);
  const tasks = lanes
    .filter(({ about }) => about.kind === "task")
    .sort((a, b) => (b.seconds || 0) - (a.seconds || 0));
  /** @type {(step: number, key: string, text: string) => Content} */
  const neighbour = (step, key, text) => {
    const other = siblings[siblings.indexOf(execution) + step];
    return (
      other &&
      html("a", { href: executionAddress(snapshot, other), "aria-keyshortcuts": key }, text)
    );
  };
  const above = [
    html("span", "", "From ", snapshotLink(snapshot)),
    html(
      "nav",
      { "aria-label": "Neighbouring executions" },
      neighbour(-1, "[", "‹ Earlier"),
      neighbour(1, "]", "Later ›"),
    ),
  ];
  const remark = joined(
    [
      execution.id && `Execution ${execution.id}`,
      count > executions.length &&
        `the report has the latest ${countText(executions.length)} of ${countText(count)}`,
    ],
    " · ",
  );
  const absent = execution.totals
    ? "No task has a start or an end here. A package must log OnPreExecute and OnPostExecute."
    : "The report has room for the timelines of the latest and the slowest executions. " +
      "For this one, run assay timings with --execution.";
  const content = [
    heading(executionName(execution), remark, above),
    executionPicker(snapshot, execution),
    executionTiles(execution, siblings, tasks),
    siblings.length > 1 && executionStrip(snapshot, execution, siblings),
    lanes.length ? timelineSection(execution, lanes) : blank(absent),
    errorSection(lanes),
    tasks.length > 0 && section("Slowest tasks", slowestTable(execution, tasks)),
  ];
  return { title: executionName(execution), tab: "timings", content };
}
