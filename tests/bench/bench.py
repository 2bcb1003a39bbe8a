"""Times whole processes side by side, in alternating runs, and prints the medians as Markdown.

usage: bench.py ASSAY DUCKDB FOLDER [TABLE... | formats]
"""
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import baseline
import formats
import tables

RUNS = int(os.environ.get("BENCH_RUNS", 5))


class Result(NamedTuple):
    seconds: float
    megabytes: float


def run_once(command, database):
    database.unlink(missing_ok=True)
    memory = database.with_name("memory.txt")
    started = time.perf_counter()
    # Through GNU time, since a child of this process would count this process's memory too.
    subprocess.run(["/usr/bin/time", "-f", "%M", "-o", memory, *command], check=True,
                   stdout=subprocess.DEVNULL)
    return Result(time.perf_counter() - started, int(memory.read_text()) / 1024)


def alternate(commands, database):
    """A round that warms the caches, and then the median of each command's runs."""
    rounds = [[run_once(command, database) for command in commands] for _ in range(RUNS + 1)]
    return [Result(*map(statistics.median, zip(*runs))) for runs in zip(*rounds[1:])]


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print_row("---", *["---:"] * (len(cells) - 1))


def compare_tables(profile, duckdb, database, names):
    print_heading("Table", "MB", "Rows kept", "assay s", "DuckDB s", "Ratio", "assay MB",
                  "DuckDB MB")
    for name in names:
        path = tables.make(duckdb, database.parent, name)
        if not path:
            print(f"{name} is skipped: its data is not at hand.", file=sys.stderr)
            continue
        for stores in (True, False):
            script = path.with_suffix(".sql")
            script.write_text(baseline.script(duckdb, path, stores))
            ours, theirs = alternate([[*profile, path, *["--no-rows"] * (not stores)],
                                      [duckdb, *[database] * stores, "-f", script]], database)
            print_row(name, f"{path.stat().st_size / 1e6:.0f}", "yes" if stores else "no",
                      f"{ours.seconds:.3f}", f"{theirs.seconds:.3f}",
                      f"{theirs.seconds / ours.seconds:.1f}x", f"{ours.megabytes:.0f}",
                      f"{theirs.megabytes:.0f}")


def compare_formats(profile, duckdb, database):
    clean, others = formats.make(duckdb, database.parent)
    sheet = others.pop("sheet.xlsx")
    print_heading("Format", "MB", "assay s", "Clean CSV s", "Times as long")
    for name, path in others.items():
        ours, plain = alternate([[*profile, path, *formats.options_for(path)], [*profile, clean]],
                                database)
        print_row(name, f"{path.stat().st_size / 1e6:.0f}", f"{ours.seconds:.3f}",
                  f"{plain.seconds:.3f}", f"{ours.seconds / plain.seconds:.2f}")
    print_heading("Format", "MB", "assay s", "xlsx2csv s", "Ratio")
    ours, theirs = alternate([[*profile, sheet], ["xlsx2csv", sheet]], database)
    print_row(sheet.name, f"{sheet.stat().st_size / 1e6:.0f}", f"{ours.seconds:.3f}",
              f"{theirs.seconds:.3f}", f"{theirs.seconds / ours.seconds:.1f}x")


def main():
    assay, duckdb, folder, *wanted = sys.argv[1:]
    database = Path(folder).resolve() / "scratch.db"
    database.parent.mkdir(parents=True, exist_ok=True)
    profile = [assay, "--db", database, "--quiet", "profile"]
    wanted = wanted or ["flights", *tables.SHAPES, "formats"]
    if wanted != ["formats"]:
        compare_tables(profile, duckdb, database, [name for name in wanted if name != "formats"])
    if "formats" in wanted:
        compare_formats(profile, duckdb, database)
    database.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
