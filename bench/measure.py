"""Runs each kind of job and gives its figures."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py

from bench import answers, clients, jobs
from bench.datasets import Dataset
from bench.jobs import BUDGET, Budget, Job, ManyFiles, Race, ScanRate, StartUp
from bench.timing import Command, JobFailure, best_of, on_two_ranks, run_once, warm

Figures = dict[str, Any]
# A peer whose first run takes this many times as long as another's is not repeated.
OUT_OF_THE_RACE = 1.3


@dataclass(frozen=True)
class Bench:
    program: Path
    pread: Path
    clients: Path
    folder: Path
    scratch: Path
    scale: float
    repeats: int

    def made(self, table: Dataset) -> Path:
        return table.scaled(self.scale).made_in(self.folder, self.program)

    def tenth(self) -> "Bench":
        return replace(self, scale=self.scale / 10)

    def rows(self, job: Job) -> int:
        return job.inputs[0].scaled(self.scale).rows if job.inputs else 0

    def prepare(self, job: Job) -> list[Path]:
        benches = [self, self.tenth()] if isinstance(job, Budget) else [self]
        return [bench.made(table) for bench in benches for table in job.inputs]

    def command(self, job: Job, output: Path, more: Sequence[str] = ()) -> Command:
        paths = [self.made(table) for table in job.inputs]
        quarter = self.rows(job) // 4
        words = [word.format(*paths, quarter=quarter) for word in shlex.split(job.arguments)]
        return on_two_ranks(self.program, [*words, *more, "-o", str(output)], output)


def time_peers(bench: Bench, job: Race, ours: Path) -> dict[str, float]:
    inputs = [(table, bench.made(table)) for table in job.inputs]
    output = bench.scratch / f"peer{job.suffix}"
    commands = {peer.name: Command(peer.words(inputs, output), [output]) for peer in job.peers}
    answer = answers.read(ours)
    runs = {}
    for name, command in commands.items():
        runs[name] = run_once(command)
        answers.check_agreement(job, answer, name, output)
    limit = OUT_OF_THE_RACE * min(runs.values()).seconds
    return {
        name: best_of(commands[name], bench.repeats if run.seconds < limit else 1, [run]).seconds
        for name, run in runs.items()
    }


def race(bench: Bench, job: Race, kept: Figures) -> Figures:
    output = bench.scratch / f"mpimr{job.suffix}"
    command = bench.command(job, output)
    best = best_of(command, bench.repeats)
    digest = answers.digest(output)
    peers = kept["peers"] if kept.get("digest") == digest else time_peers(bench, job, output)
    figures = {"seconds": best.seconds, "peak": best.peak_bytes, "digest": digest, "peers": peers}
    if "avx512_vbmi2" in Path("/proc/cpuinfo").read_text():
        narrow = replace(command, variables={"MPIMR_KERNEL": "avx2"})
        figures["avx2_seconds"] = best_of(narrow, bench.repeats).seconds
        if job.suffix == ".csv" and answers.digest(output) != digest:
            raise JobFailure("the AVX2 kernels give other bytes")
    return figures


def budget(bench: Bench, job: Budget) -> Figures:
    output = bench.scratch / "mpimr.csv"
    free = best_of(bench.command(job, output), bench.repeats)
    digest = answers.digest(output)
    options = ["--memory", BUDGET, "--tmp", str(bench.scratch)]
    bound = best_of(bench.command(job, output, options), bench.repeats)
    if answers.digest(output) != digest:
        raise JobFailure(f"--memory {BUDGET} gives other bytes")
    tenth = best_of(bench.tenth().command(job, output, options), bench.repeats)
    return {
        "seconds": bound.seconds,
        "peak": bound.peak_bytes,
        "free_seconds": free.seconds,
        "tenth_seconds": tenth.seconds,
    }


def scan_rate(bench: Bench, job: ScanRate) -> Figures:
    path = bench.made(job.inputs[0])
    with h5py.File(path) as file:
        offset, size = file[job.column].id.get_offset(), file[job.column].nbytes
    plain = on_two_ranks(bench.pread, [str(path), str(offset), str(size)])
    stats = bench.scratch / "stats.json"
    options = ["--stats-json", str(stats), "--overwrite"]
    scans, reads = [], []
    for _ in range(bench.repeats):
        run_once(bench.command(job, bench.scratch / "mpimr.csv", options))
        scans.append(json.loads(stats.read_text())["phases"]["scan"]["max"])
        reads.append(float(run_once(plain).printed))
    return {"seconds": min(scans), "pread_seconds": min(reads), "bytes": size}


def many_files(bench: Bench, job: ManyFiles) -> Figures:
    output = bench.scratch / "mpimr.csv"
    seconds, digests = [], set()
    for table in job.inputs:
        command = bench.command(replace(job, inputs=[table]), output)
        seconds.append(best_of(command, bench.repeats).seconds)
        digests.add(answers.digest(output))
    if len(digests) > 1:
        raise JobFailure("the parts give other bytes than the whole")
    files = len(list(bench.made(job.inputs[0]).iterdir()))
    return {"seconds": seconds[0], "whole_seconds": seconds[1], "files": files}


def start_up(bench: Bench, job: StartUp) -> Figures:
    command = Command([str(bench.program), *shlex.split(job.arguments)])
    return {"seconds": best_of(command, bench.repeats).seconds}


def measure(bench: Bench, job: Job, kept: Figures) -> Figures:
    """The peers' times in `kept` stand as long as mpimr gives the bytes that they agreed with."""
    for path in bench.prepare(job):
        warm(path)
    match job:
        case Race():
            figures = race(bench, job, kept)
        case Budget():
            figures = budget(bench, job)
        case ScanRate():
            figures = scan_rate(bench, job)
        case ManyFiles():
            figures = many_files(bench, job)
        case StartUp():
            figures = start_up(bench, job)
        case jobs.Callbacks():
            figures = clients.callbacks(bench, job)
        case jobs.ArrayCall():
            figures = clients.array_call(bench, job)
        case jobs.SameJob():
            figures = clients.same_job(bench, job)
        case _:
            raise TypeError(job)
    return figures | {"rows": bench.rows(job)}
