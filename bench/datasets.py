"""The benchmark's inputs, made on demand and kept by name and row count."""

import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp

from bench import frames, writers
from bench.timing import on_two_ranks, run_once

M = 1_000_000


@dataclass(frozen=True)
class Dataset:
    name: str  # its suffix is the file's; a name without one is a folder's
    rows: int
    source: writers.Writer | str  # or the arguments of `mpimr gen`
    # What the peers are told of a text file, and mpimr has to find out.
    columns: Mapping[str, str] = field(default_factory=dict)
    separator: str = ","
    has_header: bool = True
    has_quotes: bool = False
    has_decimal_comma: bool = False
    has_bad_rows: bool = False
    encoding: str = "utf-8"
    is_piped: bool = False  # it comes as standard input

    def scaled(self, scale: float) -> "Dataset":
        return replace(self, rows=max(round(self.rows * scale), 1))

    def made_in(self, folder: Path, program: Path) -> Path:
        path = folder / f"{self.rows}-{self.name}"
        if not path.exists():
            print(f"making {path}", file=sys.stderr)
            draft = Path(mkdtemp(prefix="draft-", dir=folder)) / self.name
            try:
                if isinstance(self.source, str):
                    gen = ["gen", *self.source.split(), "--rows", str(self.rows), "-o", str(draft)]
                    run_once(on_two_ranks(program, gen))
                else:
                    self.source(draft, self.rows)
                draft.rename(path)
            finally:
                shutil.rmtree(draft.parent)
        return path


def typed(text: str) -> dict[str, str]:
    return {name: kind for name, kind in map(str.split, text.split(","))}


STAFF = typed(
    "empno int, ename text, job text, mgr int, hiredate text, sal int, comm int, deptno int"
)
GROUPED = typed("id1 text, id2 text, id3 text, id4 int, id5 int, id6 int, v1 int, v2 int, v3 float")
SALES = typed("id int, key text, units int, amount float")

EMP = Dataset("emp.csv", 60 * M, "emp", STAFF)
NUMBERS = Dataset("numbers.txt", 250 * M, "numbers", typed("value int"), has_header=False)
EMP_GZIP_H5 = Dataset("emp-gzip.h5", 100 * M, "emp --compress")

PAYROLL = Dataset("payroll.csv", 60 * M, writers.csv(frames.payroll), STAFF)
PAYROLL_WHOLE = replace(PAYROLL, rows=20 * M)
PAYROLL_PARTS = Dataset("payroll-parts", 20 * M, writers.csv_parts(frames.payroll, 1000))
SALARIES_H5 = Dataset("salaries.h5", 300 * M, writers.hdf5_columns(frames.salaries))
SALARIES_GZIP_H5 = Dataset(
    "salaries-gzip.h5", 100 * M, writers.hdf5_columns(frames.salaries, gzip=True)
)
WEATHER = Dataset(
    "weather.txt",
    150 * M,
    writers.csv(frames.weather, header=False, separator=";"),
    typed("station text, degrees float"),
    separator=";",
    has_header=False,
)
GROUPS = Dataset("groups.csv", 20 * M, writers.csv(frames.groups), GROUPED)
GROUPS_H5 = Dataset("groups.h5", 20 * M, writers.hdf5_columns(frames.groups))
REGIONS = Dataset(
    "regions.csv", 200_000, writers.csv(frames.regions), typed("id6 int, region text")
)

QUOTED = Dataset(
    "quoted.csv",
    30 * M,
    writers.csv(frames.quoted_sales, line_terminator="\r\n"),
    typed("id int, key text, note text, units int, amount float"),
    has_quotes=True,
)
DECIMAL_COMMA = Dataset(
    "decimal-comma.csv",
    30 * M,
    writers.csv(frames.sales, separator=";", decimal_comma=True, float_precision=2),
    SALES,
    separator=";",
    has_decimal_comma=True,
)
PADDED = Dataset("padded.csv", 30 * M, writers.csv(frames.padded_sales), SALES)
EXPONENTS = Dataset(
    "exponents.csv",
    30 * M,
    writers.csv(frames.sales, float_scientific=True, float_precision=6),
    SALES,
)
NON_ASCII = Dataset("non-ascii.csv", 30 * M, writers.csv(frames.non_ascii_sales), SALES)
WIDE = Dataset(
    "wide.csv", M, writers.csv(frames.wide, 100_000), {f"x{number}": "int" for number in range(300)}
)
ONE_GZIP = Dataset("sales.csv.gz", 20 * M, writers.csv_gzip(frames.sales), SALES)
MANY_GZIP = Dataset("sales-gzip", 20 * M, writers.csv_gzip_parts(frames.sales, 32), SALES)

EVENTS = Dataset("events.h5", 100 * M, writers.pytables_events)
PARTICLES = Dataset("particles.h5", 100 * M, writers.particles)
READINGS = Dataset("readings.h5", 100 * M, writers.hdf5_columns(frames.readings))
TAGS = Dataset("tags.h5", 50 * M, writers.hdf5_columns(frames.tagged_counts))
GRID = Dataset("grid.h5", 100 * M, writers.grid)
SNAPSHOT = Dataset("snapshot", 100 * M, writers.snapshot)

RISING = replace(NUMBERS, name="rising.txt", source=writers.csv(frames.rising, header=False))
TICKS = Dataset(
    "ticks.csv",
    10 * M,
    writers.csv(frames.ticks),
    typed("seq int, sensor int, status int, reading float, flux float"),
)
VISITS = Dataset(
    "visits.csv",
    8 * M,
    writers.csv(frames.visits),
    typed("day text, visitor text, url text, millis int"),
)
SPARSE = Dataset(
    "sparse.csv", 10 * M, writers.csv(frames.sparse), {f"x{number}": "int" for number in range(20)}
)
HALOES = Dataset("haloes.h5", 10 * M, writers.hdf5_columns(frames.haloes))

ZSTD = Dataset("sales.csv.zst", 20 * M, writers.csv_zstd(frames.sales), SALES)
SPOILT = Dataset("spoilt.csv", 10 * M, writers.csv(frames.spoilt_sales), SALES, has_bad_rows=True)
LATIN1 = Dataset(
    "latin1.csv", 10 * M, writers.csv_latin1(frames.accented_sales), SALES, encoding="latin-1"
)

PROSE = Dataset(
    "prose.txt",
    60 * M,
    writers.csv(frames.prose, header=False, separator=" "),
    typed("line text"),
    has_header=False,
)
