#!/usr/bin/env python3
"""usage: run.py FOLDER. Runs the built examples, and sets their output against Python's."""

import csv
import random
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.launch import ROOT, launch, on_ranks

EMPLOYEES = ROOT / "data/employees.csv"
STAFF = list(csv.DictReader(EMPLOYEES.read_text().splitlines()))


def lines(pairs):
    return "".join(f"{key}\t{value}\n" for key, value in pairs)


def wordcount(run, folder, ranks):
    words = random.Random(1).choices([f"w{n}" for n in range(3000)] + ["naïve", "a,b"], k=200_000)
    (folder / "long.txt").write_text(
        "\n".join(" ".join(words[at : at + 9]) for at in range(0, len(words), 9))
    )
    (folder / "short.txt").write_text('  to be,\tor  not\r\n\r\nto "be"\r\n')
    counts = Counter([*words, "to", "be,", "or", "not", "to", '"be"'])
    printed = run("long.txt", "short.txt")
    assert list(csv.reader(printed.splitlines(), delimiter="\t")) == [
        [word, str(count)] for word, count in sorted(counts.items())
    ]


def department_sums(run, folder, ranks):
    totals = Counter()
    for row in STAFF:
        totals[row["deptno"]] += int(row["sal"])
    assert run(str(EMPLOYEES), "out/") == ""
    parts = sorted(folder.glob("out/part-r-*"))
    assert "".join(part.read_text() for part in parts) == lines(sorted(totals.items()))
    assert (folder / "out/_SUCCESS").exists()


def top_salaries(run, folder, ranks):
    best = sorted(STAFF, key=lambda row: -int(row["sal"]))[:3]
    assert run(str(EMPLOYEES)) == lines((row["ename"], row["sal"]) for row in best)


def in_situ(run, folder, ranks):
    places = [(rank, i) for rank in range(ranks) for i in range(10000)]
    state = {(rank, i): ((i * 7919 + rank * 104729) % 10007 + rank, 0.0) for rank, i in places}
    expected = ""
    for step in 1, 2, 3:
        for place, (position, velocity) in state.items():
            swung = velocity - 0.5 * position
            state[place] = (position + 0.5 * swung, swung)
        rank, i = max(places, key=lambda place: abs(state[place][1]))
        expected += f"step {step}: speed {abs(state[rank, i][1]):g}, particle {i} of rank {rank}\n"
    assert run() == expected


def check(example, programs, ranks):
    with TemporaryDirectory() as name:

        def run(*arguments):
            command = [*on_ranks(programs / example.__name__, ranks), *arguments]
            status, stdout, stderr = launch(command, Path(name))
            assert (status, stderr) == (0, ""), f"{command}: exit status {status}\n{stderr}"
            return stdout

        example(run, Path(name), ranks)


def main():
    examples = [department_sums, in_situ, top_salaries, wordcount]
    assert [x.__name__ for x in examples] == sorted(x.stem for x in ROOT.glob("examples/*.c"))
    for example in examples:
        for ranks in 1, 3:
            check(example, Path(sys.argv[1]).resolve(), ranks)
    print(f"{len(examples)} examples passed")


if __name__ == "__main__":
    main()
