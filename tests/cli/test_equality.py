"""Foreign keys, rules, row diffs and merges agree on which values of two tables are equal."""
import pytest

SHARED = 40
NUMBERS = [str(100 + i) for i in range(SHARED)]
DATES = [f"{1980 + i}-06-15" for i in range(SHARED)]
TIMES = [f"08:{i:02}:00" for i in range(SHARED)]
UUIDS = [f"{i:08x}-0000-4000-8000-00000000000a" for i in range(SHARED)]
WORDS = [f"w{i}" for i in range(SHARED)]
UUID = "6f9619ff-8b86-d011-b42d-00c04fc964ff"

# The values that both tables have, the old table's last value, the new table's, how the new column
# gets its type, and whether the two last values are equal. With "words", a few words make it text.
PAIRS = [
    (NUMBERS, "1.0", "1", None, True),
    (NUMBERS, "1.10", "1.1", None, True),
    (NUMBERS, "1.5", "1.6", None, False),
    (NUMBERS, "1.0", "1", "words", True),
    (NUMBERS, "1", "1.0", "words", True),
    (NUMBERS, "1.50", "1.50", "words", True),
    (NUMBERS, "1.50", "1.5", "words", True),
    (NUMBERS, "7", "007", None, False),
    (NUMBERS, "1.10", "1.1", "pinned", False),
    (NUMBERS, "1.10", "1.10", "pinned", True),
    (DATES, "2027-01-31", "2027-01-31 00:00:00", None, True),
    (DATES, "2027-01-31", "2027-01-31 00:00:01", None, False),
    (DATES, "2027-01-31T09:30:00", "2027-01-31 09:30", "words", True),
    (TIMES, "09:30:00", "09:30", "words", True),
    (UUIDS, UUID, UUID.upper(), None, True),
    (UUIDS, UUID.upper(), UUID, "words", True),
    (WORDS, "1.0", "1", None, False),
    (WORDS, "a", "A", None, False),
]


def table(values):
    return "part_id\n" + "".join(f"{value}\n" for value in values)


@pytest.mark.parametrize("shared, old, new, typing, is_equal", PAIRS)
def test_all_comparisons_across_tables_agree(assay, shared, old, new, typing, is_equal):
    words = [f"tbd {i}" for i in range(5)] if typing == "words" else []
    pin = ["--type", "part_id=text"] if typing == "pinned" else []
    assay.profile(table(shared + [old]), "--header", name="orders.csv")
    assay.profile(table(shared + words + [new]), "--header", *pin, name="parts.csv")
    orphans = int(not is_equal)

    assay("discover", "orders", "parts")
    assert assay.value("SELECT orphan_count FROM assay_inclusions WHERE dataset = 'orders'") \
        == orphans

    # Without a condition, the profiles may answer the rule. With one, the rows do.
    findings = assay.check('t:references("part_id", "parts")\n'
                           't:references("part_id", "parts", nil, {name = "b", where = "1"})',
                           dataset="orders", exit=None)
    assert [row["failed_count"] for row in findings if row["rule"] in ("references", "b")] \
        == [orphans, orphans]

    assay("diff", "orders", "parts", "--key", "part_id", exit=None)
    assert assay.value("SELECT removed FROM assay_row_changes") == orphans

    step = 'job:load{name = "m", source = "%s", mode = "merge", key = "part_id", header = true, %s}'
    assay.job(step % ("orders.csv", ""))
    # A merge refuses keys that match only as numbers, unless it is told their type.
    kind = "text" if pin else "decimal" if shared is NUMBERS and is_equal else None
    assay.job(step % ("parts.csv", f'type = {{part_id = "{kind}"}}' if kind else ""))
    assert assay.snapshot()["row_count"] == SHARED + 1 + len(words) + orphans


def test_a_column_that_turns_to_text_changes_only_where_its_values_do(assay):
    assay.profile("id,price\n" + "".join(f"{i},{i}.50\n" for i in range(1, 41)))
    assay.profile("id,price\n" + "".join(f"{i},{'tbd' if i < 4 else i + 0.5}\n"
                                         for i in range(1, 41)))
    assay("diff", "t", "--key", "id", exit=1)
    assert assay.sql("SELECT changed, unchanged FROM assay_row_changes") == [(3, 37)]


@pytest.mark.parametrize("key, row_count", [("id", 5), ("part", 10)])
def test_a_merge_takes_codes_as_they_are_written(assay, key, row_count):
    assay.write("old.csv", "id,part\n1,1.1\n2,7\n3,1000\n4,8\n5,2.5\n")
    assay.write("new.csv", "id,part\n1,1.10\n2,007\n3,1e3\n4,+8\n5,1.100\n")
    for source in ("old.csv", "new.csv"):
        assay.job(f'job:load{{name = "t", source = "{source}", mode = "merge", key = "{key}"}}')
    rows = assay("rows", "t", "--format", "csv").stdout.splitlines()[1:]
    assert len(rows) == row_count
    assert {row.split(",")[-1] for row in rows} >= {"1.10", "007", "1e3", "+8", "1.100"}


def test_a_code_does_not_refer_to_the_number_that_it_looks_like(assay):
    assay.profile(table(["1.10", "007", "8"]), "--header", name="orders.csv")
    assay.profile(table(["1.1", "7", "8"]), "--header", name="parts.csv")
    assert "2 orphans" in assay("discover", "orders", "--inclusion", "part_id:parts.part_id").stdout


def test_text_is_not_read_as_a_date_by_a_guess(assay):
    assay.profile("id,day\n1,2027-04-03\n2,2027-05-06\n")
    assay.profile("id,day\n1,03/04/2027\n2,06/05/2027\n")
    assay("diff", "t", "--key", "id", exit=1)
    assert assay.value("SELECT changed FROM assay_row_changes") == 2
