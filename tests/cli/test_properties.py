"""Random tables against the oracle, however the work is cut up."""
import datetime
import json
import random
import uuid
from collections import Counter
from fractions import Fraction

import pytest
import regex

import oracle
from oracle import Cell

VIEWS = {"assay_columns": "position", "assay_values": "position, rank",
         "assay_lengths": "position, length", "assay_patterns": "position, rank",
         "assay_histograms": "position, bin", "assay_percentiles": "position",
         "assay_misfits": "position, rank", "assay_nulls": "position, spelling",
         "assay_keys": "columns"}


def number(text):
    return Cell(text, Fraction(text))


def decimal(rng, whole_digits, scale):
    fraction = "".join(rng.choices("0123456789", k=rng.randint(1, scale)))
    return number(f"{rng.choice(['', '-'])}{rng.randrange(10 ** whole_digits)}.{fraction}")


def date(rng):
    day = datetime.date(1990, 1, 1) + datetime.timedelta(rng.randrange(20000))
    return Cell(rng.choice([day.isoformat(), day.strftime("%d %b %Y")]), day)


def timestamp(rng):
    time = datetime.datetime(2020, 1, 1) + datetime.timedelta(seconds=rng.randrange(10 ** 8))
    return Cell(time.isoformat(rng.choice(" T")) + rng.choice(["", ".000"]), time)


def boolean(rng):
    word = rng.choice(["true", "TRUE", "False", "yes", "No"])
    return Cell(word, word.lower() in ("true", "yes"))


def identifier(rng):
    text = str(uuid.UUID(int=random.Random(rng.randrange(400)).getrandbits(128)))
    return Cell(rng.choice([text, text.upper(), "{%s}" % text]), text)


def text(rng, alphabet, longest):
    value = "".join(rng.choices(alphabet, k=rng.randint(0, longest)))
    return Cell(value, value)


KINDS = [
    ("integer", lambda rng: number(str(rng.randint(-5, 20)))),
    ("integer", lambda rng: number(str(int(rng.paretovariate(0.3))))),
    ("integer", lambda rng: number(str(10 ** 30 + rng.randrange(1000)))),
    ("integer", lambda rng: number(str(rng.randint(-2 ** 64, 2 ** 64)))),
    ("decimal", lambda rng: decimal(rng, 1, 2)),
    ("decimal", lambda rng: decimal(rng, 7, 2)),
    ("decimal", lambda rng: decimal(rng, rng.randint(1, 20), 25)),
    ("decimal", lambda rng: number(repr(rng.uniform(-1, 1) * 10 ** rng.randint(2, 6)))),
    ("float", lambda rng: number(f"{rng.randint(-999, 999) / 100}e{rng.randint(-30, 30)}")),
    ("date", date),
    ("datetime", timestamp),
    ("boolean", boolean),
    ("uuid", identifier),
    ("text", lambda rng: text(rng, "abC", 3)),
    ("text", lambda rng: text(rng, "xyZ19-", 14)),
    ("text", lambda rng: text(rng, 'aB7 ,"\n\r\t\\.[]^é€漢😀\0', 40)),
]


def random_column(rng, rows):
    kind, make = rng.choice(KINDS)
    pool = [make(rng) for _ in range(rng.choice([3, 40, rows * 3]))]
    cells = [rng.choice(pool) for _ in range(rows)]
    if rng.random() < 0.2:
        cells.sort(key=lambda cell: (len(cell.text), cell.text))
    gaps = [Cell(None, None)] + [Cell(word, None) for word in ("N/A", " ") if kind != "text"]
    for row in rng.sample(range(1, rows), rng.choice([0, rows // 10])):
        cells[row] = rng.choice(gaps)
    if kind == "text":
        cells[0] = Cell("words", "words")
    elif rng.random() < 0.3:
        for row in rng.sample(range(1, rows), rows // 30):
            cells[row] = Cell(word := rng.choice(["oops", "12 x", "é"]), word, False)
    # bcp's lone NUL stands for the empty text.
    return kind, [Cell("", "") if cell.text == "\0" else cell for cell in cells]


def random_table(seed):
    rng = random.Random(seed)
    count = rng.choice([2, 35, 300, 2500])
    kinds, columns = zip(*(random_column(rng, count) for _ in range(rng.randint(2, 7))))
    rows = [row for row in zip(*columns) if any(cell.text for cell in row)]
    return kinds, rows + rng.sample(rows, rng.choice([0, len(rows) // 5]))


def as_csv(rows):
    def field(cell):
        is_plain = cell.text is None or regex.fullmatch(r"[\w.-]+", cell.text)
        return (cell.text or "") if is_plain else '"%s"' % cell.text.replace('"', '""')
    header = ",".join(f"c{n}" for n in range(len(rows[0])))
    return "".join(line + "\r\n" for line in [header, *(",".join(map(field, r)) for r in rows)])


def check_statistics(found, cells):
    for name, expected in oracle.statistics(cells).items():
        if isinstance(expected, float):
            slack = 1e-9 if name in ("skewness", "kurtosis") else 0
            expected = pytest.approx(expected, rel=1e-12, abs=slack)
        assert (float(found[name]) if name in oracle.PERCENTILES else found[name]) == expected, name


def check_values(stored, cells):
    counts = Counter(oracle.as_text(cell.value) for cell in cells if cell.value is not None)
    frequent = sum(count * 1000 > len(cells) for count in counts.values())
    kept = len(counts) if len(counts) <= 1000 else max(20, frequent)
    assert [row["count"] for row in stored] == sorted(counts.values(), reverse=True)[:kept]
    assert all(counts[row["value"]] == row["count"] for row in stored)


def check_patterns(stored, texts):
    patterns = [regex.compile(row["regex"]) for row in stored]
    firsts = Counter(next(n for n, p in enumerate(patterns) if p.fullmatch(t)) for t in texts)
    assert [row["count"] for row in stored] == [firsts[n] for n in range(len(stored))]
    assert len(stored) <= 20
    assert sum(row["count"] for row in stored if row["example"] is None) * 20 <= len(texts)


def check_distribution(bins, percentiles, numbers):
    edges = [(Fraction(row["low"]), Fraction(row["high"])) for row in bins]
    assert [row["count"] for row in bins] == [sum(a <= x < b for x in numbers) for a, b in edges]
    assert sum(row["count"] for row in bins) == len(numbers) and len(bins) <= 24
    assert json.loads(percentiles[0]["percentiles"], parse_float=Fraction) == [
        oracle.percentile(numbers, p) for p in range(101)]


def check_view(shown, cell):
    if cell.value is None or not cell.fits:
        assert shown is None
    elif isinstance(shown, float):
        assert shown == pytest.approx(float(cell.value), rel=3e-16, abs=0)
        digits = len(oracle.canonical(cell.value).replace(".", "").strip("-0"))
        assert Fraction(f"{float(cell.value):.{max(digits, 1) - 1}e}") == cell.value
    else:
        assert shown == (cell.value if isinstance(shown, int) else oracle.as_text(cell.value))


@pytest.mark.parametrize("seed", range(60))
def test_profile_agrees_with_the_oracle(assay, seed):
    kinds, rows = random_table(seed)
    assay.profile(as_csv(rows), "--header", "--delimiter", ",", "--decimal-mark", "point",
                  "--encoding", "utf-8")
    assert assay.cells() == [tuple(cell.text for cell in row) for row in rows]
    distinct_rows = {tuple(cell.value for cell in row) for row in rows}
    assert assay.snapshot()["duplicate_rows"] == len(rows) - len(distinct_rows)

    views = {view: assay.latest(view, order) for view, order in VIEWS.items()}
    typed_rows = assay.sql("SELECT * FROM t")
    for position, (kind, cells) in enumerate(zip(kinds, zip(*rows)), 1):
        own = {view: [row for row in found if row.get("position") == position]
               for view, found in views.items()}
        texts = [cell.text for cell in cells if cell.value is not None]
        assert own["assay_columns"][0]["type"] == kind
        check_statistics(own["assay_columns"][0], cells)
        check_values(own["assay_values"], cells)
        check_patterns(own["assay_patterns"], texts)
        assert {r["length"]: r["count"] for r in own["assay_lengths"]} == Counter(map(len, texts))
        numbers = sorted(cell.value for cell in cells if isinstance(cell.value, Fraction))
        if numbers:
            check_distribution(own["assay_histograms"], own["assay_percentiles"], numbers)
        for typed_row, cell in zip(typed_rows, cells):
            check_view(typed_row[position - 1], cell)


def results(assay):
    return ({view: assay.latest(view, order) for view, order in VIEWS.items()},
            assay.snapshot()["duplicate_rows"])


@pytest.mark.parametrize("seed", range(100, 112))
def test_threads_batches_and_paths_give_identical_results(assay, seed):
    _, rows = random_table(seed)
    assay.profile(as_csv(rows), "--header", "--encoding", "utf-8")
    expected, cells = results(assay), assay.cells()
    for threads, batch_rows in [(1, 1), (2, 3), (3, 7), (4, 64)]:
        env = {"ASSAY_BATCH_ROWS": str(batch_rows)}
        env |= {"ASSAY_NO_SIMD": "1"} if threads % 2 else {}
        assay("profile", "t.csv", "--threads", threads, env=env)
        assert (results(assay), assay.cells()) == (expected, cells)
    assay("profile", "t", "--threads", 3, env={"ASSAY_BATCH_ROWS": "5"})
    assert results(assay) == expected
    assay("profile", "t.csv", "--no-rows")
    assert results(assay) == expected


def test_large_table_is_the_same_on_any_threads_and_memory(assay):
    rng = random.Random(1)
    rows = [(rng.randrange(10 ** 7), f"customer-{rng.randrange(10 ** 6)}", rng.randrange(9000),
             rng.randrange(10 ** 6), rng.randrange(10 ** 6)) for _ in range(130_000)]
    rows += rng.sample(rows, 777) + [row[:2] + (-1,) + row[3:] for row in rows[:500]]
    assay.profile("a,b,c,d,e\n" + "".join("%d,%s,%d,%d,%d\n" % row for row in rows), "--threads", 1)
    expected = results(assay)
    assert expected[1] == 777
    assert assay.cells() == [tuple(map(str, row)) for row in rows]
    for found, values in zip(assay.columns().values(), zip(*rows)):
        assert found["distinct_count"] == len(set(values))
    assert assay.columns()["a"]["median"] == oracle.percentile(sorted(r[0] for r in rows), 50)
    for options in (["--threads", 4], ["--memory", "1M"]):
        assay("profile", "t.csv", *options)
        assert results(assay) == expected
