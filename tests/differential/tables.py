"""Random tables, written as CSV or HDF5 and loaded into SQLite.

A column's kind is "exact", "float", "text", "date", "bool" or "wide" (integers of up to 19 digits).
Exact values stay short enough for a double to name each one, so SQLite can compare and sort them.
"""

import csv
import datetime
import gzip
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import h5py
import numpy as np
from oracle import printed

WORDS = ["ash", "Ash", "birch", "oak-red", "oak-white", "élan", "Öl", "木", "a,b", 'say "hi"']
WORDS += ["a rather long name-with a common start", "a rather long name-with another end"]
WORDS += ["two\nlines"]
FILL = -32768


class Column(NamedTuple):
    name: str
    kind: str
    draw: Callable  # a value from the random source
    is_key: bool = False  # one spelling per value, so its cells can be grouped and joined


def key_columns(rng):
    keys = rng.choice([2, 6, 40, 3000])
    words = rng.sample(WORDS, rng.randint(2, len(WORDS)))
    words += [f"w{i}" for i in range(rng.choice([0, 0, 500]))]
    return [
        Column("k", "exact", lambda r: r.randrange(keys) - 2, True),
        Column("tag", "text", lambda r: r.choice(words), True),
    ]


def main_columns(rng, keys):
    spread = rng.choice([3, 999])
    days = rng.choice([5, 30000])
    start = datetime.date(1965, 12, 30)
    return [
        *keys,
        Column("qty", "exact", lambda r: r.randint(-spread, spread)),
        Column(
            "price", "exact", lambda r: r.randint(-spread, spread * 100) / r.choice([100, 1000])
        ),
        Column("x", "float", lambda r: r.choice([0.5, r.gauss(0, 1) * 10 ** r.randint(-6, 9)])),
        Column("day", "date", lambda r: str(start + datetime.timedelta(r.randrange(days))), True),
        Column("big", "wide", lambda r: r.choice([1, -1]) * (2**62 + r.randrange(spread)), True),
    ]


def joined_columns(keys):
    return [
        *keys,
        Column("label", "text", lambda r: r.choice(WORDS), True),
        Column("qty", "exact", lambda r: r.randint(0, 9)),
    ]


class Table:
    def __init__(self, rng, columns, count):
        self.is_hdf5 = rng.random() < 0.4
        # HDF5 has no decimals.
        self.columns = [
            c._replace(kind="float") if self.is_hdf5 and c.name == "price" else c for c in columns
        ]
        self.count = count
        self.values = {}
        self.cells = {}
        for column in self.columns:
            gaps = rng.choice([0, 0, 0.1, 0.6])
            values = [None if rng.random() < gaps else column.draw(rng) for _ in range(count)]
            if rng.random() < 0.1:
                values.sort(key=lambda value: (value is None, value))
            self.values[column.name] = values
            slashes = rng.random() < 0.3
            self.cells[column.name] = [self.spell(rng, column, v, slashes) for v in values]

    def spell(self, rng, column, value, slashes):
        if self.is_hdf5:
            return printed(value, column.kind)
        if value is None:
            return "" if column.is_key else rng.choice(["", "", "NA", "null"])
        if column.kind == "float":
            return f"{value:.16e}"
        if column.kind == "date" and slashes:
            return value.replace("-0", "-").replace("-", "/")
        if column.name == "price" and rng.random() < 0.3:
            return f"{value:.3f}"
        return printed(value, column.kind)

    def write(self, rng, folder, stem, parts=1):
        """Returns the names of the files."""
        cuts = [0, *sorted(rng.randint(0, self.count) for _ in range(parts - 1)), self.count]
        names = [f"{stem}{i}.{'h5' if self.is_hdf5 else 'csv'}" for i in range(parts)]
        for name, begin, end in zip(names, cuts, cuts[1:], strict=False):
            write = self.write_hdf5 if self.is_hdf5 else self.write_csv
            write(rng, folder / name, slice(begin, end))
        return names

    def write_csv(self, rng, path, rows):
        opener = rng.choice([open] * 5 + [partial(gzip.open, compresslevel=1)])
        with opener(path, "wt", encoding="utf-8", newline="") as file:
            writer = csv.writer(
                file,
                delimiter=rng.choice(",,\t"),
                lineterminator=rng.choice(["\n", "\n", "\r\n"]),
                quoting=rng.choice([csv.QUOTE_MINIMAL] * 4 + [csv.QUOTE_ALL]),
            )
            writer.writerow(self.cells)
            writer.writerows(zip(*(cells[rows] for cells in self.cells.values()), strict=True))

    def write_hdf5(self, rng, path, rows):
        with h5py.File(path, "w", track_order=True) as file:
            for column in self.columns:
                values = self.values[column.name][rows]
                if column.kind in ("text", "date"):
                    encoded = [(value or "").encode() for value in values]
                    data = np.array(encoded, rng.choice(["S", h5py.string_dtype()]))
                elif column.kind == "float":
                    data = np.array(values, "f8")
                else:
                    is_short = all(abs(value or 0) < -FILL for value in values)
                    width = rng.choice(["i2", ">i4", "i8"]) if is_short else "i8"
                    data = np.array([FILL if value is None else value for value in values], width)
                storage = {}
                if values and rng.random() < 0.4:
                    chunk = min(len(values), rng.choice([7, 1000]))
                    storage = {"chunks": (chunk,), "compression": "gzip", "shuffle": True}
                dataset = file.create_dataset(column.name, data=data, **storage)
                if data.dtype.kind == "i" and None in values:
                    dataset.attrs["_FillValue"] = data.dtype.type(FILL)

    def load(self, database, name):
        """Each column is there twice: NAME has its values, and NAME_cell how they print."""
        data = self.values | {f"{column}_cell": cells for column, cells in self.cells.items()}
        database.execute(f"create table {name} ({', '.join(data)})")
        database.executemany(
            f"insert into {name} values ({', '.join('?' * len(data))})",
            zip(*data.values(), strict=True),
        )


def random_table(rng, columns, count):
    """With a first column of row numbers, which shows the order of equal rows."""
    table = Table(rng, [Column("id", "exact", lambda _: 0, True), *columns], count)
    table.values["id"] = list(range(count))
    table.cells["id"] = [str(i) for i in range(count)]
    return table
