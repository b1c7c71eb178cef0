"""Counts what the busiest rank sends, receives and holds as ranks are added, each with the same
number of rows. None of it depends on how many cores there are. The counts come from Open MPI's
monitoring layer, so they include the messages inside collective calls."""

import argparse
import json
import shlex
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import report
from bench.datasets import GROUPS, GROUPS_H5, Dataset
from bench.timing import Command, run_once

ROWS_PER_RANK = 30_000
JOBS: list[tuple[str, Dataset, str]] = [
    ("top 10", GROUPS_H5, "topn -k 10 --by v3"),
    ("100 groups", GROUPS, "groupby -g id1 -a sum(v1)"),
    ("one median", GROUPS, "groupby -a median(v3)"),
    ("a group per row", GROUPS, "groupby -g id3,id4,id6 -a sum(v3)"),
    ("sort", GROUPS, "sort --by id4,id3"),
]
SETTINGS = {
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1,monitoring",
    "OMPI_MCA_pml_monitoring_enable": "1",
    "OMPI_MCA_pml_monitoring_enable_output": "3",
}


def traffic(folder: Path) -> dict[str, int]:
    """The most over the ranks, from lines like `E  FROM  TO  N bytes  N msgs sent`."""
    totals: dict[str, Counter[str]] = {
        name: Counter() for name in ("partners", "messages", "sent", "received")
    }
    for profile in folder.glob("*.prof"):
        for words in map(str.split, profile.read_text().splitlines()):
            if words[0] == "E":
                sender, receiver, size, count = words[1], words[2], int(words[3]), int(words[5])
                totals["partners"][sender] += 1
                totals["messages"][sender] += count
                totals["sent"][sender] += size
                totals["received"][receiver] += size
    return {name: max(by_rank.values()) for name, by_rank in totals.items()}


def count_job(program: Path, arguments: list[str], ranks: int, folder: Path) -> dict[str, int]:
    with TemporaryDirectory(prefix="scratch-", dir=folder) as name:
        stats = Path(name, "stats.json")
        outputs = ["-o", f"{name}/result.tsv", "--stats-json", str(stats), "--quiet"]
        settings = SETTINGS | {"OMPI_MCA_pml_monitoring_filename": f"{name}/rank"}
        launch = ["mpirun", "-np", str(ranks), str(program)]
        run_once(Command([*launch, *arguments, *outputs], variables=settings))
        return traffic(Path(name)) | {"peak": json.loads(stats.read_text())["peak_rss_bytes"]}


def row(job: str, ranks: str, counts: dict[str, int]) -> report.Row:
    return {
        "job": job,
        "ranks": ranks,
        "partners": str(counts["partners"]),
        "messages sent": f"{counts['messages']:,}",
        "kB sent": f"{counts['sent'] / 1e3:,.0f}",
        "kB received": f"{counts['received'] / 1e3:,.0f}",
        "peak MB": f"{counts['peak'] / 1e6:.0f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.ranks", description=__doc__)
    add = parser.add_argument
    add("--ranks", default="2,8,32,128")
    add("--only", default="", help="the jobs whose name holds this text")
    add("--data", type=Path, default=Path("build/bench"), help="folder for inputs and results")
    add("--program", type=Path, default=Path("mpimr"))
    add("--fill", type=Path, metavar="PAGE", help="also put the table in docs/scaling.md")
    options = parser.parse_args()
    program, folder = options.program.resolve(), options.data.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    store = folder / "results-ranks.json"
    results = json.loads(store.read_text()) if store.exists() else {}
    for name, table, job in JOBS:
        for ranks in map(int, options.ranks.split(",")) if options.only in name else []:
            print(f"counting {name} on {ranks} ranks", file=sys.stderr)
            path = replace(table, rows=ROWS_PER_RANK * ranks).made_in(folder, program)
            counts = count_job(program, [*shlex.split(job), str(path)], ranks, folder)
            results.setdefault(name, {})[str(ranks)] = counts
            store.write_text(json.dumps(results, indent=1))
    rows = [
        row(name, ranks, results[name][ranks])
        for name, _, _ in JOBS
        for ranks in sorted(results.get(name, {}), key=int)
    ]
    print(report.markdown(rows), end="")
    if options.fill:
        report.fill(options.fill, {"ranks": report.markdown(rows)})


if __name__ == "__main__":
    main()
