"""Generated tables of several shapes, and ways to put defects into them."""
import csv
import datetime
import io
import random
import uuid

WORDS = (
    "amber birch cedar delta ember fjord grove harbor inlet juniper kestrel larch meadow nettle"
    " orchard pebble quarry ridge spruce thistle upland valley willow yarrow").split()
NEW_YEAR = datetime.datetime(2025, 1, 1)


def sometimes(rng, fraction, value):
    return None if rng.random() < fraction else value


def zipf(rng, maximum):
    return int(maximum**rng.random())


def order(rng, number):
    return {
        "order_id": 1000 + number,
        "customer_id": zipf(rng, 5000),
        "placed": (NEW_YEAR + datetime.timedelta(days=rng.randrange(365))).date(),
        "status": rng.choices(["Shipped", "Open", "Returned", "Cancelled"], [70, 20, 7, 3])[0],
        "amount": f"{rng.lognormvariate(4, 0.8):.2f}",
        "quantity": 1 + int(rng.expovariate(0.4)),
        "city": f"{WORDS[zipf(rng, 24)].title()} {rng.choice(['Falls', 'Park', 'Bay'])}",
        "phone": sometimes(rng, 0.1, f"{rng.randrange(200, 999)}-{rng.randrange(10**4):04}"),
        "note": sometimes(rng, 0.4, " ".join(rng.choices(WORDS, k=rng.randrange(1, 9)))),
    }


def reading(rng, number):
    taken = NEW_YEAR + datetime.timedelta(seconds=number * 17 + rng.randrange(17))
    return {
        "reading": uuid.UUID(int=rng.getrandbits(128)),
        "taken": taken,
        "sensor": f"S-{rng.randrange(40):03}",
        "celsius": f"{rng.gauss(12, 8):.1f}",
        "pressure": sometimes(rng, 0.03, f"{rng.gauss(1013, 9):.2f}"),
        "spike": f"{rng.paretovariate(1.2):.4e}",
        "is_ok": rng.choices(["true", "false"], [98, 2])[0],
        "fault": sometimes(rng, 0.99, rng.choice(WORDS)),
    }


def person(rng, number):
    name = "".join(rng.choices("aeioulnrst", k=rng.randrange(3, 10))).title()
    return {
        "code": f"P{number:07}",
        "name": name,
        "email": sometimes(rng, 0.05,
                           f"{name.lower()}{rng.randrange(999)}@{rng.choice(WORDS)}.org"),
        "born": (NEW_YEAR - datetime.timedelta(days=rng.randrange(6000, 30000))).date(),
        "zip": f"{rng.randrange(10**5):05}",
        "salary": "unknown" if rng.random() < 0.005 else 1000 * int(rng.lognormvariate(4, 0.4)),
        "children": rng.choices(range(6), [40, 25, 22, 9, 3, 1])[0],
        "country": WORDS[zipf(rng, 24)][:2].upper(),
    }


def answer(rng, number):
    """No key, and so rows that repeat."""
    return {f"q{i}": sometimes(rng, 0.02 * i, rng.randrange(1, 3 + i)) for i in range(4)}


def wide(rng, number):
    return {
        f"m{i}": f"{rng.gauss(i, 1 + i % 5):.{i % 3}f}" if i % 4 else WORDS[zipf(rng, 3 + i // 3)]
        for i in range(60)
    }


def generate(shape, count, seed, first=0):
    rng = random.Random(seed)
    return [shape(rng, number) for number in range(first, first + count)]


def halves(rows, seed):
    shuffled = random.Random(seed).sample(rows, len(rows))
    return shuffled[:len(rows) // 2], shuffled[len(rows) // 2:]


def as_csv(rows):
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(row.values() for row in rows)
    return text.getvalue()


def alter(rows, column, change, fraction=1):
    """Changes that fraction of the rows, among those that have a value."""
    filled = [i for i, row in enumerate(rows) if row[column] is not None]
    chosen = set(random.Random(1).sample(filled, min(len(filled), round(fraction * len(rows)))))
    return [row | {column: change(row[column])} if i in chosen else row
            for i, row in enumerate(rows)]


def swap(rows, first, second):
    return [row | {first: row[second], second: row[first]} for row in rows]
