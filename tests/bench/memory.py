"""Commands under a low --memory, beside the same commands with the default."""
import diffing
import rules
import tables
from timing import RUNS, alternate, print_heading, print_row

ROWS, COLUMNS = tables.SHAPES["near-unique"]
KINDS = [*tables.WIDE_KINDS, "pick(i, {}, 900)"]

# By name: the count of rows, the columns, and the limit.
EXTREMES = {
    "one-column": (100_000_000, "(i * 7919 + 13) % 100000007 AS n", "256M"),
    "widest": (20_000, ", ".join(
        f"{KINDS[n % len(KINDS)].format(n)} AS c{n}" for n in range(2000)), "128M"),
    "duplicates": (2 * ROWS, "md5((i // 2)::TEXT) AS token, moment(i // 2, 1) AS seen_at", "128M"),
    "big-cells": (6, "i AS id, repeat(md5(i::TEXT), 3125000) AS text", "128M"),
}


def compare(title, command, limit, scratch=None, runs=min(RUNS, 3)):
    free, bound = alternate([command, [*command, "--memory", limit]], scratch, runs)
    print_row(title, limit, f"{bound.seconds:.2f}", f"{free.seconds:.2f}",
              f"{bound.seconds / free.seconds:.2f}", f"{bound.megabytes:.0f}",
              f"{free.megabytes:.0f}")
    return free, bound


def compare_commands(bench, path):
    later = diffing.next_load(bench, path)
    script = bench.folder / "memory.lua"
    script.write_text(rules.SUITE)
    bench.load(path)
    compare("check, 30 rules", [*bench.assay, "check", script], "128M")
    compare("discover", [*bench.assay, "discover"], "128M")
    bench.load(path, later)
    compare("diff --key", [*bench.assay, "diff", "near-unique", "--key", "id"], "128M")
    script.write_text(f'local job = assay.job "bench"\njob:load {{ name = "t", source = "{path}" }}'
                      f'job:load {{ name = "t", source = "{later}", mode = "merge", key = "id" }}')
    compare("run, load and merge", [*bench.profile[:-1], "run", script], "128M", bench.scratch, 1)


def compare_tenfold(bench, path, unspilled):
    """Runs a table ten times as large, and compares its time per byte with the smaller one's."""
    big = tables.write(bench.duckdb, bench.folder / "tenfold.csv", 10 * ROWS, COLUMNS)
    command = [*bench.profile, big]
    _, bound = compare("profile, ten times the rows", command, "512M", bench.scratch)
    scaled = unspilled.seconds * big.stat().st_size / path.stat().st_size
    print_row("the same, beside ten loads of the first", "512M", f"{bound.seconds:.2f}",
              f"{scaled:.2f}", f"{bound.seconds / scaled:.2f}", "", "")
    big.unlink()


def run(bench):
    print_heading("Command", "--memory", "Limited s", "Default s", "Times as long", "Limited MB",
                  "Default MB")
    path = tables.make(bench.duckdb, bench.folder, "near-unique")
    unspilled, _ = compare("profile", [*bench.profile, path], "128M", bench.scratch, RUNS)
    compare_tenfold(bench, path, unspilled)
    compare_commands(bench, path)
    for name, (rows, columns, limit) in EXTREMES.items():
        extreme = tables.write(bench.duckdb, bench.folder / f"{name}.csv", rows, columns)
        compare(f"profile {name}", [*bench.profile, extreme], limit, bench.scratch, 1)
