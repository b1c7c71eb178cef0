"""Markdown tables of the figures against their targets."""

import os
import re
import subprocess
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from bench import jobs
from bench.jobs import SECTIONS, Budget, Job, ManyFiles, Race, ScanRate
from bench.measure import Figures

MISSED = "**(missed)**"
Row = dict[str, str]


def judged(text: str, is_met: bool) -> str:
    return text if is_met else f"{text} {MISSED}"


def seconds(value: float) -> str:
    return f"{value:.3f} s" if value < 1 else f"{value:.2f} s"


def count(rows: int) -> str:
    return f"{rows / 1e6:g}M" if rows >= 1e6 else f"{rows:,}"


def lead(job: Race, figures: Figures, way: str = "seconds") -> str:
    ratio = min(figures["peers"].values()) / figures[way]
    return judged(f"{ratio:.2f}x", ratio >= (job.target or 0))


def race_row(section: str, job: Race, figures: Figures) -> Row:
    ours, peers, peak = figures["seconds"], figures["peers"], figures["peak"]
    cells = {
        "rows": count(figures["rows"]),
        "mpimr": seconds(ours),
        "peers": ", ".join(
            f"{name} {seconds(peers[name])}" for name in sorted(peers, key=peers.get)
        ),
        "ratio": lead(job, figures),
        "target": f"{job.target:g}x" if job.target else "none",
    }
    if isinstance(job, jobs.BareRace):
        bare = f"{seconds(figures['bare_seconds'])}: {lead(job, figures, 'bare_seconds')}"
        return cells | {"without `mpirun`": bare}
    if isinstance(job, jobs.ColdRace):
        floor = figures["floor_seconds"]
        return cells | {"plain read": seconds(floor), "share of that speed": f"{floor / ours:.0%}"}
    if job.through_library:
        own = figures.get("library")
        cells["library"] = f"{own['command_seconds'] / own['seconds']:.0%}" if own else ""
    share = ours / figures["avx2_seconds"] if "avx2_seconds" in figures else None
    is_small = section != "main" or peak < jobs.MAIN_PEAK_BYTES
    return cells | {
        "AVX2": judged(f"{share:.0%}", share >= jobs.AVX2_SHARE) if share else "",
        "peak per rank": judged(f"{peak / 1e6:.0f} MB", is_small),
    }


def floor_row(job: Job, figures: Figures) -> Row:
    ours, floor, peer = figures["seconds"], figures["floor_seconds"], min(figures["peers"].values())
    return {
        "name": f"`{job.name}`",
        "an empty MPI program": seconds(figures["empty_seconds"]),
        "the same, reading the bytes": seconds(floor),
        "mpimr": seconds(ours),
        "fastest peer": seconds(peer),
        "ratio": f"{peer / ours:.2f}x",
        "ratio of the bare read": f"{peer / floor:.2f}x",
    }


def budget_row(figures: Figures) -> Row:
    ours, peak = figures["seconds"], figures["peak"]
    slowdown, growth = ours / figures["free_seconds"], ours / figures["tenth_seconds"]
    return {
        "rows": count(figures["rows"]),
        "no budget": seconds(figures["free_seconds"]),
        f"`--memory {jobs.BUDGET}`": seconds(ours),
        f"slowdown (at most {jobs.BUDGET_SLOWDOWN:g}x)": judged(
            f"{slowdown:.2f}x", slowdown <= jobs.BUDGET_SLOWDOWN
        ),
        f"peak per rank (under {jobs.BUDGET_PEAK_BYTES >> 20} MiB)": judged(
            f"{peak / (1 << 20):.0f} MiB", peak < jobs.BUDGET_PEAK_BYTES
        ),
        f"against a tenth of the rows (at most {jobs.TENFOLD_SLOWDOWN:g}x)": judged(
            f"{growth:.1f}x", growth <= jobs.TENFOLD_SLOWDOWN
        ),
    }


def callbacks_row(figures: Figures) -> Row:
    ratio = figures["peer_seconds"] / figures["seconds"]
    return {
        "pairs": count(figures["pairs"]),
        "mpimr": seconds(figures["seconds"]),
        "MR-MPI": seconds(figures["peer_seconds"]),
        f"ratio (at least {jobs.MRMPI_RATIO:g}x)": judged(
            f"{ratio:.2f}x", ratio >= jobs.MRMPI_RATIO
        ),
        "peak per rank": f"{figures['peak'] / 1e6:.0f} against {figures['peer_peak'] / 1e6:.0f} MB",
    }


def array_row(job: jobs.ArrayCall, figures: Figures) -> Row:
    share, small = figures["read_seconds"] / figures["seconds"], figures["small_seconds"]
    return {
        "elements per rank": count(figures["elements"]),
        "a call": f"{figures['seconds'] * 1e3:.1f} ms",
        "plain read, per rank": f"{figures['bytes'] / figures['read_seconds'] / 1e9:.1f} GB/s",
        "share of that speed": judged(
            f"{share:.0%}", share >= jobs.BANDWIDTH_SHARE or not job.has_targets
        ),
        f"a call on {job.few_elements:,}": judged(
            f"{small * 1e6:.0f} µs", small < jobs.SMALL_CALL_SECONDS or not job.has_targets
        ),
    }


def overhead_row(job: Job, figures: Figures) -> Row:
    ours = figures["seconds"]
    if isinstance(job, ScanRate):
        share, gigabytes = figures["pread_seconds"] / ours, figures["bytes"] / 1e9
        rates = f"{gigabytes / ours:.1f} against {gigabytes / figures['pread_seconds']:.1f} GB/s"
        measured = judged(f"{rates}: {share:.0%}", share >= jobs.PREAD_SHARE)
        return {"measured": measured, "target": f"{jobs.PREAD_SHARE:.0%}"}
    if isinstance(job, jobs.SameJob):
        ratio = ours / figures["command_seconds"]
        times = f"{seconds(ours)} against {seconds(figures['command_seconds'])}: {ratio:.2f}x"
        return {"measured": judged(times, ratio <= jobs.LIBRARY_SLOWDOWN), "target": "1x"}
    if isinstance(job, ManyFiles):
        whole = figures["whole_seconds"]
        times = f"{seconds(ours)} against {seconds(whole)}: {ours / whole:.2f}x"
        return {"measured": f"{figures['files']:,} files, {times}", "target": "near 1x"}
    measured = judged(f"{ours * 1000:.0f} ms", ours < jobs.START_UP_SECONDS)
    return {"measured": measured, "target": f"under {jobs.START_UP_SECONDS * 1000:.0f} ms"}


def row(section: str, job: Job, figures: Figures) -> Row:
    if isinstance(job, Race):
        cells = race_row(section, job, figures)
    elif isinstance(job, jobs.Callbacks):
        cells = callbacks_row(figures)
    elif isinstance(job, jobs.ArrayCall):
        cells = array_row(job, figures)
    else:
        cells = budget_row(figures) if isinstance(job, Budget) else overhead_row(job, figures)
    return {"name": f"`{job.name}`", "job": job.title} | cells


def markdown(rows: list[Row]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(cells.values()) for cells in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def tables(results: Mapping[str, Figures]) -> dict[str, str]:
    """A table for each section that has results, and one of the jobs that have a floor."""
    found = {}
    for section, members in SECTIONS.items():
        if rows := [row(section, job, results[job.name]) for job in members if job.name in results]:
            found[section] = markdown(rows)
    races = (job for members in SECTIONS.values() for job in members if isinstance(job, Race))
    floored = (job for job in races if job.needs and "floor_seconds" in results.get(job.name, {}))
    if rows := [floor_row(job, results[job.name]) for job in floored]:
        found["floors"] = markdown(rows)
    return found


def machine(program: Path) -> str:
    def version(command: str | Path) -> str:
        return subprocess.check_output([command, "--version"], text=True).splitlines()[0]

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / (1 << 30)
    peers = ["DuckDB", "Polars", "h5py", "NumPy", "PyTables"]
    modules = {name: import_module(name.lower().replace("pytables", "tables")) for name in peers}
    return (
        f"- Machine: {model[1] if model else os.uname().machine}, {os.cpu_count()} cores, "
        f"{memory:.0f} GiB\n- {version(program)}, {version('mpirun')}\n- "
        + ", ".join(f"{name} {module.__version__}" for name, module in modules.items())
        + "\n"
    )


def fill(page: Path, parts: Mapping[str, str]) -> None:
    """Replaces what stands between <!-- NAME --> and <!-- /NAME -->."""
    text = page.read_text()
    for name, part in parts.items():
        start, end = f"<!-- {name} -->\n", f"<!-- /{name} -->"
        text = f"{text[: text.index(start)]}{start}\n{part}\n{text[text.index(end) :]}"
    page.write_text(text)
