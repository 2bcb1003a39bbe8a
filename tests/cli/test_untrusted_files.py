"""A workbench from someone else runs nothing of theirs, and a damaged one gets an error."""
import os
import random
import struct
import subprocess

import damage
import pytest
from sample_workbench import contents, files, copy_sample, copy_released

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
SEEDS = range(int(os.environ.get("ASSAY_TEST_DAMAGES", 1)))


def tamper(assay, script):
    with assay.connect() as db:
        db.executescript(script)


def editing(name, old, new):
    return (f"PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, '{old}',"
            f" '{new}') WHERE name = '{name}'")


@pytest.mark.parametrize("name, script", [
    ("assay_snapshots", f"DROP VIEW assay_snapshots; CREATE VIEW assay_snapshots AS {ENDLESS}"),
    ("ASSAY_KEYS", f"DROP VIEW assay_keys; CREATE VIEW ASSAY_KEYS AS {ENDLESS}"),
    ("assay_option", f"DROP TABLE assay_option; CREATE VIEW assay_option AS {ENDLESS}"),
    ("assay_bin", "DROP TABLE assay_bin; CREATE VIRTUAL TABLE assay_bin USING fts5(bin)"),
    ("assay_bin", "DROP TABLE assay_bin"),
    ("assay_column", editing("assay_column", "TEXT NOT NULL,", "TEXT CHECK (randomblob(9)),")),
    ("assay_values", editing("assay_values", "WHERE", "/* ; */ WHERE 1 OR")),
    ("assay_row_changes", editing("assay_row_changes", "FROM assay_row_change",
                                  "FROM assay_row_change, assay_column")),
    ("slow", "CREATE INDEX slow ON assay_dataset (printf('%9s', name))"),
    ("assay_rows_1", "ALTER TABLE assay_rows_1 ADD x AS (printf('%9s', customer))"),
    ("assay_rows_1", "ALTER TABLE assay_rows_1 ADD [']; ALTER TABLE assay_rows_1 ADD [a'] AS (1)"),
    ("assay_rows_1", f"DROP TABLE assay_rows_1; CREATE VIEW assay_rows_1 AS {ENDLESS}"),
    ("assay_rows_9", "PRAGMA writable_schema = ON; INSERT INTO sqlite_schema VALUES ('table',"
     " 'assay_rows_9', 'assay_rows_9', 0, 'CREATE VIRTUAL TABLE assay_rows_9 USING dbstat')"),
    ("orders", f"DROP VIEW orders; CREATE VIEW orders AS {ENDLESS}"),
    ("orders", editing("orders", 'r."status"', 'decimal_add(1, 2)')),
    ("Orders", "DROP VIEW orders; CREATE VIEW Orders AS SELECT * FROM assay_rows_1"),
    ("orders@1", f'CREATE VIEW "orders@1" AS {ENDLESS}'),
])
def test_a_schema_that_was_tampered_with_is_refused_untouched(assay, name, script):
    copy_sample(assay)
    tamper(assay, script)
    before = files(assay)
    said = assay("profile", "next.csv", exit=2).stderr
    assert "another program has changed it" in said and f" {name} is " in said
    assert files(assay) == before


def test_it_is_refused_before_it_is_upgraded(assay):
    copy_released(assay)
    tamper(assay, f"DROP TABLE assay_option; CREATE VIEW assay_option AS {ENDLESS}")
    before = files(assay)
    assert "view assay_option" in assay("list", exit=2).stderr and files(assay) == before


def test_what_other_programs_add_is_kept_and_no_trigger_fires(assay):
    copy_sample(assay)
    tamper(assay, f"""
        CREATE TABLE notes (note CHECK (length(note) > 0));
        CREATE VIEW paid AS SELECT count(*) AS n FROM orders WHERE status = 'paid';
        CREATE VIEW endless AS {ENDLESS};
        CREATE VIEW calling AS SELECT assay_fingerprint(1);
        CREATE VIRTUAL TABLE searchable USING fts5(i, content = endless);
        CREATE INDEX by_customer ON assay_rows_1 (customer);
        CREATE TRIGGER added AFTER INSERT ON assay_snapshot BEGIN INSERT INTO notes VALUES (1); END;
        CREATE TRIGGER gone AFTER DELETE ON assay_column BEGIN INSERT INTO notes VALUES (2); END;
        VACUUM""")
    for command in "profile next.csv", "drop customers", "report":
        assay(*command.split())
    assert assay.sql("SELECT * FROM notes") == []
    assert assay("query", "SELECT * FROM paid", "--format", "csv").stdout.split() == [
        "n", str(assay.value("SELECT * FROM paid"))]
    assert "unsafe use" in assay("query", "SELECT * FROM calling", exit=2).stderr
    assert "no such module" in assay("query", "SELECT * FROM searchable", exit=2).stderr


@pytest.mark.parametrize("old, new", [
    ('r."status" AS', f"({ENDLESS}) AS"),
    ('r."status" AS', '"assay_fingerprint"(1) AS'),
    ('r."status" AS', '1 IN assay_option AS'),
    ('r."status" AS', f"/* ' */ ({ENDLESS}) /* ' */ AS"),
    ('r."status" AS', f"-- '\n({ENDLESS}) -- '\n AS"),
    ("(SELECT value FROM assay_lookups_2 ", "(SELECT value FROM assay_lookups_2, assay_rows_2 "),
    ("WHERE position", "WHERE (SELECT 1 FROM assay_lookups_2 WHERE 1) AND position"),
    (" r LIMIT", ' r, "assay_rows_2" LIMIT'),
    (" r LIMIT", " r UNION ALL SELECT 1, 2, 3, 4, 5 LIMIT"),
    ('r."status" AS', "(SELECT customer FROM assay_rows_1) AS"),
    ('r."status" AS', "(SELECT value FROM json_each('[1]')) AS"),
    ('r."status" AS', "(SELECT 1 FROM (SELECT 1)) AS"),
    ('r."status" AS', "decimal_add(1, 2) AS"),
    ('r."status" AS', "length(zeroblob(9)) AS"),
    ('r."status" AS', "?1 AS"),
    ('r."status" AS', "(SELECT 1 FROM assay_rows_2 WHERE id < r.id) AS"),
    ('r."status" AS', "(SELECT 1 FROM pairs) AS"),
    ("OFFSET 0", "OFFSET 0; DROP TABLE assay_option"),
])
def test_a_stored_typed_view_may_only_cast(assay, old, new):
    copy_sample(assay)
    with assay.connect() as db, db:
        db.execute("CREATE VIEW pairs AS SELECT 1 FROM assay_rows_2 a, assay_rows_2 b")
        db.execute("UPDATE assay_snapshot SET typed_select = replace(typed_select, ?, ?)"
                   " WHERE id = 2", [old, new])
    before = files(assay)
    assert "typed view of orders@1" in assay("query", 'SELECT * FROM "orders@1"', exit=2).stderr
    assert files(assay) == before


def test_an_endless_view_that_matches_its_stored_select_is_never_run(assay):
    copy_sample(assay)
    select = f"SELECT ({ENDLESS}) AS customer FROM assay_rows_1"
    tamper(assay, f"""UPDATE assay_snapshot SET typed_select = '{select}' WHERE id = 1;
                      DROP VIEW customers; CREATE VIEW "customers" AS {select}""")
    for command in "show customers", "report", "discover customers", "rows customers":
        assay(*command.split())
    for command in (["query", "SELECT * FROM customers"], ["rows", "customers", "--where", "1"],
                    ["share", "customers", "--with-rows", "-o", "copy.db"]):
        assert "typed view of customers@1" in assay(*command, exit=2).stderr


@pytest.mark.parametrize("query", ["DELETE FROM assay_option", "VACUUM INTO 'made.db'",
                                   "ATTACH 'made.db' AS made", "SELECT load_extension('x')"])
def test_the_stored_query_of_a_rule_can_only_read(assay, query):
    copy_sample(assay)
    with assay.connect() as db, db:
        db.execute("UPDATE assay_finding SET query = ? WHERE query NOTNULL", [query])
    before = files(assay)
    assay("rows", "orders", "--rule", "none is new", exit=2)
    assay("report", "orders")
    assert files(assay) == before


def test_a_report_gives_up_on_an_endless_stored_query(assay):
    copy_sample(assay)
    tamper(assay, f"UPDATE assay_finding SET query = '{ENDLESS}' WHERE query NOTNULL")
    done = assay("report", "orders", "--timeout", 0.5, exit=2)
    assert "ran for 0.5 s without progress, and was stopped" in done.stderr and not done.stdout


def test_a_remembered_option_cannot_make_a_load_wait_on_a_pipe(assay):
    copy_sample(assay)
    os.mkfifo(assay.folder / "pipe")
    tamper(assay, "INSERT INTO assay_option SELECT id, 9, 'format-file=pipe' FROM assay_snapshot")
    said = assay("profile", "orders.csv", exit=2).stderr
    assert "keeps --format-file pipe" in said and "not an ordinary file" in said


def test_a_journal_cannot_have_another_file_deleted(assay):
    copy_sample(assay)
    name, mark = bytes(assay.folder / "rules.lua"), bytes.fromhex("d9d505f920a163d7")
    head = mark + struct.pack(">5I", 0, 0, assay.value("PRAGMA page_count"), 512, 16384)
    assay.write("assay.db-journal", head.ljust(1024, b"\0") + name
                + struct.pack(">2I", len(name), sum(name)) + mark)
    before = files(assay)
    assert "journal was not written by assay" in assay("list", exit=2).stderr
    assert files(assay) == before


def test_no_stored_text_sends_control_characters_to_the_terminal(assay):
    copy_sample(assay)
    # These steer assay, which would otherwise stop before it had printed much.
    steering = ("name_key rows_table typed_select setting type kind status standing severity"
                " percentiles query columns determinant parent_columns primary_key key_values")
    with assay.connect() as db, db:
        for table, column in damage.columns_of(db):
            if column not in steering.split():
                db.execute(f'UPDATE {table} SET "{column}" = "{column}" || char(27, 155, 7)'
                           f""" WHERE typeof("{column}") = 'text'""")
    printed = ""
    for command in damage.COMMANDS:
        if command[0] not in ("export", "suggest", "report"):  # whose bytes are a file's here
            printed += "".join(run(assay, command))
    assert printed.count(r"\x1b") > 100 and not set(printed) & set("\x1b\x9b\a")


@pytest.mark.parametrize("change", [
    "UPDATE assay_snapshot SET rows_table = 'assay_dataset'",
    "UPDATE assay_snapshot SET row_count = 1 << 50",
    "UPDATE assay_snapshot SET row_count = -1",
    "UPDATE assay_profile SET distinct_count = 1 << 50",
    "UPDATE assay_column SET name = NULL",
    "UPDATE assay_column SET name = CAST(x'f0' AS TEXT)",
    "DELETE FROM assay_column WHERE position = 2",
    "DELETE FROM assay_profile WHERE column_id % 2",
])
def test_an_inconsistent_snapshot_is_called_damaged(assay, change):
    copy_sample(assay)
    with assay.connect() as db:
        restore = damage.remove_not_null(db)
        db.execute(change)
        restore()
    before = files(assay)
    for command in "discover orders", "prune --keep 0 orders":
        assert "is damaged" in assay(*command.split(), exit=2).stderr
    assert files(assay) == before


def run(assay, command):
    done = subprocess.run(assay.command(*command), cwd=assay.folder, capture_output=True,
                          timeout=120, env=assay.env | {"G_DEBUG": "fatal-warnings"})
    assert done.returncode in (0, 1) or (done.returncode == 2 and done.stderr), (
        command, done.stderr)
    return done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")


@pytest.mark.parametrize("change", [
    "UPDATE assay_profile SET max_value = NULL",
    "UPDATE assay_profile SET min_length = 99",
    "UPDATE assay_bin SET count = 1e999",
])
def test_impossible_statistics_are_printed_without_a_crash(assay, change):
    copy_sample(assay)
    tamper(assay, change)
    assert "orders@2" in run(assay, ["show", "orders"])[0]
    assert "significant" in run(assay, ["diff", "orders"])[0]


def test_the_commands_for_damaged_files_work_on_a_sound_one(assay):
    copy_sample(assay)
    for command in damage.COMMANDS:
        assay(*command, exit=None)
    contents(assay)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("garble", [damage.garble_values, damage.garble_pages])
def test_no_damage_makes_a_command_crash(assay, garble, seed):
    copy_sample(assay)
    garble(assay, random.Random(seed))
    for command in damage.COMMANDS:
        run(assay, command)
