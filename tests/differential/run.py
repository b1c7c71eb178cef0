#!/usr/bin/env python3
"""Runs random jobs on random tables, at random rank counts, and compares them with SQLite.

Each case depends only on its seed and the lists of sizes and rank counts.
`--seed N --count 1 --keep DIR` leaves case N's files in DIR/N.
"""

import argparse
import contextlib
import random
import shlex
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

from jobs import Job
from results import OUTPUTS, compare

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.launch import ROOT, launch, on_ranks

KERNELS = ["portable", "avx2", "avx512"]


def lacks_kernel(program, kernel):
    command = [str(program), "gen", "numbers", "--rows", "1"]
    return "lacks" in launch(command, ROOT, env={"MPIMR_KERNEL": kernel}).stderr


def run_in(folder, seed, options):
    rng = random.Random(seed)
    job = Job(rng, folder, rng.choice(options.rows))
    output_options, result = rng.choice(OUTPUTS)
    arguments = job.arguments + output_options + ["--overwrite"] * ("-o" in output_options)
    arguments += rng.choice([[], ["--memory", "1M"]])
    kernel = rng.choice(KERNELS)
    kernel = kernel if kernel in options.kernels else options.kernels[-1]
    command = on_ranks(options.program, rng.choice(options.ranks)) + arguments
    try:
        status, output, errors = launch(command, folder, env={"MPIMR_KERNEL": kernel})
        assert status == 0, f"exit status {status}\n{errors}"
        compare(job, folder / result, output)
    except AssertionError as why:
        return f"seed {seed}\nMPIMR_KERNEL={kernel} {shlex.join(command)}\n{str(why)[:2000]}"
    return None


def run_case(seed, options):
    """Returns what went wrong, if anything did."""
    with contextlib.ExitStack() as stack:
        parent = options.keep or stack.enter_context(tempfile.TemporaryDirectory(prefix="mpimr-"))
        folder = Path(parent) / str(seed)
        folder.mkdir(parents=True, exist_ok=True)
        return run_in(folder, seed, options)


def counts(text):
    return [int(count) for count in text.split(",")]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--program", type=lambda p: Path(p).resolve(), default=ROOT / "mpimr")
    parser.add_argument("--seed", type=int, default=1, help="of the first case")
    parser.add_argument("--count", type=int, default=200, help="of cases")
    parser.add_argument(
        "--ranks",
        type=counts,
        default=[1, 1, 1, 2, 2, 3, 3, 4, 7],
        help="rank counts to draw from",
    )
    parser.add_argument(
        "--rows",
        type=counts,
        default=[0, 1, 2, 5, 5, 30, 30, 30, 200, 200, 200, 1500, 9000, 20000],
        help="table sizes to draw from",
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the cases' files here")
    options = parser.parse_args()
    options.kernels = [kernel for kernel in KERNELS if not lacks_kernel(options.program, kernel)]
    seeds = range(options.seed, options.seed + options.count)
    failed = 0
    with ProcessPoolExecutor(2) as pool:
        for failure in filter(None, pool.map(run_case, seeds, repeat(options))):
            print("FAIL", failure.rstrip().replace("\n", "\n    "), flush=True)
            failed += 1
    print(f"{len(seeds) - failed} passed, {failed} failed")
    return 1 if failed or not seeds else 0


if __name__ == "__main__":
    sys.exit(main())
