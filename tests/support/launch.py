"""Starts mpimr on some ranks, for the test runners."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
TIME_LIMIT = 60
SCRATCH = ["TMPDIR", "OMPI_MCA_orte_tmpdir_base"]

# Open MPI's settings for running as root, on more ranks than cores, without remarks of its own.
# They are variables and not options so that another MPI's mpirun ignores them.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_orte_execute_quiet": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
    "PRTE_MCA_odls_base_sigkill_timeout": "0",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
# Open MPI 5 complains if it tries TCP on a host with no route. The cluster tests set their own.
ONE_HOST = MPI_SETTINGS | ({} if "OMPI_MCA_btl" in os.environ else {"OMPI_MCA_btl": "self,vader"})


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str


def on_ranks(program: Path, ranks: int) -> list[str]:
    """The start of a command line: one rank runs bare."""
    return [str(program)] if ranks == 1 else ["mpirun", "-np", str(ranks), str(program)]


def launch(
    command: Sequence[str], folder: Path, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> Outcome:
    """Runs `command` in `folder`. A hang or a sanitizer's report raises AssertionError."""
    # Runs that share a TMPDIR race to make and remove Open MPI's session folder.
    with (
        tempfile.TemporaryDirectory(prefix="mpimr-") as scratch,
        subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **ONE_HOST, **dict.fromkeys(SCRATCH, scratch), **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process,
    ):
        try:
            streams = process.communicate(stdin, timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            # SIGTERM, so that mpirun ends its ranks.
            os.killpg(process.pid, signal.SIGTERM)
            raise AssertionError(f"still running after {TIME_LIMIT} s") from None
    stdout, stderr = (stream.decode(errors="backslashreplace") for stream in streams)
    # A sanitizer exits with 1, which may be just what the test expects.
    assert "Sanitizer" not in stderr and "runtime error:" not in stderr, stderr
    return Outcome(process.returncode, stdout, stderr)
