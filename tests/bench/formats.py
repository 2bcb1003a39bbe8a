"""One table of orders in every format that assay reads."""
import bz2
import csv
import datetime
import gzip
import lzma
import sqlite3
import subprocess
import zipfile

import xlsxwriter

import tables

ROWS = 1_000_000
SHEET_ROWS = 200_000
WIDTHS = [8, 9, 11, 9, 9, 7, 10, 8, 17]


def read_rows(clean):
    with open(clean, newline="", encoding="utf-8") as file:
        yield from csv.reader(file)


def rewritten(change, **dialect):
    def write(clean, path):
        with open(path, "w", newline="", encoding="utf-8") as file:
            csv.writer(file, **dialect).writerows(map(change, read_rows(clean)))
    return write


def with_commas(row):
    return [cell.replace(".", ",") for cell in row]


def with_day_first(row):
    return row[:2] + [".".join(reversed(row[2].split("-")))] + with_commas(row[3:])


def packed(compress):
    return lambda clean, path: path.write_bytes(compress(clean.read_bytes()))


def write_zip(clean, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(clean, "orders.csv")


def write_report(clean, path):
    lines = [" ".join(map(str.ljust, row, WIDTHS)) for row in read_rows(clean)]
    lines.insert(1, " ".join("-" * width for width in WIDTHS))
    path.write_text("\n".join(lines) + f"\n\n({ROWS} rows affected)\n", encoding="utf-8")


def write_bcp(clean, path):
    names, *rows = read_rows(clean)
    path.write_text("".join("\t".join(row) + "\r\n" for row in rows), encoding="utf-8")
    ends = ["\\t"] * (len(names) - 1) + ["\\r\\n"]
    fields = [f'{n} SQLCHAR 0 50 "{end}" {n} {name} ""'
              for n, (name, end) in enumerate(zip(names, ends), 1)]
    path.with_suffix(".fmt").write_text("\n".join(["14.0", str(len(names)), *fields, ""]))


def write_sqlite(clean, path):
    names, *rows = read_rows(clean)
    with sqlite3.connect(path) as db:
        db.execute(f"CREATE TABLE orders ({', '.join(name + ' NUMERIC' for name in names)})")
        db.executemany(f"INSERT INTO orders VALUES ({', '.join('?' * len(names))})", rows)


def write_sheet(clean, path):
    options = {"strings_to_numbers": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        for number, row in zip(range(SHEET_ROWS + 1), read_rows(clean)):
            if number:
                row[2] = datetime.date.fromisoformat(row[2])
            sheet.write_row(number, 0, row)


WRITERS = {
    "semicolons-decimal-commas.csv": rewritten(with_commas, delimiter=";"),
    "semicolons-day-first.csv": rewritten(with_day_first, delimiter=";"),
    "all-quoted.csv": rewritten(list, quoting=csv.QUOTE_ALL),
    "tabs.tsv": rewritten(list, delimiter="\t"),
    "utf-16.csv": packed(lambda data: data.decode().encode("utf-16")),
    "windows-1252.csv": packed(lambda data: data.decode().encode("cp1252")),
    "fixed-width.rpt": write_report,
    "format-file.bcp": write_bcp,
    "gzip.csv.gz": packed(gzip.compress),
    "zstd.csv.zst": packed(lambda data: subprocess.check_output(["zstd", "-c"], input=data)),
    "xz.csv.xz": packed(lambda data: lzma.compress(data, preset=1)),
    "bzip2.csv.bz2": packed(bz2.compress),
    "zip.zip": write_zip,
    "sqlite.db": write_sqlite,
    "sheet.xlsx": write_sheet,
}


def options_for(path):
    if path.suffix == ".bcp":
        return ["--format-file", path.with_suffix(".fmt")]
    return ["--encoding", "windows-1252"] if path.stem == "windows-1252" else []


def make(duckdb, folder):
    """The clean file, and the others by name."""
    clean = tables.write(duckdb, folder / "orders.csv", ROWS, tables.ORDERS)
    for name, write in WRITERS.items():
        if not (folder / name).exists():
            write(clean, folder / name)
    return clean, {name: folder / name for name in WRITERS}
