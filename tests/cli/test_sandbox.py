"""What a script from someone else can and cannot do."""
import re
import subprocess
import sys

import pytest
from conftest import BINARY


@pytest.fixture(params=["check", "export"])
def run(assay, request):
    assay.profile("id\n1\n2\n")

    def run_script(text, *options, exit=2):
        ending = '\nassay.dataset("t"):unique "id"' * (request.param == "check")
        assay.write("scripts/s.lua", text + ending)
        done = assay(request.param, "scripts/s.lua", *options, exit=exit)
        return done.stdout + done.stderr
    return run_script


@pytest.mark.parametrize("text", [
    'io.open("made", "w")', 'os.execute("touch made")', 'os.remove("t.csv")', "os.exit(0)",
    'os.rename("t.csv", "made")', 'os.getenv("HOME")', "os.tmpname()", 'dofile("t.csv")',
    'loadfile("t.csv")', "package.loadlib()", "debug.getregistry()", "string.dump(print)",
    '("").dump(print)', 'require "io"', 'require "os"', 'require "assay.native"',
    'require "../outside"', 'require "..outside"', 'require "/etc/passwd"', 'require "link"',
    'require "a\\0b"', 'load("return io.open")()', 'assert(load("\\27Lua", "x", "b"))',
    'getmetatable("").__index.rep = nil', 'load("return require")()("assay.native")',
    "collectgarbage()",
])
def test_a_script_reaches_no_files_programs_or_bytecode(assay, run, text):
    assay.write("outside.lua", "return true")
    assay.write("scripts/keep", "")
    (assay.folder / "scripts/link.lua").symlink_to("../outside.lua")
    assert "scripts/s.lua:1: " in run(text)
    assert (assay.folder / "t.csv").exists() and not (assay.folder / "made").exists()


@pytest.mark.parametrize("statement", [
    "DELETE FROM assay_snapshot", "DROP VIEW t", "ATTACH 'made' AS x", "VACUUM INTO 'made'",
    "CREATE TEMP TABLE x (a)", "PRAGMA query_only = 0", "PRAGMA writable_schema = 1", "BEGIN",
    "SELECT 1; DELETE FROM assay_snapshot", "SELECT load_extension('made')",
    "UPDATE assay_snapshot SET standing = 'accepted' RETURNING 1", "PRAGMA incremental_vacuum",
    "SELECT fts3_tokenizer('x', x'4141414141414141')", "SELECT writefile('made', 'x')",
])
def test_sql_only_reads(assay, run, statement):
    before = assay.db.read_bytes()
    assert "scripts/s.lua:1: " in run(f"assay.sql [[{statement}]]")
    assert assay.db.read_bytes() == before and not (assay.folder / "made").exists()


@pytest.mark.parametrize("rule", ['each_row("x", "1); DELETE FROM assay_snapshot; SELECT (1")',
                                  'no_rows("x", "DELETE FROM assay_snapshot RETURNING 1")',
                                  'metric("x", "1; DELETE FROM assay_snapshot; SELECT 1")'])
def test_a_rule_s_sql_only_reads(assay, rule):
    assay.profile("id\n1\n")
    assay.check("t:" + rule, exit=2)
    assert assay.value("SELECT count(*) FROM assay_snapshots") == 1


def test_compiled_lua_is_refused(run):
    assert "must be text" in run("\x1bLuaT")


def test_modules_beside_the_script_load_once(assay, run):
    assay.write("scripts/lib/helper.lua",
                'print "loading" return { rows = assay.sql "SELECT 7 n" }')
    assay.write("scripts/broken.lua", "\nerror 'inside'")
    out = run('require "lib.helper" print(require("lib/helper").rows[1].n)', exit=0)
    assert out.count("loading") == 1 and "7\n" in out
    assert "scripts/broken.lua:2: inside" in run('require "broken"')
    assert "requires itself" in run('require "s"')


@pytest.mark.parametrize("text", [
    "while true do end",
    "while true do pcall(function() while true do end end) end",
    "while true do xpcall(function() while true do end end, function() while true do end end) end",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    'while true do assay.sql "SELECT 1" end',
    'assay.sql "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n"',
    'local _ = ("a"):rep(200):find(("a-"):rep(40) .. "b")',
    "keep = setmetatable({}, { __gc = function() while true do end end })",
])
def test_a_runaway_script_is_stopped(run, text):
    assert "0.2 s without progress" in run(text, "--timeout", "0.2")


@pytest.mark.parametrize("text", ["local t = {} while true do t[#t + 1] = {} end",
                                  'local s = "x" while true do s = s .. s end',
                                  'local _ = ("x"):rep(1e9)'])
def test_a_script_that_takes_too_much_memory_is_stopped(run, text):
    assert "scripts/s.lua: needs more than 16 MB" in run(text, "--memory", "16M")


def test_endless_recursion_is_an_error(run):
    assert "scripts/s.lua:1: stack overflow" in run("local function f() return 1 + f() end f()")


@pytest.mark.parametrize("rule", [
    'each_value("id", "x", function() while true do end end)',
    'check("x", function() while true do t:values("id", type) end end)',
    'each_row("x", "id IN (WITH n(i) AS (SELECT 9 UNION ALL SELECT i FROM n) SELECT i FROM n)")',
])
def test_a_runaway_rule_leaves_the_others_to_run(assay, rule):
    assay.profile("id\n1\n2\n")
    found = assay.check(f't:{rule}\nt:check("after", function() return true end)',
                        "--timeout", "0.2", exit=2)
    assert [finding["passed"] for finding in found] == [0, 1]
    assert "rules.lua:2: " in assay.last.stderr and "without progress" in assay.last.stderr


def test_one_file_cannot_change_what_another_finds(assay):
    assay.profile("id\n1\n1\n")
    assay.write("first.lua", """
        local t = assay.dataset "t"
        t.profile.columns.id.distinct_count, assay.dataset, table.concat, string.format = 2
        t.unique, shared, assay.show.count, assay.decimal.compare = print, true
        t:check("x", function(now) now.columns.id.distinct_count = 2 return true end)""")
    [finding] = assay.check('assert(not shared and assay.show.count) t:unique "id"', "first.lua",
                            exit=1)
    assert finding["failed_count"] == 1


def test_the_output_of_an_export_is_held_only_once(assay):
    if re.search(rb"__[at]san_init", BINARY.read_bytes()):
        pytest.skip("the sanitizers take memory of their own")
    assay.profile("id\n1\n")
    assay.write("s.lua", 'local s = ("x"):rep(1 << 20) for _ = 1, 100 do assay.write(s) end')
    # A child's peak starts at its parent's size, so a small process in between measures it.
    measure = ("import resource, subprocess, sys;"
               "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
               "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
    command = assay.command("export", "s.lua", "-o", "out", "--memory", "128M")
    kilobytes = subprocess.check_output([sys.executable, "-c", measure, *command], cwd=assay.folder)
    assert int(kilobytes) / 1024 < 128 * 1.25


@pytest.mark.parametrize("command, text, says", [
    ("run", 'assay.dataset "t"', "s.lua:1: assay.dataset is only for rule files"),
    ("check", 'assay.job "j"', "s.lua:1: assay.job is only for job files"),
    ("check", '\nassay.dataset “t”', "Use straight ones"),
    ("check", 'assay.dataset "t":row_count { max_decrease = 30% }', 'in quotes, like "30%"'),
])
def test_a_common_mistake_gets_advice(assay, command, text, says):
    assay.profile("id\n1\n")
    assay.write("s.lua", text)
    done = assay(command, "s.lua", exit=2)
    assert says in done.stdout + done.stderr
