// Every rule's verdict, with the rows that failed it.
import { html, joined } from "../dom.js";
import { drillContent, drillLink, registerDrill } from "../drill.js";
import { counted, countText } from "../format.js";
import { report, verdictOf } from "../model.js";
import { snapshotLink } from "../routes.js";
import { table } from "../table.js";
import { blank, flag, heading, icon, note, section, showSome, tag, tiles } from "../widgets.js";
import { findingDrill } from "./concerns.js";
import { columnLinks } from "./constraints.js";

/** @typedef {{snapshot: Snapshot, finding: Finding, rowsLink?: Attributes}} Check */

/** @param {Check} check */
function checkPlace({ snapshot, finding }) {
  return joined(
    [snapshotLink(snapshot), finding.columns.length > 0 && columnLinks(snapshot, finding.columns)],
    " › ",
  );
}

/** @param {Finding} finding */
function ruleSource({ file, line }) {
  return html("small", "", line ? `${file}:${line}` : file);
}

/** @param {Check} check */
function failureBlock(check) {
  const { snapshot, finding } = check;
  const state = finding.was_run ? finding.severity !== "error" && "warning" : "could not run";
  return html(
    "article",
    "failure",
    html(
      "h3",
      "",
      flag(verdictOf(finding), finding.rule),
      tag(state),
      html("span", "place", checkPlace(check)),
      ruleSource(finding),
    ),
    html("p", "", finding.message),
    finding.has_rows && snapshot.has_rows && drillContent(findingDrill(snapshot, finding)),
  );
}

/** @param {Check[]} checks */
function checkTable(checks) {
  return table(
    [
      {
        name: "Rule",
        kind: "name",
        cell: ({ finding }) => html("span", "flag", icon(verdictOf(finding)), finding.rule),
      },
      { name: "On", cell: checkPlace },
      { name: "Result", kind: "wide", cell: ({ finding }) => finding.message },
      checks.some(({ finding }) => finding.file) && {
        name: "From",
        cell: ({ finding }) => ruleSource(finding),
      },
      checks.some(({ rowsLink }) => rowsLink) && {
        name: "Rows",
        kind: "number",
        cell: ({ finding, rowsLink }) =>
          rowsLink && drillLink(rowsLink, countText(Number(finding.failed_count))),
      },
    ],
    checks,
    30,
  );
}

/** @returns {View} */
export function checksView() {
  /** @type {Check[]} */
  const all = report.snapshots.flatMap((snapshot) =>
    snapshot.findings.map((finding, index) => {
      const hasLink = finding.is_built_in && finding.has_rows;
      return {
        snapshot,
        finding,
        rowsLink: hasLink
          ? registerDrill(`finding-${index}`, findingDrill(snapshot, finding))
          : undefined,
      };
    }),
  );
  const warnings = all.filter(({ finding }) => finding.is_built_in);
  const [errors, warned, passed] = ["error", "warning", "pass"].map((verdict) =>
    all.filter(({ finding }) => !finding.is_built_in && verdictOf(finding) === verdict),
  );
  const total = all.length - warnings.length;
  const failures = html("div", "");
  const more = showSome(failures, [...errors, ...warned], 20, failureBlock);
  const content = [
    heading(
      "Checks",
      joined(
        [total > 0 && counted(total, "rule"), counted(warnings.length, "built-in warning")],
        " · ",
      ),
    ),
    !total &&
      blank(
        "No rules were run on these snapshots. ",
        html("code", "", "assay suggest"),
        " writes some, and ",
        html("code", "", "assay check"),
        " runs them.",
      ),
    total > 0 &&
      tiles([
        ["Failed", flag(errors.length ? "error" : "pass", countText(errors.length))],
        ["Failed as warnings", flag(warned.length ? "warning" : "pass", countText(warned.length))],
        ["Passed", flag("pass", countText(passed.length))],
      ]),
    failures.firstChild && section("Failed", failures, more),
    warnings.length > 0 &&
      section(
        "Built-in warnings",
        note("These come with every profile, and never fail a check."),
        checkTable(warnings),
      ),
    passed.length > 0 && section("Passed", checkTable(passed)),
  ];
  return { title: "Checks", tab: "checks", content };
}
