"""Seeded tables for the data that mpimr does not write. Each function makes one block of rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import polars as pl

BLOCK_ROWS = 2_000_000
JOBS = ["Analyst", "Clerk", "Driver", "Engineer", "Manager", "Nurse", "Sales", "Technician"]
LATIN = ["ka", "lo", "mir", "an", "te", "sun", "ri", "vo", "bel", "da", "nu", "or"]
NON_ASCII = ["mü", "ås", "ño", "ře", "ша", "ко", "λι", "東", "京", "山", "é", "ış"]


@dataclass(frozen=True)
class Block:
    first: int
    rows: int
    table_rows: int
    random: np.random.Generator

    def positions(self) -> Any:
        return np.arange(self.first, self.first + self.rows)

    def integers(self, low: int, high: int) -> Any:
        return self.random.integers(low, high, self.rows, np.int32, endpoint=True)

    def pick(self, choices: Sequence[str]) -> pl.Series:
        return pl.Series(choices).gather(self.integers(0, len(choices) - 1))


Maker = Callable[[Block], pl.DataFrame]


def blocks(rows: int, size: int = BLOCK_ROWS) -> Iterator[Block]:
    random = np.random.default_rng(1)
    return (Block(first, min(size, rows - first), rows, random) for first in range(0, rows, size))


def names(count: int, syllables: Sequence[str] = LATIN, longest: int = 4) -> list[str]:
    """`count` different words of 2 to `longest` syllables."""
    random = np.random.default_rng(2)
    found: dict[str, None] = {}
    while len(found) < count:
        found["".join(random.choice(syllables, random.integers(2, longest + 1))).title()] = None
    return list(found)


def payroll(block: Block) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "empno": block.positions() + 1,
            "ename": block.pick(names(1000)),
            "job": block.pick(JOBS),
            "mgr": block.integers(1, 500_000),
            "hiredate": pl.Series(block.integers(3650, 20_000)).cast(pl.Date),
            "sal": block.random.lognormal(8.2, 0.5, block.rows).astype(np.int32),
            "comm": block.integers(0, 2000),
            "deptno": block.integers(1, 100) * 10,
        }
    ).with_columns(comm=pl.when(job="Sales").then("comm"))


def salaries(block: Block) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "empno": block.positions().astype(np.uint32),
            "sal": block.random.integers(800, 1_000_000, block.rows),
            "deptno": block.integers(1, 100) * 10,
        }
    )


def weather(block: Block) -> pl.DataFrame:
    """The One Billion Row Challenge's layout."""
    stations = names(380, longest=6) + names(33, NON_ASCII)
    degrees = block.random.normal(15, 14, block.rows).clip(-99.9, 99.9).round(1) + 0.0
    return pl.DataFrame({"station": block.pick(stations), "degrees": degrees})


def groups(block: Block) -> pl.DataFrame:
    """db-benchmark's group-by table, with K = 100."""
    few = [f"id{number:03}" for number in range(1, 101)]
    many = max(block.table_rows // 100, 1)
    return pl.DataFrame(
        {
            "id1": block.pick(few),
            "id2": block.pick(few),
            "id3": "id" + pl.Series(block.integers(1, many)).cast(pl.String).str.zfill(10),
            "id4": block.integers(1, 100),
            "id5": block.integers(1, 100),
            "id6": block.integers(1, many),
            "v1": block.integers(1, 5),
            "v2": block.integers(1, 15),
            "v3": block.random.uniform(0.001, 100, block.rows).round(6),
        }
    )


def regions(block: Block) -> pl.DataFrame:
    return pl.DataFrame({"id6": block.positions() + 1, "region": block.pick(names(50))})


def sales(block: Block, keys: Sequence[str] = ()) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "id": block.positions(),
            "key": block.pick(keys or names(1000, longest=3)),
            "units": block.integers(1, 500),
            "amount": block.integers(1, 999_999) / 100,
        }
    )


def quoted_sales(block: Block) -> pl.DataFrame:
    notes = ["paid"] * 80 + ["late, then paid"] * 17 + ['the "blue" one'] + ["call\r\nfirst"] * 2
    keys = [f"{name}, {name[-1].upper()}." for name in names(1000)]
    return sales(block, keys).insert_column(2, block.pick(notes).alias("note"))


def padded_sales(block: Block) -> pl.DataFrame:
    numbers = pl.col("id", "units", "amount").cast(pl.String).str.pad_start(9)
    return sales(block).with_columns(numbers, key=(" " + pl.col("key")).str.pad_end(11))


def non_ascii_sales(block: Block) -> pl.DataFrame:
    return sales(block, names(1000, NON_ASCII))


def accented_sales(block: Block) -> pl.DataFrame:
    return sales(block, [name.replace("a", "ä") for name in names(1000)])


def spoilt_sales(block: Block) -> pl.DataFrame:
    """One amount in a hundred is a word."""
    is_spoilt = pl.Series(block.integers(0, 99) == 0)
    amount = pl.when(is_spoilt).then(pl.lit("unknown")).otherwise(pl.col("amount").cast(pl.String))
    return sales(block).with_columns(amount=amount)


def wide(block: Block) -> pl.DataFrame:
    return pl.DataFrame({f"x{number}": block.integers(0, 999) for number in range(300)})


def readings(block: Block) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "sensor": block.integers(0, 999),
            "energy": block.random.lognormal(0, 2, block.rows),
        }
    )


def tagged_counts(block: Block) -> pl.DataFrame:
    tags = [name[:8] for name in names(500)]
    return pl.DataFrame({"tag": block.pick(tags), "hits": block.integers(0, 9999)})


def rising(block: Block) -> pl.DataFrame:
    return pl.DataFrame({"value": block.positions()})


def ticks(block: Block) -> pl.DataFrame:
    """A log in order, with a constant column and doubles printed in full."""
    return pl.DataFrame(
        {
            "seq": block.positions(),
            "sensor": block.integers(0, 999),
            "status": block.integers(200, 200),
            "reading": block.random.normal(0, 50, block.rows),
            "flux": block.random.lognormal(-20, 3, block.rows),
        }
    )


def visits(block: Block) -> pl.DataFrame:
    urls = [f"https://shop.example.org/catalogue/{name}/index.html" for name in names(10_000)]
    return pl.DataFrame(
        {
            "day": pl.Series(block.integers(3650, 20_000)).cast(pl.Date),
            "visitor": block.pick(names(1000)) + pl.Series(block.integers(0, 9999)).cast(pl.String),
            "url": block.pick(urls),
            "millis": block.integers(1, 5000),
        }
    )


def sparse(block: Block) -> pl.DataFrame:
    """Nineteen cells in twenty are empty."""
    full = pl.DataFrame({f"x{number}": block.integers(0, 1999) for number in range(20)})
    return full.select(pl.when(pl.all() < 100).then(pl.all()))


def haloes(block: Block) -> pl.DataFrame:
    """About four rows to a key, which is given both as a small number and as a 64-bit hash."""
    halo = block.integers(0, block.table_rows // 4)
    return pl.DataFrame(
        {
            "halo": halo,
            "hash": halo.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15),
            "mass": block.random.lognormal(0, 1, block.rows),
        }
    )


def prose(block: Block) -> pl.DataFrame:
    """Lines of ten words, drawn by Zipf's law from 500,000. The common ones are the shortest."""
    words = vocabulary()
    ranks = np.exp(block.random.uniform(0, np.log(len(words) + 1), block.rows)).astype(np.int64)
    picks = ranks[: block.rows // 10 * 10].reshape(10, -1) - 1
    return pl.DataFrame({f"word{i}": words.gather(column) for i, column in enumerate(picks)})


@cache
def vocabulary() -> pl.Series:
    random = np.random.default_rng(3)
    count = 500_000
    sizes = 2 + random.poisson(0.55 * np.log(np.arange(1, count + 1)))
    letters = random.integers(ord("a"), ord("z") + 1, (count, 32), np.uint8)
    letters[np.arange(32) >= sizes[:, None]] = 0
    return pl.Series(letters.view("S32").ravel().astype(str))
