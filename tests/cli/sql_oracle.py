"""Random tables and random SQL, each with the answer that Python's decimal and datetime give.

An expression is a pair: its SQL, and a function from a row to its value. A null is None, and an
invalid value is a str.
"""
import operator
import random
from datetime import datetime, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal, Inexact

EXACT = Context(prec=2000, rounding=ROUND_HALF_UP)
QUOTIENT = Context(prec=38, rounding=ROUND_HALF_UP)
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
NUMBER_COLUMNS = ["whole", "cents", "wide", "dirty"]
MOMENT_COLUMNS = ["day", "stamp", "zoned", "local"]
START = datetime(2026, 12, 30)


def divide(a, b):
    if not b:
        return None
    EXACT.clear_flags()
    quotient = EXACT.divide(a, b)
    return QUOTIENT.divide(a, b) if EXACT.flags[Inexact] else quotient


ARITHMETIC = {"+": EXACT.add, "-": EXACT.subtract, "*": EXACT.multiply, "/": divide,
              "%": lambda a, b: EXACT.remainder(a, b) if b else None}


def is_valid(value):
    return value is not None and not isinstance(value, str)


def strict(function, *operands):
    """Gives null unless all operands are valid."""
    def evaluate(row):
        values = [operand(row) for operand in operands]
        return function(*values) if all(map(is_valid, values)) else None
    return evaluate


def either(*truths):
    return True if any(truths) else None if None in truths else False


def negate(truth):
    return None if truth is None else not truth


def both(*truths):
    return negate(either(*map(negate, truths)))


def equal(a, b):
    return None if a is None or b is None else a == b


def total(values):
    result = None
    for value in filter(is_valid, values):
        result = EXACT.add(result or 0, value)
    return result


def canonical(value):
    """As assay writes a value."""
    if not isinstance(value, Decimal):
        return value
    return format(value.normalize(EXACT), "f") if value else "0"


class Generator:
    def __init__(self, seed, row_count=60):
        self.rng = random.Random(seed)
        self.rows = [self.row(number) for number in range(1, row_count + 1)]

    def number(self, digits, places):
        size = 10 ** self.rng.randint(0, digits)
        return Decimal(self.rng.randint(-size, size)).scaleb(-self.rng.randint(0, places), EXACT)

    def timestamp(self, fine=True):
        steps = [timedelta(0), timedelta(0), timedelta(hours=9, minutes=30),
                 timedelta(seconds=1), timedelta(microseconds=250_000)]
        return START + timedelta(self.rng.randrange(4)) + self.rng.choice(steps) * fine

    def row(self, number):
        row = {"whole": self.number(self.rng.choice([1, 3, 18]), 0), "cents": self.number(4, 2),
               "wide": self.number(45, 30), "dirty": self.number(2, 1),
               "day": self.timestamp(False),
               "stamp": self.timestamp(), "zoned": self.timestamp(), "local": self.timestamp(False)}
        if number > 2:
            row[self.rng.choice([*row, *"abcdefgh"])] = None
        if number % 30 == 0:
            row["dirty"], row["local"] = f"C{number}", "31/02/2027"
        columns = NUMBER_COLUMNS + MOMENT_COLUMNS
        return {"id": Decimal(number)} | {name: row[name] for name in columns}

    def cell(self, column, value):
        if not is_valid(value):
            return value or ""
        if column == "zoned":
            return (value + timedelta(hours=2)).isoformat() + "+02:00"
        if column in ("day", "local"):
            return value.strftime("%Y-%m-%d" if column == "day" else "%d/%m/%Y")
        if column == "stamp":
            return value.isoformat(" ", "milliseconds")
        text = format(value, "f")
        return text + "00" * (column == "cents" and "." in text and self.rng.random() < .3)

    def csv(self):
        lines = [",".join(self.cell(*item) for item in row.items()) for row in self.rows]
        return "\n".join([",".join(self.rows[0]), *lines, ""])

    def column(self, names):
        name = self.rng.choice(names)
        sql = self.rng.choice(["%s", "%s", "(%s)", '"%s"', "t.%s", "(SELECT %s)",
                               "coalesce(%s, NULL)"])
        return sql % name, operator.itemgetter(name)

    def number_literal(self):
        row = self.rng.choice(self.rows)
        value = row[self.rng.choice(NUMBER_COLUMNS)]
        value = value if is_valid(value) and self.rng.random() < .6 else self.number(3, 2)
        return f"({format(value, 'f')})", lambda row: value

    def numeric(self, depth=3):
        choice = self.rng.randrange(12) if depth else self.rng.randrange(3)
        if choice < 3:
            return self.column(NUMBER_COLUMNS) if choice else self.number_literal()
        (a, first), (b, second) = self.numeric(depth - 1), self.numeric(depth - 1)
        if choice < 8:
            symbol = self.rng.choice("++--**//%")
            return f"({a} {symbol} {b})", strict(ARITHMETIC[symbol], first, second)
        if choice == 8:
            places = self.rng.choice([-2, 0, 0, 1, 1, 2, 20])
            return f"round({a}, {places})", strict(
                lambda x: x.quantize(Decimal(1).scaleb(-places), context=EXACT), first)
        if choice == 9:
            return self.rng.choice([
                (f"abs({a})", strict(EXACT.abs, first)), (f"-({a})", strict(EXACT.minus, first)),
                (f"floor({a})", strict(lambda x: x.to_integral_value(ROUND_FLOOR), first)),
                (f"ceil({a})", strict(lambda x: x.to_integral_value(ROUND_CEILING), first)),
                (f"CAST({a} AS INTEGER)", strict(lambda x: Decimal(int(x)), first))])
        if choice == 10:
            function = self.rng.choice([min, max])
            return f"{function.__name__}({a}, {b})", strict(function, first, second)
        test, holds = self.condition(depth - 1)
        return (f"CASE WHEN {test} THEN {a} ELSE {b} END",
                lambda row: first(row) if holds(row) else second(row))

    def timestamp_literal(self):
        value = self.timestamp()
        forms = [value.isoformat(" ", "microseconds"), value.isoformat("T") + "Z",
                 value.isoformat(" ", "microseconds") + "000000",
                 (value - timedelta(hours=5)).isoformat() + "-05:00"]
        if not value.second and not value.microsecond:
            forms += [value.strftime("%Y-%m-%d %H:%M")]
        if value.time() == START.time():
            forms += map(value.strftime, ["%Y-%m-%d", "%Y-%m-%d", "%Y%m%d", "%d %b %Y"])
        return f"'{self.rng.choice(forms)}'", lambda row: value

    def temporal(self, may_be_literal=True):
        if may_be_literal and self.rng.random() < .5:
            return self.timestamp_literal()
        a, first = self.column(MOMENT_COLUMNS)
        if self.rng.random() < .7:
            return a, first
        b, second = self.temporal()
        return f"coalesce({a}, {b})", lambda row: second(row) if first(row) is None else first(row)

    def comparison(self, depth):
        """Every way of comparing a value with two others."""
        if self.rng.random() < .5:
            (a, x), (b, y), (c, z) = [self.numeric(depth) for _ in range(3)]
        else:
            (a, x), (b, y), (c, z) = self.temporal(False), self.temporal(), self.temporal()
        symbol = self.rng.choice(list(ORDERINGS))
        return self.rng.choice([
            (f"{a} {symbol} {b}", strict(ORDERINGS[symbol], x, y)),
            (f"{b} {symbol} {a}", strict(ORDERINGS[symbol], y, x)),
            (f"{a} = {b}", lambda row: equal(x(row), y(row))),
            (f"{b} <> {a}", lambda row: negate(equal(x(row), y(row)))),
            (f"{a} IS {b}", lambda row: x(row) == y(row)),
            (f"{a} BETWEEN {b} AND {c}",
             lambda row: both(strict(operator.ge, x, y)(row), strict(operator.le, x, z)(row))),
            (f"{a} IN ({b}, {c})",
             lambda row: either(equal(x(row), y(row)), equal(x(row), z(row)))),
            (f"{a} NOT IN (SELECT {b})", lambda row: negate(equal(x(row), y(row)))),
            (f"({a}, 1) = ({b}, 1.0)", lambda row: equal(x(row), y(row))),
            (f"CASE {a} WHEN {b} THEN 1 ELSE 0 END", lambda row: bool(equal(x(row), y(row))))])

    def condition(self, depth=2):
        choice = self.rng.randrange(6) if depth else 0
        if choice < 4:
            return self.comparison(depth)
        (a, first), (b, second) = self.condition(depth - 1), self.condition(depth - 1)
        if choice == 4:
            return f"({a} OR NOT {b})", lambda row: either(first(row), negate(second(row)))
        return f"({a} AND {b})", lambda row: both(first(row), second(row))

    def ids(self, holds, truth=True):
        return [int(row["id"]) for row in self.rows
                if holds(row) is not None and bool(holds(row)) == truth]
