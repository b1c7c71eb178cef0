"""The study's figures: a panel for each mode, sized for the width of a journal's page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, Optional

import matplotlib
from matplotlib import ticker
from matplotlib.figure import Figure

from study.results import Run, Sample, Series, phase_seconds

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#999999"]
MARKERS = "osD^vP*X"
PANEL_INCHES = (3.5, 2.9)
STYLE = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "svg.hashsalt": "mpimr",
}
# A phase with less of the time than this has no imbalance worth a line.
SMALL_SHARE = 0.05
CROWDED = "more ranks than cores"

Measure = Callable[[Sample, Run], Optional[float]]


def rank_axis(axes: Any, series: Series) -> None:
    ranks = [sample.ranks for sample in series.samples]
    axes.set_xscale("log", base=2)
    axes.set_xticks(ranks, [str(count) for count in ranks], rotation=45 if len(ranks) > 8 else 0)
    axes.set_xlim(ranks[0] / 1.3, ranks[-1] * 1.3)
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    crowded = [sample.ranks for sample in series.samples if sample.is_oversubscribed]
    if crowded:
        edge = (crowded[0] * max((n for n in ranks if n < crowded[0]), default=ranks[0] / 2)) ** 0.5
        axes.axvspan(edge, ranks[-1] * 1.3, color="#f2f2f2", zorder=0, label=CROWDED)


def log_axis(axes: Any) -> None:
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    low, high = min(low, high / 2.5), max(high, low * 1.5)
    axes.set_ylim(low, high)
    steps = (1, 1.5, 2, 3, 5, 7) if high / low < 12 else (1, 2, 5) if high / low < 300 else (1,)
    axes.yaxis.set_major_locator(ticker.LogLocator(subs=steps))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(ticker.NullFormatter())


def zero_axis(axes: Any) -> None:
    low, high = axes.get_ylim()
    axes.set_ylim(low if axes.dataLim.y0 < 0 else 0, max(high, 0) * 1.1)


def draw(axes: Any, series: Series, measure: Measure, label: str, style: int = 0) -> None:
    """The median, with a bar from the least to the greatest repeat. Hollow past the cores."""
    colour, marker = COLOURS[style % len(COLOURS)], MARKERS[style % len(MARKERS)]
    line = []
    for sample in series.samples:
        if values := [value for run in sample.runs if (value := measure(sample, run)) is not None]:
            middle = median(values)
            spread = [[middle - min(values)], [max(values) - middle]]
            face = "white" if sample.is_oversubscribed else colour
            looks = {"color": colour, "mfc": face, "ms": 4.5, "capsize": 2.5, "elinewidth": 0.8}
            axes.errorbar(sample.ranks, middle, spread, marker=marker, zorder=3, **looks)
            line.append((sample.ranks, middle, sample.is_oversubscribed))
    axes.plot([x for x, _, _ in line], [y for _, y, _ in line], ":", color=colour, lw=1)
    solid = [(x, y) for x, y, is_crowded in line if not is_crowded]
    looks = {"color": colour, "lw": 1.3, "marker": marker, "ms": 4.5}
    axes.plot([x for x, _ in solid], [y for _, y in solid], label=label, **looks)


def draw_ideal(axes: Any, series: Series, ideal: Callable[[float], float]) -> None:
    """`ideal` takes the ranks as a multiple of the base's."""
    ranks = [sample.ranks for sample in series.samples if not sample.is_oversubscribed]
    values = [ideal(count / series.base.ranks) for count in ranks]
    axes.plot(ranks, values, "--", color="#444444", lw=0.9, label="ideal")


def time_panel(axes: Any, series: Series) -> None:
    rank_axis(axes, series)
    draw(axes, series, lambda _, run: run.seconds, "job")
    draw(axes, series, lambda _, run: run.wall_seconds, "with launch", 1)
    base = series.base.typical(lambda run: run.seconds)
    draw_ideal(axes, series, lambda times: base / times if series.mode == "strong" else base)
    (log_axis if series.mode == "strong" else zero_axis)(axes)


def speedup_panel(axes: Any, series: Series) -> None:
    rank_axis(axes, series)
    draw(axes, series, series.speedup, "measured")
    draw_ideal(axes, series, lambda times: times)
    log_axis(axes)


def efficiency_panel(axes: Any, series: Series) -> None:
    rank_axis(axes, series)
    draw(axes, series, series.efficiency, "measured")
    draw_ideal(axes, series, lambda _: 1)
    zero_axis(axes)
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))


def serial_panel(axes: Any, series: Series) -> None:
    rank_axis(axes, series)
    draw(axes, series, series.serial_fraction, "measured")
    zero_axis(axes)


def mean_phase(sample: Sample, name: str) -> float:
    return sample.typical(lambda run: phase_seconds(run, name, "mean"))


def phases_panel(axes: Any, series: Series) -> None:
    places = range(len(series.samples))
    tops = [0.0 for _ in places]
    for style, name in enumerate(series.phase_names()):
        heights = [mean_phase(sample, name) for sample in series.samples]
        if any(heights):
            axes.bar(places, heights, 0.65, tops, color=COLOURS[style % len(COLOURS)], label=name)
        tops = [top + height for top, height in zip(tops, heights)]
    if crowded := [at for at, sample in enumerate(series.samples) if sample.is_oversubscribed]:
        axes.axvspan(crowded[0] - 0.5, len(places) - 0.5, color="#f2f2f2", zorder=0, label=CROWDED)
    axes.set_xticks(places, [str(sample.ranks) for sample in series.samples])
    axes.set_xlim(-0.5, len(places) - 0.5)
    axes.set_ylim(0, max(tops) * 1.08)
    axes.grid(False, axis="x")


def imbalance(name: str) -> Measure:
    def measure(_: Sample, run: Run) -> float | None:
        mean = phase_seconds(run, name, "mean")
        return phase_seconds(run, name, "max") / mean if mean else None

    return measure


def imbalance_panel(axes: Any, series: Series) -> None:
    rank_axis(axes, series)
    for style, name in enumerate(series.phase_names()):
        shares = (mean_phase(x, name) / x.typical(lambda run: run.seconds) for x in series.samples)
        # Waiting is the effect of imbalance in the other phases.
        if name != "wait" and max(shares) >= SMALL_SHARE:
            draw(axes, series, imbalance(name), name, style)
    axes.axhline(1, ls="--", color="#444444", lw=0.9, label="ideal")
    high = max(axes.get_ylim()[1], 1.2)
    axes.set_ylim(1 - (high - 1) / 15, high)


def shuffle_panel(axes: Any, series: Series) -> None:
    rank_axis(axes, series)
    draw(axes, series, lambda _, run: run.stats["shuffle_bytes"], "all ranks")
    draw(axes, series, lambda x, run: run.stats["shuffle_bytes"] / x.ranks, "per rank", 1)
    axes.set_ylim(0, max(axes.get_ylim()[1], 10))
    axes.yaxis.set_major_formatter(ticker.EngFormatter("B"))


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    axis: str
    panel: Callable[[Any, Series], None]
    caption: str
    modes: tuple[str, ...] = ("strong", "weak")


PLOTS = [
    Plot(
        "time",
        "Time",
        "time (s)",
        time_panel,
        "The job as mpimr times it, and the whole launch with MPI's start-up. "
        "All ratios below use the former.",
    ),
    Plot(
        "speedup",
        "Speed-up",
        "speed-up",
        speedup_panel,
        "Rows per second, over the median at the fewest ranks. "
        "For weak scaling this is the scaled speed-up.",
    ),
    Plot("efficiency", "Efficiency", "efficiency", efficiency_panel, "Speed-up over the ideal."),
    Plot(
        "phases",
        "Time per phase",
        "time (s)",
        phases_panel,
        "Each phase's mean over the ranks, as the median of the repeats.",
    ),
    Plot(
        "imbalance",
        "Imbalance",
        "slowest rank / mean",
        imbalance_panel,
        f"The slowest rank's time over the mean, in phases over {SMALL_SHARE:.0%} of the job.",
    ),
    Plot(
        "shuffle",
        "Bytes shuffled",
        "bytes shuffled",
        shuffle_panel,
        "What the ranks sent to one another to bring rows or groups together.",
    ),
    Plot(
        "karp-flatt",
        "Serial fraction",
        "Karp–Flatt serial fraction",
        serial_panel,
        "(1/S − 1/p) / (1 − 1/p), for a speed-up S on p times the fewest ranks. "
        "A level line points to serial work, and a rising one to the cost of communication.",
        ("strong",),
    ),
]


def panel_title(series: Series) -> str:
    last = series.samples[-1]
    rows = last.runs[0].stats["rows_read"] / (last.ranks if series.mode == "weak" else 1)
    amount = ticker.EngFormatter(sep="")(float(f"{rows:.3g}"))
    return f"{series.mode.title()} scaling, {amount} rows" + " per rank" * (series.mode == "weak")


def write_plot(path: Path, plot: Plot, all_series: list[Series]) -> None:
    shown = [series for series in all_series if series.mode in plot.modes]
    width, height = PANEL_INCHES
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(width * len(shown), height))
        legend = {}
        for axes, series in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown):
            plot.panel(axes, series)
            axes.set(title=panel_title(series), xlabel="MPI ranks", ylabel=plot.axis)
            legend.update({label: mark for mark, label in zip(*axes.get_legend_handles_labels())})
        labels = sorted(legend, key=lambda label: label == CROWDED)
        figure.tight_layout(w_pad=2)
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0.03), "ncol": 4 * len(shown) - 1}
        figure.legend([legend[label] for label in labels], labels, **place)
        figure.savefig(path, bbox_inches="tight", metadata={"Date": None})
