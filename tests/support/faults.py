"""Runs jobs into faults, for tests/e2e/faults.toml, in the test's own folder."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from support.launch import MPI_SETTINGS, ROOT, SCRATCH, on_ranks

MOST_SECONDS = 20
MOST_BYTES = 640 << 20
OLD_OUTPUTS = ["out/r.csv", "out/r.h5", "out/r/part-r-00000", "out/r/_SUCCESS", "out/side"]
# Without these two capabilities, root obeys permissions as any owner does.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]


class Fault(NamedTuple):
    """The calls of one rank that shim.c watches, and what then happens."""

    call: str
    path: str = ""
    rank: int = -1
    after: int = 0
    errno: int = 0
    # Called while the rank is held, with its process id and that of the command started.
    # The rank goes on afterwards, unless the job is to die.
    then: Callable[[int, int], object] | None = None


def snapshot() -> dict[Path, bytes | None]:
    # Open MPI 5 leaves a session folder of its own in TMPDIR.
    spilled = [path for path in Path("spill").iterdir() if not path.name.startswith("ompi.")]
    paths = [*Path("out").rglob("*"), *spilled]
    return {path: path.read_bytes() if path.is_file() else None for path in paths}


class Trials:
    """Makes old outputs in out/, and an empty spill/. No failed job may change either."""

    def __init__(self, program: str, ranks: int) -> None:
        self.program, self.ranks = Path(program), ranks
        Path("out/r").mkdir(parents=True)
        Path("spill").mkdir()
        for path in OLD_OUTPUTS:
            Path(path).write_text("old\n")

    def fails(
        self, args: str, words: str, fault: Fault | None = None, status: int = 1, feed: str = ""
    ) -> None:
        """The job ends with one message, which holds `words`. `feed` is a shell command to pipe."""
        before = snapshot()
        code, stderr = self.run(args, fault, feed, releases=True)
        messages = [line for line in stderr.splitlines() if line.startswith("mpimr:")]
        assert code == status and len(messages) == 1 and words in messages[0], (args, code, stderr)
        assert snapshot() == before, f"{args} changed the output or left a file"

    def dies(self, args: str, fault: Fault) -> None:
        """The job is killed, so it says nothing, and may leave a hidden draft."""
        before = snapshot()
        code, stderr = self.run(args, fault, "", releases=False)
        after = snapshot()
        assert code != 0, (args, fault, stderr)
        assert before.items() <= after.items(), f"{args} changed the output"
        for path in after.keys() - before.keys():
            assert str(path).startswith("out/.mpimr-"), f"{args} left {path}"

    def preload(self, fault: Fault) -> list[str]:
        shim = Path("shim.so").resolve()
        if not shim.exists():
            compiler = shlex.split(os.environ.get("MPICC", "mpicc"))
            source = ROOT / "tests/faults/shim.c"
            options = ["-D_GNU_SOURCE", "-shared", "-fPIC", "-o", shim, source, "-ldl"]
            subprocess.run([*compiler, *options], check=True)
        settings = fault._asdict() | {"rank": fault.rank % self.ranks, "held": "held"}
        del settings["then"]
        return [f"LD_PRELOAD={shim}", *(f"FAULT_{k.upper()}={v}" for k, v in settings.items())]

    def run(self, args: str, fault: Fault | None, feed: str, releases: bool) -> tuple[int, str]:
        *launcher, program = on_ranks(self.program, self.ranks)
        command = [*(UNPRIVILEGED if os.geteuid() == 0 else []), *launcher]
        # Behind the launcher, since MPICH's gives up on input that comes faster than it is read.
        command += ["sh", "-c", f'({feed}) 2>/dev/null | "$@"', "sh"] if feed else []
        command += ["env", "TMPDIR=spill"]
        sanitizer = os.environ.get("ASAN_OPTIONS", "")
        command += [f"ASAN_OPTIONS={sanitizer}:verify_asan_link_order=0:quarantine_size_mb=16"]
        command += [*(self.preload(fault) if fault else []), program]
        command += [*shlex.split(args), "--overwrite", "--quiet"]
        return supervise(command, fault.then if fault else None, releases)


@contextmanager
def started(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def supervise(
    command: Sequence[str], then: Callable[[int, int], object] | None, releases: bool
) -> tuple[int, str]:
    """Runs `command` within the caps on time and memory, and gives its status and messages."""
    held = Path("held")
    with (
        tempfile.TemporaryDirectory(prefix="mpimr-") as scratch,
        tempfile.TemporaryFile("w+", errors="backslashreplace") as log,
        started(
            command,
            env={**os.environ, **MPI_SETTINGS, **dict.fromkeys(SCRATCH, scratch)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
        ) as process,
    ):
        deadline = time.monotonic() + MOST_SECONDS
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            assert time.monotonic() < deadline, f"still running: {shlex.join(command)}"
            if then and held.is_symlink():
                then(int(os.readlink(held)), process.pid)
                then = None
                if releases:
                    held.unlink()
            time.sleep(0.005)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        held.unlink(missing_ok=True)
        log.seek(0)
        stderr = log.read()
    assert not then, f"the fault never came: {shlex.join(command)}\n{stderr}"
    assert "Sanitizer" not in stderr and "runtime error:" not in stderr, stderr
    assert ended[2].ru_maxrss << 10 < MOST_BYTES, f"it took {ended[2].ru_maxrss >> 10} MiB"
    return process.returncode, stderr
