"""Ways to save the benchmark's tables. Each function here gives a `Writer`, or is one."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import polars as pl
import tables

from bench import frames
from bench.convert_peer import to_array
from bench.frames import Block, Maker, blocks

# Saves that many rows at that path.
Writer = Callable[[Path, int], None]


def csv(
    make: Maker, block_rows: int = frames.BLOCK_ROWS, header: bool = True, **style: Any
) -> Writer:
    def write(path: Path, rows: int) -> None:
        with path.open("wb") as file:
            for block in blocks(rows, block_rows):
                make(block).write_csv(file, include_header=header and block.first == 0, **style)

    return write


def csv_gzip(make: Maker) -> Writer:
    def write(path: Path, rows: int) -> None:
        with gzip.open(path, "wb", compresslevel=6) as file:
            for block in blocks(rows):
                file.write(make(block).write_csv(include_header=block.first == 0).encode())

    return write


def csv_zstd(make: Maker) -> Writer:
    def write(path: Path, rows: int) -> None:
        pl.concat(map(make, blocks(rows))).write_csv(path, compression="zstd")

    return write


def csv_latin1(make: Maker) -> Writer:
    def write(path: Path, rows: int) -> None:
        with path.open("wb") as file:
            for block in blocks(rows):
                file.write(make(block).write_csv(include_header=block.first == 0).encode("latin-1"))

    return write


def csv_parts(make: Maker, part_rows: int) -> Writer:
    """The same rows as `csv` saves, in a folder of files that each have the header."""

    def write(path: Path, rows: int) -> None:
        path.mkdir()
        parts = (part for block in blocks(rows) for part in make(block).iter_slices(part_rows))
        for number, part in enumerate(parts):
            part.write_csv(path / f"part-{number:05}.csv")

    return write


def csv_gzip_parts(make: Maker, parts: int) -> Writer:
    def write(path: Path, rows: int) -> None:
        path.mkdir()
        for number, block in enumerate(blocks(rows, -(-rows // parts))):
            packed = gzip.compress(make(block).write_csv().encode(), compresslevel=6)
            (path / f"part-{number:05}.csv.gz").write_bytes(packed)

    return write


def hdf5_columns(make: Maker, *, gzip: bool = False) -> Writer:
    def write(path: Path, rows: int) -> None:
        chunks = (min(rows, 1 << 16),)
        filters = {"chunks": chunks, "shuffle": True, "compression": "gzip"} if gzip else {}
        with h5py.File(path, "w", track_order=True) as file:
            for block in blocks(rows):
                for column in make(block):
                    values = to_array(column)
                    dataset = file.require_dataset(column.name, (rows,), values.dtype, **filters)
                    dataset[block.first : block.first + block.rows] = values

    return write


def pytables_events(path: Path, rows: int) -> None:
    record = np.dtype([("event", "i8"), ("sensor", "i4"), ("time", "f4"), ("charge", "i4")])
    with tables.open_file(str(path), "w") as file:
        table = file.create_table("/", "events", record, expectedrows=rows)
        for block in blocks(rows):
            events = np.empty(block.rows, record)
            events["event"] = block.positions()
            events["sensor"] = block.integers(0, 999)
            events["time"] = block.random.random(block.rows, np.float32)
            events["charge"] = block.integers(0, 65535)
            table.append(events)


def write_particles(path: Path, parts: list[Block]) -> None:
    rows = sum(block.rows for block in parts)
    with h5py.File(path, "w") as file:
        ids = file.create_dataset("PartType1/ParticleIDs", (rows,), np.uint32)
        velocities = file.create_dataset("PartType1/Velocities", (rows, 3), np.float32)
        for block in parts:
            first = block.first - parts[0].first
            place = slice(first, first + block.rows)
            ids[place] = block.positions()
            velocities[place] = 300 * block.random.standard_normal((block.rows, 3), np.float32)


def particles(path: Path, rows: int) -> None:
    write_particles(path, list(blocks(rows)))


def snapshot(path: Path, rows: int) -> None:
    path.mkdir()
    for number, block in enumerate(blocks(rows, -(-rows // 500))):
        write_particles(path / f"snap.{number}.hdf5", [block])


def grid(path: Path, cells: int) -> None:
    """A smooth field with noise, kept to the few digits that a measurement has."""
    side, depth = 500, 4
    steps = max(cells // (side * side * depth), 1) * depth
    wave = np.sin(np.linspace(0, 6, side, dtype=np.float32))
    field = 280 + 15 * np.outer(wave, wave)
    random = np.random.default_rng(1)
    storage = {"chunks": (depth, 100, 100), "shuffle": True, "compression": "gzip"}
    with h5py.File(path, "w") as file:
        dataset = file.create_dataset("kelvin", (steps, side, side), np.float32, **storage)
        for step in range(0, steps, depth):
            noise = random.standard_normal((depth, side, side), np.float32)
            dataset[step : step + depth] = np.round((field + noise) * 64) / 64
