// The frame of the page, and the way from an address to its view.
import { disclosure } from "./disclosure.js";
import { append, button, fill, html, visible } from "./dom.js";
import { closeDrill, drillPanel, forgetDrills, refreshDrillLink, showDrill } from "./drill.js";
import { findColumn, findLoad, report } from "./model.js";
import { address, currentRoute, entersView, stepsOf } from "./routes.js";
import { followTips, hideTip, tipBox } from "./tip.js";
import { changesView } from "./views/changes.js";
import { checksView } from "./views/checks.js";
import { columnView } from "./views/column.js";
import { datasetView } from "./views/dataset.js";
import { timedLoads } from "./views/executions.js";
import { overviewView } from "./views/overview.js";
import { relationshipsView } from "./views/relationships.js";
import { timingsView } from "./views/timings.js";
import { heading } from "./widgets.js";

const TABS = report.about.is_diff
  ? [["changes", "Changes"]]
  : [
      ["", "Overview"],
      ["relationships", "Relationships"],
      ["changes", "Changes"],
      ["checks", "Checks"],
      ...(timedLoads.length ? [["timings", "Timings"]] : []),
    ];

const stage = html("main", "");
const tabBar = html("nav", { "aria-label": "Views" });

/** By a number that each step of the browser's history keeps, how far it was scrolled. */
const scrolls = new Map();
let shownStep = 0;

/**
 * @param {string[]} steps
 * @returns {View | undefined}
 */
function findView([tab = "", loadName, columnName]) {
  const load = loadName === undefined ? undefined : findLoad(loadName);
  if (loadName !== undefined && !load) return undefined;
  if (tab === "changes" || (report.about.is_diff && !tab)) return changesView(load);
  if (report.about.is_diff) return undefined;
  if (tab === "") return overviewView();
  if (tab === "relationships") return relationshipsView(load);
  if (tab === "checks") return checksView();
  if (tab === "timings") return timingsView(load, columnName);
  if (tab !== "dataset" || !load) return undefined;
  const column = findColumn(load, columnName);
  return columnName === undefined ? datasetView(load) : column && columnView(load, column);
}

/** @returns {View} */
function lostView() {
  const way = html("a", { href: address() }, "Go to the start.");
  return { title: "Not found", tab: "", content: heading("This report has no such view", way) };
}

/** @param {string} path */
function drawView(path) {
  forgetDrills();
  const steps = stepsOf(path);
  const view = (steps && findView(steps)) || lostView();
  document.title = `${visible(view.title)} · assay report`;
  fill(stage, view.content);
  const tabLink = (/** @type {string[]} */ [tab, name]) =>
    html("a", { href: address(tab), "aria-current": tab === view.tab && "page" }, name);
  fill(tabBar, TABS.map(tabLink));
}

/** Opening and closing a figure's rows leaves the view as it is. */
function follow() {
  const isFirst = !shownStep;
  scrolls.set(shownStep, scrollY);
  if (!history.state) history.replaceState(performance.timeOrigin + performance.now(), "");
  shownStep = history.state;
  hideTip();
  if (entersView()) {
    drawView(currentRoute().path);
    scrollTo(0, scrolls.get(shownStep) || 0);
    const target = stage.querySelector(".target");
    if (target && !scrolls.has(shownStep)) target.scrollIntoView();
    if (!isFirst)
      /** @type {HTMLElement} */ (stage.querySelector("h1")).focus({ preventScroll: true });
  }
  showDrill();
}

function startSearch() {
  const focus = () => /** @type {HTMLElement} */ (document.getElementById("search")).focus();
  if (document.getElementById("search")) return focus();
  addEventListener("hashchange", focus, { once: true });
  location.hash = address();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  // On Windows, the AltGr that some keyboards need for a bracket comes as Ctrl and Alt.
  const isCommand = event.metaKey || (event.ctrlKey && !event.altKey);
  if (isCommand || event.target instanceof HTMLInputElement) return;
  const link = [...stage.querySelectorAll("a")].find(
    (a) => a.getAttribute("aria-keyshortcuts") === event.key,
  );
  if (link) link.click();
  if (event.key === "Escape") {
    hideTip();
    closeDrill();
  } else if (event.key === "/" && !report.about.is_diff) {
    event.preventDefault();
    startSearch();
  }
}

/** Paper has no buttons. */
function showMore() {
  for (const more of stage.querySelectorAll("button")) {
    if (more.matches(".more:not([hidden])")) more.click();
  }
}

/** @param {boolean} [isDark] By default, the other. */
function switchTheme(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
}

append(document.body, [
  html(
    "header",
    "top",
    html("a", { class: "brand", href: address() }, "assay"),
    tabBar,
    !report.about.is_diff &&
      button({ "aria-keyshortcuts": "/" }, ["Search ", html("kbd", "", "/")], startSearch),
    button({ id: "theme", "aria-label": "Switch between light and dark" }, "", () => switchTheme()),
  ),
  disclosure(),
  stage,
  drillPanel,
  tipBox,
]);
const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.addEventListener("change", () => switchTheme(darkness.matches));
switchTheme(darkness.matches);
history.scrollRestoration = "manual";
addEventListener("hashchange", follow);
addEventListener("click", refreshDrillLink);
addEventListener("keydown", onKey);
addEventListener("beforeprint", showMore);
followTips();
follow();
