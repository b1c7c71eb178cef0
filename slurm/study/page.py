"""index.html: the study's set-up, figures and tables on one page."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable
from html import escape
from statistics import median

from study.plan import Study
from study.plots import PLOTS
from study.results import Run, Sample, Series

STYLE = """
body { font: 16px/1.5 Georgia, serif; color: #222; background: #fff; max-width: 52rem;
       margin: 2rem auto; padding: 0 1rem; }
h1, h2, table { font-family: Helvetica, Arial, sans-serif; }
h2 { font-size: 1.15rem; margin-top: 2.2rem; }
code { font-size: .9em; overflow-wrap: anywhere; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1.2rem; }
dt { color: #555; } dd { margin: 0; }
figure { margin: 1.8rem 0; text-align: center; break-inside: avoid; }
img { width: 100%; } img.single { width: 50%; min-width: 18rem; }
figcaption, .note { font-size: .9rem; text-align: left; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: .78rem;
        border-top: 2px solid #222; border-bottom: 2px solid #222; }
th { border-bottom: 1px solid #222; vertical-align: bottom; }
th, td { padding: .25rem .4rem; text-align: right; white-space: nowrap; }
"""


def size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} TB"


def table_row(series: Series, sample: Sample) -> dict[str, str]:
    def ratio(measure: Callable[[Sample, Run], float | None], form: str) -> str:
        values = [value for run in sample.runs if (value := measure(sample, run)) is not None]
        return format(median(values), form) if values else "–"

    times = [run.seconds for run in sample.runs]
    stats = sample.runs[0].stats
    return {
        "ranks": f"{'† ' * sample.is_oversubscribed}{sample.ranks}",
        "nodes": str(stats["nodes"]),
        "rows": f"{stats['rows_read']:,}",
        "time (s)": f"{median(times):.3f}",
        "range (s)": f"{min(times):.3f}–{max(times):.3f}",
        "speed-up": ratio(series.speedup, ".2f"),
        "efficiency": ratio(series.efficiency, ".0%"),
        **(
            {"serial fraction": ratio(series.serial_fraction, ".3f")}
            if series.mode == "strong"
            else {}
        ),
        "shuffled": size(stats["shuffle_bytes"]),
        "peak per rank": size(max(run.stats["peak_rss_bytes"] for run in sample.runs)),
    }


def table(series: Series) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    rows = [table_row(series, sample) for sample in series.samples]
    lines = line("th", rows[0]) + "".join(line("td", row.values()) for row in rows)
    is_marked = any(sample.is_oversubscribed for sample in series.samples)
    return (
        f"<h2>{series.mode.title()} scaling</h2>\n"
        + f'<div class="scroll"><table>\n{lines}</table></div>\n'
        + '<p class="note">† More ranks than cores.</p>\n' * is_marked
    )


def set_up(study: Study, samples: list[Sample]) -> str:
    def distinct(values: Iterable[str]) -> str:
        return escape("; ".join(dict.fromkeys(values)))

    def code(words: list[str]) -> str:
        return f"<code>{escape(shlex.join(words))}</code>"

    facts = {"job": code(["mpimr", *study.job])}
    if study.rows:
        gen = ["mpimr", "gen", *study.gen, "--rows", str(study.rows), "-o", f"data.{study.suffix}"]
        facts["input"] = code(gen)
    elif study.inputs:
        more = len(study.inputs) - 3
        facts["input"] = code(study.inputs[:3]) + f" and {more} more" * (more > 0)
    facts["repeats"] = f"{study.repeats} at each point, after one run to warm the caches"
    facts["answers"] = "identical in all runs on the same input (SHA-256)"
    for name in samples[0].machine:
        facts[name] = distinct(sample.machine[name] for sample in samples)
    facts["cores"] = f"up to {max(int(sample.machine['cores']) for sample in samples)}"
    stats = [run.stats for sample in samples for run in sample.runs]
    facts["mpimr"] = distinct(f"{x['version']}, {x['kernel']} kernels" for x in stats)
    return "".join(f"<dt>{escape(name)}</dt><dd>{text}</dd>\n" for name, text in facts.items())


def page(study: Study, all_series: list[Series]) -> str:
    figures = ""
    for number, plot in enumerate(PLOTS, 1):
        is_single = min(len(plot.modes), len(all_series)) == 1
        figures += (
            f'<figure><img src="{plot.name}.svg" alt="{plot.title} by rank count"'
            + ' class="single"' * is_single
            + f">\n<figcaption><b>Figure {number}. {plot.title}.</b> {escape(plot.caption)}"
            + "</figcaption></figure>\n"
        )
    return f"""<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>mpimr scaling study</title>
<style>{STYLE}</style>
<h1>mpimr scaling study</h1>
<dl>
{set_up(study, [sample for series in all_series for sample in series.samples])}</dl>
{"".join(map(table, all_series))}
<h2>Figures</h2>
<p>Points are medians, and bars span the least and the greatest repeat. Where there are more ranks
than cores, the ground is shaded, the points are hollow, and no speed-up is given.
Every run is in <a href="scaling.csv">scaling.csv</a>, and its phases are in
<a href="phases.csv">phases.csv</a>.</p>
{figures}</html>
"""
