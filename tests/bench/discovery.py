"""Discovery beside published times, beside profiling, and over many tables."""
import random
import sqlite3
from contextlib import closing

import tables
from timing import RUNS, alternate, print_heading, print_row

# Desbordante's seconds for dependencies and for keys, on 2 cores of a 2.8 GHz Xeon.
PUBLISHED = {
    "iris": (0.004, 0.003), "bridges": (0.008, 0.004), "abalone": (0.04, 0.012),
    "nursery": (0.04, 0.023), "chess": (0.055, 0.024), "adult": (0.39, 0.077),
    "hepatitis": (0.13, 0.005), "horse": (3.7, 0.005), "flight_1k": (24.6, 0.045),
    "flights": (96, 1.1),
}


def compare_published(bench):
    print_heading("Table", "Dependencies", "assay s", "Desbordante s", "Keys", "assay s",
                  "Desbordante s")
    for name, published in PUBLISHED.items():
        path = (tables.make(bench.duckdb, bench.folder, name) if name == "flights"
                else tables.FLIGHTS.parents[1] / f"dependencies/{name}.csv")
        if not path or not path.exists():
            continue
        cells = []
        for kind, theirs in zip(("dependencies", "keys"), published):
            [ours] = alternate([[*bench.profile[:-1], "discover", path, "--only", kind, "--compare",
                                 "text", "--max-columns", "all", "--strength", "1"]], bench.scratch)
            with closing(sqlite3.connect(bench.scratch)) as db:
                [(count,)] = db.execute(f"SELECT count(*) FROM assay_{kind}")
            cells += [f"{count:,}", f"{ours.seconds:.3f}", str(theirs)]
        print_row(name, *cells)


def write_tables(folder, count):
    """Each table refers to two earlier ones, and has numbers and text of its own."""
    rng = random.Random(count)
    folder.mkdir(exist_ok=True)
    for number in range(count):
        a, b = rng.randrange(number + 1), rng.randrange(number + 1)
        (
            folder / f"t{number}x.csv"
        ).write_text(f"id,t{a}x_id,old_t{b}x_id,size,code,amount\n" + "".join(
            f"{number * 5000 + n},{a * 5000 + rng.randrange(2000)},"
            f"{b * 5000 + rng.randrange(2000)},"
            f"{rng.randrange(9)},C{rng.randrange(10 ** 6)},{rng.randrange(500) / 4}\n"
            for n in range(2000)))
    return folder


def compare_defaults(bench):
    print_heading("Default options", "discover s", "profile s", "Times as long", "discover MB")
    paths = {
        name: tables.make(bench.duckdb, bench.folder, name)
        for name in ("flights", "near-unique")
    }
    paths |= {f"{count} tables": write_tables(bench.folder / f"tables-{count}", count)
              for count in (100, 400)}
    for name, path in paths.items():
        if path:
            bench.load(path)
            ours, profile = alternate([[*bench.assay, "discover"], [*bench.profile, path]],
                                      bench.scratch, min(RUNS, 3))
            print_row(name, f"{ours.seconds:.3f}", f"{profile.seconds:.3f}",
                      f"{ours.seconds / profile.seconds:.1f}", f"{ours.megabytes:.0f}")


def run(bench):
    compare_published(bench)
    compare_defaults(bench)
