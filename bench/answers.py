"""Checks that two outputs hold the same answer."""

import hashlib
from pathlib import Path

import polars as pl

from bench.convert_peer import read_hdf5
from bench.jobs import Race
from bench.timing import JobFailure, files_in

# The peers round at every addition.
TOLERANCE = 1e-9


def parts_of(path: Path) -> list[Path]:
    return [name for name in files_in(path) if not name.name.startswith("_")]


def digest(path: Path) -> str:
    """Of a file, or of a folder's parts laid end to end."""
    total = hashlib.sha256()
    for name in parts_of(path):
        with name.open("rb") as file:
            hashlib.file_digest(file, lambda: total)
    return total.hexdigest()


def read(path: Path) -> pl.DataFrame:
    if path.suffix == ".h5":
        return read_hdf5(path)
    if path.suffix == ".jsonl":
        return pl.read_ndjson(path)
    if path.suffix != ".csv":
        raise JobFailure("a peer gives other bytes, in a format that is compared byte for byte")
    # The whole of a small result sets its types: its first averages may be whole numbers.
    is_small = path.stat().st_size < 50 << 20
    try:
        return pl.read_csv(path, infer_schema_length=None if is_small else 10_000)
    except pl.exceptions.ComputeError:  # sorted keys that pass 2^63 further down
        return pl.read_csv(path, infer_schema_length=None)


def columns_agree(ours: pl.Series, theirs: pl.Series) -> bool:
    if not (ours.dtype.is_float() or theirs.dtype.is_float()):
        return bool(ours.equals(theirs))
    ours, theirs = (column.cast(pl.Float64).fill_nan(None) for column in (ours, theirs))
    is_close = (ours - theirs).abs() <= TOLERANCE * (ours.abs() + 1)
    return bool(ours.is_null().equals(theirs.is_null()) and is_close.all())


def check_agreement(job: Race, ours: pl.DataFrame, peer: str, path: Path) -> None:
    theirs = read(path)
    if ours.is_empty() or ours.shape != theirs.shape:
        raise JobFailure(f"mpimr's result is {ours.shape}, and {peer}'s {theirs.shape}")
    theirs.columns = ours.columns
    for name in job.compared or ours.columns:
        if not columns_agree(ours[name], theirs[name]):
            raise JobFailure(f"{peer} differs in {name}:\n{ours}\n{theirs}")
    if job.keeps_all_rows and not ours.hash_rows().sort().equals(theirs.hash_rows().sort()):
        raise JobFailure(f"{peer} has other rows")
