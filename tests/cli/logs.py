"""Made-up logs of SSIS runs, in each layout. No real log with starts and ends of tasks was at hand,
so these follow the documented layouts."""
import csv
import functools
import io
import uuid
from datetime import datetime, timedelta
from typing import NamedTuple

NIGHT = datetime(2021, 3, 19, 23, 30)
FIELDS = "event,computer,operator,source,sourceid,executionid,starttime,endtime,datacode," \
         "databytes,message"
LABELS = ["Event Name", "Message", "Operator", "Source Name", "Source ID", "Execution ID",
          "Start Time", "End Time", "Data Code"]
EVENT_IDS = {"OnPreExecute": 12545, "OnPostExecute": 12546, "PackageStart": 12556,
             "PackageEnd": 12557}


class Event(NamedTuple):
    name: str
    source: str  # anything from a # on tells tasks of one name apart, and is not logged
    time: datetime
    execution: str = "first"
    message: str = ""
    code: int = 0


@functools.cache
def guid(name):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))


def braced(name):
    return f"{{{guid(name).upper()}}}" if name else ""


def american(time):
    return f"{time.month}/{time.day}/{time.year} {time.hour % 12 or 12}:{time:%M:%S %p}"


def script(text, execution="first", start=NIGHT):
    """Makes events from lines like "90 + Load", which means that Load began after 90 seconds.

    - ends a task, [ and ] begin and end a package, and ! is an error. A message follows a |."""
    names = {"+": "OnPreExecute", "-": "OnPostExecute", "[": "PackageStart", "]": "PackageEnd",
             "!": "OnError"}
    events = []
    for line in text.strip().split(";" if ";" in text else "\n"):
        seconds, sign, rest = line.split(maxsplit=2)
        source, _, message = rest.partition("|")
        events.append(Event(names.get(sign, sign), source.strip(),
                            start + timedelta(seconds=float(seconds)), execution, message))
    return events


def night(execution="first", start=NIGHT, facts=3000):
    """One execution with a loop, parallel tasks, two tasks of one name, a task that takes no time,
    and an error. It runs past midnight."""
    end = 640 + facts
    events = script(f"""
        0 [ Nightly
        0 + Nightly
        1 + Truncate
        1 - Truncate
        1 + Staging
        2 + Extract, "big" orders
        2 + Copy#1
        12 - Copy#1
        12 + Copy#2
        42 - Copy#2
        300 - Extract, "big" orders
        300 - Staging
        300 + Foreach Loop Container
        300 + Load file
        400 - Load file
        400 + Load file
        500 ! Load file
        520 - Load file
        520 + Load file
        640 - Load file
        640 - Foreach Loop Container
        640 + Load facts
        {end} - Load facts
        {end + 1} - Nightly
        {end + 2} ] Nightly""", execution, start)
    error = 'Cannot open "b.csv",\r\nSource Name: not this\r\n\r\nData Code: 7, "sorry"'
    return [event._replace(message=error, code=-1071611876) if event.name == "OnError" else event
            for event in events]


def provider_row(event, clock, format_id=braced):
    return [event.name, "ETL01", "CORP\\etl", event.source.split("#")[0], format_id(event.source),
            format_id(event.execution), clock(event.time), clock(event.time), event.code, "0x",
            event.message]


def values(event, clock):
    name, _, operator, *rest, _, message = provider_row(event, clock)
    return [name, message, operator, *rest]


def description(event, clock=american, newline="\r\n", labels=LABELS):
    return newline.join(f" {label}: {value}" for label, value in zip(labels, values(event, clock)))


def table(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def bare(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\r\n" for row in rows)


def text_log(events, clock=american):
    return f"#Fields: {FIELDS}\r\n" + bare(provider_row(event, clock) for event in events)


def sysssislog_rows(events):
    return [[number, *provider_row(event, "{}.000".format, lambda name: guid(name).upper())]
            for number, event in enumerate(events, 1)]


def sysssislog(events, write=table, header=True):
    return write([["id", *FIELDS.split(",")]] * header + sysssislog_rows(events))


def event_id(name):
    return int(name) if name.isdigit() else EVENT_IDS.get(name, 12550)


def windows_records(events, describe):
    """Records of (time, source, id, text), newest first, between two of another program."""
    records = [(event.time, "SQLISPackage150", event_id(event.name), describe(event))
               for event in events]
    other = "Windows Error Reporting", 1001, "Fault bucket\r\nEvent Name: APPCRASH\r\nP1: a, b"
    return [(events[-1].time, *other), *records[::-1], (events[0].time, *other)]


def viewer(events, clock=american, describe=description,
           header="Level,Date and Time,Source,Event ID,Task Category", **dialect):
    return table([header.split(",")] + [
        ["Information", clock(time), source, number, "None", text]
        for time, source, number, text in windows_records(events, describe)], **dialect)


def old_viewer(events, write=table):
    records = windows_records(events, description)
    return write([*american(time).split(" ", 1), source, "Information", "None", number, "N/A",
                  "ETL01", text] for time, source, number, text in records)


def powershell(events, names="Message,Id,RecordId,ProviderName,TimeCreated", describe=description,
               **dialect):
    records = windows_records(events, describe)
    rows = [{"Message": text, "Id": number, "EventID": number, "RecordId": len(records) - index,
             "Index": len(records) - index, "ProviderName": source, "Source": source,
             "TimeCreated": american(time), "TimeGenerated": american(time)}
            for index, (time, source, number, text) in enumerate(records)]
    return "#TYPE System.Diagnostics.Eventing.Reader.EventLogRecord\r\n" + table(
        [names.split(",")] + [[row[name] for name in names.split(",")] for row in rows],
        quoting=csv.QUOTE_ALL, **dialect)


STATISTICS = ["execution_id", "execution_path", "start_time", "end_time", "execution_result"]


def statistics_rows(runs, execution=7, start=NIGHT):
    """Rows of executable_statistics. Each run is (path, start, end, result), in seconds."""
    def clock(seconds):
        return None if seconds is None else \
            f"{start + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S.%f}0+01:00"
    return [[execution, path, clock(begin), clock(end), code] for path, begin, end, code in runs]


def add_catalog(server, rows):
    types = ["bigint", "nvarchar(max)", *["datetimeoffset(7)"] * 2, "smallint"]
    server.add("SSISDB.catalog.executable_statistics",
               [*map(" ".join, zip(STATISTICS, types))], rows)
