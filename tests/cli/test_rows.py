"""The rows behind each statistic."""
import csv
import io
import json

import pytest

from conftest import ROOT

SAMPLE = (ROOT / "docs/samples/orders.csv").read_text(encoding="utf-8")
TABLE = "id,zip,city,v\n1,10,A,1.0\n2,20,B,\n1,10,A,1.00\n3,10,X,N/A\n2,30,b,2\n,30,b,2\n,30,b,2\n"


def numbers(assay, *arguments):
    return [row["row"] for row in json.loads(assay("rows", *arguments, "--format", "json").stdout)]


@pytest.mark.parametrize("compare", ["value", "text", "ignore-case"])
def test_each_statistic_of_a_profile_has_as_many_rows_as_it_says(assay, compare):
    odd = "".join(f"{n},31/12/2026,{'x' * n}{'-' * (n % 7)},,,,,\"1.000,5{'0' * (n % 2)}\",,,\n"
                  for n in range(1, 9))
    assay.profile(SAMPLE + odd, "--compare", compare)
    asked = [(name, f"--{option}", None, column[statistic])
             for name, column in assay.columns().items()
             for option, statistic in [("nulls", "null_count"), ("misfits", "misfit_count"),
                                       ("outliers", "outlier_count")]
             if column[statistic] is not None]
    for view, option, field in [("values", "--value", "value"), ("misfits", "--value", "value"),
                                ("lengths", "--length", "length"),
                                ("patterns", "--pattern", "regex")]:
        lists = {}
        for row in assay.latest(f"assay_{view}", "4, 6"):
            lists.setdefault(row["column_name"], []).append(row)
        asked += [(name, option, row[field], row["count"]) for name, rows in lists.items()
                  for row in (rows[0], rows[-1])]
    for name, option, value, count in asked:
        argument = option if value is None else f"{option}={value}"
        assert len(numbers(assay, "t", name, argument)) == count, (name, argument)


def test_the_last_pattern_has_the_rows_that_no_other_takes(assay):
    assay.column(["ab"] * 900 + ["-" * n for n in range(1, 25)])
    rest = assay.latest("assay_patterns", "4, 6")[-1]
    assert (rest["regex"], rest["count"]) == (".*", 6)
    assert len(numbers(assay, "t", "v", "--pattern", ".*")) == 6


@pytest.mark.parametrize("arguments, rows", [
    ([], [1, 2, 3, 4, 5, 6, 7]),
    (["V", "--nulls"], [2, 4]),
    (["v", "--value", "1"], [1, 3]),
    (["v", "--value", "N/A"], [4]),
    (["v", "--length", "4"], [3]),
    (["city", "--value", "b"], [5, 6, 7]),
    (["city", "--value", "nowhere"], []),
    (["--duplicates"], [1, 3, 6, 7]),
    (["id", "--duplicates"], [1, 3, 2, 5]),
    (["--key", "id,zip"], [1, 3, 6, 7]),
    (["--dependency", "zip:city"], [4]),
    (["--inclusion", "id:t.v"], [4]),
    (["--where", "zip > 10 AND v IS NULL"], [2]),
    (["id", "--value", "2", "--key", "zip"], [5]),
    (["--key", "zip", "--limit", "2"], [1, 3]),
])
def test_rows_are_selected(assay, arguments, rows):
    assay.profile(TABLE)
    assert numbers(assay, "t", *arguments) == rows


def test_a_value_is_found_as_listed_or_by_its_raw_text(assay):
    assay.column(["1.234", "1,234", "13,5", "1,2340"])
    assert [numbers(assay, "t", "v", "--value", value) for value in ("1234", "1.234", "13,5")] == [
        [1], [2, 4], [3]]


def test_the_rows_of_a_failed_rule_are_listed(assay):
    assay.profile(TABLE.replace("X", "X "))
    assay.check(
        't:not_null { "id", "v" } t:unique("zip", { name = "One zip", allow = 9 })'
        't:no_rows("own", "SELECT city FROM t WHERE zip = 20") t:row_count { min = 9 }', exit=1)
    assay.profile("id,zip,city,v\n9,20,Z,1\n")
    assert numbers(assay, "t@1", "--rule", "not_null") == [2, 4, 6, 7]
    assert numbers(assay, "t@1", "v", "--rule", "not_null") == [2, 4]
    assert numbers(assay, "t@1", "--rule", "one zip") == []
    assert numbers(assay, "t@1", "--rule", "stray spaces") == [4]
    assert assay("rows", "t@1", "--rule", "own", "--format", "csv").stdout == "city\nB\n"
    assert "names no rows" in assay("rows", "t@1", "--rule", "row_count", exit=2).stderr
    assert "Did you mean not_null?" in assay("rows", "t@1", "--rule", "notnull", exit=2).stderr


def test_every_format_has_the_row_numbers_and_the_raw_text(assay):
    assay.profile("rowid,row,v\nx,y,=1+1\nz,w,007\n", "--header")
    out = {format: assay("rows", "t", "v", "--length", "4", "--format", format).stdout
           for format in ("table", "csv", "markdown", "json")}
    assert out["table"].splitlines()[1].split() == ["1", "x", "y", "=1+1"]
    assert list(csv.reader(io.StringIO(out["csv"])))[1:] == [["1", "x", "y", "'=1+1"]]
    assert out["markdown"].endswith("| 1 | x | y | =1+1 |\n")
    assert json.loads(out["json"]) == [{"row": 1, "rowid": "x", "row_2": "y", "v": "=1+1"}]


def test_a_table_says_when_it_is_cut_short(assay):
    assay.profile(SAMPLE)
    done = assay("rows", "t")
    assert len(done.stdout.splitlines()) == 51 and "50 of 241 rows" in done.stderr
    done = assay("rows", "t", "--limit", "all")
    assert len(done.stdout.splitlines()) == 242 and not done.stderr


@pytest.mark.parametrize("arguments, says", [
    (["--nulls"], "needs a column"), (["city"], "say which rows"), (["cty", "--nulls"], "city?"),
    (["city", "--outliers"], "holds text"), (["v", "--length", "x"], "whole number"),
    (["v", "--pattern", "("], "regular expression"), (["--limit", "-1"], "whole number"),
    (["--where", "nope"], "no such column")])
def test_mistakes_are_named(assay, arguments, says):
    assay.profile(TABLE)
    assert says in assay("rows", "t", *arguments, exit=2).stderr


def test_asking_for_pruned_rows_says_that_they_are_pruned(assay):
    assay.profile(TABLE, "--no-rows")
    assert "--no-rows" in assay("rows", "t", "v", "--nulls", exit=2).stderr


def test_columns_that_hide_the_row_number_are_named(assay):
    assay.profile("rowid,_rowid_,OID\n9,9,9\n8,8,8\n")
    assert "Rename one" in assay("rows", "t", "--where", "oid = 8", exit=2).stderr
