"""Reading the logs of SSIS: every layout, as people save it, gives the same events."""
import csv
import gzip
import io
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import logs
import pytest
from logs import american, bare, description, night, script
from test_xlsx import write_book

EVENTS = night()
GERMAN = ["Ereignisname", "Meldung", "Operator", "Quellenname", "Quell-ID", "Ausführungs-ID",
          "Startzeit", "Beendigungszeit", "Datencode"]


def dotted(time):
    return f"{time:%d.%m.%Y %H:%M:%S}"


def time_of(event):
    return event.time


def without_seconds(time):
    return f"{time.month}/{time.day}/{time:%Y %H:%M}"


def undescribed(notice, separator, end=""):
    def describe(event):
        name, message, *rest = logs.values(event, american)
        return notice + separator.join(map(str, [name, *rest, message])) + end
    return describe


def through_a_spreadsheet(text):
    return logs.table([*row, *[""] * (12 - len(row))] for row in csv.reader(text.splitlines()))


def in_columns(rows):
    rows = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return bare((map(str.ljust, row, widths) for row in rows), " ") + "\r\n(25 rows affected)\r\n"


def sysssislog_by(order, names="id," + logs.FIELDS):
    places = [f"id,{logs.FIELDS}".split(",").index(name) for name in names.split(",")]
    rows = sorted(logs.sysssislog_rows(EVENTS), key=order)
    return [names.split(",")] + [[row[place] for place in places] for row in rows]


LAYOUTS = {
    "text log": logs.text_log(EVENTS).encode("utf-16"),
    "text log, 8 bits and LF": logs.text_log(EVENTS).replace("\r\n", "\n"),
    "text log, headless": logs.text_log(EVENTS).split("\n", 1)[1],
    "text logs, joined": logs.text_log(EVENTS[:17]) + "\ufeff" + logs.text_log(EVENTS[17:]),
    "text log, gzip": gzip.compress(logs.text_log(EVENTS).encode("utf-16")),
    "text log, newest first": logs.text_log(EVENTS[::-1]),
    "text log, sorted newest first": logs.text_log(sorted(EVENTS, key=time_of, reverse=True)),
    "text log, quoted": logs.table([f"#Fields: {logs.FIELDS}".split(",")] + [
        logs.provider_row(event, american) for event in EVENTS]),
    "text log, all quoted": logs.table([f"#Fields: {logs.FIELDS}".split(",")] + [
        logs.provider_row(event, american) for event in EVENTS], quoting=csv.QUOTE_ALL),
    "text log, through a spreadsheet": through_a_spreadsheet(logs.text_log(
        [event._replace(message="") for event in EVENTS])),
    "viewer": "\ufeff" + logs.viewer(EVENTS),
    "viewer, tabs": logs.viewer(EVENTS, delimiter="\t"),
    "viewer, bare CR": logs.viewer(EVENTS, describe=lambda e: description(e, newline="\r")),
    "viewer, on one line": logs.viewer(EVENTS, describe=lambda e: description(e, newline="")),
    "viewer, all quoted": logs.viewer(EVENTS, quoting=csv.QUOTE_ALL),
    "viewer, with empty cells": logs.viewer(EVENTS, lineterminator=",\r\n") + ",,,,,,\r\n",
    "viewer, in a fence": "```\n" + logs.viewer(EVENTS).rpartition("Information,")[0] + "```\n",
    "viewer, with a title": "Application log\r\n\r\n" + logs.viewer(EVENTS),
    "viewer, headless": logs.viewer(EVENTS).split("\n", 1)[1],
    "viewer, German": logs.viewer(
        EVENTS, dotted, lambda e: description(e, dotted, labels=GERMAN),
        "Ebene,Datum und Uhrzeit,Quelle,Ereignis-ID,Aufgabenkategorie", delimiter=";"),
    "viewer, in another zone and locale": logs.viewer(
        EVENTS, lambda time: dotted(time + timedelta(hours=6))),
    "viewer, without SSIS": logs.viewer(EVENTS, describe=undescribed(
        "The description for Event ID 12545 from source SQLISPackage150 cannot be found.\r\n\r\n"
        "The following information was included with the event: \r\n\r\n", "\r\n")),
    "old viewer": logs.old_viewer(EVENTS),
    "old viewer, unquoted": logs.old_viewer(EVENTS, bare),
    "old viewer, tabs": logs.old_viewer(EVENTS, lambda rows: bare(rows, "\t")),
    "old viewer, through a spreadsheet": through_a_spreadsheet(logs.old_viewer(
        [event._replace(message=event.message[:6]) for event in EVENTS], bare)),
    "Get-WinEvent": logs.powershell(EVENTS),
    "Get-EventLog": logs.powershell(EVENTS, "EventID,Index,Message,Source,TimeGenerated"),
    "PowerShell, few columns": logs.powershell(EVENTS, "TimeCreated,Id,Message", delimiter=";"),
    "PowerShell, without SSIS": logs.powershell(EVENTS, describe=undescribed(
        "The description for Event ID '12545' in Source 'SQLISPackage150' cannot be found.  "
        "The following information is part of the event:'", "', '", "'")),
    "sysssislog": logs.sysssislog(EVENTS),
    "sysssislog, as SSMS saves it": logs.sysssislog(EVENTS, bare, header=False),
    "sysssislog, tabs": logs.sysssislog(EVENTS, lambda rows: bare(rows, "\t")),
    "sysssislog, all quoted": logs.table(sysssislog_by(lambda row: 0), quoting=csv.QUOTE_ALL),
    "sysssislog, by source": logs.table(sysssislog_by(lambda row: row[4])),
    "sysssislog, some columns, backward": logs.table(sysssislog_by(
        lambda row: -row[0], "starttime,source,event,executionid,sourceid")),
    "sysssislog, renamed, with 7.0 for 7": logs.table(
        [["Start Time", "Source", "Event", "Execution ID", "source_id", "ID"]]
        + [[*row[:-1], f"{row[-1]}.0"] for row in sysssislog_by(
            lambda row: row[1], "starttime,source,event,executionid,sourceid,id")[1:]]),
    "sysssislog, from sqlcmd": in_columns(sysssislog_by(lambda row: 0)),
}


def events(assay, dataset="log"):
    return assay.sql(f"SELECT event, source_name, source_id, execution_id, start_time"
                     f" FROM {dataset} ORDER BY position")


def flattened(made_up):
    return [(event.name, event.source.split("#")[0], logs.guid(event.source),
             logs.guid(event.execution), str(event.time)) for event in made_up]


def timings(assay, content, *options, **settings):
    assay.write("log.csv", content)
    return assay("timings", "log.csv", *options, **settings)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_events(assay, layout):
    timings(assay, LAYOUTS[layout])
    assert events(assay) == flattened(EVENTS)


@pytest.mark.parametrize("layout", ["text log", "viewer", "viewer, without SSIS", "old viewer",
                                    "text log, quoted", "text log, all quoted",
                                    "old viewer, unquoted", "Get-WinEvent", "sysssislog",
                                    "PowerShell, without SSIS", "sysssislog, as SSMS saves it"])
def test_a_message_may_hold_lines_labels_and_quotes(assay, layout):
    timings(assay, LAYOUTS[layout])
    [error] = [event for event in EVENTS if event.message]
    assert assay.sql("SELECT operator, data_code, message FROM log WHERE message NOTNULL") == [
        ("CORP\\etl", error.code, error.message)]


def test_a_quoted_description_may_quote_a_record(assay):
    quoted = "x\r\nInformation,3/19/2021 1:00:00 AM,SQLISPackage150,12545,None,y"
    timings(assay, logs.viewer([EVENTS[0]._replace(message=quoted)]))
    assert assay.sql("SELECT message FROM log") == [(quoted,)]


@pytest.mark.parametrize("write", [logs.text_log, logs.viewer, logs.powershell,
                                   lambda made_up: logs.old_viewer(made_up, bare)])
def test_records_straddle_the_blocks_of_a_long_log(assay, write):
    made_up = [event._replace(message="padding,\r\n" * 300 + "end") for day in range(35)
               for event in night(f"night {day}", logs.NIGHT + timedelta(days=day))]
    assay("timings", "-", "--as", "log", input=write(made_up).encode())
    assert events(assay) == flattened(made_up)
    assert assay.sql("SELECT DISTINCT length(message) FROM log") == [(3003,)]


def test_a_table_of_sqlite_and_the_events_themselves_are_logs(assay):
    with closing(sqlite3.connect(assay.folder / "copy.db")) as db, db:
        db.execute(f"CREATE TABLE sysssislog (id, {logs.FIELDS})")
        db.executemany(f"INSERT INTO sysssislog VALUES ({'?, ' * 11}?)",
                       logs.sysssislog_rows(EVENTS))
    assay("timings", "copy.db", "--as", "copy")
    timings(assay, assay("query", "SELECT * FROM copy", "--format", "csv").stdout)
    assert events(assay, "copy") == events(assay) == flattened(EVENTS)


def test_an_export_that_was_saved_as_a_workbook_is_read(assay):
    header, *rows = csv.reader(io.StringIO(logs.viewer(EVENTS), newline=""))
    write_book(assay, {"Application": [header] + [
        [level, (datetime.strptime(time, "%m/%d/%Y %I:%M:%S %p"), "m/d/yy h:mm"), *rest]
        for level, time, *rest in rows]})
    assay("timings", "t.xlsx")
    assert events(assay, "t") == flattened(EVENTS)


def test_reading_options_apply_to_an_extract_but_not_to_a_text_log(assay):
    timings(assay, LAYOUTS["text log"], "--quote", "none")
    assert events(assay) == flattened(EVENTS)
    rows = sysssislog_by(lambda row: 0, "event,source,sourceid,executionid,starttime")
    timings(assay, logs.table(rows, quotechar="~") + "The end\n", "--quote", "~", "--footer", "1")
    assert events(assay) == flattened(EVENTS)


def test_records_of_other_programs_are_ignored(assay):
    done = timings(assay, LAYOUTS["viewer"])
    assert "2 records of other programs" in done.stderr
    assert [(line, "APPCRASH" in text, is_rejected) for line, text, is_rejected in assay.skipped()
            ] == [(2, True, False), (233, True, False)]


@pytest.mark.parametrize("text, expected", [
    ("6/17/2019 4:52:38 PM", "2019-06-17 16:52:38"),
    ("15/05/2018 13.41.54", "2018-05-15 13:41:54"),
    ("27.10.2021 12:28:26", "2021-10-27 12:28:26"),
    ("19-07-2026 09:58:57", "2026-07-19 09:58:57"),
    ("2017/11/18 15:35:24", "2017-11-18 15:35:24"),
    ("2016/10/4 下午 08:30:06", "2016-10-04 20:30:06"),
    ("2016/10/4 上午 12:30:06", "2016-10-04 00:30:06"),
    ("2021. 3. 9. 오후 2:14:07", "2021-03-09 14:14:07"),
    ("\u200e6/\u200e17/\u200e2019\u00a04:52:38\u202fPM", "2019-06-17 16:52:38"),
    ("17/06/2019 4:52:38 p. m.", "2019-06-17 16:52:38"),
    ("6/17/2019 4:52:38?PM", "2019-06-17 16:52:38"),
    ("2019-06-17 16:52:38.1230000 +02:00", "2019-06-17 14:52:38.123+00:00"),
])
def test_times_are_read_in_every_locale(assay, text, expected):
    timings(assay, logs.text_log(EVENTS[:1], lambda time: text))
    assert events(assay)[0][-1] == expected


AMBIGUOUS = script("0 + Load; 7200 - Load", start=datetime(2021, 3, 4, 23, 0))


def test_ambiguous_day_order_is_asked_for_and_then_remembered(assay):
    done = timings(assay, logs.text_log(AMBIGUOUS), exit=2)
    assert "line 2: 3/4/2021 11:00:00 PM may have the day or the month first" in done.stderr
    assert "--date-order" in done.stderr and not assay.db.exists()
    assay("timings", "log.csv", "--date-order", "dmy")
    assert [event[-1] for event in events(assay)] == ["2021-04-03 23:00:00", "2021-05-03 01:00:00"]
    assay("timings", "log.csv", "--date-order", "mdy")
    assert "keeps --date-order mdy" in assay("timings", "log.csv").stderr
    assert events(assay) == flattened(AMBIGUOUS)
    assay("timings", "log.csv", "--forget-options", exit=2)


def test_one_date_settles_the_order_even_against_the_option(assay):
    done = timings(assay, logs.text_log(AMBIGUOUS + EVENTS), "--date-order", "dmy")
    assert events(assay) == flattened(AMBIGUOUS + EVENTS)
    assert "month first, against --date-order" in done.stderr


def test_dates_in_both_day_orders_are_refused(assay):
    mixed = logs.text_log(AMBIGUOUS + EVENTS) + logs.text_log(EVENTS, dotted)
    assert "dates of both kinds" in timings(assay, mixed, exit=2).stderr


def test_the_exports_own_times_settle_those_in_the_messages(assay):
    other = "Information,28.02.2021 10:00:00,VSS,8224,None,idle\r\n"
    timings(assay, logs.viewer(AMBIGUOUS, dotted), exit=2)
    timings(assay, logs.viewer(AMBIGUOUS, dotted) + other)
    assert events(assay) == flattened(AMBIGUOUS)


def test_an_export_sorted_on_another_column_goes_by_time(assay):
    made_up = script("0 + A; 5000 - A; 5001 + B; 9000 - B; 9001 + C; 9900 - C")
    done = timings(assay, logs.viewer(sorted(made_up)))
    assert events(assay) == flattened(made_up) and "sorted by time" in done.stderr


@pytest.mark.parametrize("clock", [american, without_seconds])
def test_an_export_sorted_oldest_first_has_its_ties_reversed(assay, clock):
    header, *rows = csv.reader(io.StringIO(logs.viewer(EVENTS, clock), newline=""))
    rows.sort(key=lambda row: (row[1].split()[0], row[1].split()[1]))
    done = timings(assay, logs.table([header, *rows]))
    assert events(assay) == flattened(EVENTS) and "were reversed" in done.stderr


def test_a_log_in_order_gets_no_notice_though_it_lacks_events(assay):
    done = timings(assay, logs.viewer(EVENTS[4:-3]))
    assert events(assay) == flattened(EVENTS[4:-3]) and len(done.stderr.splitlines()) == 2


def headless(made_up):
    return logs.text_log(made_up).split("\n", 1)[1]


@pytest.mark.parametrize("write, parts, repeats", [
    (logs.text_log, [(0, 25), (0, 25)], 25),
    (logs.text_log, [(0, 18), (6, 25)], 12),
    (logs.text_log, [(6, 25), (0, 18)], 12),
    (logs.text_log, [(0, 14), (10, 25)], 4),
    (logs.text_log, [(0, 25), (16, 17)], 1),
    (logs.text_log, [(0, 12), (5, 20), (3, 25)], 24),
    (headless, [(0, 18), (6, 25)], 12),
    (headless, [(0, 7), (0, 25)], 7),
    (logs.viewer, [(0, 18), (6, 25)], 12),
    (logs.viewer, [(6, 25), (0, 18)], 12),
    (logs.viewer, [(0, 12), (12, 25)], 0),
    (logs.old_viewer, [(0, 18), (7, 25)], 11),
    (logs.old_viewer, [(0, 18), (11, 25)], 7),
    (logs.sysssislog, [(0, 18), (0, 25)], 18),
])
def test_joined_logs_may_overlap(assay, write, parts, repeats):
    done = timings(assay, "".join(write(EVENTS[start:stop]) for start, stop in parts))
    assert events(assay) == flattened(EVENTS) and ("came twice" in done.stderr) == bool(repeats)
    assert assay.value("SELECT count(*) FROM assay_skipped"
                       " WHERE reason LIKE 'the same record as on line %'") == repeats


@pytest.mark.parametrize("loop", [
    "0 + A; 0 - A; 0 + A; 0 - A; 0 + A; 1 - A",
    "0 + A; 0 - A; 1 + B; 1 - B; 0 + A; 1 + B; 1 - A; 2 - B",
    "0 + A; 1 - A; 3599 OnProgress B; 0 + A; 2 - A",
], ids=["quick", "threads out of turn", "clock set back"])
def test_equal_events_of_a_loop_are_all_kept(assay, loop):
    timings(assay, logs.text_log(script(loop)))
    assert events(assay) == flattened(script(loop))


def test_a_bare_date_is_midnight_only_where_that_fits(assay):
    def clock(time):
        return american(time).split()[0] if time.minute == 0 else american(time)
    made_up = script("0 + A; 1800 - A; 1860 + B; 45060 - B; 45061 + C; 48600 - C; 48660 + D")
    assert "has a date, but no time of day" in timings(
        assay, logs.text_log(made_up, clock), exit=1).stderr
    assert events(assay) == flattened(made_up[:5] + made_up[6:])


@pytest.mark.parametrize("content, is_lost", [
    (logs.text_log(EVENTS, without_seconds), True),
    (logs.text_log(EVENTS[:1] + [EVENTS[1]._replace(time=logs.NIGHT + timedelta(seconds=1))]
                   + script(";".join(f"{60 * n} OnProgress A" for n in range(1, 9)))), True),
    (logs.viewer(EVENTS, without_seconds), False), (logs.text_log(EVENTS), False),
], ids=["all", "some", "only beside the message", "none"])
def test_lost_seconds_are_pointed_out(assay, content, is_lost):
    assert ("without seconds" in timings(assay, content).stderr) == is_lost


def test_a_sheet_of_another_layout_is_to_be_saved_as_csv(assay):
    write_book(assay, {"Log": csv.reader(io.StringIO(logs.old_viewer(EVENTS), newline=""))})
    assert "save the sheet as CSV" in assay("timings", "t.xlsx", exit=2).stderr


def test_an_unreadable_time_is_pruned_with_the_rows(assay):
    timings(assay, logs.text_log(EVENTS).replace("3/19/2021 11:30:12 PM", "a secret"), exit=1)
    assay("prune", "--keep", "0")
    assert b"a secret" not in assay.db.read_bytes()


@pytest.mark.parametrize("content, line, reason", [
    (logs.text_log(EVENTS[:3])[:-70], 4, "is cut off"),
    (logs.text_log(EVENTS[:3]).replace("3/19/2021 11:30:01 PM", "2021/3/19 ?? 11:30:01"), 4,
     "where a date and time should be"),
    (logs.viewer(EVENTS[:3]).replace(" Execution ID:", "", 1), 5, "lacks some of the values"),
    (logs.powershell(EVENTS[:3], "TimeCreated,Id,Message")[:-150], 24, "never closed"),
], ids=["cut off", "time", "description", "quote"])
def test_unreadable_records_are_reported_and_kept(assay, content, line, reason):
    done = timings(assay, content, exit=1)
    assert len(events(assay)) == 2 and "could not be read" in done.stderr
    assert f"line {line} " in done.stderr and reason in done.stderr
    assert line in [number for number, _, is_rejected in assay.skipped() if is_rejected]


@pytest.mark.parametrize("content, message", [
    (b"ElfFile\0" + bytes(200), "binary event log"),
    (b"0\0\0\0LfLe" + bytes(200), "binary event log"),
    ("id,placed,total\n1,2021-03-19 10:00:00,4\n", "is not a log that assay knows"),
    ("<?xml version='1.0'?><Events/>", "XML"),
    (f"#Fields: {logs.FIELDS}\r\n", "has no records"),
    ("Level,Date and Time,Source,Event ID,Task Category\nError,3/19/2021 1:00:00 AM,VSS,1,None,x\n",
     "no record from SSIS among its 1"),
    ("Level\tDate and Time\tSource\tEvent ID\tTask Category\n"
     "Error\t3/19/2021 1:00:00 AM\tSQLISPackage150\t12550\tNone\n", "has no description"),
    (logs.text_log(script("0 + Ladé")).encode("cp1252"), "--encoding windows-1252"),
    (logs.text_log(EVENTS).encode("utf-16-le"), "--encoding utf-16le"),
    (logs.text_log(EVENTS, lambda time: american(time).split()[0]), "but no time of day"),
    (logs.text_log(EVENTS, "{:%M:%S}.0".format), "format the cells as"),
], ids=range(11))
def test_a_file_that_is_not_a_log_is_refused_with_the_reason(assay, content, message):
    assert message in timings(assay, content, exit=2).stderr
    assert not assay.db.exists()


def test_an_encoding_can_be_named(assay):
    timings(assay, logs.text_log(script("0 + Ladé")).encode("cp1252"), "--encoding", "cp1252")
    assert events(assay)[0][1] == "Ladé"


@pytest.mark.parametrize("name, options, counts", [
    ("us", [], (88, 3, "2019-06-17 16:52:38")),
    ("dmy-dotted-time", [], (64, 3, "2018-05-15 13:41:54")),
    ("dmy-12h", ["--date-order", "dmy"], (88, 7, "2021-08-07 15:02:54")),
])
def test_real_text_logs_are_read(assay, shared, name, options, counts):
    path = shared / f"data/ssis-logs/text-provider-{name}.log"
    if options:
        assert "--date-order" in assay("timings", path, exit=2).stderr
    done = assay("timings", path, "--as", "log", *options)
    assert assay.sql("SELECT count(*), count(DISTINCT execution_id), min(start_time) FROM log") == [
        counts]
    assert "must log OnPreExecute" in " ".join(done.stdout.split()) and not assay.skipped()


def test_a_real_export_without_ssis_events_is_refused(assay, shared):
    done = assay("timings", shared / "data/ssis-logs/powershell-application-no-ssis.csv", exit=2)
    assert "no record from SSIS among its 10" in done.stderr
