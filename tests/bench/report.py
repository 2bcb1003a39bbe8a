"""The HTML report: its size, the time to write it, and the time until a browser has drawn it."""
import random
import statistics
import sys
from pathlib import Path

import tables
from timing import RUNS, alternate, print_heading, print_row, run_once

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
import generated  # noqa: E402
from browser import Browser  # noqa: E402

# Milliseconds since the file was opened, or since the action began, once its result is on screen.
UNTIL_DRAWN = """const done = arguments[0], start = %s;
    const end = () => done(performance.now() - start);
    setTimeout(() => requestAnimationFrame(() => setTimeout(end)));"""
SEARCH = """performance.now(), input = document.getElementById("search");
    input.value = "e"; input.dispatchEvent(new Event("input"))"""
FOLLOW = """performance.now(); document.querySelector(".leaves a").click()"""


def write_tables(folder, count):
    """Writes tables of 8 to 17 columns and 200 rows."""
    folder.mkdir(exist_ok=True)
    for number in range(count):
        rng = random.Random(number)
        shapes = rng.sample([generated.order, generated.reading, generated.person], 1 + number % 2)
        rows = [{name: value for shape in shapes for name, value in shape(rng, n).items()}
                for n in range(200)]
        (folder / f"table{number}.csv").write_text(generated.as_csv(rows))
    return folder


def time_page(browser, page):
    rounds = []
    for _ in range(RUNS):
        browser.open(page)
        rounds.append([browser.driver.execute_async_script(UNTIL_DRAWN % start) / 1000
                       for start in ("0", SEARCH, FOLLOW)])
    assert not browser.take_console_messages() and browser.texts("td.name")
    return map(statistics.median, zip(*rounds))


def measure(bench, browser, name, runs=RUNS):
    page = bench.folder / "report.html"
    [ours] = alternate([[*bench.assay, "report", "-o", page]], runs=runs)
    print_row(name, f"{page.stat().st_size / 1000:,.0f}", f"{ours.seconds:.3f}",
              f"{ours.megabytes:.0f}", *(f"{seconds:.2f}" for seconds in time_page(browser, page)))


def run(bench):
    print_heading("Report", "KB", "assay s", "assay MB", "Open s", "Search s", "Show a table s")
    browser = Browser()
    try:
        if flights := tables.make(bench.duckdb, bench.folder, "flights"):
            bench.load(flights)
            measure(bench, browser, "flights")
            run_once([*bench.assay, "discover"])
            measure(bench, browser, "flights, after discover")
        bench.load(tables.make(bench.duckdb, bench.folder, "near-unique"))
        measure(bench, browser, "near-unique", min(RUNS, 3))
        bench.load(write_tables(bench.folder / "many", 2000))
        measure(bench, browser, "2,000 tables", 1)
    finally:
        browser.close()
