"""Loading the same files again changes nothing, and files are not confused with each other."""
import gzip
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
import xlsxwriter
from dataprofile import document, result

APPEND = 'job:load { "drop", name = "t", mode = "append", %s }'
MERGE = 'job:load { "t.csv", name = "t", mode = "merge", %s }'
EUROPEAN = 'id,amount,d\n1,"1,5",13/01/2026\n2,"2,25",14/01/2026\n'
AMERICAN = 'id,amount,d\n1,"1,500.5",01/13/2026\n2,"2,250",01/14/2026\n'
AMBIGUOUS = 'id,amount,d\n1,"1,500",01/02/2026\n2,"2,250",03/04/2026\n'


def titles(assay):
    return [title for title, in assay.sql(
        "SELECT dataset || '@' || version FROM assay_snapshots ORDER BY snapshot_id")]


def numbers(assay):
    return [number for number, in assay.sql("SELECT n FROM t")]


def write_table(assay, name, number):
    """A table with one row, in the format that the name has."""
    path = assay.write(name, "")
    text = f"n,m\n{number},x\n"
    if name.endswith(".xlsx"):
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["n", "m"])
            sheet.write_row(1, 0, [number, "x"])
    elif name.endswith(".db"):
        with closing(sqlite3.connect(path)) as db:
            db.executescript(f"CREATE TABLE s AS SELECT {number} AS n, 'x' AS m")
    elif name.endswith(".zip"):
        write_zip(assay, name, {path.stem + ".csv": text})
    else:
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())


def write_zip(assay, name, members):
    with zipfile.ZipFile(assay.folder / name, "w") as archive:
        for member, text in members.items():
            archive.writestr(member, text)


KINDS = ["csv", "csv.gz", "xlsx", "db", "zip"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fields", ["", 'where = "abs(n) > 0"', """where = [["m" = 'x']]"""])
def test_an_append_takes_each_file_of_a_folder_once(assay, kind, fields):
    for number in 1, 2, 3, 4:
        write_table(assay, f"drop/t{number}.{kind}", number)
        if number > 1:
            assay.job(APPEND % fields)
            assay.job(APPEND % fields)
            assert assay.audit()[1] == 0
    assert numbers(assay) == [1, 2, 3, 4] and len(titles(assay)) == 3


def test_an_append_knows_files_by_their_content(assay):
    write_table(assay, "drop/a.csv", 1)
    write_table(assay, "drop/b.csv", 2)
    write_table(assay, "drop/copy of b.csv", 2)
    assay.job(APPEND % "")
    shutil.rmtree(assay.folder / "drop")
    write_table(assay, "drop/renamed.csv", 2)
    assay.job(APPEND % "")
    write_table(assay, "drop/packed.csv.gz", 1)
    write_table(assay, "drop/a.csv", 3)
    assay.job(APPEND % "")
    assert numbers(assay) == [1, 2, 3] and assay.audit() == (1, 1, 0, 0, 0, 2, 3)
    assay.job(APPEND % "again = true")
    assert numbers(assay) == [1, 2, 3, 3, 1, 2]


def test_an_append_remembers_files_whose_rows_outlive_a_drop(assay):
    for number in 1, 2, 3:
        write_table(assay, f"drop/t{number}.csv", number)
        assay.job(APPEND % "")
    assay("drop", "t@1", "t@3")
    assay.job(APPEND % "")
    assert numbers(assay) == [1, 2, 3]


def test_an_append_of_a_zip_takes_each_file_once(assay):
    for count in 2, 3:
        write_zip(assay, "drop", {f"t{n}.csv": f"n,m\n{n},x\n" for n in range(count)})
        assay.job(APPEND % "")
    assert numbers(assay) == [0, 1, 2]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("command", ["profile", "import"])
def test_only_the_changed_files_of_a_folder_are_loaded_again(assay, kind, command):
    for name in "a", "b":
        write_table(assay, f"in/{name}.{kind}", 1)
    first = assay(command, "in").stdout
    before = assay.db.read_bytes()
    again = assay(command, "in")
    assert again.stderr.count("has not changed") == 2 and again.stdout == first
    assert assay.db.read_bytes() == before
    write_table(assay, f"in/b.{kind}", 2)
    assay(command, "in")
    assert [title.replace(".s", "") for title in titles(assay)] == ["a@1", "b@1", "b@2"]


def test_dated_files_are_known_by_their_labels(assay):
    for day in 1, 2, 3:
        write_table(assay, f"in/t_2027-01-0{day}.csv", day // 2)
        assay("profile", "in")
        assay("prune", "--keep", 1)
    assert assay.sql("SELECT label FROM assay_snapshots") == [
        ("2027-01-01",), ("2027-01-02",), ("2027-01-03",)]


@pytest.mark.parametrize("first, second, count", [
    ([], ["--type", "n=text"], 2),
    (["--type", "n=text"], [], 1),
    (["--type", "n=text", "--header"], ["--type", "n=text"], 1),
    (["--type", "n=text"], ["--forget-options"], 2),
    ([], ["--label", "monday"], 2),
    (["--no-rows"], [], 2),
    (["--no-rows"], ["--no-rows"], 1),
    (["--as", "t"], ["--as", "t"], 2),
])
def test_a_file_is_loaded_again_if_it_would_be_stored_differently(assay, first, second, count):
    write_table(assay, "in/t.csv", 1)
    assay("profile", "in", *first)
    assay("profile", "in", *second)
    assert len(titles(assay)) == count


def test_a_folder_that_makes_one_full_load_is_read_whole(assay):
    for number in 1, 2:
        write_table(assay, f"drop/t{number}.csv", number)
        assay.job('job:load { "drop", name = "t" }')
    assert numbers(assay) == [1, 2]


def test_the_audit_counts_no_row_of_a_skipped_file_as_inserted(assay):
    for name in "ab":
        write_table(assay, f"in/{name}.csv", 1)
        assay.job('job:load "in"')
    assert assay.audit("load") == (2, 1, 0, 0, 0, 1, 2)


def test_a_skipped_file_gets_its_profile_and_keeps_its_rejected_lines(assay):
    assay.write("in/t.csv", "n,m\n1,2\n3,4\n5,6,7\n")
    assay("import", "in", exit=1)
    assert "rejected" in assay("profile", "in", exit=1).stderr
    assert titles(assay) == ["t@1"] and assay.columns()["n"]["max_value"] == "3"


@pytest.mark.parametrize("changes_one", [False, True])
def test_a_skipped_file_counts_as_present(assay, changes_one):
    def missing():
        assay("profile", "in")
        said = assay("diff", "--format", "csv", exit=None).stdout
        return [line.split(",")[2] for line in said.splitlines() if "dataset_missing" in line]

    for name in "abc":
        write_table(assay, f"in/{name}.csv", 1)
    assay("profile", "in")
    write_table(assay, "in/a.csv", 2)
    assert missing() == []
    (assay.folder / "in/c.csv").unlink()
    for number in 3, 4:
        write_table(assay, "in/a.csv", number if changes_one else 2)
        assert missing() == ["c"]
    assert "c is missing" in assay("diff", "in", exit=1).stdout
    write_table(assay, "in/c.csv", 1)
    assert missing() == [] and "c@2" not in titles(assay)


def test_the_same_results_of_ssis_are_one_profile(assay):
    def nulls(count):
        return document(results=[result("nulls", f"<NullCount>{count}</NullCount>", of=table)
                                 for table in ("t", "u")])

    assay.write("old.xml", nulls(1))
    assay("import", "old.xml", "--table", "t")
    assay("import", "old.xml")
    before = assay.db.read_bytes()
    assay.write("copy_2027-01-02.xml", nulls(1))
    assert "imported before" in assay("import", "old.xml", "copy_2027-01-02.xml").stderr
    assert assay.db.read_bytes() == before and len(titles(assay)) == 2
    assay.write("old.xml", nulls(2))
    assay("import", "old.xml")
    assert assay.sql("SELECT version, null_count FROM assay_columns ORDER BY snapshot_id") == [
        (1, 1), (1, 1), (2, 2), (2, 2)]


def first_sale(assay):
    return assay.sql("SELECT amount, d FROM sales")[0]


@pytest.mark.parametrize("packing", ["folders", "one zip", "two zips"])
def test_a_file_from_another_place_does_not_decide_how_one_is_read(assay, packing):
    files = {"eu/sales.csv": EUROPEAN, "us/sales.csv": AMBIGUOUS}
    if packing == "one zip":
        write_zip(assay, "all.zip", files)
    for name, text in files.items():
        assay.write(name, text)
        write_zip(assay, name[:2] + ".zip", {"sales.csv": text})
    sources = {"folders": files, "one zip": ["all.zip"], "two zips": ["eu.zip", "us.zip"]}[packing]
    said = assay("profile", *sources).stderr
    assert first_sale(assay) == (1500, "01/02/2026") and "--date-order" in said
    listed = [line.split()[-1] for line in assay("list").stdout.splitlines()[1:]]
    assert listed == (sources if packing == "two zips" else list(files))
    assert "source of a snapshot" in assay("export", "csv", "-o", [*sources][0], exit=2).stderr


def test_each_place_keeps_its_own_number_and_date_formats(assay):
    assay.profile(EUROPEAN, name="eu/sales.csv")
    assay.profile(AMERICAN, name="us/sales.csv")
    assay.profile(AMBIGUOUS, name="eu/sales.csv")
    assert first_sale(assay) == (1.5, "2026-02-01")
    assay.profile(AMBIGUOUS, name="us/sales.csv")
    assert first_sale(assay) == (1500, "2026-01-02")


def test_each_place_keeps_its_own_stated_day_order(assay):
    assay.profile(AMBIGUOUS, "--date-order", "dmy", name="eu/sales.csv")
    assay.profile(AMBIGUOUS, "--date-order", "mdy", name="us/sales.csv")
    for place, date in ("eu", "2026-02-01"), ("us", "2026-01-02"):
        assay("profile", f"{place}/sales.csv")
        assert first_sale(assay) == (1500, date)


@pytest.mark.parametrize("first, second", [("2027-01-01/sales.csv", "2027-01-02/sales.csv"),
                                           ("2026/12/31/sales.csv", "2027/01/01/sales.txt"),
                                           ("31.12.2026 0630/sales.csv", "20270101T0700/sales.csv"),
                                           ("2026-12/sales.csv", "2027-01/sales.csv"),
                                           ("sales.csv", "sales_2027-01-02.csv")])
def test_a_date_in_a_path_makes_no_other_place(assay, first, second):
    assay.profile(EUROPEAN, name=first)
    assert "column" not in assay.profile(AMBIGUOUS, name=second).stderr
    assert first_sale(assay) == (1.5, "2026-02-01")


@pytest.mark.parametrize("first, second", [("100234", "100987"), ("2027-01-02/17", "2027-01-02/18"),
                                           ("17/2027-01-02", "18/2027-01-02"),
                                           ("10.0.0.17", "10.0.0.18")])
def test_another_number_in_a_path_makes_another_place(assay, first, second):
    assay.profile(EUROPEAN, name=f"{first}/sales.csv")
    assay.profile(AMBIGUOUS, name=f"{second}/sales.csv")
    assert first_sale(assay)[0] == 1500


def test_a_named_dataset_says_when_another_place_decided(assay):
    assay.profile(EUROPEAN, "--as", "sales", name="january.csv")
    said = assay.profile(AMBIGUOUS, "--as", "sales", name="february.csv").stderr
    assert first_sale(assay) == (1.5, "2026-02-01") and said.count("january.csv") == 2
    assert "add --decimal-mark point" in said and "add --date-order mdy" in said


def merge(assay, lines, fields='key = "part"', exit=0):
    assay.write("t.csv", "part,kind,name\n" + lines)
    assay.job(MERGE % fields, exit=exit)
    return assay.cells()


@pytest.mark.parametrize("old, new", [("1.1", "1.10"), ("1000", "1e3"), ("5", "5.0"), ("5", "+5")])
@pytest.mark.parametrize("name", ["old", "new"])
@pytest.mark.parametrize("fields", ['key = "part"', 'key = { "kind", "part" }, history = true',
                                    'key = "part", compare = "ignore-case"'])
def test_keys_that_match_only_as_numbers_fail_a_merge(assay, old, new, name, fields):
    before = merge(assay, f"{old},a,old\n2,a,two\n", fields)
    assert merge(assay, f"2,a,two\n{new},a,{name}\n", fields, exit=2) == before
    assert f"is {new} in row 2" in assay.last.stderr and "type = { part" in assay.last.stderr


def test_a_derive_s_merge_fails_on_keys_that_match_only_as_numbers(assay):
    steps = """job:load { name = "a", source = "a.csv", %s }
        job:derive { name = "t", sql = "SELECT * FROM a", mode = "merge", key = "part" }"""
    assay.write("a.csv", "part,name\n1.1,one\n1.2,two\n")
    assay.job(steps % "")
    assay.write("a.csv", "part,name\n1.10,ten\n")
    assay.job(steps % "", exit=2)
    assert "load a with type = { part" in assay.last.stderr
    assay.job(steps % 'type = { part = "text" }')
    assert assay.cells() == [("1.1", "one"), ("1.2", "two"), ("1.10", "ten")]


@pytest.mark.parametrize("fields, parts", [
    ('type = { part = "text" }', ["1.1", "1.2", "1.10"]),
    ('type = { part = "decimal" }', ["1.2", "1.10"]),
    ('compare = "text"', ["1.1", "1.2", "1.10"]),
])
def test_a_pinned_type_or_equality_decides_how_keys_match(assay, fields, parts):
    fields = f'key = "part", {fields}'
    merge(assay, "1.1,a,one\n1.2,a,two\n", fields)
    assert [row[0] for row in merge(assay, "1.10,a,ten\n", fields)] == parts


def test_a_type_that_a_server_declares_decides_how_keys_match(assay, server):
    server.add("shop.dbo.parts", ["part decimal(5,2)", "name varchar(9)"], [["1.10", "ten"]])
    assay.profile("part,name\n1.1,one\n1.2,two\n")
    assay.env["SHOP"] = server.url + "/shop/dbo.parts"
    assay.job('job:load { "env:SHOP", name = "t", mode = "merge", key = "part",'
              f' ca_file = "{server.ca_file}" }}')
    assert assay.cells() == [("1.2", "two"), ("1.10", "ten")]


def test_other_cells_and_ignored_case_still_match_by_value(assay):
    fields = 'key = { "part", "kind" }, compare = "ignore-case"'
    merge(assay, "1.1,a,1.5\n1.2,a,2.5\n", fields)
    assert merge(assay, "1.1,A,1.50\n1.2,A,3\n", fields) == [("1.1", "a", "1.5"), ("1.2", "A", "3")]


def test_keys_of_one_file_that_match_only_as_numbers_get_the_same_advice(assay):
    assay.write("t.csv", "part,name\n1.1,one\n1.10,ten\n")
    assay.job(MERGE % 'key = "part"', exit=2)
    assert 'type = { part = "text" }' in assay.last.stderr


def test_the_collations_of_a_sqlite_file_decide_which_keys_match(assay):
    with closing(sqlite3.connect(assay.folder / "s.db")) as db:
        db.executescript("""
            CREATE TABLE t (code TEXT COLLATE nocase PRIMARY KEY, pad TEXT COLLATE RTRIM, plain);
            CREATE TABLE child (code REFERENCES t);
            INSERT INTO t VALUES ('ab', 'x', 'y'), ('cd', 'x ', 'Y');
            INSERT INTO child VALUES ('AB'), ('cd'), ('ef')""")
        assay("profile", "s.db", "--all")
        assert assay.value("SELECT orphan_count FROM assay_inclusions WHERE is_declared") == len(
            db.execute("PRAGMA foreign_key_check").fetchall()) == 1
        assert [column["distinct_count"] for column in assay.columns().values()] == [2, 1, 2]
        steps = 'job:load { "s.db", table = "t", name = "m", mode = "merge", key = "code" }'
        assay.job(steps)
        db.executescript("UPDATE t SET code = 'AB', plain = 'z' WHERE code = 'ab'")
    assay.job(steps)
    assert assay.audit("m")[1:3] == (0, 1)


def test_options_that_an_earlier_release_stored_as_typed_still_match(assay):
    assay.write("in/t_2026-01-01.csv", "n;v\n1;1,500\n")
    options = ["--delimiter", ";", "--header-rows", 1, "--decimal-mark", ",", "--skip", "00"]
    assay("import", "in", *options)
    as_typed = ["skip=00", "decimal-mark=,", "delimiter=,", "delimiter=;", "header-rows=1"]
    with assay.connect() as db, db:
        db.execute("DELETE FROM assay_option")
        db.executemany("INSERT INTO assay_option VALUES (1, ?, ?)", enumerate(as_typed, 1))
    assay("import", "in")
    assay("import", "in", *options)
    assert titles(assay) == ["t@1"]
    assay.write("in/t_2026-01-02.csv", "n;v\n2;2,500\n")
    assay("import", "in")
    assert titles(assay) == ["t@1", "t@2"] and assay.typed() == [2.5]
