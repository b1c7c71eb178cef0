"""Times the library through the programs of bench/library."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bench.answers import digest
from bench.jobs import ArrayCall, Callbacks, Job
from bench.timing import CORES, Command, JobFailure, best_of, on_two_ranks, run_once

if TYPE_CHECKING:
    from bench.measure import Bench

# The command chooses this for itself on one node. A user's program would wait for a fabric.
ONE_NODE = {"OMPI_MCA_pml": "ob1"}
# What suits MR-MPI best: huge pages, all data in one page of its own, and 1 MiB of text a round.
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
WORDS_PAGE_AND_ROUND = ["256", "1"]
PAGE_BYTES_PER_EDGE = 27


def client(bench: "Bench", name: str, arguments: list[str], *outputs: Path) -> Command:
    return replace(on_two_ranks(bench.clients / name, arguments, *outputs), variables=ONE_NODE)


def sorted_lines(*paths: Path) -> list[bytes]:
    return sorted(line for path in paths for line in path.read_bytes().splitlines())


def callbacks(bench: "Bench", job: Callbacks) -> dict[str, float]:
    pairs = bench.rows(job) or max(round(job.edges * bench.scale), 1000)
    work = [job.arguments, str(bench.made(job.inputs[0]) if job.inputs else pairs)]
    output = bench.scratch / "pairs"
    parts = [output.with_suffix(f".{rank}") for rank in range(CORES)]
    ours = best_of(client(bench, "callbacks", [*work, str(output)], output), bench.repeats)
    pages = WORDS_PAGE_AND_ROUND if job.inputs else [str((pairs * PAGE_BYTES_PER_EDGE >> 20) + 1)]
    peer = client(bench, "mrmpi", [*work, str(output), *pages], *parts)
    peer = replace(peer, variables=ONE_NODE | HUGE_PAGES)
    # Its first run pays most for memory that the system has not used yet.
    run_once(peer)
    theirs = best_of(peer, bench.repeats)
    if sorted_lines(output) != sorted_lines(*parts):
        raise JobFailure("MR-MPI gives other pairs")
    return {
        "pairs": pairs,
        "seconds": ours.seconds,
        "peak": ours.peak_bytes,
        "peer_seconds": theirs.seconds,
        "peer_peak": theirs.peak_bytes,
    }


def array_call(bench: "Bench", job: ArrayCall) -> dict[str, float]:
    def timed(count: int) -> list[float]:
        printed = run_once(client(bench, "arrays", [job.arguments, str(count)])).printed
        return [float(word) for word in printed.split()]

    count = max(round(job.elements * bench.scale), 1)
    figures = dict(zip(["seconds", "read_seconds", "bytes"], timed(count), strict=True))
    return figures | {"elements": count, "small_seconds": timed(job.few_elements)[0]}


def same_job(bench: "Bench", job: Job, output: Path) -> dict[str, float]:
    """The job's own time, since the command shortens MPI's start in ways that a guest may not."""
    stats = bench.scratch / "stats.json"
    command = bench.command(job, output, ["--stats-json", str(stats)])
    library = client(bench, "job", bench.arguments(job, output, ["--stats-json", str(stats)]))
    times: dict[str, list[float]] = {"command_seconds": [], "seconds": []}
    results = set()
    for _ in range(bench.repeats):
        for way, runs in zip([command, library], times.values(), strict=True):
            run_once(replace(way, outputs=[output, stats]))
            runs.append(json.loads(stats.read_text())["seconds"])
            results.add(digest(output))
    if len(results) > 1:
        raise JobFailure("the library gives other bytes than the command")
    return {way: min(runs) for way, runs in times.items()}
