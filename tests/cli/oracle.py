"""Computes a profile naively, in exact fractions, from values whose meaning is known."""
import math
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

PERCENTILES = {"p1": 1, "p5": 5, "q1": 25, "median": 50, "q3": 75, "p95": 95, "p99": 99}


class Cell(NamedTuple):
    text: str | None  # the raw text; None for an empty field
    value: object  # None for a null, and the raw text for an invalid value
    fits: bool = True


def canonical(number):
    scale = 0
    while (number * 10 ** scale).denominator != 1:
        scale += 1
    digits = str(abs(int(number * 10 ** scale))).rjust(scale + 1, "0")
    return "-" * (number < 0) + (f"{digits[:-scale]}.{digits[-scale:]}" if scale else digits)


def as_text(value):
    if isinstance(value, Fraction):
        return canonical(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def percentile(ordered, p):
    rank = Fraction(p * (len(ordered) - 1), 100)
    low = ordered[math.floor(rank)]
    return low + (ordered[math.ceil(rank)] - low) * (rank - math.floor(rank))


def number_statistics(numbers):
    count, total = len(numbers), sum(numbers)
    moment = {k: sum((x - total / count) ** k for x in numbers) / count for k in (2, 3, 4)}
    q1, q3 = percentile(numbers, 25), percentile(numbers, 75)
    reach = (q3 - q1) * Fraction(3, 2)
    return {name: float(percentile(numbers, p)) for name, p in PERCENTILES.items()} | {
        "sum": canonical(total),
        "mean": float(total / count),
        "stddev": math.sqrt(moment[2]),
        "stddev_sample": math.sqrt(moment[2] * count / (count - 1)) if count > 1 else None,
        "skewness": float(moment[3] / moment[2]) / math.sqrt(moment[2]) if moment[2] else None,
        "kurtosis": float(moment[4] / moment[2] ** 2 - 3) if moment[2] else None,
        "zero_count": numbers.count(0),
        "negative_count": sum(x < 0 for x in numbers),
        "outlier_count": sum(not q1 - reach <= x <= q3 + reach for x in numbers),
    }


def statistics(cells):
    present = [cell for cell in cells if cell.value is not None]
    counts = Counter(cell.value for cell in present)
    valid = sorted(cell.value for cell in present if cell.fits)
    texts = [cell.text for cell in present]
    result = {
        "row_count": len(cells),
        "null_count": len(cells) - len(present),
        "distinct_count": len(counts),
        "once_count": list(counts.values()).count(1),
        "misfit_count": len(present) - len(valid),
        "empty_count": texts.count(""),
        "blank_count": sum(text.isspace() for text in texts),
        "padded_count": sum(text.strip() not in ("", text) for text in texts),
        "key_strength": len({cell.value for cell in cells}) / len(cells),
        "min_value": as_text(valid[0]),
        "max_value": as_text(valid[-1]),
        "min_length": min(map(len, texts)),
        "max_length": max(map(len, texts)),
    }
    return result | number_statistics(valid) if isinstance(valid[0], Fraction) else result
