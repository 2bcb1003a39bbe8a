// Addresses within the page, like #/dataset/orders/total?rows=1-nulls.
import { html } from "./dom.js";
import { findColumn, nameOf, report } from "./model.js";

/** @param {...string} steps */
export function address(...steps) {
  return `#/${steps.map(encodeURIComponent).join("/")}`;
}

export function currentRoute() {
  const [path, query] = location.hash.split("?");
  return { path, parameters: new URLSearchParams(query) };
}

/**
 * @param {string} path
 * @returns {string[] | undefined} Nothing if it cannot be decoded.
 */
export function stepsOf(path) {
  try {
    return path.split("/").slice(1).map(decodeURIComponent);
  } catch (error) {
    return undefined;
  }
}

/**
 * The present address with one parameter changed.
 * @param {string} name
 * @param {string} value If empty, it is removed.
 */
export function addressWith(name, value) {
  const { path, parameters } = currentRoute();
  if (value) parameters.set(name, value);
  else parameters.delete(name);
  return `${path || "#/"}${String(parameters) && "?"}${parameters}`;
}

let viewAddress = "";

/** Whether the address has changed since the last call, apart from its `rows` parameter. */
export function entersView() {
  const earlier = viewAddress;
  viewAddress = addressWith("rows", "");
  return viewAddress !== earlier;
}

/**
 * Keeps a search or a sort order in the address, without adding a step for the back button.
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  history.replaceState(history.state, "", addressWith(name, value));
  entersView();
}

/** @param {string} name */
export function recall(name) {
  return currentRoute().parameters.get(name) || "";
}

/**
 * @param {Snapshot} snapshot
 * @param {Content} [text]
 */
export function snapshotLink(snapshot, text = nameOf(snapshot)) {
  return html(
    "a",
    { href: address(report.about.is_diff ? "changes" : "dataset", nameOf(snapshot)) },
    text,
  );
}

/**
 * A link to a column's view, or only its name if it has no view.
 * @param {Snapshot} snapshot
 * @param {string} name
 */
export function columnLink(snapshot, name) {
  return !report.about.is_diff && findColumn(snapshot, name)
    ? html("a", { href: address("dataset", nameOf(snapshot), name) }, name)
    : html("span", "", name);
}
