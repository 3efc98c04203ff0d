"""The kernel benchmark's plot."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from .tool import Json

STYLES = {"f16": ("#0072b2", "o"), "bf16": ("#e69f00", "s"), "f32": ("#009e73", "^")}
TITLES = {"cold": "cold L2", "warm": "warm, back to back"}


def draw_panel(axes: Any, cells: list[Json]) -> None:
    axes.axhline(1, color="#444444", linewidth=1)
    for dtype, (colour, marker) in STYLES.items():
        if not (own := [cell for cell in cells if cell["dtype"] == dtype]):
            continue
        sizes = [cell["n"] for cell in own]
        values, lows, highs = zip(*(cell["speedup"] for cell in own), strict=True)
        axes.fill_between(sizes, lows, highs, color=colour, alpha=0.15, linewidth=0)
        axes.plot(sizes, values, color=colour, marker=marker, markersize=4, label=dtype)
    if lost := [(cell["n"], cell["speedup"][0]) for cell in cells if cell["verdict"] == "lost"]:
        axes.scatter(*zip(*lost, strict=True), s=110, c="none", edgecolors="#cc0000", label="lost")
    axes.set_xscale("log", base=2)
    axes.set_xlabel("elements")
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.4g}×"))
    axes.grid(color="#e8e8e8")
    axes.spines[["top", "right"]].set_visible(False)
    if cells:
        axes.legend(frameon=False)


def plot_speedups(records: list[Json], path: Path) -> None:
    """A row for each record. The file's suffix picks the format."""
    figure = Figure(figsize=(9.5, 0.5 + 3.1 * len(records)), layout="constrained")
    figure.suptitle(
        "Speed-up over the fastest of torch, Triton, CUB and the leaderboard kernel (99.9% bands)"
    )
    for row, record in zip(figure.subplots(len(records), 2, squeeze=False), records, strict=True):
        for axes, (mode, title) in zip(row, TITLES.items(), strict=True):
            draw_panel(axes, [cell for cell in record["cells"] if cell["mode"] == mode])
            axes.set_title(f"{record['gpu']}, {title}", fontsize=10)
    # With a fixed salt and no date, the same results give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "vectune"}):
        figure.savefig(path, dpi=130, metadata={"Date": None})
