"""usage: hdf5_peer.py h5py|tables QUERY INPUT OUTPUT [ARGUMENT...]
The HDF5 jobs in NumPy. Two processes each read half of the blocks, into buffers that they reuse."""

import csv
import importlib
import os
import pickle
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

BLOCK_ROWS = 1 << 17
K = 10

Table = list[list[Any]]
# The negated score, so that ascending order ranks, then the file's number and the row.
Candidate = tuple[float, int, int]


def in_two_processes(work: Callable[[int], Any]) -> list[Any]:
    """[work(0), work(1)]. A bare fork starts sooner than a multiprocessing pool."""
    reader, writer = os.pipe()
    if os.fork() == 0:
        with open(writer, "wb") as pipe:
            pickle.dump(work(1), pipe)
        os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        results = [work(0), pickle.load(pipe)]
    os.wait()
    return results


def read_blocks(dataset: Any, half: int | None) -> Iterator[tuple[int, Any]]:
    """Whole chunks along the first axis, with the first row of each: one half of them, or all."""
    is_pytables = hasattr(dataset, "chunkshape")
    chunks = dataset.chunkshape if is_pytables else dataset.chunks
    unit = chunks[0] if chunks else 1
    rows, *rest = dataset.shape
    step = max(BLOCK_ROWS // (unit * int(np.prod(rest))), 1) * unit
    buffer = np.empty((step, *rest), dataset.dtype)
    starts = np.arange(0, rows, step)
    for start in (starts if half is None else np.array_split(starts, 2)[half]).tolist():
        block = buffer[: rows - start]
        if is_pytables:
            dataset.read(start, start + len(block), out=block)
        else:
            dataset.read_direct(block, np.s_[start : start + len(block)])
        yield start, block


def best_scores(blocks: Iterable[tuple[int, int, Any]]) -> list[Candidate]:
    best: list[Candidate] = []
    for file, first, scores in blocks:
        if len(best) < K:
            rows = np.flatnonzero(scores >= np.sort(scores)[-K:][0])
        elif scores.max() > -best[-1][0]:
            rows = np.flatnonzero(scores > -best[-1][0])
        else:
            continue
        found = zip(scores[rows].tolist(), rows.tolist(), strict=True)
        best = sorted(best + [(-score, file, first + row) for score, row in found])[:K]
    return best


def winners(blocks: Callable[[int], Iterable[tuple[int, int, Any]]]) -> list[Candidate]:
    first, second = in_two_processes(lambda half: best_scores(blocks(half)))
    return sorted(first + second)[:K]


def top_rows(library: Any, path: Path, column: str) -> Table:
    file = library.File(path)
    best = winners(lambda half: ((0, *block) for block in read_blocks(file[column], half)))
    columns = list(file.values())
    return [list(file), *([dataset[row] for dataset in columns] for _, _, row in best)]


def top_cells(library: Any, path: Path, name: str) -> Table:
    grid = library.File(path)[name]
    plane = grid.size // len(grid)
    best = winners(lambda half: ((0, at * plane, x.ravel()) for at, x in read_blocks(grid, half)))
    cells = ([*np.unravel_index(cell, grid.shape), np.float32(-score)] for score, _, cell in best)
    return [["dim0", "dim1", "dim2", name], *cells]


def fastest_particles(library: Any, path: Path) -> Table:
    paths = sorted(path.iterdir()) if path.is_dir() else [path]

    def squares(half: int) -> Iterator[tuple[int, int, Any]]:
        is_alone = len(paths) == 1
        for number in [0] if is_alone else range(half, len(paths), 2):
            with library.File(paths[number]) as file:
                for first, v in read_blocks(
                    file["PartType1/Velocities"], half if is_alone else None
                ):
                    v *= v
                    yield number, first, v[:, 0] + v[:, 1] + v[:, 2]

    table: Table = [["ParticleIDs", "v"]]
    for score, number, row in winners(squares):
        with library.File(paths[number]) as file:
            table.append([file["PartType1/ParticleIDs"][row], (-score) ** 0.5])
    return table


def sums_by_number(blocks: Callable[[int], Iterable[tuple[Any, Any]]]) -> Table:
    """For small keys and positive values, which np.bincount adds fastest, though not exactly."""

    def add(half: int) -> Any:
        totals = np.zeros(1 << 16)
        for keys, values in blocks(half):
            part = np.bincount(keys, values)
            totals[: len(part)] += part
        return totals

    totals = np.add(*in_two_processes(add))
    return [["key", "sum"], *([key, totals[key]] for key in np.flatnonzero(totals))]


def read_pairs(file: Any, key: str, value: str, half: int) -> Iterator[tuple[Any, Any]]:
    both = zip(read_blocks(file[key], half), read_blocks(file[value], half), strict=True)
    return ((keys, values) for (_, keys), (_, values) in both)


def column_sums(library: Any, path: Path, key: str, value: str) -> Table:
    file = library.File(path)
    return sums_by_number(lambda half: read_pairs(file, key, value, half))


def record_sums(library: Any, path: Path, name: str, key: str, value: str) -> Table:
    file = library.File(path)
    table = file.root[name] if hasattr(file, "root") else file[name]
    return sums_by_number(lambda half: ((x[key], x[value]) for _, x in read_blocks(table, half)))


def text_sums(library: Any, path: Path, key: str, value: str) -> Table:
    """Keys of eight bytes are grouped as integers, which NumPy compares far faster than strings."""
    file = library.File(path)

    def add(half: int) -> Counter[bytes]:
        totals: Counter[bytes] = Counter()
        known = np.empty(0, np.uint64)
        for texts, values in read_pairs(file, key, value, half):
            keys = texts.view(np.uint64)
            codes = np.searchsorted(known, keys)
            if not (known.size and np.array_equal(known.take(codes, mode="clip"), keys)):
                known = np.union1d(known, keys)
                codes = np.searchsorted(known, keys)
            sums = np.bincount(codes, values, len(known)).tolist()
            totals.update(dict(zip(known.view("S8").tolist(), sums, strict=True)))
        return totals

    first, second = in_two_processes(add)
    return [["key", "sum"], *([text.decode(), n] for text, n in sorted((first + second).items()))]


QUERIES: list[Callable[..., Table]] = [
    top_rows,
    top_cells,
    fastest_particles,
    column_sums,
    record_sums,
    text_sums,
]

if __name__ == "__main__":
    module, query, source, target, *arguments = sys.argv[1:]
    answer = next(function for function in QUERIES if function.__name__ == query)
    with open(target, "w", newline="") as output:
        csv.writer(output).writerows(
            answer(importlib.import_module(module), Path(source), *arguments)
        )
