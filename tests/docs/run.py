#!/usr/bin/env python3
"""Runs the ```console blocks of the README and the docs, and compares what they print.

In a block, a line that starts with "$ " is a command for bash, which goes on while its lines end in
a backslash. The lines up to the next command are exactly what it prints, standard error included. A
command may fail only with a message from mpimr. Each page runs in order in a new folder
that holds `mpimr` and `data`, and is first on PATH. Other blocks, such as ```sh, are not run.
"""

import argparse
import difflib
import os
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.launch import ROOT, launch

BLOCK = re.compile(r"^```console\n(.*?)^```$", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)")


class Example(NamedTuple):
    line: int
    command: str
    output: str


def read_examples(page):
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        if not block[1].startswith("$ "):
            raise ValueError(f"{page}: a console block must start with a command:\n{block[1]}")
        for found in EXAMPLE.finditer(text, *block.span(1)):
            yield Example(text.count("\n", 0, found.start()) + 1, *found.groups())


def run_example(example, folder):
    command = ["bash", "-o", "pipefail", "-c", f"exec 2>&1\n{example.command}"]
    status, output, _ = launch(command, folder, env={"PATH": f"{folder}:{os.environ['PATH']}"})
    wanted, printed = ([repr(x) for x in s.splitlines(True)] for s in (example.output, output))
    changes = list(difflib.unified_diff(wanted, printed, "wanted", "printed", lineterm=""))
    assert not changes, "\n".join(changes)
    assert status == 0 or "mpimr: " in output, f"exit status {status}"


def run_page(page, program):
    """Returns, for each example, what went wrong or None."""
    outcomes = []
    with tempfile.TemporaryDirectory(prefix="mpimr-docs-") as name:
        folder = Path(name)
        (folder / "mpimr").symlink_to(program)
        (folder / "data").symlink_to(ROOT / "data")
        for example in read_examples(page):
            try:
                run_example(example, folder)
                outcomes.append(None)
            except AssertionError as why:
                outcomes.append(f"{page.name}:{example.line}: {example.command}\n{why}")
    return outcomes


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--program", type=Path, default=ROOT / "mpimr")
    parser.add_argument("pages", type=Path, nargs="*", metavar="PAGE.md")
    options = parser.parse_args()
    pages = options.pages or sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
    with ProcessPoolExecutor(2) as pool:
        by_page = pool.map(run_page, pages, repeat(options.program.resolve()))
        outcomes = [outcome for page in by_page for outcome in page]
    failures = [outcome for outcome in outcomes if outcome]
    for failure in failures:
        print("FAIL", failure.replace("\n", "\n    "))
    print(f"{len(outcomes) - len(failures)} passed, {len(failures)} failed")
    return 1 if failures or not outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
