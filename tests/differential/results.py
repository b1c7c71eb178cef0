"""Reads a result back from each output format, and compares it with the expected rows."""

import csv
import io
import json
import math
import re
from itertools import zip_longest

import h5py

# Options, and the file that they write.
OUTPUTS = [
    (["-f", "csv"], "-.csv"),
    ([], "-.tsv"),
    ([], "-.tsv"),
    (["-o", "result.csv"], "result.csv"),
    (["-o", "result/"], "result"),
    (["-o", "result.jsonl"], "result.jsonl"),
    (["-o", "result.h5"], "result.h5"),
    (["-o", "result.h5", "--compress"], "result.h5"),
]


def split_rows(text, delimiter):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def read_hdf5_column(dataset):
    if h5py.check_string_dtype(dataset.dtype):
        return list(dataset.asstr("utf-8")[:])
    fill = dataset.attrs.get("_FillValue")
    return [None if value == fill else value for value in dataset[:].tolist()]


def read_result(path, stdout):
    """The header, if the format keeps one, and the rows."""
    if path.suffix == ".h5":
        with h5py.File(path) as file:
            root = file["/"]  # the file itself lists by name in some versions of h5py
            return list(root), list(zip(*map(read_hdf5_column, root.values()), strict=True))
    if path.is_dir():
        files = [path / "_header", *sorted(path.glob("part-*"))]
        text = "".join(file.read_text(encoding="utf-8") for file in files)
    else:
        text = stdout if path.stem == "-" else path.read_text(encoding="utf-8")
    if path.suffix == ".jsonl":
        objects = [json.loads(line) for line in text.splitlines()]
        return list(objects[0]) if objects else None, [list(row.values()) for row in objects]
    header, *rows = split_rows(text, "," if path.suffix == ".csv" else "\t") or [[]]
    return header, rows


def meaning(cell):
    """What a typed format must keep of a cell: not the spelling of numbers, dates and markers."""
    if cell in (None, "", "NA", "null") or cell != cell:
        return ""
    if cell in ("true", "false"):
        return cell == "true"
    if not isinstance(cell, str):
        return cell
    if date := re.fullmatch(r"(\d+)/(\d+)/(\d+)", cell):
        return "{}-{:0>2}-{:0>2}".format(*date.groups())
    if re.fullmatch(r"-?\d+", cell):
        return int(cell)
    return float(cell) if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", cell) else cell


def cells_agree(wanted, got, kind):
    if kind == "near" and "" not in (wanted, got):
        return math.isclose(float(wanted), float(got), rel_tol=1e-14)
    # SQLite does not keep the sign of a zero.
    return wanted == got or (kind == "float" and {wanted, got} == {"0", "-0"})


def compare(job, path, stdout):
    header, rows = read_result(path, stdout)
    assert header in (job.header, None), f"the header is {header}, not {job.header}"
    expected = job.expected_rows()
    if path.suffix in (".h5", ".jsonl"):
        expected, rows = ([list(map(meaning, row)) for row in each] for each in (expected, rows))
    for number, (wanted, got) in enumerate(zip_longest(expected, rows), 1):
        is_whole = wanted is not None and got is not None and len(wanted) == len(got)
        assert is_whole and all(map(cells_agree, wanted, got, job.output_kinds)), (
            f"row {number} of {job.header}\nwanted {wanted}\nfound  {got}"
        )
