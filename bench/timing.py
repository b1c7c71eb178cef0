"""Times whole processes."""

import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

CORES = 2
# No command is repeated once its runs have taken this long.
REPEAT_SECONDS = 5.0

# OPENBLAS_* can pin NumPy to old instruction sets.
ENVIRONMENT = {name: text for name, text in os.environ.items() if not name.startswith("OPENBLAS_")}
ENVIRONMENT |= {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "POLARS_MAX_THREADS": str(CORES),
}


class JobFailure(Exception):
    """A command failed, or gave another answer than the others."""


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    outputs: Sequence[Path] = ()  # removed before each run, outside its time
    variables: Mapping[str, str] = field(default_factory=dict)
    uncached: Sequence[Path] = ()  # dropped from the page cache before each run
    piped: Path | None = None  # a file that `cat` gives it as standard input


class Run(NamedTuple):
    seconds: float
    peak_bytes: int  # resident in its largest process
    printed: str


def on_two_ranks(program: Path, arguments: Sequence[str], *outputs: Path) -> Command:
    return Command(["mpirun", "-np", str(CORES), str(program), *arguments], outputs)


def files_in(path: Path) -> list[Path]:
    return sorted(path.iterdir()) if path.is_dir() else [path]


def drop_pages(path: Path) -> None:
    for name in files_in(path):
        with name.open("rb", buffering=0) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def run_once(command: Command) -> Run:
    for output in command.outputs:
        if output.is_dir():
            shutil.rmtree(output)
        output.unlink(missing_ok=True)
    for path in command.uncached:
        drop_pages(path)
    pipe = ["sh", "-c", 'cat "$0" | "$@"', str(command.piped)] if command.piped else []
    # A child's own peak would count this process's memory, which it has until it executes.
    with NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%M", "-o", usage.name, *pipe, *command.words],
            env={**ENVIRONMENT, **command.variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            raise JobFailure(f"{shlex.join(command.words)}\n{done.stderr[-2000:]}")
        return Run(seconds, int(usage.read()) << 10, done.stdout)


def best_of(command: Command, repeats: int, earlier: Sequence[Run] = ()) -> Run:
    """The least time and the most memory of up to `repeats` runs, `earlier` ones included."""
    runs = list(earlier)
    while len(runs) < repeats and sum(run.seconds for run in runs) < REPEAT_SECONDS:
        runs.append(run_once(command))
    return min(runs)._replace(peak_bytes=max(run.peak_bytes for run in runs))


def warm(path: Path) -> None:
    """Brings a file or a folder's files into the page cache, with nothing left to write back."""
    block = bytearray(1 << 20)
    for name in files_in(path):
        with name.open("rb", buffering=0) as file:
            while file.readinto(block):
                pass
    os.sync()
