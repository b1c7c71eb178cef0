"""Runs what a study still lacks, as one job for each rank count."""

from __future__ import annotations

import getpass
import hashlib
import os
import shlex
import subprocess
import time
from pathlib import Path

from study.plan import Study, StudyError

LONGEST_POLL_SECONDS = 30.0
LOCAL_MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def write_job(study: Study, ranks: int) -> Path | None:
    """The script for the runs that are missing at this rank count, if any are."""
    steps: list[list[str]] = []
    for point in study.points():
        if point.ranks == ranks and (repeats := study.missing_repeats(point)):
            if study.rows:
                steps.append(["generate", *point.inputs, *study.gen, "--rows", str(point.size)])
            for repeat in [0, *repeats]:
                run = str(study.run_path(point, repeat))
                steps.append(["measure", run, *study.job, *point.inputs])
    if not steps:
        return None
    start = [
        ["source", str(Path(__file__).resolve().with_name("job.sh"))],
        ["describe_machine", str(study.machine_path(ranks))],
    ]
    script = study.folder / "jobs" / f"{ranks}.sh"
    text = "#!/bin/bash\n" + "".join(f"{shlex.join(step)}\n" for step in start + steps)
    script.write_bytes(os.fsencode(text))
    return script


def write_jobs(study: Study) -> dict[int, Path]:
    """The most ranks come first, since the first job generates the largest input."""
    return {ranks: job for ranks in reversed(study.ranks) if (job := write_job(study, ranks))}


def run_locally(study: Study) -> None:
    for ranks, script in write_jobs(study).items():
        print(f"running on {ranks} rank{'s' * (ranks > 1)}", flush=True)
        variables = {**LOCAL_MPI_SETTINGS, **os.environ, "MPIMR_LAUNCHER": f"mpirun -np {ranks}"}
        if subprocess.run(["bash", script], env=variables, stdin=subprocess.DEVNULL).returncode:
            raise StudyError(f"{script} failed; the same command carries on from there")


def slurm(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise StudyError(f"{command[0]} failed; the same command carries on from there")
    return done.stdout.strip()


def wait_for_jobs(name: str) -> None:
    start = time.monotonic()
    while slurm("squeue", "--noheader", "--user", getpass.getuser(), "--name", name):
        time.sleep(min(0.5 + (time.monotonic() - start) / 20, LONGEST_POLL_SECONDS))


def run_on_slurm(study: Study, sbatch_options: list[str]) -> None:
    name = f"mpimr-scaling-{hashlib.sha256(bytes(study.folder)).hexdigest()[:8]}"
    # Those of an interrupted study may still be in the queue.
    wait_for_jobs(name)
    jobs = write_jobs(study)
    for ranks, script in jobs.items():
        log = str(script.with_suffix(".log")).replace("%", "%%")
        # One at a time, so that they do not compete for the file system.
        options = [f"--job-name={name}", "--dependency=singleton", f"--output={log}"]
        job = slurm("sbatch", "--parsable", *sbatch_options, *options, f"--ntasks={ranks}", script)
        print(f"submitted job {job} for {ranks} rank{'s' * (ranks > 1)}", flush=True)
    wait_for_jobs(name)
    if stopped := {point.ranks for point in study.points() if study.missing_repeats(point)}:
        logs = ", ".join(str(jobs[ranks].with_suffix(".log")) for ranks in sorted(stopped))
        raise StudyError(f"some jobs did not finish; see {logs}. The same command carries on")
