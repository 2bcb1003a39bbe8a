"""Every command works on a table with 2,000 columns, which is all that SQLite allows."""
import csv
import io

import pytest

WIDTH = 2000
NAMES = [f"c{n}" for n in range(WIDTH)]


def row(key, last):
    return [str(key)] + ["x"] * (WIDTH - 2) + [str(last)]


def extract(*rows):
    return "".join(",".join(cells) + "\n" for cells in [NAMES, *rows])


OLD = [row(1, 10), row(2, 20), row(3, 30)]
NEW = [row(1, 10), row(2, 21), row(4, 40)]


def table(text):
    return list(csv.reader(io.StringIO(text)))


def output(assay, *arguments, **settings):
    return table(assay(*arguments, "--format", "csv", **settings).stdout)


@pytest.fixture
def wide(assay):
    assay.profile(extract(*OLD), "--header")
    return assay


def test_one_more_column_is_refused(assay):
    said = assay.profile(extract(*OLD).replace("\n", ",x\n"), exit=2).stderr
    assert "2,001 columns" in said and "2,000" in said


def test_rows(wide):
    numbered = [[str(number)] + cells for number, cells in enumerate(OLD, 1)]
    assert output(wide, "rows", "t") == [["row"] + NAMES] + numbered
    assert output(wide, "rows", "t", "--where", "c1999 > 15 AND row < 3")[1:] == numbered[1:2]
    assert output(wide, "rows", "t", "c1999", "--value", 30)[1:] == numbered[2:]
    assert "c0" in wide("rows", "t").stdout


def test_query(wide):
    assert output(wide, "query", "SELECT * FROM t") == [NAMES] + OLD
    for sql, rows in [
        ("SELECT * FROM t WHERE row = 2", OLD[1:2]),
        ("SELECT * FROM t ORDER BY row DESC", OLD[::-1]),
        ("SELECT * FROM t ORDER BY c1999 DESC", OLD[::-1]),
        ("SELECT DISTINCT * FROM t", OLD),
        ('SELECT * FROM t EXCEPT SELECT * FROM "t@1" WHERE c0 > 1', OLD[:1]),
        ("SELECT a.* FROM t a JOIN t b ON a.c0 = b.c0 WHERE b.c1999 = 20", OLD[1:2]),
        ("SELECT a.* FROM t a JOIN (SELECT '2' || '' AS k) ON c0 = k", OLD[1:2]),
        ("SELECT a.* FROM (SELECT * FROM t) a JOIN (SELECT 2 AS k) ON c1 = k OR c0 = k", OLD[1:2]),
        ("SELECT a.* FROM t a JOIN (SELECT 2 AS c1 UNION SELECT 3) USING (c1)", []),
        ("SELECT a.* FROM t a JOIN t b ON a.row = b.row + 2", OLD[2:]),
        ("SELECT * FROM t WHERE c1 NOT IN (SELECT c0 FROM t)", OLD),
    ]:
        assert output(wide, "query", sql)[1:] == rows, sql
    assert wide.sql("SELECT * FROM t")[2][-1] == 30


def test_failing_rows(wide):
    findings = wide.check('t:between("c1999", 0, 25) t:each_row("middle", "c0 <> 2")'
                          't:no_duplicates() t:no_rows("low", "SELECT * FROM t WHERE c0 = 1")',
                          "--failed-rows", "failed.csv", exit=1)
    assert [finding["failed_count"] for finding in findings] == [1, 1, 0, 1]
    failed = csv.DictReader(io.StringIO((wide.folder / "failed.csv").read_text("utf-8-sig")))
    assert [[record[name] for name in NAMES] for record in failed] == OLD[::-1]
    assert output(wide, "rows", "t", "--rule", "between")[1:] == [["3"] + OLD[2]]
    assert output(wide, "rows", "t", "--rule", "low")[1:] == OLD[:1]
    assert "c1999" in wide.report("--with-rows").read_text()


def test_diff_by_key(wide):
    wide.profile(extract(*NEW))
    assert "c1999" in wide("diff", "t", "--key", "c0", exit=1).stdout
    assert wide.sql("SELECT added, removed, changed, unchanged FROM assay_row_changes") == [
        (1, 1, 1, 1)]


@pytest.mark.parametrize("fields, rows", [('mode = "merge", key = "c0"', [*NEW, OLD[2]]),
                                          ('mode = "append"', OLD + NEW)])
def test_jobs(assay, fields, rows):
    for content in OLD, NEW:
        assay.write("t.csv", extract(*content, row(9, 0)))
        assay.job(f'job:load {{ name = "t", source = "t.csv", header = true, {fields},'
                  ' where = "c1999 > 0", error_file = "errors.csv" }'
                  'job:derive { name = "copy", sql = "SELECT * FROM t" }')
    assert sorted(output(assay, "query", "SELECT * FROM copy")[1:]) == sorted(rows)
    assert ",".join(row(9, 0)) in (assay.folder / "errors.csv").read_text()


def test_outputs(wide):
    wide("share", "t", "--with-rows", "-o", "copy.db")
    assert output(wide, "--db", "copy.db", "query", "SELECT * FROM t")[1:] == OLD
    for format in "json", "markdown", "ddl", "rules", "dataprofile":
        assert "c1999" in wide("export", format, "t").stdout
    assert "c1999" in wide.report().read_text()


def test_other_commands(wide):
    for command in ("show t c1999", "history t", "discover t --max-columns 1", "profile t",
                    "discover t --key c0,c1999", "prune --keep 0", "drop t"):
        wide(*command.split())


def test_the_error_of_a_rule_is_masked_when_every_column_is_hidden(assay):
    rows = [[f"u{n}@example.org"] + [f"secret{n}"] * (WIDTH - 1) for n in range(3)]
    assay.profile(extract(*rows), "--header")
    assay.check('t:each_value("c1", "fails", function(v) error("zork " .. v) end)', exit=2)
    said = assay("export", "json", "t").stdout
    assert "zork ‹masked›" in said and "secret" not in said
