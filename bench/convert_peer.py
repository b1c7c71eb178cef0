"""usage: convert_peer.py INPUT OUTPUT [--compress]
Converts between CSV and HDF5 with Polars and h5py. Text never passes through Python objects."""

import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import polars as pl


def to_array(column: pl.Series) -> Any:
    if column.dtype != pl.String:
        return column.to_numpy()
    width = int(column.str.len_bytes().max())
    joined = column.str.pad_end(width, "\0").str.join("").cast(pl.Binary).item()
    return np.frombuffer(joined, f"S{width}")


def to_series(name: str, values: Any) -> pl.Series:
    if values.dtype.kind != "S":
        return pl.Series(name, values)
    letters = pl.Series(name, values.view(np.uint8).reshape(len(values), -1))
    return letters.cast(pl.List(pl.UInt8)).cast(pl.Binary).cast(pl.String).str.strip_chars_end("\0")


def read_hdf5(path: Path) -> pl.DataFrame:
    with h5py.File(path) as file:
        return pl.DataFrame([to_series(name, dataset[:]) for name, dataset in file.items()])


def write_hdf5(frame: pl.DataFrame, path: Path, compress: bool) -> None:
    chunks = (min(len(frame), 1 << 16),)
    filters = {"chunks": chunks, "shuffle": True, "compression": 1} if compress else {}
    with h5py.File(path, "w", track_order=True) as file:
        for column in frame:
            file.create_dataset(column.name, data=to_array(column), **filters)


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:3])
    if target.suffix == ".h5":
        table = pl.scan_csv(source, quote_char=None).collect(engine="streaming")
        write_hdf5(table, target, "--compress" in sys.argv)
    else:
        read_hdf5(source).write_csv(target)
