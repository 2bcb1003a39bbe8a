"""The report's timelines, in a browser."""
import json
import re
from datetime import timedelta

import logs
from logs import NIGHT, night, script
from test_report import assert_sound, pairs_in, tips_in
from test_timings import CATALOG, nights, timings


def extents(browser, name):
    """Where the bars of a row begin and end, as percentages of the axis."""
    return browser.run("""return [...[...document.querySelectorAll('.timeline li')]
        .find(row => row.querySelector('a').textContent === arguments[0]).querySelectorAll('.run')]
        .map(bar => [bar.x, bar.width].map(length => length.baseVal.valueInSpecifiedUnits))
        .map(([x, width]) => [Math.round(x), Math.round(x + width)])""", name)


def data_of(page):
    text = re.search(r'id="report">(.*?)</script>', page.read_text(encoding="utf-8"), re.S)[1]
    return json.loads(text)["snapshots"][0].get("timings")


def test_each_execution_has_a_timeline(assay, browser):
    timings(assay, nights(1000, 1100, 9358))
    browser.open(assay.report())
    browser.click(".concerns a", "Nightly, 2021-03-21 23:30")
    assert pairs_in(browser, ".tiles")["Time"] == "2:46:40 usually 0:28:12"
    assert extents(browser, "Load facts") == [[6, 100]]
    assert browser.texts(".timeline .task.slow .number") == ["8.9× 2:35:58"]
    assert browser.texts(".clock text")[:3] == ["23:30", "Mar 22", "00:30"]
    assert tips_in(browser, ".timeline .task.slow > svg") == [
        "Load facts\n2021-03-21 23:40:40 to 2021-03-22 02:16:38\n2:35:58, succeeded\n"
        "usually 0:17:30"]
    assert browser.text(".concerns .text").startswith('Cannot open "b.csv"')
    browser.click(".who a", "Foreach Loop Container")
    assert extents(browser, "Load file") == [[0, 29], [29, 65], [65, 100]]
    assert "Staging" not in browser.texts(".who a")
    browser.press("[")
    assert browser.text("h1") == "Nightly, 2021-03-20 23:30"
    views = browser.tour()
    assert_sound(views)
    assert {f"#/timings/log/{number}" for number in (1, 2, 3)} <= set(views)


def test_a_hierarchy_orders_the_rows(assay, browser):
    timings(assay, [logs.STATISTICS, *CATALOG], write=logs.table)
    browser.open(assay.report(), "#/timings")
    assert browser.text("h1") == "Nightly, 2021-03-19 22:30 UTC"
    assert browser.run("return [...document.querySelectorAll('li .who')].map(who => [who"
                       ".querySelector('a').text, +who.style.getPropertyValue('--depth')])") == [
        ["Nightly", 0], ["Sequence", 1], ["Files", 1], ["Load", 2]]


def test_incomplete_runs_and_hostile_names_are_drawn_as_they_are(assay, browser):
    name = "</script><img src=x>"
    timings(assay, script(f"0 - Early; 0 ! Bare; 50 + {name}; 100 OnProgress {name}")
            + script("0 OnProgress Idle", "other", NIGHT - timedelta(days=1)))
    browser.open(assay.report(), "#/timings")
    assert extents(browser, name) == [[50, 100]] and extents(browser, "Bare") == []
    assert pairs_in(browser, ".tiles")["Slowest task"] == f"0:00:50+ {name}"
    assert_sound(browser.tour())


def test_long_loops_and_many_executions_fit_their_size_limits(assay):
    loops = [event for day in range(30) for event in script(
        ";".join(f"{n * (9 if day == 2 else 1)} {'+-'[n % 2]} T{n // 202}" for n in range(1616)),
        f"night {day}", NIGHT + timedelta(days=day))]
    timings(assay, loops)
    executions = data_of(assay.report())["executions"]
    assert [place for place, one in enumerate(executions) if "totals" not in one] == [0, 1, 3, 4, 5]
    bars = executions[-1]["totals"][0]["bars"]
    assert len(bars) == 100 and sum(bar[3] for bar in bars) == 101


def test_a_timeline_of_very_many_tasks_keeps_the_slowest(assay):
    timings(assay, script(";".join(f"{2000 * n} + T{n}; {2001 * n} - T{n}" for n in range(1005))))
    assert [task["name"] for task in data_of(assay.report())["tasks"]] == [
        f"T{n}" for n in range(5, 1005)]


def test_what_is_masked_or_redacted_stays_out_of_a_timeline(assay):
    timings(assay, night())
    assert b"Load facts" not in assay.report("--redact").read_bytes()
    for column, secret in ("message", b"b.csv"), ("source_name", b"Load facts"):
        assert secret in assay.report().read_bytes()
        assay.check(f't:flag("personal data", "x", {{column = "{column}", severity = "warn"}})',
                    dataset="log")
        assert secret not in assay.report().read_bytes()
