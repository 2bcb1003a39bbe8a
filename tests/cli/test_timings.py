"""Pairing the events of SSIS runs, and what is printed and stored of it."""
import csv
import io
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import logs
import pytest
import tds_server
from logs import NIGHT, night, script


def timings(assay, events, *options, write=logs.text_log, name="log.txt", **settings):
    assay.write(name, write(events))
    return assay("timings", name, *options, **settings).stdout


def runs(assay, columns="task, seconds, status"):
    return assay.sql(f"SELECT {columns} FROM assay_task_runs WHERE snapshot_id ="
                     " (SELECT max(snapshot_id) FROM assay_snapshots)"
                     " ORDER BY started_at, ended_at DESC, task")


def kinds(assay):
    return {task: f"{kind} by {basis}" for task, kind, basis in runs(assay, "task, kind, known_by")
            if kind != "task"}


def section(output, heading):
    """The lines of one section of the output, with single spaces."""
    [found] = [part for part in output.split("\n\n") if part.startswith(heading)]
    return [" ".join(line.split()) for line in found.splitlines()[2:]]


def nights(*facts, first=0):
    return [event for day, seconds in enumerate(facts, first)
            for event in night(f"night {day}", NIGHT + timedelta(days=day), seconds)]


def test_loops_parallel_tasks_shared_names_and_midnight_are_timed(assay):
    timings(assay, night())
    assert runs(assay, "task, iteration, seconds, status") == [
        ("Nightly", 1, 3642, "succeeded"), ("Staging", 1, 299, "succeeded"),
        ("Truncate", 1, 0, "succeeded"), ('Extract, "big" orders', 1, 298, "succeeded"),
        ("Copy", 1, 10, "succeeded"), ("Copy", 1, 30, "succeeded"),
        ("Foreach Loop Container", 1, 340, "succeeded"), ("Load file", 1, 100, "succeeded"),
        ("Load file", 2, 120, "failed"), ("Load file", 3, 120, "succeeded"),
        ("Load facts", 1, 3000, "succeeded")]
    assert runs(assay, "execution_id, started_at, ended_at")[-1] == (
        logs.guid("first"), "2021-03-19 23:40:40", "2021-03-20 00:30:40")
    assert kinds(assay) == {"Nightly": "package by events", "Staging": "container by nesting",
                            "Foreach Loop Container": "container by nesting and name"}


def test_overlapping_executions_pair_apart(assay):
    events = script("0 + Load; 50 - Load", "a") + script("10 + Load; 30 - Load", "b")
    timings(assay, sorted(events, key=lambda event: event.time))
    assert runs(assay, "execution_id, seconds") == [(logs.guid("a"), 50), (logs.guid("b"), 20)]


def test_ids_match_whatever_their_case_and_braces(assay):
    text = logs.text_log(script("0 + Load; 5 - Load"))
    for name in "Load", "first":
        text = text.replace(logs.braced(name), logs.guid(name), 1)
    timings(assay, text, write=str)
    assert runs(assay) == [("Load", 5, "succeeded")]


@pytest.mark.parametrize("events, expected", [
    ("0 + A; 9 OnProgress A", [("A", None, "unfinished")]),
    ("0 - A; 1 + A; 3 - A", [("A", None, "no start"), ("A", 2, "succeeded")]),
    ("0 + A; 5 + A; 7 - A", [("A", None, "unfinished"), ("A", 2, "succeeded")]),
    ("0 + A; 0 - A; 0 + A; 0 - A", [("A", 0, "succeeded")] * 2),
    ("0 + A; 0 + A; 4 - A; 4 - A", [("A", 4, "succeeded")]),
    ("0 + A; 0 + A; 4 - A; 900 - A", [("A", 900, "succeeded"), ("A", 4, "succeeded")]),
    ("0 + A; 5 + A; 7 - A; 899 ! A; 900 - A", [("A", 900, "failed"), ("A", 2, "succeeded")]),
    ("0 + A; 5 + A; 7 - A; 7 + A; 8 - A",
     [("A", None, "unfinished"), ("A", 2, "succeeded"), ("A", 1, "succeeded")]),
    ("0 [ P; 1 + P; 2 [ P; 3 + P; 8 - P; 9 ] P; 90 - P; 91 ] P",
     [("P", 91, "succeeded"), ("P", 7, "succeeded")]),
    ("0 [ P; 0 [ P; 3 + P; 3 + P; 8 - P; 8 - P; 9 ] P; 9 ] P", [("P", 9, "succeeded")]),
    ("0 [ P; 3 + P; 3 + P; 8 - P; 8 - P; 9 ] P", [("P", 9, "succeeded")]),
    ("0 [ P; 4 ! P; 9 ] P; 10 ! P", [("P", 9, "succeeded")]),
    ("0 + A; 4 - A; 4 OnTaskFailed A", [("A", 4, "failed")]),
    ("0 + A; 4 ! A", [("A", None, "failed")]),
    ("0 ! A; 0 ! A", [("A", None, "failed")]),
    ("0 + A; 2 OnWarning A; 4 - A", [("A", 4, "succeeded")]),
    ("0 [ P; 3 + P; 8 - P; 9 ] P", [("P", 9, "succeeded")]),
    ("0 + A; 0 User:OnPreExecute A; 4 - A; 5 User:OnPostExecute A", [("A", 4, "succeeded")]),
    ("0 User:OnPreExecute A; 4 User:OnPostExecute A", [("A", 4, "succeeded")]),
])
def test_starts_are_paired_with_their_ends(assay, events, expected):
    timings(assay, script(events))
    assert runs(assay) == expected


def test_a_childs_events_count_once_though_its_parent_repeats_them(assay):
    echoes = script("0 User:OnPreExecute A; 4 User:OnPostExecute A", "parent")
    timings(assay, sorted(echoes + script("0 + A; 4 - A", "child"), key=lambda event: event.time))
    assert runs(assay, "execution_id, seconds") == [(logs.guid("child"), 4)]


def test_without_ids_events_pair_by_names_and_package_starts(assay):
    text = logs.text_log(script("0 [ P; 1 + A; 3 - A; 4 ] P; 9 [ P; 9 + A; 15 - A; 15 ] P", ""))
    timings(assay, text.replace(logs.braced("A"), "").replace(logs.braced("P"), ""), write=str)
    assert assay.sql("SELECT seconds, usual_seconds FROM assay_task_totals WHERE task = 'A'") == [
        (2, 6), (6, 2)]


@pytest.mark.parametrize("code, status", [(0, "succeeded"), (1, "failed"), (3, "cancelled")])
def test_a_package_ends_with_its_result(assay, code, status):
    start, end = script("0 [ P; 9 ] P")
    assert status in timings(assay, [start, end._replace(code=code)]).splitlines()[2]
    assert runs(assay) == [("P", 9, status)]


def test_windows_own_lines_time_a_package_unless_it_logs_itself(assay):
    def line(seconds, number, text):
        time = logs.american(NIGHT + timedelta(seconds=seconds))
        return logs.table([["Information", time, "SQLISPackage150", number, "None", text]])
    header, logged = logs.viewer(script("2 [ Own; 60 ] Own")).split("\n", 1)
    timings(assay, [header, "\n", line(500, 12291, 'Package "Late" failed.'),
                    line(400, 12290, "Das Paket „Bare“ wurde abgebrochen."),
                    line(100, 12288, 'Package "Bare" started.'),
                    line(61, 12291, 'Package "Own" failed.'), logged,
                    line(0, 12288, 'Package "Own" started.')], write="".join)
    assert runs(assay) == [("Late", None, "failed"), ("Own", 58, "failed"),
                           ("Bare", 300, "cancelled")]


def executions(assay):
    return assay.sql("SELECT package, status FROM assay_task_execution ORDER BY started_at, number")


def with_windows_lines(events, clock=logs.american):
    """Events named 12288 to 12291 become Windows' own lines."""
    def describe(event):
        return f'Package "{event.source}" did so.' if event.name.isdigit() else \
            logs.description(event)
    return logs.viewer(sorted(events, key=lambda event: event.time), clock, describe)


@pytest.mark.parametrize("clock", [
    logs.american, lambda time: logs.american(time + timedelta(hours=5.5)),
    lambda time: f"{time - timedelta(hours=8):%Y-%m-%d %H:%M}",
], ids=["same zone", "other zone", "no seconds"])
def test_windows_lines_find_their_execution_by_any_clock(assay, clock):
    events = script("20 12288 P; 22 [ P; 40 ] P; 43 12291 P; 600 12288 Bare; 720 12289 Bare")
    timings(assay, with_windows_lines(events, clock), write=str)
    assert executions(assay) == [("P", "failed"), ("Bare", "succeeded")]
    assert runs(assay, "started_at, seconds") == [("2021-03-19 23:30:22", 18),
                                                  ("2021-03-19 23:40:00", 120)]


@pytest.mark.parametrize("first, second, expected", [
    ("1 12288 P; 2 + A; 9 - A; 11 12291 P", "", [("P", "failed")]),
    ("1 12288 P; 2 + P; 9 - P; 11 12289 P", "", [("P", "succeeded")]),
    ("1 12288 P; 2 + Box; 2 + A; 9 - A; 9 - Box; 11 12289 P", "", [("P", "succeeded")]),
    ("1 12288 P; 5 ! A; 11 12289 P", "", [("P", "succeeded")]),
    ("2 + A; 9 - A; 99 12291 Q", "", [(None, "succeeded"), ("Q", "failed")]),
    ("1 12288 P; 2 [ P; 3 12288 C; 3 [ C; 5 ] C; 5 12289 C; 9 ] P; 9 12289 P", "",
     [("P", "succeeded")]),
    ("1 12288 P; 2 [ P; 901 ] P; 901 12291 P", "401 12288 P; 402 [ P; 1999 ] P; 1999 12289 P",
     [("P", "failed"), ("P", "succeeded")]),
    ("1 12288 P; 2 [ P; 901 ] P; 901 12289 P", "401 12288 P; 402 [ P",
     [("P", "succeeded"), ("P", "unfinished")]),
    ("2 [ P; 9 ] P", "12 [ P; 15 ] P; 17 12291 P", [("P", "succeeded"), ("P", "failed")]),
    ("1 12288 P; 5 12288 P; 8 12289 P; 9 12289 P", "", [("P", "succeeded")] * 2),
], ids=["nameless", "like a task", "one container", "errors only", "a stranger", "a child",
        "overlapping", "one crashed", "failures only", "lines only"])
def test_windows_lines_make_no_execution_of_their_own(assay, first, second, expected):
    events = script(first) + (script(second, "second") if second else [])
    timings(assay, events, write=with_windows_lines)
    assert executions(assay) == expected


@pytest.mark.parametrize("events, expected", [
    ("0 [ P; 0 [ C; 9 ] C; 9 ! P", ("P", "failed")),
    ("0 [ C; 9 ] C; 12 ! P; 12 ] P", ("P", "no start")),
    ("0 + A; 0 - A; 0 + Call; 0 [ C; 9 ] C; 9 ! Call; 9 - Call", (None, "failed")),
    ("0 [ C; 9 ] C; 10 + A; 11 ! A; 12 - A", (None, "failed")),
])
def test_a_child_package_does_not_set_the_status_of_its_execution(assay, events, expected):
    timings(assay, script(events))
    assert executions(assay) == [expected]


@pytest.mark.parametrize("rows, expected", [
    ([(r"\C", 0, 9, 0), (r"\P", 0, 20, 1)], ("P", "failed")),
    ([(r"\C", 0, 9, 0), (r"\P", 0, 9, 1)], ("P", "failed")),
    ([(r"\C", 0, 9, 1), (r"\P", 0, 20, 0)], ("P", "succeeded")),
    ([(r"\C", 0, 9, 0), (r"\P", 0, None, None)], ("P", "unfinished")),
    ([(r"\C", 0, 9, 0), (r"\P\Call", 0, 9, 0)], ("P", "unfinished")),
    ([(r"\C", 1, 9, 0), (r"\P\Call", 0, 9, 0), (r"\P\A", 9, 20, 1)], ("P", "failed")),
    ([(r"\P\A", 0, 9, 0)], ("P", "unfinished")),
    ([(r"\P", 0, 20, 0), (r"\C\A", 1, 9, 0)], ("P", "succeeded")),
])
def test_the_root_of_the_statistics_sets_the_status_of_the_execution(assay, rows, expected):
    timings(assay, [logs.STATISTICS, *logs.statistics_rows(rows)], write=logs.table)
    assert executions(assay) == [expected]


def test_a_clock_set_back_is_flagged_and_not_corrected(assay):
    events = script("0 + A; 600 - A; 600 + B; -1800 - B; -1800 + C; -1700 - C; -1600 OnProgress C",
                    start=datetime(2021, 10, 31, 2, 40))
    output = timings(assay, events, write=logs.viewer)
    assert ("B", -2400, "succeeded") in runs(assay)
    assert section(output, "Runs that") == ["-0:40:00 B 2021-10-31 02:50 clock set back"]


@pytest.mark.parametrize("events, expected", [
    ("0 [ P; 0 + Long; 0 + A; 9 - A; 9 + B; 20 - B; 9000 - Long; 9000 ] P", None),
    ("0 [ P; 0 + Long; 0 + Twin; 8999 - Twin; 9000 - Long; 9000 ] P", None),
    ("0 [ P; 0 + Long; 0 + A; 1 User:PipelineInitialization Long; 9 - A; 9 + B; 20 - B; 20 - Long;"
     "20 ] P", None),
    ("0 [ P; 0 + Loop; 900 - Loop; 900 ] P", None),
    ("0 + Long; 0 + A; 9 - A; 9 + B; 20 - B; 9000 - Long", None),
    ("0 [ P; 0 + FL Customers; 0 + A; 9 - A; 900 - FL Customers; 900 ] P", None),
    ("0 [ P; 0 + FactContainerMoves; 0 + A; 890 - A; 900 - FactContainerMoves; 900 ] P", None),
    ("0 [ P; 0 + Load_Loop; 3 + A; 3 - A; 6 + A; 6 - A; 9 - Load_Loop; 9 ] P",
     {"Load_Loop": "container by nesting and name"}),
    ("0 [ P; 0 + SEQC_Load; 60 + A; 900 - A; 900 - SEQC_Load; 900 ] P",
     {"SEQC_Load": "container by nesting and name"}),
    ("0 [ P; 0 + Sequence; 5 + A; 9 OnProgress A", {"Sequence": "container by nesting and name"}),
    ("0 [ P; 0 + Area; 20 + A; 90 - A; 90 + B; 3600 - B; 3630 - Area; 3630 ] P",
     {"Area": "container by nesting"}),
    ("0 [ P; 0 + Long; 20 + A; 90 - A; 90 + B; 3600 - B; 3640 - Long; 3640 ] P", None),
    ("0 + Main; 20 + A; 900 - A; 910 - Main", {"Main": "package by nesting"}),
], ids=range(13))
def test_only_a_tight_fit_or_a_name_makes_a_container(assay, events, expected):
    timings(assay, script(events))
    assert {task: kind for task, kind in kinds(assay).items() if task != "P"} == (expected or {})


def test_the_slowest_tasks_are_marked_and_compared(assay):
    output = timings(assay, nights(1000, 1100, 28000, 1200))
    assert section(output, "Slowest")[:3] == [
        "! 7:46:40 Load facts 2021-03-21 23:40 0:18:20 3 25x",
        "0:05:40 Load file, 3 runs, failed 2021-03-19 23:35",
        '0:04:58 Extract, "big" orders 2021-03-19 23:30 0:04:58 3 +0%']
    assert f"Copy ({logs.guid('Copy#1')[:8]})" in output
    assert section(output, "Packages")[:2] == [
        "7:57:22 Nightly 0:29:02 package events",
        "0:05:40 Foreach Loop Container 0:05:40 container nesting and name"]
    assert 'Load file: Cannot open "b.csv",' in section(output, "Runs that")
    assert assay.sql("SELECT seconds, usual_seconds, other_count FROM assay_task_totals"
                     " WHERE task = 'Load facts' ORDER BY started_at") == [
        (1000, 1200, 3), (1100, 1200, 3), (28000, 1100, 3), (1200, 1100, 3)]


def test_earlier_snapshots_are_compared_too_and_no_execution_twice(assay):
    timings(assay, nights(100, 200), name="log_2021-03-21.txt")
    timings(assay, nights(200, 900, first=1), name="log_2021-03-22.txt")
    assert assay.sql("SELECT seconds, usual_seconds, other_count FROM assay_task_totals"
                     " WHERE task = 'Load facts' AND version = 2") == [(200, 500, 2), (900, 150, 2)]


def test_copied_packages_are_not_compared(assay):
    output = timings(assay, script("0 [ P; 0 + A; 5 - A; 5 ] P", "a")
                     + script("10 [ Q; 10 + A; 90 - A; 90 ] Q", "b"))
    assert section(output, "Slowest")[:2] == ["0:01:20 A (Q) 2021-03-19 23:30",
                                              "0:00:05 A (P) 2021-03-19 23:30"]


@pytest.mark.parametrize("over, marked", [
    (None, 1), ("20", 1), ("19.9", 2), ("1199s", 2), ("20m 1s", 0), ("0:19:59", 2), ("1.5h", 0)])
def test_over_sets_which_tasks_are_marked(assay, over, marked):
    output = timings(assay, script("0 + A; 1200 - A; 1200 + B; 2399 - B"),
                     *["--over", over] * bool(over))
    assert sum(line.startswith("! 0:") for line in section(output, "Slowest")) == marked


def test_every_marked_task_is_shown_and_the_others_are_counted(assay):
    events = script(";".join(f"{99 * n} + T{n}; {100 * n} - T{n}" for n in range(1, 31)))
    assert "and 20 quicker" in timings(assay, events)
    assert "and 14 quicker" in assay("timings", "log", "--over", "15s").stdout
    assert "quicker" not in assay("timings", "log", "--all").stdout


def test_an_unfinished_task_shows_how_long_it_had_run(assay):
    output = timings(assay, script("0 [ P; 5 + Hung; 7205 OnProgress Hung"))
    assert section(output, "Runs that")[0] == "! 2:00:00+ Hung 2021-03-19 23:30 unfinished"
    rows = csv.DictReader(io.StringIO(assay("timings", "log", "--format", "csv").stdout))
    assert [(row["task"], row["is_over"]) for row in rows] == [("Hung", "1"), ("P", "1")]


def test_a_run_without_a_start_shows_when_it_ended(assay):
    output = timings(assay, script("0 OnProgress A; 600 - A"))
    assert section(output, "Runs that")[0] == "A ended 2021-03-19 23:40 no start"


def test_one_execution_can_be_picked(assay):
    timings(assay, nights(1000, 5000, 2000))
    for wanted, time in ("latest", "0:33:20"), (logs.braced("night 0")[:7], "0:16:40"):
        output = assay("timings", "log", "--execution", wanted).stdout
        assert f"{time} Load facts" in section(output, "Slowest")[0]


def test_other_formats_list_the_runs_and_text_stays_text(assay):
    events = script("0 + =1+1; 1300 - =1+1; 1300 + B; 1301 ! B|\x1b[2J; 1301 - B")
    assert "\x1b" not in timings(assay, events)
    rows = csv.DictReader(io.StringIO(assay("timings", "log", "--format", "csv").stdout))
    assert [(row["task"], float(row["seconds"]), row["is_over"]) for row in rows] == [
        ("'=1+1", 1300, "1"), ("B", 1, "0")]


@pytest.mark.parametrize("arguments, message", [
    ("log --over soon", "--over soon: must be"), ("log --over -1", "--over -1: must be"),
    ("log --execution zz", "no execution whose id"), ("lgo", "no such file, and no such dataset"),
    ("t", "t@1 has no timings"), ("log --date-order dmy", "a stored one is named"),
    ("log.txt --no-encrypt", "is for a server"), (".", "more than one file"),
])
def test_mistakes_are_named(assay, arguments, message):
    timings(assay, night())
    assay.profile("a\n1\n")
    assert message in assay("timings", *arguments.split(), exit=2).stderr


def test_the_events_are_an_ordinary_dataset(assay):
    timings(assay, night())
    assay("show", "log")
    assert {name: column["type"] for name, column in assay.columns().items()}.items() >= {
        "start_time": "datetime", "execution_id": "uuid", "data_code": "integer"}.items()
    assert assay.sql("SELECT event FROM assay_task_runs JOIN log ON position = error_position") == [
        ("OnError",)]


def test_sharing_pruning_and_dropping_leave_only_what_they_should(assay):
    timings(assay, night())
    for level, count in ([], 0), (["--with-values"], 11):
        copy = assay.folder / f"{count}.db"
        assay("share", "log", "-o", copy, *level)
        with closing(sqlite3.connect(copy)) as db:
            assert db.execute("SELECT count(*) FROM assay_task_runs").fetchone() == (count,)
        assert (b"Load facts" in copy.read_bytes()) == bool(count)
    assert "--with-values" in assay("timings", "log", "--db", "0.db", exit=2).stderr
    before = runs(assay)
    assay("prune", "--keep", "0")
    assert runs(assay) == before and "Load facts" in assay("timings", "log").stdout
    timings(assay, script("0 + Other; 1 - Other"), "--as", "other")
    assay("drop", "log")
    assert b"Load facts" not in assay.db.read_bytes() and len(runs(assay)) == 1


CATALOG = logs.statistics_rows([
    (r"\Nightly\Files[1]\Load", 1, 11.5, 0), (r"\Nightly\Files[2]\Load", 12, 40, 1),
    (r"\Nightly\Files", 1, 400, 1), (r"\Nightly\Sequence", 0.25, 1500, 3),
    (r"\Nightly", 0, 1501, 1)])


def check_catalog(assay):
    assert runs(assay) == [("Nightly", 1501, "failed"), ("Sequence", 1499.75, "cancelled"),
                           ("Files", 399, "failed"), ("Load", 10.5, "succeeded"),
                           ("Load", 28, "failed")]
    assert kinds(assay) == {"Nightly": "package by hierarchy", "Files": "container by hierarchy"}
    assert runs(assay, "execution_id, package, path, iteration, started_at")[-1] == (
        "7", "Nightly", r"\Nightly\Files\Load", 2, "2021-03-19 22:30:12+00:00")


def test_the_catalogs_statistics_have_a_hierarchy(assay):
    assert "with times in UTC" in timings(assay, [logs.STATISTICS, *CATALOG], write=logs.table)
    check_catalog(assay)


def test_joined_extracts_of_statistics_count_each_run_once(assay):
    earlier = CATALOG[:2] + logs.statistics_rows([(r"\Nightly", 0, None, None)])
    timings(assay, [logs.STATISTICS, *earlier, logs.STATISTICS, *CATALOG], write=logs.table)
    check_catalog(assay)


def test_statistics_may_have_durations_for_ends(assay):
    assay.write("log.csv", "execution_id;execution_path;start_time;execution_duration\n"
                "1;\\P\\A;3/4/2021 10:00:00;1500\n")
    assert "no execution_result" in assay("timings", "log.csv", "--date-order", "mdy").stderr
    assert runs(assay, "package, ended_at, seconds") == [("P", "2021-03-04 10:00:01.5", 1.5)]


def test_an_empty_column_of_results_is_pointed_out(assay):
    rows = logs.statistics_rows([(r"\P", 0, 1, None)])
    assay.write("log.csv", logs.table([logs.STATISTICS, *rows]))
    assert "no execution_result" in assay("timings", "log.csv").stderr


def test_an_unknown_result_is_not_a_success(assay):
    rows = logs.statistics_rows([(r"\P\A", 0, 1, "Failure"), (r"\P\B", 1, 2, "kaputt")])
    timings(assay, [logs.STATISTICS, *rows], write=logs.table, exit=1)
    assert runs(assay) == [("A", 1, "failed")] and assay.skipped()[0][0] == 3


def test_the_catalogs_messages_pair_too(assay):
    rows = [["event_message_id", "operation_id", "message_time", "event_name",
             "message_source_name", "execution_path"]] + [
        [number, 7, f"2021-03-19 10:00:0{number}", name, path.split("\\")[-1], path]
        for number, (name, path) in enumerate([
            ("", ""), ("OnPreExecute", r"\P\Each"), ("OnPreExecute", r"\P\Each[1]\A"),
            ("OnPostExecute", r"\P\Each[1]\A"), ("OnPostExecute", r"\P\Each")])]
    timings(assay, rows, write=logs.table)
    assert runs(assay, "task, seconds, kind") == [("Each", 3, "container"), ("A", 1, "task")]


@pytest.fixture
def logging_server(server):
    types = ["int", *["nvarchar(128)"] * 4, *["uniqueidentifier"] * 2, *["datetime2(3)"] * 2, "int",
             "varchar(10)", "nvarchar(2048)"]
    server.add("etl.dbo.sysssislog",
               [*map(" ".join, zip(f"id,{logs.FIELDS}".split(","), types))],
               logs.sysssislog_rows(night())[::-1])
    logs.add_catalog(server, CATALOG)
    server.add("sales.dbo.orders", ["id int"], [(1,)])
    return server


@pytest.mark.parametrize("arguments, dataset", [
    (["@/etl"], "etl.dbo.sysssislog"), (["@/etl/dbo.sysssislog"], "etl.dbo.sysssislog"),
    (["@/etl", "--query", "SELECT * FROM [dbo].[sysssislog]", "--as", "log"], "log")])
def test_sysssislog_is_read_from_the_server(assay, logging_server, arguments, dataset):
    logging_server.run("timings", *arguments)
    assert runs(assay, "dataset, task, seconds")[-1] == (dataset, "Load facts", 3000)
    assert len(runs(assay)) == 11 and tds_server.PASSWORD.encode() not in assay.db.read_bytes()


def test_the_catalog_is_read_from_the_server(assay, logging_server):
    table = logging_server.databases["SSISDB"].tables["catalog", "executable_statistics"]
    table.faults = [tds_server.Fault(1205, after_rows=2)]
    assert "Trying again" in logging_server.run("timings", "@/SSISDB").stderr
    check_catalog(assay)
    table.rows = logs.statistics_rows([(r"\Nightly", 0, None, None)])
    logging_server.run("timings", "@/SSISDB")
    assert runs(assay) == [("Nightly", None, "unfinished")]
    table.rows = []
    assert "ssis_admin" in logging_server.run("timings", "@/SSISDB", exit=2).stderr


@pytest.mark.parametrize("address, message", [
    ("@", "name a database"), ("@/sales", "has no log of SSIS"),
    ("@/sales/dbo.orders", "is not a log that assay knows")])
def test_a_server_without_a_log_is_an_error(logging_server, address, message):
    assert message in logging_server.run("timings", address, exit=2).stderr
