"""The check command as a gate: exit status, baselines, stored findings and what it prints."""
import csv
import json
import re
import shutil
import signal
import subprocess
import time

import pytest

from conftest import ROOT

GOOD = "id,qty\n" + "".join(f"{n},{n % 5}\n" for n in range(1, 101))
SHORT = "id,qty\n1,1\n2,2\n"
STEADY = 't:row_count { max_change = "10%" }'


def check_statuses(assay):
    return [s for (s,) in assay.sql("SELECT standing FROM assay_snapshots ORDER BY snapshot_id")]


def gate(assay, content, rules=STEADY, *options, **settings):
    assay.write("t.csv", content)
    return assay.check(rules, "t.csv", *options, **settings)


def test_a_failure_shows_its_count_percentage_and_rows(assay):
    assay.profile(GOOD)
    [finding] = assay.check('t:between("qty", 1, 4, { name = "in range" })', exit=1)
    assert {key: finding[key] for key in ("column_name", "rule", "severity", "passed", "line")} == {
        "column_name": "qty", "rule": "in range", "severity": "error", "passed": 0, "line": 2}
    assert [line.split() for line in assay.last.stdout.splitlines()[:5]] == [
        ["FAIL", "in", "range:", "qty", "(rules.lua:2)"],
        "20 of 100 rows (20%) outside 1 to 4".split(),
        ["row", "qty", "id"], ["5", "0", "5"], ["10", "0", "10"]]
    assert assay.last.stdout.endswith("t@1: 1 failed.\n")
    assert "qty: FAIL in range: 20 of 100" in assay("show", "t").stdout


def test_a_warning_leaves_the_status_and_the_baseline_alone(assay):
    gate(assay, GOOD, 't:unique("qty", { severity = "warn", message = "so what" })')
    assert "WARN  unique: qty" in assay.last.stdout and "so what" in assay.last.stdout
    assert check_statuses(assay) == ["passed"]


def test_a_retry_cannot_pass_by_comparing_a_bad_file_with_itself(assay):
    gate(assay, GOOD)
    gate(assay, SHORT, exit=1)
    assert "assay accept t@2" in assay.last.stderr
    assert "(100 in t@1)" in gate(assay, SHORT, exit=1)[-1]["message"]
    assay.check("t:row_count { min = 1 }")
    assert check_statuses(assay) == ["passed", "failed", "failed"]
    assay("accept", "t")
    assert "(2 in t@3)" in gate(assay, SHORT)[-1]["message"]


def test_several_snapshots_in_one_command_are_checked_in_order(assay):
    for day, content in enumerate([GOOD, SHORT, SHORT, GOOD], 1):
        assay.write(f"in/t_2027-01-0{day}.csv", content)
    assay.check(STEADY + 't:no_rows("few", "SELECT * FROM t WHERE id = 2 AND qty = 2 AND'
                ' (SELECT count(*) FROM t) < 9")', "in", "--failed-rows", "f.csv", exit=1)
    assert check_statuses(assay) == ["passed", "failed", "failed", "passed"]
    lines = (assay.folder / "f.csv").read_text().splitlines()
    assert lines[1:] == ["t,2,few,,error,,2,2", "t,3,few,,error,,2,2"]


@pytest.mark.parametrize("broken", ['t:unique "nope"', "t:unique(", "error('x')",
                                    'assay.dataset "nope"'])
def test_a_snapshot_whose_check_could_not_finish_is_not_a_baseline(assay, broken):
    gate(assay, GOOD)
    gate(assay, SHORT, broken, exit=2)
    gate(assay, SHORT, exit=1)
    assert check_statuses(assay) == ["passed", "undecided", "failed"]
    assay.check("t:row_count { min = 1 }", "t@2")
    assert check_statuses(assay)[1] == "passed"


def test_a_snapshot_whose_check_was_killed_is_not_a_baseline(assay):
    assay.write("t.csv", SHORT)
    assay.write("rules.lua", 'print "begun" while true do end')
    with subprocess.Popen(assay.command("check", "rules.lua", "t.csv"), cwd=assay.folder,
                          stderr=subprocess.PIPE) as process:
        while b"begun" not in process.stderr.readline():
            pass
        process.kill()
    assert check_statuses(assay) == ["undecided"]


def test_ctrl_c_stops_a_script_and_keeps_earlier_findings(assay):
    before = gate(assay, GOOD)
    assay.write("rules.lua", 'print "begun" while true do pcall(function() while 1 do end end) end')
    with subprocess.Popen(assay.command("check", "rules.lua"), cwd=assay.folder,
                          stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 2 and b"interrupted" in process.stderr.read()
    assert assay.findings() == before


def test_checking_again_replaces_only_the_findings_of_that_file(assay):
    assay.profile(GOOD + "101,x\n")
    assay.write("other.lua", 'assay.dataset("T"):unique "id"')
    assay("check", "other.lua")
    assay.check('t:unique "qty" t:unique "id"', exit=1)
    assay.check('t:not_null "id"')
    assay("check", "./rules.lua")
    assert [finding["rule"] for finding in assay.findings("%")] == ["misfits", "unique", "not_null"]


def test_a_script_error_names_its_line_and_the_other_files_still_run(assay):
    assay.profile(GOOD)
    assay.write("a.lua", 'local t = assay.dataset "t"\nt:unique "id"\nt:uniq "id"\n')
    assay.write("b.lua", "\n\nlocal x = = 1")
    assay.write("c.lua", "\nerror({})")
    assay.write("d.lua", 'local t = assay.dataset "t"\nt.unique "id"')
    assay.write("good.lua", 'assay.dataset("t"):unique "qty"')
    done = assay("check", "a.lua", "b.lua", "c.lua", "d.lua", "good.lua", exit=2)
    for says in ("a.lua:3: there is no rule named uniq.\n  Did you mean unique?",
                 "b.lua:3: unexpected", "c.lua:2: raised a table", "d.lua:2: call a rule with a"):
        assert says in done.stderr
    assert [(f["rule"], f["was_run"]) for f in assay.findings("%.lua")] == [
        ("script", 0), ("unique", 1)]


@pytest.mark.parametrize("rules, arguments, says", [
    ("", [], "no rule ran"),
    ("-- t:unique 'id'", ["t"], "no rule ran"),
    ('t:unique "id"', ["other.csv"], "--as NAME"),
    ('t:unique "id" assay.dataset("third"):unique "id"', ["other.csv", "third"], "--as NAME"),
    ('t:unique "id" assay.dataset("nope"):unique "id"', [], "rules.lua:2: assay.db has no dataset"),
    ('t:unique "id"', ["absent.csv"], "no such file"),
    ('t:unique "id"', ["bad.csv", "--as", "t"], "not UTF-8"),
    ('t:unique "id"', ["absent.lua", "other.csv"], "no such rule file"),
    ('t:unique "id"', ["t", "--skip", "1"], "--skip is for loading a file"),
    ('t:unique "id"', ["--timeout", "soon"], "must be a number"),
])
def test_a_check_of_nothing_or_of_the_wrong_dataset_does_not_pass(assay, rules, arguments, says):
    for name in ("t.csv", "third.csv"):
        assay.profile(GOOD, name=name)
    assay.write("other.csv", GOOD)
    assay.write("bad.csv", b"id\ncaf\xe9\n")
    assay.check(rules, *arguments, exit=2)
    assert says in assay.last.stderr


def test_named_snapshots_stand_for_their_datasets_in_rules_and_in_sql(assay):
    assay.profile(SHORT)
    assay.profile(GOOD)
    assay.write("parent.csv", SHORT)
    found = assay.check(
        't:references("id", "parent") t:no_rows("x", "SELECT * FROM t WHERE id > 2")'
        't:each_row("y", "(SELECT count(*) FROM T) = 2")', "t@1", "parent.csv")
    assert [(finding["version"], finding["passed"]) for finding in found] == [(1, 1)] * 3


def test_rejected_lines_fail_the_check_unless_a_rule_allows_them(assay):
    ragged = GOOD.replace("\n50,0\n", "\n50,0,extra,cells\n")
    gate(assay, ragged, 't:unique "id"', "--failed-rows", "f.csv", exit=1)
    assert "1 of 100 rows (1.0%) rejected at loading" in assay.last.stdout
    assert "50,0,extra,cells" in assay.last.stdout
    assert '"50,0,extra,cells"' in (assay.folder / "f.csv").read_text()
    gate(assay, ragged, 't:rejected_lines { allow = "0.9%" }', exit=1)
    assay.check('t:rejected_lines { allow = "1%" }', "t@1")
    assert not assay.value("SELECT count(*) FROM assay_findings WHERE version = 1 AND NOT passed")
    gate(assay, ragged, "t:rejected_lines { allow = 1 }")
    assay("check", "t.csv", exit=1)


@pytest.mark.parametrize("without_rows",
                         [["prune", "--keep", "0"], ["profile", "t.csv", "--no-rows"]])
def test_without_rows_the_profile_decides_some_rules_and_the_others_cannot_run(assay, without_rows):
    assay.profile("id,kind,note\n" + "".join(f"{n},k{n % 3},n{n:05}\n" for n in range(3000)))
    assay(*without_rows)
    found = assay.check(r"""
        t:unique "id" t:unique { "kind", "id" } t:unique "kind" t:not_null "note"
        t:between("id", 2, 2999) t:one_of("kind", { "k0" }) t:matches("note", [[[a-z]\d{5}]])
        t:length("note", 1, 5) t:references("kind", "t") t:determines("id", "kind")
        t:each_value("kind", "x", function(kind) return kind ~= "k1" end) t:none_of("id", { 0 })
        """, exit=1)
    assert [finding["failed_count"] for finding in found] == [
        0, 0, 2997, 0, 2, 2000, 0, 3000, 0, 0, 1000, 1]
    for rule in ('t:increasing "id"', 't:each_row("x", "id")', 't:matches("note", "n.*")',
                 't:row_count { min = 1, by = "kind" }', 't:no_rows("x", "SELECT * FROM t")'):
        assay.check(rule, exit=2)
        assert "pruned" in assay.last.stderr


def test_a_missing_profile_is_made(assay):
    assay.write("t.csv", GOOD)
    assay("import", "t.csv", "t.csv")
    assert "(100 in t@1)" in assay.check(STEADY)[0]["message"]


def test_failed_rows_of_several_datasets_share_one_file(assay):
    assay.profile('id,note\n1,=1+1\n1,"a,\nb"\n')
    assay.profile("Note,row\n,-5\n", name="u.csv")
    assay.check('t:unique "id" t:one_of("note", { "a,\\nb" }) assay.dataset("u"):not_null "note"',
                "--failed-rows", "f.csv", exit=1)
    with open(assay.folder / "f.csv", newline="") as file:
        assert list(csv.reader(file)) == [
            ["dataset", "version", "rule", "column_name", "severity", "row", "id", "note", "row"],
            ["t", "1", "unique", "id", "error", "2", "1", "a,\nb", ""],
            ["t", "1", "one_of", "note", "error", "1", "1", "'=1+1", ""],
            ["u", "1", "not_null", "Note", "error", "1", "", "", "-5"]]
    assay.check('t:not_null "id"', "--failed-rows", "f.json")
    assert json.loads((assay.folder / "f.json").read_text()) == []


@pytest.mark.parametrize("target", ["t.csv", "rules.lua", "assay.db", "absent/f.csv"])
def test_failed_rows_never_replace_an_input(assay, target):
    assay.profile(GOOD)
    gate(assay, GOOD, 't:unique "qty"', "--failed-rows", target, exit=2)
    assert (assay.folder / "t.csv").read_text() == GOOD and assay.columns()
    assert (assay.folder / "rules.lua").read_text().startswith("local t")


def test_findings_come_in_every_format(assay):
    gate(assay, GOOD, 't:unique "qty" t:unique "id"', "--format", "json", exit=1)
    assert [item["failed_count"] for item in json.loads(assay.last.stdout)] == [95, 0]


def test_data_and_scripts_cannot_act_on_the_terminal(assay):
    gate(assay, "id,\x1b[2Jv\n1,\x1b[31m\n", 'print "\\27[0m" t:one_of("\\27[2Jv", { "\\27" },'
         ' { name = "\\27[1m" })', exit=1)
    assert "\x1b" not in assay.last.stdout + assay.last.stderr + assay("show", "t").stdout


@pytest.mark.parametrize("encode", [
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: b"#!/usr/bin/env -S assay check\n" + text.encode(),
])
def test_a_rule_file_may_be_saved_in_any_usual_way(assay, encode):
    assay.profile("Größe\ncafé\n", "--header")
    assay.write("R.LUA", encode('-- é\nassay.dataset("t"):one_of("größe", { "café" })\n'))
    assert "1 passed" in assay("check", "R.LUA").stdout


def test_a_rule_file_in_a_code_page_is_refused(assay):
    assay.profile(GOOD)
    assay.write("r.lua", "--\n-- café\n".encode("cp1252"))
    assert "r.lua, line 2 is not" in assay("check", "r.lua", exit=2).stderr


def test_prune_and_drop_leave_nothing_of_findings_behind(assay):
    gate(assay, "id,v\n1,zzsecretzz\n", 't:statistic("v", "max", { max = "a" })'
         't:metric("m", "max(v)") t:one_of("v", { "a" })', exit=1)
    assay.profile(GOOD, name="u.csv")
    assay("prune", "t", "--keep", "0")
    assert len(assay.findings()) == 2
    assay("drop", "t")
    assert b"zzsecretzz" not in assay.db.read_bytes()


def load_sample_twice(assay):
    assay("import", *[ROOT / "docs/samples/orders.csv"] * 2)


EXAMPLES = sorted(ROOT.glob("scripts/examples/*.lua"))
EXPORT_EXAMPLES = [path for path in EXAMPLES if path.name.startswith("export_")]
RULE_EXAMPLES = [path for path in EXAMPLES if path not in EXPORT_EXAMPLES]


def run_example(assay, path):
    """Runs the command on the example's first line. Returns its arguments and its output."""
    load_sample_twice(assay)
    shutil.copytree(path.parent, assay.folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "docs/samples/orders.csv", assay.folder)
    arguments = path.read_text().splitlines()[0].split(": assay ")[1].split()
    return arguments, assay(*arguments).stdout


@pytest.mark.parametrize("path", RULE_EXAMPLES, ids=lambda p: p.name)
def test_each_example_of_rules_passes(assay, path):
    _, out = run_example(assay, path)
    assert " passed." in out


@pytest.mark.parametrize("path", EXPORT_EXAMPLES, ids=lambda p: p.name)
def test_each_example_of_an_export_writes_its_file(assay, path):
    arguments, _ = run_example(assay, path)
    assert "quantity" in (assay.folder / arguments[-1]).read_text()


def test_the_cookbook_s_module_finds_a_wrong_check_digit(assay):
    assay.profile("ItemEAN\n4006381333931\n4006381333932\n")
    assert "1 of 2 rows" in assay("check", ROOT / "scripts/examples/house_rules.lua", exit=1).stdout


def test_the_manual_s_rules_run_and_it_lists_the_whole_api(assay):
    load_sample_twice(assay)
    manual = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    assay.write("manual.lua", "".join(re.findall(r"```lua\n(.*?)```", manual, re.S)))
    assert "6 passed" in assay("check", "manual.lua").stdout
    manual += "".join((ROOT / "docs" / page).read_text(encoding="utf-8")
                      for page in ("exports.md", "scripts.md"))
    sources = "".join(path.read_text() for path in ROOT.glob("scripts/assay/*.lua"))
    rules = re.findall(r"^function Dataset:(\w+)", sources, re.M)
    assert len(rules) > 25 and [name for name in rules if f"`{name}" not in manual] == []
    assay.write("list.lua", "for name in pairs(assay) do print(name) end")
    names = assay("export", "list.lua").stdout.split()
    assert "sql" in names and [name for name in names if f"`assay.{name}" not in manual] == []


def test_checking_a_pruned_snapshot_again_keeps_its_check_status_and_metrics(assay):
    rules = STEADY + 't:each_row("p", "qty >= 0") t:metric("sum_qty", "sum(qty)")'
    gate(assay, GOOD, rules)
    assay("prune", "--keep", "0")
    assay.check(rules, exit=2)
    assert assay.sql("SELECT name, value FROM assay_metrics") == [("sum_qty", 200)]
    gate(assay, SHORT, rules, exit=1)


def test_another_rule_file_does_not_decide_an_undecided_snapshot(assay):
    gate(assay, SHORT, "t:unique(", exit=2)
    assay.write("other.lua", 'assay.dataset("t"):unique "id"')
    assay("check", "t")
    assay("check", "other.lua")
    assert check_statuses(assay) == ["undecided"]


def test_a_failed_snapshot_does_not_change_how_the_next_is_read(assay):
    rules = 't:has_columns { "id", { "qty", "integer" } }'
    gate(assay, GOOD, rules)
    gate(assay, GOOD + "101,07\n", rules, exit=1)
    gate(assay, GOOD, rules)


@pytest.mark.parametrize("rule", [
    't:same_count "t@baseline"',
    't:no_rows("gone", [[SELECT id FROM "t@baseline" EXCEPT SELECT id FROM t]])'])
def test_rules_can_name_the_baseline(assay, rule):
    gate(assay, GOOD, rule, exit=2)
    assert "baseline" in assay.last.stderr
    assay("accept", "t")
    for content, status in [(SHORT, 1), (SHORT, 1), (GOOD, 0)]:
        gate(assay, content, rule, exit=status)
    assay.check(rule, "t@3", exit=1)
    assert assay("show", "t@baseline").stdout.startswith("t@1")


@pytest.mark.parametrize("rule, says", [(STEADY, "there is no earlier value"),
                                        ('t:not_null("id", { where = "id < 0" })',
                                         "selects no rows")])
def test_a_rule_that_passes_with_nothing_to_check_gives_a_notice(assay, rule, says):
    gate(assay, GOOD, rule)
    assert says in assay.last.stderr


def test_failed_rows_replace_only_their_own_file_and_say_what_they_lack(assay):
    assay.write("new.csv", GOOD)
    gate(assay, GOOD, STEADY, "--failed-rows", "f.csv")
    assay("check", "--failed-rows", "rules.lua", "t.csv", exit=2)
    assay("check", "rules.lua", "--failed-rows", "new.csv", exit=2)
    assay("suggest", "t", "-o", "rules.lua", exit=2)
    assert (assay.folder / "new.csv").read_text() == GOOD
    assert STEADY in (assay.folder / "rules.lua").read_text()
    gate(assay, GOOD, 't:unique "qty"', "--no-rows", "--quiet", "--failed-rows", "f.csv", exit=1)
    assert "f.csv lacks some failing rows" in assay.last.stderr


@pytest.mark.parametrize("nulls, bound, says", [(1, '"5%"', "is 33.33%, above 5%"),
                                                (3, "0.5", "is 100%, above 50%")])
def test_a_fraction_is_shown_as_a_percentage(assay, nulls, bound, says):
    assay.column([None] * nulls + ["a"] * (3 - nulls))
    [finding] = assay.check(f't:statistic("v", "null_share", {{ max = {bound} }})', exit=1)
    assert finding["message"] == "null_share " + says
