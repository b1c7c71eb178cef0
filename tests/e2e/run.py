#!/usr/bin/env python3
"""Runs the end-to-end tests: one expected result serves every rank count.

Each [[test]] of a TOML file runs in a new folder, in which `data` links to the samples.
  name     what the test shows
  files    a table of path = text, written first
  prepare  Python to run in the folder next
  before   argument strings of mpimr runs that must then succeed
  args     the arguments of the run under test, split as a shell would; none if `verify` does it all
  stdin    a file to pipe into it
  env      a table of environment variables
  exit     its exit status (default 0)
  stdout   exactly what it prints
  stderr   texts that its standard error must hold
  verify   Python to run last, with `stdout` and `stderr` bound
  ranks    a list of rank counts, or "all" for 1, 2, 3, 7 and 16 (default [1, 3])

Both scripts also see `h5py`, `np`, `ranks`, `program` (a path) and `mpimr(args)`, which runs the
program on the test's ranks, asserts that it succeeds and returns what it printed.
"""

import argparse
import contextlib
import difflib
import gc
import shlex
import sys
import tempfile
import tomllib
import traceback
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import h5py
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.launch import ROOT, launch, on_ranks

KEYS = {"name", "files", "prepare", "before", "args", "stdin", "env"}
KEYS |= {"exit", "stdout", "stderr", "verify", "ranks"}
DEFAULT_RANKS = [1, 3]
ALL_RANKS = [1, 2, 3, 7, 16]


def run_script(test, key, folder, names):
    if key not in test:
        return
    scope = {"h5py": h5py, "np": np, **names}
    try:
        with contextlib.chdir(folder):
            exec(compile(test[key], key, "exec"), scope)
    except Exception as error:
        line = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == key]
        source = test[key].splitlines()[line[-1] - 1].strip() if line else ""
        raise AssertionError(f"{key}: {source}\n{error!r}") from None
    finally:
        # Closes the files that the script left open.
        scope.clear()
        gc.collect()


def check_outcome(test, outcome):
    status, stdout, stderr = outcome
    assert status == test.get("exit", 0), f"exit status {status}\n{stderr}"
    if stdout != test.get("stdout", stdout):
        wanted, printed = ([repr(x) for x in s.splitlines(True)] for s in (test["stdout"], stdout))
        changes = difflib.unified_diff(wanted, printed, "wanted", "printed", lineterm="")
        raise AssertionError("\n".join(changes))
    for text in test.get("stderr", []):
        assert text in stderr, f"standard error lacks {text!r}\n{stderr}"
    messages = [line for line in stderr.splitlines() if line.startswith("mpimr:")]
    assert len(messages) == len(set(messages)), f"a message came more than once\n{stderr}"
    assert messages or status == 0, f"it failed without a message\n{stderr}"


def run_once(test, program, ranks, folder):
    def start(args, stdin=b""):
        command = on_ranks(program, ranks) + shlex.split(args)
        return launch(command, folder, stdin, test.get("env"))

    def mpimr(args):
        outcome = start(args)
        assert outcome.status == 0, f"mpimr {args}: exit status {outcome.status}\n{outcome.stderr}"
        return outcome.stdout

    assert set(test) <= KEYS, f"unknown keys {sorted(set(test) - KEYS)}"
    (folder / "data").symlink_to(ROOT / "data")
    for path, text in test.get("files", {}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    names = {"mpimr": mpimr, "program": str(program), "ranks": ranks}
    run_script(test, "prepare", folder, names)
    for args in test.get("before", []):
        mpimr(args)
    if "args" not in test:
        assert "verify" in test, "the test checks nothing"
        run_script(test, "verify", folder, names)
        return
    outcome = start(test["args"], (folder / test["stdin"]).read_bytes() if "stdin" in test else b"")
    check_outcome(test, outcome)
    run_script(test, "verify", folder, names | outcome._asdict())


def rank_counts(test, chosen):
    ranks = test.get("ranks")
    if isinstance(ranks, list):
        return ranks
    return chosen or (ALL_RANKS if ranks == "all" else DEFAULT_RANKS)


def run_test(test, options):
    """Returns what went wrong, if anything did."""
    for ranks in rank_counts(test, options.ranks):
        try:
            with tempfile.TemporaryDirectory(prefix="mpimr-e2e-") as folder:
                run_once(test, options.program.resolve(), ranks, Path(folder))
        except AssertionError as why:
            detail = str(why)[:4000].rstrip().replace("\n", "\n    ")
            arguments = test.get("args", "...")
            return f"{test['name']} (ranks: {ranks})\n    mpimr {arguments}\n    {detail}"
    return None


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--program", type=Path, default=ROOT / "mpimr")
    parser.add_argument(
        "--ranks",
        type=lambda text: [int(count) for count in text.split(",")],
        help="rank counts for the tests that do not list their own",
    )
    parser.add_argument("--only", default="", help="run the tests whose name holds this text")
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE.toml")
    options = parser.parse_args()
    found = [
        (path, test)
        for path in options.files or sorted(Path(__file__).parent.glob("*.toml"))
        for test in tomllib.loads(path.read_text(encoding="utf-8"))["test"]
        if options.only in test["name"]
    ]
    failed = 0
    with ProcessPoolExecutor(2) as pool:
        failures = pool.map(run_test, (test for _, test in found), repeat(options))
        for (path, _), failure in zip(found, failures, strict=True):
            if failure:
                print(f"FAIL {path.name}: {failure}", flush=True)
                failed += 1
    print(f"{len(found) - failed} passed, {failed} failed")
    return 1 if failed or not found else 0


if __name__ == "__main__":
    sys.exit(main())
