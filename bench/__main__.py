"""Times mpimr beside its peers and prints Markdown tables. Run it from the repository's root.

Figures accumulate in DATA/results-SCALE.json, so a job can be run again alone. The exit status is
1 if a command failed or two answers differed; a missed target is only marked in its table."""

import argparse
import json
import os
import sys
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import report
from bench.jobs import SECTIONS, Job
from bench.measure import Bench, Figures, measure
from bench.timing import JobFailure


def parse_options() -> argparse.Namespace:
    names = (f"  {name}: {' '.join(job.name for job in jobs)}" for name, jobs in SECTIONS.items())
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description=__doc__,
        epilog="sections and their jobs:\n" + "\n".join(names),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--only", default="*", help="comma list of jobs or sections; * is a wildcard")
    add("--scale", type=float, default=1.0, help="fraction of the full row counts")
    add("--repeats", type=int, default=5, help="most runs of each command (default 5)")
    add("--data", type=Path, default=Path("build/bench"), help="folder for inputs and results")
    add("--program", type=Path, default=Path("mpimr"))
    add("--pread", type=Path, default=Path("build/pread"), help="the program of bench/pread.c")
    add(
        "--clients",
        type=Path,
        default=Path("build/release/bench/library"),
        help="the programs of bench/library",
    )
    add("--keep-peers", action="store_true", help="keep the peers' earlier times")
    add("--prepare", action="store_true", help="only make the inputs")
    add("--report", action="store_true", help="only print the stored figures")
    add("--fill", type=Path, metavar="PAGE", help="also put the tables in docs/performance.md")
    options = parser.parse_args()
    if options.scale <= 0 or options.repeats < 1:
        parser.error("--scale and --repeats must be positive")
    for pattern in options.only.split(","):
        if not chosen_jobs([pattern]):
            parser.error(f"no job or section is called {pattern}")
    return options


def chosen_jobs(patterns: list[str]) -> list[Job]:
    return [
        job
        for section, jobs in SECTIONS.items()
        for job in jobs
        if any(pattern == section or fnmatch(job.name, pattern) for pattern in patterns)
    ]


def run_job(options: argparse.Namespace, job: Job, results: dict[str, Figures]) -> None:
    with TemporaryDirectory(prefix="scratch-", dir=options.data) as scratch:
        paths = (options.program, options.pread, options.clients, options.data, Path(scratch))
        program, pread, clients, folder, outputs = (path.resolve() for path in paths)
        bench = Bench(program, pread, clients, folder, outputs, options.scale, options.repeats)
        if options.prepare:
            bench.prepare(job)
        else:
            print(f"timing {job.name}", file=sys.stderr)
            earlier = results.pop(job.name, {})
            results[job.name] = measure(bench, job, earlier if options.keep_peers else {})


def main() -> int:
    options = parse_options()
    jobs = chosen_jobs(options.only.split(","))
    options.data.mkdir(parents=True, exist_ok=True)
    store = options.data / f"results-{options.scale:g}.json"
    results: dict[str, Figures] = json.loads(store.read_text()) if store.exists() else {}
    failed = []
    for job in [] if options.report else jobs:
        try:
            run_job(options, job, results)
        except JobFailure as failure:
            print(f"FAILED {job.name}: {failure}", file=sys.stderr)
            failed.append(job.name)
        if not options.prepare:
            draft = store.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps(results, indent=1))
            draft.replace(store)
    if not options.prepare:
        shown = {job.name: results[job.name] for job in jobs if job.name in results}
        print("\n".join(report.tables(shown).values()), end="")
    if options.fill:
        machine = report.machine(options.program.resolve())
        report.fill(options.fill, report.tables(results) | {"machine": machine})
    if failed:
        print(f"FAILED: {' '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
