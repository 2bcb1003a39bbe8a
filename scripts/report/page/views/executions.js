// The executions in logs of SSIS, and the controls for choosing one.
import { barClass, durationText, isSlowerThanUsual, statusIcon } from "../charts/timeline.js";
import { html, joined, svg } from "../dom.js";
import { groupBy, isKnown, nameOf, report } from "../model.js";
import { address } from "../routes.js";
import { icon, note, section, showSome } from "../widgets.js";

const MAX_EXECUTION_BARS = 60;
const MAX_DATED_BARS = 21;

export const timedSnapshots = report.snapshots.filter((snapshot) => snapshot.timings);

/**
 * @param {Snapshot} snapshot
 * @param {Execution} execution
 */
export function executionAddress(snapshot, execution) {
  return address("timings", nameOf(snapshot), String(execution.number));
}

/** @param {Execution} execution */
export function executionName({ package: name, started_at: start }) {
  return `${name || "Execution"}, ${start.slice(0, 16)}${start.endsWith("+00:00") ? " UTC" : ""}`;
}

/** @param {Execution} execution */
function executionSummary(execution) {
  const parts = [executionName(execution), durationText(execution.seconds), execution.status];
  return parts.filter(Boolean).join(" · ");
}

/**
 * The median of the package's other executions that succeeded.
 * @param {Execution} execution
 * @param {Execution[]} siblings
 */
export function usualLength(execution, siblings) {
  const others = siblings.filter((other) => other !== execution && other.status === "succeeded");
  const sorted = others.map(({ seconds }) => seconds).sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return sorted.length ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : undefined;
}

/**
 * @param {Snapshot} snapshot
 * @param {Execution} chosen
 * @param {Execution[]} siblings
 */
export function executionStrip(snapshot, chosen, siblings) {
  const centred = siblings.indexOf(chosen) - MAX_EXECUTION_BARS / 2;
  const first = Math.max(0, Math.min(centred, siblings.length - MAX_EXECUTION_BARS));
  const shown = siblings.slice(first, first + MAX_EXECUTION_BARS);
  const longest = Math.max(...shown.map(({ seconds }) => seconds));
  const bars = shown.map((execution) => {
    const tip = executionSummary(execution);
    const height = Math.max((100 * execution.seconds) / (longest || 1), 2);

    const bar = svg("rect", {
      class: barClass(execution.status),
      y: `${100 - height}%`,
      width: "100%",
      height: `${height}%`,
    });
    const link = {
      href: executionAddress(snapshot, execution),
      "data-tip": tip,
      "aria-label": tip,
      "aria-current": execution === chosen && "page",
    };
    return html(
      "a",
      link,
      svg("svg", "", bar),
      shown.length <= MAX_DATED_BARS && html("small", "extra", execution.started_at.slice(5, 10)),
    );
  });
  const [from, to] = [shown[0], shown[shown.length - 1]].map(({ started_at }) =>
    started_at.slice(0, 10),
  );
  return section(
    `Executions of ${chosen.package || "unnamed packages"}`,
    html("nav", { class: "executions", "aria-label": "Executions" }, bars),
    note(`${from} to ${to}. The longest took ${durationText(longest)}.`),
  );
}

/**
 * @param {Snapshot} snapshot
 * @param {Execution} chosen
 */
export function executionPicker(snapshot, chosen) {
  const options = timedSnapshots.map((one) =>
    html(
      "optgroup",
      { label: nameOf(one) },
      [...(one.timings ? one.timings.executions : [])].reverse().map((execution) =>
        html(
          "option",
          {
            value: executionAddress(one, execution),
            selected: one === snapshot && execution === chosen,
          },
          executionSummary(execution),
        ),
      ),
    ),
  );
  const select = html("select", "", options);
  select.addEventListener("change", () => location.assign(select.value));
  return select.length > 1 && html("label", "picker", "Execution ", select);
}

/** For the overview: each package's latest execution. */
export function latestExecutions() {
  const latest = timedSnapshots.flatMap((snapshot) => {
    const packages = groupBy(
      snapshot.timings ? snapshot.timings.executions : [],
      (one) => one.package,
    );
    return [...packages.values()].map((siblings) => {
      const execution = siblings[siblings.length - 1];
      return {
        snapshot,
        execution,
        seconds: execution.seconds,
        usual: usualLength(execution, siblings),
      };
    });
  });
  const list = html("ul", "concerns");
  const more = showSome(
    list,
    latest.sort((a, b) => b.seconds - a.seconds),
    10,
    (one) => {
      const { status } = one.execution;
      const link = html(
        "a",
        { href: executionAddress(one.snapshot, one.execution) },
        executionName(one.execution),
      );
      const usual = isKnown(one.usual) && `usually ${durationText(one.usual)}`;
      const level = isSlowerThanUsual(one) ? "warning" : "note";
      return html(
        "li",
        "",
        statusIcon(status) || icon(level),
        html("span", "place", link),
        html("span", "text", joined([durationText(one.seconds), usual, status], ", ")),
      );
    },
  );
  return latest.length > 0 && section("Latest SSIS executions", list, more);
}
