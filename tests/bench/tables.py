"""The tables that the benchmark runs on. DuckDB makes them from hashes, the same each time."""
import gzip
import shutil
import subprocess
from pathlib import Path

FLIGHTS = Path(__file__).resolve().parents[3] / "shared/data/nycflights13/flights.csv.gz"

MACROS = """
CREATE MACRO pick(i, salt, n) AS (hash(i * 1009 + salt) % n)::BIGINT;
CREATE MACRO word(i, salt) AS ['late', 'parcel', 'left at the door', 'café', 'box', 'signed',
    'refund', 'please call', 'urgent', 'gift', 'dented', 'second try'][1 + pick(i, salt, 12)];
CREATE MACRO money(i, salt, n) AS (pick(i, salt, n) / 100)::DECIMAL(12, 2);
CREATE MACRO day_of(i, salt) AS DATE '2020-01-01' + pick(i, salt, 2000)::INT;
CREATE MACRO moment(i, salt) AS TIMESTAMP '2020-01-01' + to_seconds(pick(i, salt, 150000000));
"""

WIDE_KINDS = ["pick(i, {}, 100)", "money(i, {}, 100000)", "word(i, {})", "day_of(i, {})",
              "pick(i, {}, 2)", "pick(i, {}, 1000000)"]

ORDERS = """i + 1 AS id, pick(i, 1, 50000) AS customer, day_of(i, 2) AS ordered_on,
    'SKU-' || pick(i, 3, 9000) AS sku, 1 + pick(i, 4, 20) AS quantity, money(i, 5, 20000) AS price,
    money(i, 6, 50000000) AS total, ['new', 'paid', 'shipped'][1 + pick(i, 7, 3)] AS status,
    word(i, 8) AS note"""

# By name: the count of rows, and the columns.
SHAPES = {
    "narrow": (10_000_000, """i AS id, pick(i, 1, 5000) AS sensor, money(i, 2, 20000) AS reading,
        ['ok', 'warn', 'fail'][1 + pick(i, 3, 3)] AS state"""),
    "keyless": (8_000_000, """day_of(i, 1) AS day, pick(i, 2, 400) AS store,
        pick(i, 3, 30000) AS item, 1 + pick(i, 4, 12) AS units, word(i, 5) AS tag"""),
    "near-unique": (2_700_000, """i AS id, md5(i::TEXT)::UUID AS token,
        'user' || pick(i, 1, 100000000) || '@example.com' AS email, moment(i, 2) AS seen_at,
        money(i, 3, 100000000) AS amount, pick(i, 4, 500) AS quantity, day_of(i, 5) AS day,
        ['new', 'paid', 'shipped'][1 + pick(i, 6, 3)] AS status, pick(i, 7, 200000) AS customer,
        pick(i, 8, 2) = 1 AS is_gift, 'SKU-' || pick(i, 9, 30000) AS sku,
        CASE WHEN pick(i, 10, 10) > 0 THEN pick(i, 11, 100) END AS discount,
        word(i, 12) || ', ' || word(i, 13) || ' "' || word(i, 14) || '" ' || word(i, 15) || ' '
            || pick(i, 16, 100000) AS note"""),
    "floats": (2_000_000, ", ".join(
        f"(pick(i, {n}, 1000000000000) / 7e9 - 50) AS x{n}" for n in range(4))),
    "wide": (100_000, ", ".join(
        f"{WIDE_KINDS[n % len(WIDE_KINDS)].format(n)} AS c{n}" for n in range(300))),
    "tiny": (100, ORDERS),
}


def write(duckdb, path, rows, columns, options=""):
    if not path.exists():
        partial = path.with_suffix(".partial")
        query = f"SELECT {columns} FROM range({rows}) t(i)"
        script = f"{MACROS} COPY ({query}) TO '{partial}' (FORMAT csv {options})"
        subprocess.run([duckdb, "-c", script], check=True)
        partial.rename(path)
    return path


def make(duckdb, folder, name):
    """The table's file, or None if its data is not at hand."""
    path = folder / f"{name}.csv"
    if name != "flights":
        return write(duckdb, path, *SHAPES[name])
    if not path.exists() and FLIGHTS.exists():
        with gzip.open(FLIGHTS) as packed, open(path, "wb") as plain:
            shutil.copyfileobj(packed, plain)
    return path if path.exists() else None
