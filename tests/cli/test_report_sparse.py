"""The report of snapshots that have little to show: no rows, no values, or few statistics."""
import re

import pytest
from test_report import SAMPLE, assert_sound, pairs_in, table_under
from test_ssis_import import import_old, table


def test_tables_with_little_to_show_say_why(assay, browser):
    assay.profile("a,b\n", name="empty.csv")
    assay.profile("a,b\n1,\n2,\n", name="gaps.csv")
    assay.profile(SAMPLE, "--no-rows", name="bare.csv")
    browser.open(assay.report())
    views = browser.tour()
    assert_sound(views)
    assert "The table has no rows" in views["#/dataset/empty"]
    assert "The table has no rows" in views["#/dataset/empty/a"]
    assert "null in every row" in views["#/dataset/gaps/b"]
    assert "but not its rows" in views["#/dataset/bare"]
    assert "data-drill" not in views["#/dataset/bare/total"]
    assert "Frequent values" in views["#/dataset/bare/total"]


def test_extremes_are_short_when_huge_and_none_when_empty(assay, browser):
    assay.profile("a,b\n-1e308,1\n5,2\n1e308,3\n")
    browser.open(assay.report())
    for view in "#/dataset/t", "#/dataset/t/a":
        browser.go(view)
        assert "-1e+308" in browser.text() and "0" * 300 not in browser.text()
    assay.profile("a,b\n")
    browser.open(assay.report())
    browser.go("#/changes/t")
    browser.run("document.querySelectorAll('summary').forEach(summary => summary.click())")
    assert {"Minimum-1e+308none", "Mean2none"} <= set(browser.texts("tbody tr"))


@pytest.mark.parametrize("lists", [["bin", "length"], ["bin", "length", "frequency", "pattern"]])
def test_unknown_statistics_are_not_shown_as_numbers(assay, browser, lists):
    assay.profile("id,name,day\n1,x,2027-01-01\n2,x,\n2,y,2027-01-02\n")
    assay("discover", "--strength", "0.5")
    assay("prune", "--keep", "0")
    with assay.connect() as db:
        statistics = [row[1] for row in db.execute("PRAGMA table_info(assay_profile)")][1:]
        db.executescript(
            "UPDATE assay_profile SET %s;" % ", ".join(f"{name} = NULL" for name in statistics)
            + "".join(f"DELETE FROM assay_{name};" for name in lists + ["finding", "null_marker"])
            + "UPDATE assay_pattern SET example = NULL; UPDATE assay_violation SET first_row = 0;"
            "UPDATE assay_snapshot SET duplicate_rows = NULL, row_count = -1, layout = NULL,"
            " imported_from = 'old.xml'")
    browser.open(assay.report())
    views = browser.tour()
    assert_sound(views)
    assert "rows not known" in views["#/"] and "First row" not in views["#/dataset/t"]
    browser.go("#/dataset/t")
    assert pairs_in(browser, ".tiles") == {"Rows": "not known", "Columns": "3"}
    assert [row[3:5] for row in table_under(browser, "Columns")] == [["not known"] * 2] * 3
    for name in "id", "name", "day":
        browser.go(f"#/dataset/t/{name}")
        assert set(pairs_in(browser, ".tiles").values()) == {"not known"}
        assert not re.search(r"\b0\b|%", browser.text().replace("2027-01-0", ""))


def test_results_from_ssis_are_shown(assay, browser):
    import_old(assay)
    assay.profile(table(total=lambda n: n), "--as", "old")
    browser.open(assay.report("old@1", "old@2"))
    assert_sound(browser.tour())
    browser.go("#/dataset/old@1/zip")
    assert table_under(browser, "Patterns")[0] == ["Z0", "", "10%"]
    browser.go("#/dataset/old@1")
    browser.click("summary")
    browser.find("details table")
    assert browser.table("details table") == [["z7", "1", "city 7 in 99 rows"]]
