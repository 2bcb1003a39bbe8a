"""Every command in every output format, on a small and a large snapshot of one table."""
import tables
from timing import RUNS, alternate, print_heading, print_row, run_once

FORMATS = {"table": "-column", "csv": "-csv", "json": "-json", "markdown": "-markdown"}
EXPORTS = ["csv", "json", "markdown", "junit", "ddl", "dataprofile", "mermaid", "dot"]
SIZES = 1000, 2_000_000

# Commands that hardly change the workbench. Those that take a format get it appended.
COMMANDS = ["list --format", "show orders --format", "show orders total --format",
            "history orders --format", "diff orders --format", "diff orders --key id --format",
            "rows orders total --outliers --format", "discover orders --format",
            "check orders --format", "suggest orders", "accept orders", "profile orders",
            "export", "report -o OUT", "share orders -o OUT"]
ONCE = ["prune --keep 1", "drop orders"]


def variants(command):
    if command == "export":
        return [["export", name] for name in EXPORTS]
    words = command.split()
    return [[*words, name] for name in FORMATS] if words[-1] == "--format" else [words]


def measure(bench, path):
    """By command, the seconds of its slowest format."""
    out = bench.folder / "out"
    seconds = {"import": alternate([[*bench.profile[:-1], "import", path]], bench.scratch)[0][0]}
    bench.load(path, path, "--as", "orders")
    for command in COMMANDS:
        lines = [[*bench.assay, *[out if word == "OUT" else word for word in words]]
                 for words in variants(command)]
        seconds[command] = max(alternate(lines, out, min(RUNS, 3))).seconds
    out.unlink(missing_ok=True)
    return seconds


def compare_output(bench, path, rows):
    """All rows, beside the sqlite3 shell on the same view and DuckDB on its own copy."""
    query = "SELECT * FROM orders"
    run_once([bench.duckdb, bench.scratch, "-c", f"CREATE TABLE orders AS FROM '{path}'"],
             bench.scratch)
    for name, flag in FORMATS.items():
        ours, shell, duck = alternate([[*bench.assay, "query", query, "--format", name],
                                       ["sqlite3", flag, bench.kept, query],
                                       [bench.duckdb, flag, bench.scratch, query]],
                                      runs=RUNS if rows < 1e6 else 1)
        print_row(name, f"{rows:,}", f"{ours.seconds:.3f}", f"{shell.seconds:.3f}",
                  f"{duck.seconds:.3f}", f"{min(shell, duck).seconds / ours.seconds:.1f}x")


def run(bench):
    print_heading("`query` of all rows", "Rows", "assay s", "sqlite3 s", "DuckDB s", "Ratio")
    results = []
    for rows in SIZES:
        path = tables.write(bench.duckdb, bench.folder / f"orders{rows}.csv", rows, tables.ORDERS)
        results.append(measure(bench, path))
        compare_output(bench, path, rows)
        results[-1] |= {line: run_once([*bench.assay, *line.split()]).seconds for line in ONCE}
    print_heading("Command", *[f"{rows:,} rows, s" for rows in SIZES])
    for command in results[0]:
        print_row(f"`{command.removesuffix(' --format').removesuffix(' -o OUT')}`",
                  *[f"{seconds[command]:.3f}" for seconds in results])
