"""The report's views, in a browser."""
import re
import sqlite3
from contextlib import closing

import generated
import pytest
import sample_schemas
from conftest import ROOT, Assay
from selenium.webdriver.common.keys import Keys

SAMPLE = (ROOT / "docs/samples/orders.csv").read_text(encoding="utf-8")
NONSENSE = re.compile(r"NaN|undefined|Infinity|\[object|no such view")
RULES = """
t:not_null("country", {name = "has a country"})
t:between("total", 0, 1000, {severity = "warn"})
t:row_count {min = 1}
t:no_rows("dear", "SELECT sku, max(total) AS top FROM orders GROUP BY 1 HAVING top > 1000")
t:metric("revenue", "sum(total)")
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The sample with its rules, related tables, and six snapshots, the last with drift."""
    assay = Assay(tmp_path_factory.mktemp("shop"))
    assay.write("shop/orders.csv", SAMPLE)
    assay.write("shop/countries.csv", "country,continent\nDE,Europe\nFR,Europe\nGB,Europe\n")
    assay.write("shop/nothing.csv", "a,b\n")
    assay("profile", "shop", "--all", "--strength", "0.7")
    assay.check(RULES, dataset="orders", exit=1)
    for day in range(1, 7):
        rows = generated.generate(generated.reading, 400, day, 400 * day)
        rows = [{name: row[name] for name in ("sensor", "celsius", "is_ok")} for row in rows]
        if day == 6:
            rows = generated.alter(rows, "celsius", lambda value: f"{float(value) * 1.8 + 32:.1f}")
            rows = generated.alter(rows, "is_ok", lambda value: None, 0.25)
        assay.write(f"days/readings_2027-01-0{day}.csv", generated.as_csv(rows))
    assay("profile", *sorted(assay.folder.glob("days/*")))
    assay.page = assay.report()
    return assay


def pairs_in(browser, selector):
    return dict(zip(browser.texts(f"{selector} dt"), browser.texts(f"{selector} dd")))


def table_under(browser, heading):
    place = browser.texts(".card > h2").index(heading)
    return browser.run("return [...document.querySelectorAll('.card')[arguments[0]]"
                       ".querySelectorAll('tbody tr')].map(row => [...row.cells]"
                       ".map(cell => cell.textContent.trim()))", place)


def tips_in(browser, selector):
    return browser.run("return [...document.querySelectorAll(arguments[0])]"
                       ".map(element => element.dataset.tip)", f"{selector} [data-tip]")


def assert_sound(views):
    for address, markup in views.items():
        assert not NONSENSE.search(markup), (address, NONSENSE.search(markup)[0])


def test_the_overview_puts_what_needs_attention_first(shop, browser):
    browser.open(shop.page)
    assert browser.texts("h2") == ["Needs attention", "Datasets"]
    assert browser.texts("h3") == ["Failed checks", "Significant changes", "Warnings"]
    assert browser.texts(".concerns .place")[:2] == ["orders › country", "orders"]
    assert "readings › celsius" in browser.texts(".concerns .place")
    assert pairs_in(browser, ".tiles")["Failed checks"] == "2 4 checks ran"
    assert browser.texts(".leaves .name a") == ["countries", "nothing", "orders", "readings"]
    assert "holds sample values" in browser.text(".disclosure")


def test_links_and_the_back_button_change_the_view(shop, browser):
    browser.open(shop.page)
    browser.click(".leaves a", "orders")
    browser.click("td.name a", "note")
    assert (browser.address, browser.driver.title) == (
        "#/dataset/orders/note", "orders › note · assay report")
    assert browser.run("return scrollY") == 0
    browser.back()
    assert browser.text("h1") == "orders" and browser.run("return scrollY") > 0
    browser.click(".top nav a", "Checks")
    assert browser.text("[aria-current]") == browser.text("h1") == "Checks"
    browser.back()
    browser.back()
    assert browser.text("h1") == "Overview"
    for address in "#/dataset/absent", "#/dataset/orders/absent", "#/%E0", "#/dataset":
        browser.go(address)
        assert browser.text("h1") == "This report has no such view"


def test_an_address_leads_straight_to_a_statistic_s_rows(shop, browser):
    browser.open(shop.page, "#/dataset/orders/quantity")
    browser.click(".card a.drill", "two")
    browser.open(shop.page, browser.address)
    assert browser.text("#rows h2") == "quantity: two 1 row"
    assert browser.texts("#rows td.marked") == ["two"]
    assert browser.text("#rows code") == "assay rows orders@1 quantity --value two --limit all"
    browser.click(".command button")
    assert browser.text(".command button") == "Copied"
    assert browser.run("return String(getSelection())") == browser.text("#rows code")


def test_the_page_works_from_the_keyboard(shop, browser):
    browser.open(shop.page, "#/checks")
    browser.press("/", "orders TOT", Keys.ENTER)
    assert browser.text("h1") == browser.driver.switch_to.active_element.text == "total"
    browser.press("]", "]", "[")
    assert browser.text("h1") == "status"
    browser.press("[", Keys.TAB, Keys.ENTER)
    assert browser.text("#rows h2") == "total: null 3 rows"
    assert browser.driver.switch_to.active_element.get_attribute("id") == "rows"
    browser.press(Keys.ESCAPE)
    assert not browser.find("#rows").is_displayed()
    assert browser.driver.switch_to.active_element.text == "3"
    browser.find(".chart a").send_keys(Keys.SHIFT)
    assert browser.text("#tip").startswith("0 to under 100\n")


def test_search_finds_tables_and_columns(shop, browser):
    browser.open(shop.page)
    browser.find("#search").send_keys("COUNTR")
    assert browser.texts(".leaves .name a") == ["countries", "orders"]
    assert browser.texts(".found a") == ["country", "country"]
    browser.click(".found a")
    browser.back()
    assert browser.texts(".leaves .name a") == ["countries", "orders"]
    browser.find("#search").send_keys("(.*")
    assert browser.text(".tree") == "No table or column has such a name."


def test_tables_can_be_sorted(shop, browser):
    def in_order(order):
        return [name for (name,) in shop.sql("SELECT column_name FROM assay_columns WHERE"
                                             f" dataset = 'orders' ORDER BY {order}, position")]
    browser.open(shop.page, "#/dataset/orders")
    assert browser.texts("td.name > a") == in_order("position")
    for heading, order in [("Distinct", "distinct_count DESC"), ("Distinct", "distinct_count"),
                           ("Column", "column_name"), ("Nulls", "null_count DESC")]:
        browser.click("th button", heading)
        assert browser.texts("td.name > a") == in_order(order)
    browser.click(".concerns a.drill")
    browser.open(shop.page, browser.address)
    assert browser.texts("td.name > a") == in_order("null_count DESC")
    assert browser.text("[aria-sort=descending]") == "Nulls"


def test_statistics_equal_the_views(shop, browser):
    def listed(view, fields, order="rank"):
        return shop.sql(f"SELECT {fields} FROM {view} WHERE dataset = 'orders'"
                        f" AND column_name = 'total' ORDER BY {order}")
    shop("report", "--with-rows", "-o", "rows.html")
    browser.open(shop.folder / "rows.html", "#/dataset/orders")
    assert [(row[2], int(row[4])) for row in table_under(browser, "Columns")] == shop.sql(
        "SELECT type, distinct_count FROM assay_columns WHERE dataset = 'orders' ORDER BY position")
    assert [row[1:] for row in table_under(browser, "Sample rows")] == [
        [cell or "null" for cell in row] for row in shop.sql(
            "SELECT * FROM %s LIMIT 10" % shop.value(
                "SELECT rows_table FROM assay_snapshots WHERE dataset = 'orders'"))]

    browser.go("#/dataset/orders/total")
    shown = pairs_in(browser, ".facts")
    names = {"Minimum": "min_value", "Maximum": "max_value", "Sum": "sum", "Mean": "mean",
             "First quartile": "q1", "Median": "median", "Third quartile": "q3", "Scale": "scale",
             "99th percentile": "p99", "Standard deviation": "stddev", "Skewness": "skewness"}
    [stored] = listed("assay_columns", ", ".join(names.values()), "1")
    assert [float(shown[name]) for name in names] == pytest.approx(list(map(float, stored)), 1e-5)
    assert repr(stored[3]) in tips_in(browser, ".facts")
    browser.click(".more")
    assert [(row[0], int(row[2])) for row in table_under(browser, "Frequent values")] == listed(
        "assay_values", "value, count")[:25]
    assert [(*row[:2], int(row[3])) for row in table_under(browser, "Patterns")] == listed(
        "assay_patterns", "regex, example, count")
    tips = "\n".join(tips_in(browser, ".chart"))
    assert re.findall(r"(\d+) to under (\d+)\n(\d+) row", tips) == listed(
        "assay_histograms", "low, high, count || ''", "bin")
    assert re.findall(r"length (\d+)\n([1-9]\d*) row", tips) == listed(
        "assay_lengths", "length || '', count || ''", "length")
    assert "median 35\n" in browser.hover(".quartiles")
    assert {"rows", "total", "length in characters"} <= set(browser.texts(".chart .title"))


def test_checks_show_their_failing_rows(shop, browser):
    browser.open(shop.page, "#/checks")
    assert browser.texts(".failure h3 .flag") == ["has a country", "dear", "between"]
    assert browser.texts(".failure:first-child td.marked") == ["null"]
    assert browser.table(".failure:nth-child(2) table") == [
        [sku, f"{top:g}"] for sku, top in shop.sql(
            "SELECT sku, max(total) AS top FROM orders GROUP BY 1 HAVING top > 1000")]
    assert [row[0] for row in table_under(browser, "Passed")] == ["row_count"]
    assert [row[2] for row in table_under(browser, "Built-in warnings")] == [
        found["message"] for found in shop.findings("built-in")
        if found["dataset"] != "readings" or found["version"] == 6]


def test_changes_and_history_are_shown(shop, browser):
    browser.open(shop.page)
    browser.click(".concerns a", "compare")
    assert browser.text("h1") == "Changes in readings"
    assert sorted(browser.texts("main > div > .card > h2")) == ["celsius", "is_ok"]
    assert browser.texts(".legend")[0] == "readings@5readings@6"
    tips = "\n".join(tips_in(browser, ".split .chart"))
    ranges = re.findall(r"readings@(\d), (\S+) to under (\S+): (\d+) row", tips)
    assert {version for version, *_ in ranges} == {"5", "6"}
    for version, low, high, count in ranges:
        assert int(count) == shop.value(
            "SELECT sum(count) FROM assay_histograms WHERE dataset = 'readings' AND version = ?"
            " AND low + 0 >= ? AND high + 0 <= ?", int(version), float(low), float(high))

    browser.go("#/dataset/readings/celsius")
    place = browser.texts("figcaption").index("Meanunusual in snapshot 6")
    assert [float(tip.split("\n")[1].split(",")[0])
            for tip in tips_in(browser, f"figure:nth-child({place + 1})")] == [
        mean for (mean,) in shop.sql("SELECT mean FROM assay_columns"
                                     " WHERE column_name = 'celsius' ORDER BY version")]


def test_diff_writes_the_changes_alone(assay, browser):
    rows = generated.generate(generated.order, 400, 1)
    assay.profile(generated.as_csv(rows))
    rows = generated.alter(rows, "amount", lambda v: float(v) * 3)
    rows = generated.alter(rows, "city", str.upper)
    assay.profile(generated.as_csv(rows[:-7]))
    done = assay("diff", "t", "--ignore", "city", "--key", "order_id", "-o", "d.html", exit=1)
    assert "amount" in done.stdout
    browser.open(assay.folder / "d.html")
    assert browser.texts(".top nav a") == ["Changes"]
    assert sorted(browser.texts(".card > .changes li")) == sorted(
        text for (text,) in assay.sql("SELECT message FROM assay_changes WHERE is_significant"))
    assert pairs_in(browser, ".card .tiles") == {
        "Added": "0", "Removed": "7", "Changed": "393", "Unchanged": "0"}
    assert_sound(browser.tour())
    assert rows[0]["note"] not in (assay.folder / "d.html").read_text()


def test_diff_of_many_tables_names_one_that_is_missing(assay, browser):
    for name in "old/a", "old/b", "new/a":
        assay.write(f"{name}.csv", "n\n1\n2\n")
    assay("diff", "old", "new", "-o", "d.html", exit=1)
    browser.open(assay.folder / "d.html")
    assert [(row[0], row[3], row[4][:7]) for row in browser.table("table")] == [
        ("b", "1", "missing"), ("a", "0", "")]


def test_the_diagram_has_every_foreign_key_and_no_box_on_another(assay, browser):
    files, _ = sample_schemas.make(sample_schemas.SCHEMAS["bare ids"])
    files["tickets"] += "301,1,999,1\n"
    for name, text in files.items():
        assay.write(f"app/{name}.csv", text)
    with closing(sqlite3.connect(assay.folder / "ring.db")) as db:
        db.executescript("CREATE TABLE a (id INTEGER PRIMARY KEY, b REFERENCES b (id));"
                         "CREATE TABLE b (id INTEGER PRIMARY KEY, a REFERENCES a (id))")
    assay("discover", "app")
    assay("profile", "ring.db")
    browser.open(assay.report(), "#/relationships")
    likely = assay.value("SELECT count(*) FROM assay_inclusions WHERE is_likely_foreign_key")
    assert len(browser.texts(".diagram .likely")) == likely > 5
    assert len(browser.texts(".diagram .declared")) == 2
    assert browser.texts(".orphans") == ["▲ 1 orphan"]
    assert browser.table("table")[0][1:] == ["users › id", "likely", "99.7%", "1"]
    assert ["ring.a › b", "ring.b › id", "declared", "not measured", ""] in browser.table("table")
    boxes = browser.run("return [...document.querySelectorAll('.table-box')]"
                        ".map(box => box.getBoundingClientRect())")
    assert len(boxes) == 9
    assert not [(a, b) for a in boxes for b in boxes if a is not b
                and a["left"] <= b["left"] < a["right"] and a["top"] <= b["top"] < a["bottom"]]
    browser.click(".orphans")
    assert browser.texts("#rows td.marked") == ["999"]
    browser.go("#/relationships/statuses")
    assert sorted(browser.texts(".table-box .name")) == ["statuses", "tickets"]


def test_among_many_tables_the_diagram_and_the_tree_show_some(assay, browser):
    with closing(sqlite3.connect(assay.folder / "star.db")) as db:
        db.executescript("BEGIN; CREATE TABLE hub (id INTEGER PRIMARY KEY);" + "".join(
            f"CREATE TABLE t{n} (hub REFERENCES hub (id));" for n in range(64)) + "COMMIT")
    assay("import", "star.db")
    browser.open(assay.report())
    assert browser.texts(".leaves a")[1:] == [f"star.t{n}" for n in range(59)]
    browser.click(".more", "5 more")
    assert len(browser.texts(".leaves a")) == 65
    browser.go("#/relationships")
    assert browser.text(".centre .name") == "star.hub"
    assert "These are 40 of its 64 relationships." in browser.texts(".note")
    browser.find("#centre").send_keys(Keys.DOWN)
    browser.settle()
    assert sorted(browser.texts(".table-box .name")) == ["star.hub", "star.t0"]


def test_tables_are_listed_under_their_server_and_database(assay, server, browser):
    for name in "sales.dbo.orders", "sales.dbo.items", "stock.dbo.bins":
        server.add(name, ["id int"], [(1, )])
    server.run("profile", "@")
    browser.open(assay.report())
    host = server.url.rpartition("@")[2]
    assert browser.texts("summary") == [
        f"server {host} 3 tables", "database sales 2 tables", "database stock 1 table"]


def test_the_page_shows_how_a_file_was_read(assay, browser):
    assay.profile("Export of Monday\n\na;b\n" + "1;x\n" * 9 + "2;y;z\n", "--null", "x", exit=1)
    assert "2;y;z" not in assay.report().read_text()
    browser.open(assay.report("--with-rows"), "#/dataset/t")
    facts = pairs_in(browser, ".prose")
    assert "--delimiter ';'" in facts["Layout"] and facts["Options"] == "--null x"
    assert [(row[0], row[1][:8], row[2]) for row in table_under(browser, "How it was read")] == [
        ("13", "rejected", "2;y;z"), ("1", assay.latest("assay_skipped", "line")[0]["reason"][:8],
                                      "Export of Monday")]
    assert browser.texts(".concerns .text")[0] == "1 line rejected at loading"


def test_long_numbers_keep_their_digits(assay, browser):
    for first in 0, 1:
        assay.profile("big,exact,huge\n" + "".join(
            f"{2**53 + 1 + 2 * n},0.1234567890123456789{n}1,{10**30 + n}\n"
            for n in range(first, 9)))
    browser.open(assay.report())
    views = browser.tour()
    assert_sound(views)
    for name, column in assay.columns().items():
        browser.go(f"#/dataset/t/{name}")
        shown = pairs_in(browser, ".facts")
        assert [shown[figure] for figure in ("Minimum", "Maximum", "Sum")] == [
            column[figure] for figure in ("min_value", "max_value", "sum")]
        assert any(tip.endswith("\n" + column["sum"]) for tip in tips_in(browser, "figure"))
        assert name == "exact" or shown["Median"] == str(column["median"])
    assert browser.find(".quartiles .box").size["width"] > 100


def test_every_view_fits_a_narrow_window(shop, browser):
    browser.emulate(width=360)
    browser.open(shop.page)
    views = browser.tour("""() => [document.querySelector("main").outerHTML,
        document.documentElement.scrollWidth - document.documentElement.clientWidth]""")
    assert len(views) > 25
    assert_sound({address: markup for address, (markup, _) in views.items()})
    assert [address for address, (_, excess) in views.items() if excess] == []


def test_the_dark_theme_follows_the_system_and_the_button_but_is_not_printed(shop, browser):
    def is_dark():
        return browser.find("body").value_of_css_property("background-color") < "rgba(2"
    browser.emulate(scheme="dark")
    browser.open(shop.page)
    assert is_dark()
    browser.click("#theme")
    assert not is_dark()
    browser.click("#theme")
    browser.emulate(scheme="dark", media="print")
    assert not is_dark() and not browser.find(".top").is_displayed()


def test_printing_expands_shortened_lists(shop, browser):
    browser.open(shop.page, "#/dataset/orders/total")
    assert len(table_under(browser, "Frequent values")) == 10
    browser.driver.print_page()
    assert len(table_under(browser, "Frequent values")) == 25


def test_northwind_is_drawn_with_its_personal_data_masked(assay, shared, browser):
    assay("profile", *(shared / "data/northwind").glob("*.csv"), "--all")
    browser.open(assay.report(), "#/relationships")
    assert len(browser.texts(".diagram .edge")) == 11
    page = (assay.folder / "report.html").read_text()
    phones = assay.sql("SELECT Phone FROM Customers WHERE Phone NOTNULL")
    assert len(phones) > 80 and not [phone for (phone,) in phones if phone in page]
