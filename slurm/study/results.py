"""The finished runs, the measures derived from them, and their CSV files."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from study.plan import Point, Study, StudyError

COUNTERS = ["nodes", "rows_read", "bytes_read", "rows_written", "messages", "shuffle_bytes"]
COUNTERS += ["spill_bytes", "peak_rss_bytes"]


@dataclass(frozen=True)
class Run:
    stats: dict[str, Any]  # what --stats-json wrote
    wall_seconds: float  # with the launcher and MPI's start-up
    digest: str

    @property
    def seconds(self) -> float:
        return float(self.stats["seconds"])


@dataclass(frozen=True)
class Sample:
    """A point's repeats."""

    point: Point
    machine: dict[str, str]
    runs: list[Run]

    @property
    def ranks(self) -> int:
        return self.point.ranks

    @property
    def is_oversubscribed(self) -> bool:
        return self.ranks > int(self.machine["cores"])

    def typical(self, measure: Callable[[Run], float]) -> float:
        return median(map(measure, self.runs))


@dataclass(frozen=True)
class Series:
    """One mode's samples by rank count. The first is the base of every ratio."""

    mode: str
    samples: list[Sample]

    @property
    def base(self) -> Sample:
        return self.samples[0]

    def speedup(self, sample: Sample, run: Run) -> float | None:
        """In rows per second, so that weak scaling gives Gustafson's scaled speed-up."""
        if sample.is_oversubscribed or self.base.is_oversubscribed:
            return None
        rows, base_rows = (max(x.stats["rows_read"], 1) for x in (run, self.base.runs[0]))
        return float(self.base.typical(lambda x: x.seconds) / run.seconds * rows / base_rows)

    def efficiency(self, sample: Sample, run: Run) -> float | None:
        speedup = self.speedup(sample, run)
        return speedup and speedup * self.base.ranks / sample.ranks

    def serial_fraction(self, sample: Sample, run: Run) -> float | None:
        """Karp and Flatt's measure, which is defined for a fixed input."""
        speedup, times = self.speedup(sample, run), sample.ranks / self.base.ranks
        if speedup is None or self.mode != "strong" or times == 1:
            return None
        return (1 / speedup - 1 / times) / (1 - 1 / times)

    def phase_names(self) -> list[str]:
        runs = (run for sample in self.samples for run in sample.runs)
        return list(dict.fromkeys(name for run in runs for name in run.stats["phases"]))


def phase_seconds(run: Run, name: str, over_ranks: str) -> float:
    return float(run.stats["phases"].get(name, {}).get(over_ranks, 0))


def read_run(path: Path) -> Run:
    start, end, digest = path.with_suffix(".done").read_text().split()
    stats = json.loads(path.with_suffix(".json").read_text())
    return Run(stats, (int(end) - int(start)) / 1e9, digest)


def read_sample(study: Study, point: Point) -> Sample:
    lines = study.machine_path(point.ranks).read_text().splitlines()
    runs = [read_run(study.run_path(point, n)) for n in range(1, study.repeats + 1)]
    for run in runs:
        if run.stats["ranks"] != point.ranks:
            raise StudyError(f"the launcher started {run.stats['ranks']} ranks, not {point.ranks}")
    return Sample(point, dict(line.split("=", 1) for line in lines), runs)


def read_series(study: Study) -> list[Series]:
    """Also checks that all runs on the same input gave the same bytes."""
    samples = [read_sample(study, point) for point in study.points()]
    first: dict[int, Sample] = {}
    for sample in samples:
        other = first.setdefault(sample.point.size, sample)
        if any(run.digest != other.runs[0].digest for run in sample.runs):
            raise StudyError(
                f"runs on {other.ranks} and {sample.ranks} ranks gave different answers"
            )
    modes = dict.fromkeys(sample.point.mode for sample in samples)
    return [Series(mode, [x for x in samples if x.point.mode == mode]) for mode in modes]


def each_run(all_series: list[Series]) -> Iterator[tuple[dict[str, Any], Series, Sample, Run]]:
    for series in all_series:
        for sample in series.samples:
            for repeat, run in enumerate(sample.runs, 1):
                key = {"mode": series.mode, "ranks": sample.ranks, "repeat": repeat}
                yield key, series, sample, run


def write_csv(path: Path, rows: list[dict[str, Any]]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        for row in rows:
            writer.writerow({k: f"{x:.6g}" if isinstance(x, float) else x for k, x in row.items()})


def write_tables(folder: Path, all_series: list[Series]) -> None:
    runs = [
        {
            **key,
            "cores": sample.machine["cores"],
            "oversubscribed": str(sample.is_oversubscribed).lower(),
            "seconds": run.seconds,
            "wall_seconds": run.wall_seconds,
            "speedup": series.speedup(sample, run),
            "efficiency": series.efficiency(sample, run),
            "serial_fraction": series.serial_fraction(sample, run),
            **{name: run.stats[name] for name in COUNTERS},
            "result_sha256": run.digest,
        }
        for key, series, sample, run in each_run(all_series)
    ]
    write_csv(folder / "scaling.csv", runs)
    phases = [
        {**key, "phase": name, **{f"{kind}_seconds": value for kind, value in times.items()}}
        for key, _, _, run in each_run(all_series)
        for name, times in run.stats["phases"].items()
    ]
    write_csv(folder / "phases.csv", phases)
