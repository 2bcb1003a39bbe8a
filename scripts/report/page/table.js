// Tables that can be sorted, and that show only their first rows until more are asked for.
import { button, fill, html } from "./dom.js";
import { compareNames, isKnown } from "./model.js";
import { recall, remember } from "./routes.js";
import { showSome } from "./widgets.js";

/**
 * @template T
 * @typedef {object} Field
 * @property {string} name
 * @property {(item: T) => Content} cell
 * @property {string} [kind] Classes, like "number".
 * @property {(item: T) => number | string | undefined} [order] Makes it sortable.
 */

/**
 * Sorts the items. Unknown values come last in both directions.
 * @template T
 * @param {T[]} items
 * @param {Field<T>["order"]} order
 * @param {number} direction
 */
function sortedBy(items, order, direction) {
  if (!order) return items;
  return [...items].sort((first, second) => {
    const [a, b] = [order(first), order(second)];
    if (!isKnown(a) || !isKnown(b)) return Number(isKnown(b)) - Number(isKnown(a));
    return direction * (typeof a === "string" ? compareNames(a, String(b)) : a - Number(b));
  });
}

/**
 * The sort order is kept in the address, like sort=-Nulls. So a view has at most one sortable
 * table.
 * @template T
 * @param {(Field<T> | false)[]} wanted
 * @param {T[]} items
 * @param {number} [first] How many show before more are asked for.
 */
export function table(wanted, items, first = 100) {
  const fields = wanted.flatMap((field) => (field ? [field] : []));
  const holder = html("div", "table");

  /** @param {Field<T>} field */
  function head({ name, kind = "", order }) {
    const state = new Map([
      [name, "ascending"],
      [`-${name}`, "descending"],
    ]).get(recall("sort"));
    const sort = () => {
      const descends = state ? state === "ascending" : kind.includes("number") && name !== "#";
      remember("sort", descends ? `-${name}` : name);
      draw();
      /** @type {HTMLElement} */ (holder.querySelector("[aria-sort] button")).focus();
    };
    const attributes = { scope: "col", class: kind, "aria-sort": order && state };
    return html("th", attributes, order ? button("", name, sort) : name);
  }

  function draw() {
    const sort = recall("sort");
    const chosen = fields.find(({ name }) => name === sort.replace(/^-/, ""));
    const sorted = sortedBy(items, chosen && chosen.order, sort.startsWith("-") ? -1 : 1);
    const body = html("tbody", "");
    const more = showSome(body, sorted, first, (item) =>
      html(
        "tr",
        "",
        fields.map(({ kind = "", cell }) => html("td", kind, cell(item))),
      ),
    );
    const top = html("thead", "", html("tr", "", fields.map(head)));
    fill(holder, [html("div", "scroller", html("table", "", top, body)), more]);
  }

  draw();
  return holder;
}
