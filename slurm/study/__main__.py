"""Measures the strong and weak scaling of one mpimr job, and leaves CSV files, SVG plots and
index.html in DIR. The same command again carries on where an interrupted study stopped.

JOB is mpimr's command and options (default: groupby -g deptno -a 'sum(sal)'). Its input is
generated (--rows), is your own (--input), or stands in JOB itself (strong scaling only)."""

from __future__ import annotations

import argparse
import shlex
import sys
from pathlib import Path

from study import execute, page, plots, results
from study.plan import Study, StudyError, count

DEFAULT_JOB = ["groupby", "-g", "deptno", "-a", "sum(sal)"]


def counts(text: str) -> list[int]:
    return sorted(set(map(count, text.split(","))))


def parse_options(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scaling",
        usage="%(prog)s [--local] --ranks 1,2,4 --rows N --out DIR [OPTION...] [-- JOB]",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--local", action="store_true", help="run here with mpirun, not through sbatch")
    add("--ranks", type=counts, required=True, metavar="N,N,...", help="the rank counts")
    add("--out", type=Path, required=True, metavar="DIR", help="the study's folder")
    source = parser.add_mutually_exclusive_group().add_argument
    source("--rows", type=count, metavar="N", help="rows to generate, such as 500M")
    source("--input", nargs="+", default=[], metavar="FILE", help="your own files")
    add("--repeats", type=count, default=3, metavar="N", help="timed runs a point (default 3)")
    add("--gen", type=shlex.split, default="emp", metavar="'ARGS'", help="for gen (default emp)")
    add("--format", choices=["h5", "csv"], default="h5", help="of generated data (default h5)")
    add("--sbatch", type=shlex.split, default="", metavar="'OPTS'", help="--sbatch='--exclusive'")
    end = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:end])
    options.job = words[end + 1 :]
    if not (options.rows or options.input or options.job):
        parser.error("give --rows, --input, or a JOB with its input")
    return options


def run_study(options: argparse.Namespace) -> None:
    study = Study(
        folder=options.out.resolve(),
        job=options.job or DEFAULT_JOB,
        ranks=options.ranks,
        repeats=options.repeats,
        rows=options.rows,
        gen=options.gen,
        suffix=options.format,
        inputs=options.input,
    )
    study.open_folder()
    if all(point.mode == "strong" for point in study.points()):
        print("strong scaling only: weak scaling needs --rows, or an --input file for each rank")
    if options.local:
        execute.run_locally(study)
    else:
        execute.run_on_slurm(study, options.sbatch)
    all_series = results.read_series(study)
    results.write_tables(study.folder, all_series)
    for plot in plots.PLOTS:
        plots.write_plot(study.folder / f"{plot.name}.svg", plot, all_series)
    index = study.folder / "index.html"
    index.write_text(page.page(study, all_series), encoding="utf-8", errors="replace")
    print(index)


if __name__ == "__main__":
    try:
        run_study(parse_options(sys.argv[1:]))
    except (StudyError, OSError) as error:
        sys.exit(f"scaling: {error}")
    except KeyboardInterrupt:
        sys.exit("scaling: interrupted; submitted jobs go on, and the same command carries on")
