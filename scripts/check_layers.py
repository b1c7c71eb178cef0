#!/usr/bin/env python3
"""Checks src/ against the folder rules of docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SERVICES = {"comm", "io", "kernel", "base"}
# What each folder may include besides its own headers and the public one.
MAY_INCLUDE: dict[str, set[str]] = {
    "cli": set(),
    "job": {"input", "expr", "op", "output"} | SERVICES,
    "input": SERVICES,
    "expr": {"kernel", "base"},
    "op": SERVICES,
    "output": SERVICES,
    "comm": {"base"},
    "io": {"base"},
    "kernel": {"base"},
    "base": set(),
}
LOCAL_MPI_CALL = re.compile(
    r"MPI_(Init|Init_thread|Initialized|Finalize|Finalized|Comm_rank|Comm_size|Wtime|Get_\w+)"
)
MPI_CALL = re.compile(r"\b(P?MPI_[A-Z][a-z]\w*)\s*\(")
INTRINSIC = re.compile(
    r"\w+intrin\.h|arm_(neon|sve)\.h|\b_mm\d*_\w+|\b__m(128|256|512|mask)\w*|__builtin_ia32_\w+"
    r"|\b_(pext|pdep|bzhi|tzcnt|lzcnt|blsr)_u\d+|\b(__)?asm(__)?\b"
)
INCLUDE = re.compile(r'#\s*include\s*["<]([^/">]+)/')
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


def line_faults(folder: str, line: str) -> Iterator[str]:
    if include := INCLUDE.search(line):
        other = include[1]
        if other == ".." or (other in MAY_INCLUDE and other not in {folder, *MAY_INCLUDE[folder]}):
            yield f"src/{folder} may not include from {other}/"
    for call in MPI_CALL.findall(line):
        if folder != "comm" and not LOCAL_MPI_CALL.fullmatch(call):
            yield f"{call}: only src/comm sends messages"
    if folder != "kernel" and (intrinsic := INTRINSIC.search(line)):
        yield f"{intrinsic[0]}: only src/kernel has intrinsics"


def faults(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]")):
        folder = path.relative_to(source).parts[0]
        if folder not in MAY_INCLUDE:
            yield f"{path}: no rule covers src/{folder}"
            continue
        code = COMMENT.sub(lambda found: "\n" * found[0].count("\n"), path.read_text("utf-8"))
        for number, line in enumerate(code.split("\n"), 1):
            yield from (f"{path}:{number}: {fault}" for fault in line_faults(folder, line))


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
