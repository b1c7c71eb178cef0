"""Random expressions and aggregates, each in mpimr's language and in SQLite's."""

from typing import NamedTuple

from tables import WORDS


class Term(NamedTuple):
    text: str
    sql: str
    kind: str  # a column's kind, or "near" for a float that may be off in its last digits


CONSTANTS = {
    "exact": ["0", "1", "2", "-3", "0.5", "2.25", "100", "-0.1"],
    "float": ["0e0", "5e-1", "-2.5e2"],
    "text": [f"'{word}'" for word in [*WORDS, "w1", "m"]],
    "date": ["'1966-01-01'", "'1970-01-01'", "'2001-09-09'"],
}

# A form is (the kinds of its arguments, mpimr's text, SQLite's if that differs). "short" is an
# exact column or constant: products of longer numbers would not survive as doubles. "=" is one
# kind picked for the whole form, and a kind in capitals is a constant.
CHOICES = [
    ("= =", "coalesce({0}, {1})"),
    ("bool = =", "if({0}, {1}, {2})", "iif({0}, {1}, {2})"),
    ("= =", "least({0}, {1})", "coalesce(min({0}, {1}), {0}, {1})"),
    ("= =", "greatest({0}, {1})", "coalesce(max({0}, {1}), {0}, {1})"),
    ("= =", "nullif({0}, {1})"),
]


def arithmetic(kinds, sign, mode):
    return kinds, f"({{0}} {sign} {{1}})", f"exact_arithmetic('{mode}', '{sign}', {{0}}, {{1}})"


def roundings(kind):
    return [
        (kind, "abs({0})"),
        (kind, "(- {0})"),
        (kind, "floor({0})", "exact_floor({0})"),
        (kind, "ceil({0})", "exact_ceil({0})"),
        *((kind, f"round({{0}}, {n})", f"exact_round({{0}}, {n})") for n in (-1, 0, 2)),
    ]


FORMS = {
    "exact": [
        *(arithmetic("exact exact", sign, "exact") for sign in "+-+-%"),
        arithmetic("short short", "*", "exact"),
        *roundings("exact"),
        *CHOICES,
        ("text", "length({0})"),
        ("date", "year({0})", "cast(strftime('%Y', {0}) as integer)"),
        ("date", "month({0})", "cast(strftime('%m', {0}) as integer)"),
        ("date", "day({0})", "cast(strftime('%d', {0}) as integer)"),
    ],
    "float": [
        *(arithmetic("float float", sign, "float") for sign in "+-*/"),
        *(arithmetic("exact float", sign, "float") for sign in "+*%"),
        arithmetic("exact exact", "/", "exact"),
        *roundings("float"),
        *CHOICES,
        ("float", "sqrt({0})", "exact_sqrt({0})"),
        ("exact", "ln({0})", "exact_ln({0})"),
    ],
    "text": [
        ("text", "upper({0})", "exact_upper({0})"),
        ("text", "lower({0})", "exact_lower({0})"),
        *(("text", f"substr({{0}}, {span})") for span in ("2", "1, 3", "-3, 2", "0, 2", "4, -2")),
        *(
            ("text", f"split_part({{0}}, '-', {n})", f"exact_split_part({{0}}, '-', {n})")
            for n in (1, 2, -1)
        ),
        *CHOICES,
    ],
    "date": [("date DATE", "coalesce({0}, {1})")],
    "bool": [
        *(("= =", f"({{0}} {sign} {{1}})") for sign in ("=", "!=", "<", "<=", ">", ">=")),
        *(("date DATE", f"({{0}} {sign} {{1}})") for sign in ("=", "<", ">=")),
        ("exact float", "({0} < {1})"),
        ("= = =", "({0} between {1} and {2})"),
        ("= = =", "({0} not in ({1}, {2}))"),
        ("exact EXACT", "({0} in (-2, 0, 1, 3, 5, 7, 11, 0.5, {1}))"),
        ("text" + " TEXT" * 7, "({0} in ({1}, {2}, {3}, {4}, {5}, {6}, {7}))"),
        *(("text", f"({{0}} like '{p}')") for p in ("a%", "%h", "%a%", "_l%", "%a%e%", "w_")),
        ("=", "({0} is null)"),
        ("=", "({0} is not null)"),
        *[("bool bool", "({0} and {1})"), ("bool bool", "({0} or {1})")] * 4,
        ("bool", "(not {0})"),
    ],
}

AGGREGATES = ["count()", "count", "count_distinct", "min", "max", "range", "sum", "sum", "avg"]
AGGREGATES += ["median", "quantile", "var", "stddev", "corr"]


class Expressions:
    def __init__(self, rng, columns):
        """`columns` maps names to kinds."""
        self.rng = rng
        self.columns = columns

    def constant(self, kind):
        text = self.rng.choice(CONSTANTS[kind])
        return Term(text, text, kind)

    def leaf(self, kind, may_be_constant):
        if may_be_constant and self.rng.random() < 0.5:
            return self.constant(kind)
        name = self.rng.choice([name for name, own in self.columns.items() if own == kind])
        return Term(name, name, kind)

    def term(self, kind, depth, may_be_constant=False):
        """Unless it may be a constant, it names a column."""
        if kind.isupper():
            return self.constant(kind.lower())
        if kind == "short":
            return self.leaf("exact", may_be_constant)
        if depth <= 0 and kind != "bool":
            return self.leaf(kind, may_be_constant)
        forms = FORMS[kind] if depth > 0 else [f for f in FORMS[kind] if "bool" not in f[0]]
        kinds, *spellings = self.rng.choice(forms)
        same = self.rng.choice(["exact", "exact", "float", "text"]) if kind == "bool" else kind
        parts = [
            self.term(same if wanted == "=" else wanted, self.rng.randrange(max(depth, 1)), i > 0)
            for i, wanted in enumerate(kinds.split())
        ]
        text = spellings[0].format(*(part.text for part in parts))
        return Term(text, spellings[-1].format(*(part.sql for part in parts)), kind)

    def any_term(self, kinds):
        return self.term(self.rng.choice(kinds), self.rng.choice([0, 0, 1, 2]))

    def aggregate(self):
        name = self.rng.choice(AGGREGATES)
        if name == "count()":
            return Term(name, "count(*)", "exact")
        if name in ("count", "count_distinct", "min", "max"):
            x = self.any_term(["exact", "float", "text", "date"])
            x = self.leaf("wide", False) if self.rng.random() < 0.1 else x
            sql = f"count(distinct {x.sql})" if name == "count_distinct" else f"{name}({x.sql})"
            return Term(f"{name}({x.text})", sql, x.kind if name in ("min", "max") else "exact")
        x = self.any_term(["exact", "float"])
        arguments = f"{x.sql}, '{x.kind}'"
        if name == "range":
            sql = f"exact_arithmetic('{x.kind}', '-', max({x.sql}), min({x.sql}))"
            return Term(f"max({x.text}) - min({x.text})", sql, x.kind)
        if name in ("median", "quantile"):
            share = "0.5" if name == "median" else self.rng.choice(["0", "0.25", "0.9", "1"])
            text = f"median({x.text})" if name == "median" else f"quantile({x.text}, {share})"
            sql = f"exact_quantile({arguments}, {share}, 'exact')"
            return Term(text, sql, "exact" if x.kind == "exact" else "near")
        if name == "corr":
            y = self.any_term(["exact", "float"])
            sql = f"exact_corr({arguments}, {y.sql}, '{y.kind}')"
            return Term(f"corr({x.text}, {y.text})", sql, "near")
        kind = {"sum": x.kind, "avg": "float"}.get(name, "near")
        return Term(f"{name}({x.text})", f"exact_{name}({arguments})", kind)
