#!/usr/bin/env python3
"""Runs CUnit programs two at a time, and each NAME_mpi_test on several ranks as well."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.launch import ROOT, launch, on_ranks

MPI_RANKS = [1, 3]


def run_program(program):
    """Returns what went wrong, if anything did."""
    for ranks in MPI_RANKS if program.name.endswith("_mpi_test") else [1]:
        try:
            status, stdout, stderr = launch(on_ranks(program.resolve(), ranks), ROOT)
            assert status == 0, f"exit status {status}\n{stdout[-4000:]}{stderr[-4000:]}"
        except AssertionError as why:
            return f"FAIL {program} (ranks: {ranks}): {why}"
    return None


def main():
    programs = [Path(argument) for argument in sys.argv[1:]]
    with ThreadPoolExecutor(2) as pool:
        failures = [failure for failure in pool.map(run_program, programs) if failure]
    print(*failures, f"{len(programs) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 1 if failures or not programs else 0


if __name__ == "__main__":
    sys.exit(main())
