"""SQLite, with the exact arithmetic and the statistics that it lacks.

An exact number travels as the double whose shortest form it is.
"""

import math
import operator
import sqlite3
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import partial

OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else None,
    "%": lambda a, b: a - b * int(Fraction(a) / Fraction(b)) if b else None,
}


def printed(value, kind):
    if value is None:
        return ""
    if kind == "bool":
        return "true" if value else "false"
    if kind == "exact":
        return format(Decimal(repr(value + 0)).normalize(), "f")
    if kind in ("float", "near"):
        return repr(float(value)).removesuffix(".0")
    return str(value)


def as_fraction(value, kind):
    return Fraction(repr(value)) if kind == "exact" else Fraction(value)


def arithmetic(kind, sign, a, b):
    if kind == "exact":
        return OPERATORS[sign](as_fraction(a, kind), as_fraction(b, kind))
    if sign == "%":
        return math.fmod(a, b) if b else None
    return OPERATORS[sign](float(a), float(b))


def rounded(value, digits):
    unit = Decimal(1).scaleb(-digits)
    return float(Decimal(repr(value)).quantize(unit, ROUND_HALF_UP, Context(prec=400)))


def split_part(text, separator, position):
    parts = text.split(separator)
    return parts[position - (position > 0)] if 0 < abs(position) <= len(parts) else ""


def comoment(xs, ys):
    return sum(map(operator.mul, xs, ys)) - sum(xs) * sum(ys) / len(xs)


def variance(xs):
    return comoment(xs, xs) / (len(xs) - 1) if len(xs) > 1 else None


def correlation(xs, ys):
    spread = comoment(xs, xs) * comoment(ys, ys)
    shared = comoment(xs, ys)
    return math.copysign(math.sqrt(shared**2 / spread), shared) if spread else None


def quantile(xs, fractions):
    ordered = sorted(xs)
    position = fractions[0] * (len(xs) - 1)
    low, high = ordered[math.floor(position)], ordered[math.ceil(position)]
    return low + (high - low) * (position % 1)


SCALARS = {
    "arithmetic": arithmetic,
    "round": rounded,
    "floor": lambda x: float(math.floor(x)),
    "ceil": lambda x: float(math.ceil(x)),
    "sqrt": lambda x: math.sqrt(x) if x >= 0 else None,
    "ln": lambda x: math.log(x) if x > 0 else None,
    "upper": str.upper,
    "lower": str.lower,
    "split_part": split_part,
}

AGGREGATES = {
    "sum": sum,
    "avg": lambda xs: sum(xs) / len(xs),
    "quantile": quantile,
    "var": variance,
    "stddev": lambda xs: math.sqrt(variance(xs)) if len(xs) > 1 else None,
    "corr": correlation,
}


def to_sqlite(value):
    return float(value) if isinstance(value, Fraction) else value


def call_scalar(function, *arguments):
    return None if None in arguments else to_sqlite(function(*arguments))


class Aggregate:
    """Takes each argument as a value and its kind, and leaves out rows with a missing one."""

    def __init__(self, function):
        self.function = function
        self.rows = []

    def step(self, *arguments):
        if None not in arguments:
            self.rows.append(list(map(as_fraction, arguments[::2], arguments[1::2])))

    def finalize(self):
        return to_sqlite(self.function(*zip(*self.rows, strict=True))) if self.rows else None


def connect():
    database = sqlite3.connect(":memory:")
    database.execute("pragma case_sensitive_like = on")
    for name, function in SCALARS.items():
        database.create_function(f"exact_{name}", -1, partial(call_scalar, function))
    for name, function in AGGREGATES.items():
        database.create_aggregate(f"exact_{name}", -1, partial(Aggregate, function))
    return database
