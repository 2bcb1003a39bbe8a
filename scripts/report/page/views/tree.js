// The datasets by server and database, or by file, with a search.
import { fill, html, joined } from "../dom.js";
import { absentNode, counted, timestampText } from "../format.js";
import { groupBy, isKnown, nameOf } from "../model.js";
import { columnLink, snapshotLink, recall, remember } from "../routes.js";
import { blank, fold, note, showSome, tag } from "../widgets.js";
import { concernFlags } from "./concerns.js";

/**
 * @typedef {object} Leaf
 * @property {Snapshot} snapshot
 * @property {string[][]} path Its server, database or file, outermost first, each as [kind, name].
 * @property {import("./concerns.js").Concern[]} concerns
 * @property {string[]} [found] The columns that a search found.
 */

const LEAVES_IN_VIEW = 60;
const FOUND_IN_VIEW = 12;

/**
 * @param {SnapshotHeader} snapshot
 * @returns {string[][]}
 */
export function originOf({ source, database_name: database }) {
  const server = /^mssql:\/\/(?:[^/]*@)?([^/]+)/.exec(source);
  const inner = database ? [["database", database]] : [];
  if (server) return [["server", server[1]], ...inner];
  // A sheet, a table or an archive's member is in brackets after its file.
  const [, file, member] = /^(.*?\.\w+)( \(.*\))?$/.exec(source) || [];
  if (file === undefined) return [["source", source], ...inner];
  return member || database ? [["file", file], ...inner] : [];
}

/** @param {Leaf} leaf */
function leafLine({ snapshot, concerns, found = [] }) {
  const columns = found.slice(0, FOUND_IN_VIEW).map((name) => tag(columnLink(snapshot, name)));
  // Its database is named above it.
  const isTable = nameOf(snapshot) === `${snapshot.database_name}.${snapshot.table_name}`;
  const rest = found.length - columns.length;
  return html(
    "li",
    "",
    html(
      "span",
      "name",
      snapshotLink(snapshot, isTable ? snapshot.table_name : undefined),
      " ",
      snapshot.is_sample && tag("sample"),
      snapshot.row_count === 0 && tag("empty"),
    ),
    html("span", "flags", concernFlags(concerns)),
    html(
      "span",
      "number",
      isKnown(snapshot.row_count)
        ? counted(snapshot.row_count, "row")
        : absentNode("rows not known"),
    ),
    html("span", "number", counted(snapshot.columns.length, "column")),
    html(
      "span",
      { class: "when", "data-tip": timestampText(snapshot.loaded_at) },
      `snapshot ${snapshot.version}, ${snapshot.label || snapshot.loaded_at.slice(0, 10)}`,
    ),
    found.length > 0 &&
      html("span", "found", joined([...columns, rest > 0 && `and ${rest} more`], " ")),
  );
}

/**
 * @param {Leaf[]} leaves
 * @param {number} depth
 * @param {boolean} isSearch
 * @returns {Content}
 */
function branches(leaves, depth, isSearch) {
  const list = html("ul", "leaves");
  const more = showSome(
    list,
    leaves.filter(({ path }) => !path[depth]),
    LEAVES_IN_VIEW,
    leafLine,
  );
  const deeper = leaves.filter(({ path }) => path[depth]);
  const groups = [...groupBy(deeper, ({ path }) => String(path[depth])).values()];
  const holder = html("div", "");
  const moreGroups = showSome(holder, groups, LEAVES_IN_VIEW, (group) => {
    const [kind, name] = group[0].path[depth];
    const isOpen =
      isSearch || groups.length === 1 || leaves.length <= LEAVES_IN_VIEW || kind === "server";
    const flags = html("span", "flags", concernFlags(group.flatMap(({ concerns }) => concerns)));
    const summary = [
      tag(kind),
      " ",
      html("b", "", name),
      " ",
      html("small", "", counted(group.length, "table")),
      flags,
    ];
    return fold(summary, () => branches(group, depth + 1, isSearch), isOpen);
  });
  return [list, more, holder, moreGroups];
}

/**
 * Every word must be in the table's name or in a column's. Tables that have them all come first.
 * @param {Leaf[]} leaves
 * @param {string[]} words
 * @returns {Leaf[]}
 */
function searchLeaves(leaves, words) {
  const matches = leaves.map((leaf) => {
    const rest = words.filter((word) => !nameOf(leaf.snapshot).toLowerCase().includes(word));
    const needed = rest.length ? rest : words;
    const found = leaf.snapshot.columns
      .map(({ name }) => name)
      .filter((name) => needed.every((word) => name.toLowerCase().includes(word)));
    return { ...leaf, found, isNamed: !rest.length };
  });
  return [
    ...matches.filter(({ isNamed }) => isNamed),
    ...matches.filter(({ isNamed, found }) => !isNamed && found.length),
  ];
}

/** @param {Map<Snapshot, import("./concerns.js").Concern[]>} bySnapshot */
export function datasetTree(bySnapshot) {
  const leaves = [...bySnapshot].map(([snapshot, concerns]) => ({
    snapshot,
    concerns,
    path: originOf(snapshot),
  }));
  const label = "Search tables and columns";
  const input = html("input", {
    id: "search",
    type: "search",
    placeholder: label,
    "aria-label": label,
    value: recall("q"),
    autocomplete: "off",
  });
  const status = html("div", { role: "status" });
  const tree = html("div", "tree");
  function draw() {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const some = words.length ? searchLeaves(leaves, words) : leaves;
    fill(
      status,
      words.length > 0 && some.length > 0 && note(`Found in ${counted(some.length, "table")}.`),
    );
    fill(
      tree,
      some.length
        ? branches(some, 0, words.length > 0)
        : blank(
            words.length ? "No table or column has such a name." : "The workbench has no datasets.",
          ),
    );
  }
  input.addEventListener("input", () => {
    remember("q", input.value);
    draw();
  });
  input.addEventListener("keydown", ({ key }) => {
    const first = tree.querySelector("li");
    const link = first && (first.querySelector(".found a") || first.querySelector("a"));
    if (key === "Enter" && link instanceof HTMLElement) link.click();
  });
  draw();
  return [input, status, tree];
}
