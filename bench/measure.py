"""Runs each kind of job and gives its figures."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import h5py

from bench import answers, clients, jobs
from bench.datasets import Dataset
from bench.jobs import BUDGET, BareRace, Budget, ColdRace, Job, ManyFiles, Race, ScanRate, StartUp
from bench.timing import Command, JobFailure, best_of, files_in, on_two_ranks, run_once, warm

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

    def at_most(self, runs: int) -> "Bench":
        return replace(self, repeats=min(self.repeats, runs))

    def rows(self, job: Job) -> int:
        return job.inputs[0].scaled(self.scale).rows if job.inputs else 0

    def prepare(self, job: Job) -> list[Path]:
        benches = [self, self.tenth()] if isinstance(job, Budget) else [self]
        return [bench.made(table) for bench in benches for table in job.inputs]

    def arguments(self, job: Job, output: Path, more: Sequence[str] = ()) -> list[str]:
        paths = ["-" if table.is_piped else self.made(table) for table in job.inputs]
        quarter = self.rows(job) // 4
        words = [word.format(*paths, quarter=quarter) for word in shlex.split(job.arguments)]
        return [*words, *more, "-o", f"{output}{'' if output.suffix else '/'}"]

    def command(self, job: Job, output: Path, more: Sequence[str] = ()) -> Command:
        return self.fed(job, on_two_ranks(self.program, self.arguments(job, output, more), output))

    def fed(self, job: Job, command: Command) -> Command:
        """The command, with the job's input in a pipe or out of the cache if it should be."""
        if isinstance(job, ColdRace):
            return replace(command, uncached=[self.made(table) for table in job.inputs])
        is_piped = job.inputs and job.inputs[0].is_piped
        return replace(command, piped=self.made(job.inputs[0])) if is_piped else command

    def plain_read(self, job: Job, datasets: Sequence[str]) -> Command:
        """Reads these HDF5 datasets of the job's input, or with none named, all of its bytes."""
        lines = []
        for path in files_in(self.made(job.inputs[0])):
            if datasets:
                with h5py.File(path) as file:
                    lines += [
                        f"{file[x].id.get_offset()} {file[x].nbytes} {path}\n" for x in datasets
                    ]
            else:
                lines.append(f"0 {path.stat().st_size} {path}\n")
        extents = self.scratch / "extents"
        extents.write_text("".join(lines))
        return self.fed(job, on_two_ranks(self.pread, [str(extents)]))


def time_peers(bench: Bench, job: Race, ours: Path, digest: str) -> dict[str, float]:
    inputs = [(table, bench.made(table)) for table in job.inputs]
    output = bench.scratch / f"peer{job.suffix}"
    commands = {
        x.name: bench.fed(job, Command(x.words(inputs, output), [output])) for x in job.peers
    }
    answer = cache(lambda: answers.read(ours))
    runs = {}
    for name, command in commands.items():
        runs[name] = run_once(command)
        if answers.digest(output) != digest:
            answers.check_agreement(job, answer(), name, output)
    limit = OUT_OF_THE_RACE * min(runs.values()).seconds
    return {
        name: best_of(commands[name], bench.repeats if run.seconds < limit else 1, [run]).seconds
        for name, run in runs.items()
    }


def other_ways(bench: Bench, job: Race, output: Path) -> dict[str, Command]:
    """Further ways to run the job, which must give the same result."""
    if isinstance(job, BareRace):
        words = [str(bench.program), *bench.arguments(job, output)]
        return {"bare": bench.fed(job, Command(words, [output]))}
    if isinstance(job, ColdRace) or "avx512_vbmi2" not in Path("/proc/cpuinfo").read_text():
        return {}
    return {"avx2": replace(bench.command(job, output), variables={"MPIMR_KERNEL": "avx2"})}


def race(bench: Bench, job: Race, kept: Figures) -> Figures:
    bench = bench.at_most(job.most_runs) if job.most_runs else bench
    output = bench.scratch / f"mpimr{job.suffix}"
    best = best_of(bench.command(job, output), bench.repeats)
    digest = answers.digest(output)
    is_kept = kept.get("digest") == digest
    peers = kept["peers"] if is_kept else time_peers(bench, job, output, digest)
    figures = {"seconds": best.seconds, "peak": best.peak_bytes, "digest": digest, "peers": peers}
    for way, command in other_ways(bench, job, output).items():
        figures[f"{way}_seconds"] = best_of(command, bench.repeats).seconds
        if job.suffix != ".h5" and answers.digest(output) != digest:
            raise JobFailure(f"the {way} run gives other bytes")
    if job.through_library:
        figures["library"] = clients.same_job(bench.at_most(2), job, output)
    if job.needs or isinstance(job, ColdRace):
        figures["empty_seconds"] = best_of(on_two_ranks(bench.pread, []), bench.repeats).seconds
        figures["floor_seconds"] = best_of(bench.plain_read(job, job.needs), bench.repeats).seconds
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
    with h5py.File(bench.made(job.inputs[0])) as file:
        size = file[job.column].nbytes
    plain = bench.plain_read(job, [job.column])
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
            figures = clients.same_job(bench, job, bench.scratch / "mpimr.csv")
        case _:
            raise TypeError(job)
    return figures | {"rows": bench.rows(job)}
