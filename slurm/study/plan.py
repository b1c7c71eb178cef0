"""Which runs a study consists of, and where their files are."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path


class StudyError(Exception):
    """Ends the study with a message."""


@dataclass(frozen=True)
class Point:
    """One rank count on one input."""

    mode: str  # "strong" or "weak"
    ranks: int
    size: int  # in generated rows, or in the user's files
    inputs: tuple[str, ...]


@dataclass(frozen=True)
class Study:
    folder: Path
    job: list[str]
    ranks: list[int]  # ascending
    repeats: int
    rows: int | None
    gen: list[str]
    suffix: str
    inputs: list[str]

    def point(self, mode: str, ranks: int, size: int) -> Point:
        if self.rows:
            return Point(mode, ranks, size, (str(self.folder / "data" / f"{size}.{self.suffix}"),))
        return Point(mode, ranks, size, tuple(self.inputs[:size]))

    def points(self) -> list[Point]:
        """The largest weak point has the whole input, and the others their share of it."""
        whole = self.rows or len(self.inputs)
        strong = [self.point("strong", ranks, whole) for ranks in self.ranks]
        weak = [self.point("weak", ranks, whole * ranks // self.ranks[-1]) for ranks in self.ranks]
        return strong + weak if weak[0].size else strong

    def run_path(self, point: Point, repeat: int) -> Path:
        """Without a suffix. Repeat 0 warms the caches and is not reported."""
        return self.folder / "runs" / f"{point.mode}-{point.ranks}-{point.size}-{repeat}"

    def machine_path(self, ranks: int) -> Path:
        return self.folder / "runs" / f"machine-{ranks}.txt"

    def missing_repeats(self, point: Point) -> list[int]:
        repeats = range(1, self.repeats + 1)
        return [n for n in repeats if not self.run_path(point, n).with_suffix(".done").exists()]

    def open_folder(self) -> None:
        """Starts the folder, or checks that it holds this study."""
        subject = {name: getattr(self, name) for name in ("job", "rows", "gen", "suffix", "inputs")}
        record = self.folder / "study.json"
        if record.exists():
            if json.loads(record.read_text()) != subject:
                raise StudyError(f"{self.folder} holds another job or input (see {record.name})")
        elif self.folder.exists() and any(self.folder.iterdir()):
            raise StudyError(f"{self.folder} is not empty, and holds no study")
        else:
            self.folder.mkdir(parents=True, exist_ok=True)
            record.write_text(json.dumps(subject, indent=1) + "\n")
        for name in ("data", "jobs", "runs"):
            (self.folder / name).mkdir(exist_ok=True)


def count(text: str) -> int:
    """A positive count as mpimr spells them: 500, 20K, 3M, 1G."""
    found = re.fullmatch(r"(\d+)([KMG]?)", text.upper())
    if not found or not int(found[1]):
        raise ValueError(text)
    return int(found[1] + "000" * " KMG".index(found[2] or " "))
