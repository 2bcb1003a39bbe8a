"""diff --key: the rows that were added, removed and changed."""
import csv
import random
from collections import Counter

import pytest
from generated import alter, as_csv, generate, order

COUNTS = "SELECT added, removed, changed, unchanged FROM assay_row_changes"


def compare(assay, old, new, *options, key="id", reading=()):
    for text in old, new:
        assay.profile(text, "--header", *reading)
    assay.last = assay("diff", "t", "--key", key, *options, exit=None)
    [counts] = assay.sql(COUNTS)
    assert assay.last.returncode == any(counts[:3])
    return counts


def changed_rows(assay):
    with open(assay.folder / "out.csv", newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_rows_are_counted_shown_and_saved(assay):
    assert compare(assay, "id,a,b\n1,x,5\n2,y,6\n3,z,7\n", "b,id,a\n8,4,w\n7,3,z\n,2,=Y\n",
                   "--changed-rows", "out.csv") == (1, 1, 1, 1)
    for line in ("Rows by id: 1 added, 1 removed, 1 changed, 1 unchanged", "a: changed in 1 row",
                 "new row 3, id 2: b 6 → (null), a y → =Y"):
        assert line in assay.last.stdout
    assert sorted(",".join(row.values()) for row in changed_rows(assay)) == [
        "added,,1,,4,,8,,w", "changed,2,3,b, a,2,6,,y,'=Y", "removed,1,,,1,5,,x,"]


@pytest.mark.parametrize("old, new, reading, changed", [
    ("N/A", "", ["--compare", "text"], 0),
    ("N/A", "", ["--type", "v=text"], 1),
    ("1", "1.0", ["--type", "v=integer"], 1),
    ("odd", "ODD", ["--type", "v=integer", "--compare", "ignore-case"], 0),
])
def test_invalid_values_and_placeholders_count_as_in_the_profile(assay, old, new, reading, changed):
    tables = [f"id,v\n1,5\n2,{cell}\n" for cell in (old, new)]
    assert compare(assay, *tables, reading=reading) == (0, 0, changed, 2 - changed)


@pytest.mark.parametrize("old, new, reading, is_same", [
    ("1.50", "1.5", [], True),
    ("1.50", "1.5", ["--compare", "text"], False),
    ("7", "7.00", [], True),
    ("2024-03-25", "25/03/2024", [], True),
    ("2024-03-25", "2024-03-25 00:00:00", [], True),
    ("abc", "ABC", [], False),
    ("abc", "ABC", ["--compare", "ignore-case"], True),
    ("", '""', [], False),
    ("12345678901234567890123", "12345678901234567890124", [], False),
])
def test_cells_and_keys_are_compared_as_values(assay, old, new, reading, is_same):
    tables = [f"id,v\n1,{cell}\n" for cell in (old, new)]
    assert compare(assay, *tables, reading=reading) == (0, 0, not is_same, is_same)
    assay("diff", "t", "--key", "v", exit=not is_same)
    assert assay.sql(COUNTS) == [(not is_same, not is_same, 0, is_same)]


@pytest.mark.parametrize("tolerance, changed", [("0", 3), ("0.1", 2), ("0.3", 1), ("1%", 1)])
def test_a_tolerance_is_exact(assay, tolerance, changed):
    assert compare(assay, "id,v\n1,10.2\n2,100\n3,5\n", "id,v\n1,10.3\n2,99.7\n3,\n", "--tolerance",
                   tolerance)[2] == changed


def test_many_rows_of_one_key_pair_within_the_tolerance(assay):
    old, new = ("id,v\n" + "".join(f"1,{n - less:.3f}\n" for n in range(first, 200))
                for less, first in ((0, 0), (0.001, 1)))
    assert compare(assay, old, new, "--tolerance", "0.01") == (0, 1, 0, 199)


def test_an_example_shows_where_long_values_differ(assay):
    compare(assay, *(f"id,v\n1,{'é' * 40}-{end}\n" for end in ("old", "new")))
    assert "é-old → …é" in assay.last.stdout and "é-new" in assay.last.stdout


def test_ignored_columns_do_not_count(assay):
    assert compare(assay, "id,a,at\n1,x,5\n", "id,a,at\n1,x,6\n", "--ignore", "at") == (0, 0, 0, 1)


def test_a_removed_column_is_a_difference(assay):
    for text in "id,a,b\n1,x,5\n", "id,a\n1,x\n":
        assay.profile(text)
    assert "b: the column is gone" in assay("diff", "t", "--key", "id", exit=1).stdout


def test_rows_with_repeated_or_null_keys_pair_with_the_most_similar(assay):
    assert compare(assay, "id,a,b\n1,x,1\n1,y,2\n,n,3\n,m,4\n",
                   "id,a,b\n,m,4\n1,z,9\n1,y,5\n,n,3\n1,x,1\n", "--changed-rows",
                   "out.csv") == (1, 0, 1, 3)
    assert [(row["old a"], row["new a"]) for row in changed_rows(assay)] == [("y", "y"), ("", "z")]
    assert "repeated key: 2 before, 3 after" in assay.last.stdout
    assert "null" in assay.last.stdout


def test_the_key_can_be_found(assay):
    lines = "n,shop,line\n" + "".join(f"{n % 2},{n // 3},{n % 3}\n" for n in range(90))
    assert compare(assay, lines, lines + "0,77,1\n", key="auto") == (1, 0, 0, 90)
    assert "Rows by shop, line:" in assay.last.stdout


def test_a_table_without_a_key_says_so(assay):
    assay.write("t.csv", "a,b\n" + "1,2\n" * 9)
    assert "no likely primary key" in assay("diff", "t.csv", "t.csv", "--key", "auto",
                                            exit=2).stderr


def test_the_file_of_rows_replaces_nothing_else(assay):
    assay.write("t.csv", "id\n1\n")
    assay.write("mine.csv", "precious\n")
    assay("diff", "t.csv", "t.csv", "--key", "id", "--changed-rows", "mine.csv", exit=2)
    assert (assay.folder / "mine.csv").read_text() == "precious\n"


def expected_counts(old, new, key_size):
    gone, come = Counter(old) - Counter(new), Counter(new) - Counter(old)
    old_keys, new_keys = (Counter(row[:key_size] for row in side.elements())
                          for side in (gone, come))
    changed = (old_keys & new_keys).total()
    return come.total() - changed, gone.total() - changed, changed, len(old) - gone.total()


@pytest.mark.parametrize("seed", range(12))
def test_counts_agree_with_multisets(assay, seed):
    rng = random.Random(seed)
    spread = rng.choice([2, 30, 2000])

    def row():
        return tuple(rng.choice(["", *[str(rng.randrange(n))] * 9]) for n in (spread, 3, 4, 50))

    old = [row() for _ in range(rng.choice([1, 40, 3000]))]
    new = [row() if rng.random() < 0.2 else kept for kept in old if rng.random() < 0.9] + [row()]
    rng.shuffle(new)
    texts = ["a,b,c,d\n" + "".join(",".join(row) + "\n" for row in rows) for rows in (old, new)]
    key_size = 1 + seed % 2
    counts = compare(assay, *texts, "--changed-rows", "out.csv", key="a,b"[:2 * key_size - 1])
    assert counts == expected_counts(old, new, key_size)
    assert len(changed_rows(assay)) == sum(counts[:3])
    assay("diff", "t@2", "t@2", "--key", "a")


def test_the_output_does_not_depend_on_the_random_seed(assay):
    rng = random.Random(1)
    for _ in range(2):
        assay.profile("k,v\n" + "".join(f"{rng.randrange(9000)},{rng.randrange(5)}\n"
                                        for _ in range(25000)))
    outputs = set()
    for _ in range(3):
        done = assay("diff", "t", "--key", "k", "--changed-rows", "out.csv", "--memory", "1M",
                     exit=1)
        outputs.add((done.stdout, (assay.folder / "out.csv").read_bytes()))
    assert len(outputs) == 1


def test_little_memory_gives_the_same_rows(assay):
    old = generate(order, 40000, 1)
    new = alter(old, "quantity", lambda v: v + 1, 0.5)[100:][::-1]
    assert compare(assay, as_csv(old), as_csv(new), "--changed-rows", "out.csv",
                   key="order_id")[:2] == (0, 100)
    counts, rows = assay.sql(COUNTS), changed_rows(assay)
    command = ["diff", "t", "--key", "order_id", "--changed-rows", "out.csv"]
    assert assay(*command, exit=1).stdout == assay(*command, "--memory", "1M", exit=1).stdout
    assert assay.sql(COUNTS) == counts
    assert sorted(map(str, changed_rows(assay))) == sorted(map(str, rows))
