"""Real files that are no part of the project."""
import csv
import gzip
import json
from collections import Counter


def test_csv_spectrum_comes_back_cell_for_cell(assay, shared):
    files = sorted((shared / "data/csv-spectrum/csvs").iterdir())
    assert files
    for path in files:
        assay("profile", path)
        expected = json.loads((path.parent.parent / "json" / f"{path.stem}.json").read_bytes())
        assert [dict(zip(assay.columns(), row)) for row in assay.cells()] == expected, path.name


def test_the_statistics_of_flights_agree_with_python(assay, shared):
    path = shared / "data/nycflights13/flights.csv.gz"
    assay("profile", path)
    with gzip.open(path, "rt") as file:
        names, *rows = csv.reader(file)
    assert list(assay.columns()) == names
    for column, values in zip(assay.columns().values(), zip(*rows)):
        counts = Counter(values)
        assert (column["null_count"], column["distinct_count"]) == (counts.pop("", 0), len(counts))
        if column["type"] == "integer":
            assert int(column["sum"]) == sum(int(value) * n for value, n in counts.items())


def test_clean_tables_lose_no_line(assay, shared):
    for path in [*shared.glob("data/northwind/*.csv"), *shared.glob("data/nycflights13/*.csv")]:
        assay("import", path)
        with open(path, newline="", encoding="utf-8") as file:
            _, *rows = csv.reader(file)
        assert [[cell or "" for cell in row] for row in assay.cells()] == rows, path.name
