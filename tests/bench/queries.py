"""Exact SQL, beside the sqlite3 shell on the stored views and DuckDB on its own copy."""
import tables
from timing import RUNS, alternate, print_heading, print_row, run_once

ROWS = 2_000_000
QUERIES = {
    "filter": "SELECT count(*) FROM orders WHERE total > 1000 AND ordered_on >= '2024-01-01'",
    "arithmetic": "SELECT count(*) FROM orders WHERE price * quantity + 0.5 > total",
    "quotient": "SELECT count(*) FROM orders WHERE price / quantity >= 2.5",
    "sum": "SELECT sum(price * quantity), avg(total) FROM orders",
    "groups": "SELECT status, sum(total), max(price) FROM orders GROUP BY 1",
    "join": "SELECT sum(a.total - b.total) FROM orders a JOIN orders b ON b.id = a.customer",
    "top 10": "SELECT id FROM orders ORDER BY price * quantity DESC LIMIT 10",
}


def run(bench):
    path = tables.write(bench.duckdb, bench.folder / f"orders{ROWS}.csv", ROWS, tables.ORDERS)
    bench.load(path, "--as", "orders")
    exact = "types = {'price': 'DECIMAL(12, 2)', 'total': 'DECIMAL(12, 2)'}"
    run_once([bench.duckdb, bench.scratch, "-c",
              f"CREATE TABLE orders AS FROM read_csv('{path}', {exact})"], bench.scratch)
    print_heading("Query", "assay s", "sqlite3 s", "DuckDB s")
    for name, sql in QUERIES.items():
        times = alternate([[*bench.assay, "query", sql], ["sqlite3", bench.kept, sql],
                           [bench.duckdb, bench.scratch, sql]], runs=min(RUNS, 3))
        print_row(name, *[f"{result.seconds:.3f}" for result in times])
