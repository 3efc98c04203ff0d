"""The kernel benchmark's plot."""

import math
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from .plan import HELD_OUT, STATES
from .stats import verdict
from .tool import Json

COLUMNS = 3
# A line's colour and marker. Its dtype picks the dashes.
STYLES = [("#0072b2", "o"), ("#e69f00", "s"), ("#009e73", "^")]
DASHES = {"f16": "-", "bf16": "--", "f32": ":"}
OURS = {"all-rounder": "all_rounder_speedup", "for the state": "speedup"}

Line = tuple[str, str, str]  # Its label, the mode of its cells and the key of their speed-up.

PANELS: dict[str, list[Line]] = {
    **{state: [(label, state, key) for label, key in OURS.items()] for state in STATES},
    "held-out chains, all-rounder": [(mode, mode, "all_rounder_speedup") for mode in HELD_OUT],
}


def draw_panel(axes: Any, cells: list[Json], lines: list[Line]) -> None:
    axes.axhline(1, color="#444444", linewidth=1)
    lost = []
    for dtype, dashes in DASHES.items():
        for (label, mode, key), (colour, marker) in zip(lines, STYLES, strict=False):
            own = [c for c in cells if (c["dtype"], c["mode"]) == (dtype, mode) and key in c]
            if not own:
                continue
            sizes = [cell["n"] for cell in own]
            values, lows, highs = zip(*(cell[key] for cell in own), strict=True)
            axes.fill_between(sizes, lows, highs, color=colour, alpha=0.15, linewidth=0)
            style = {"color": colour, "linestyle": dashes, "marker": marker, "markersize": 4}
            axes.plot(sizes, values, label=f"{dtype} {label}", **style)
            lost += [(cell["n"], cell[key][0]) for cell in own if verdict(cell[key]) == "lost"]
    if lost:
        axes.scatter(*zip(*lost, strict=True), s=110, c="none", edgecolors="#cc0000", label="lost")
    axes.set_xscale("log", base=2)
    axes.set_xlabel("elements")
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.4g}×"))
    axes.grid(color="#e8e8e8")
    axes.spines[["top", "right"]].set_visible(False)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, fontsize=8)


def plot_speedups(records: list[Json], path: Path) -> None:
    """A panel for each GPU and state that was measured. The file's suffix picks the format."""
    by_gpu: dict[str, list[Json]] = {}
    for record in records:
        by_gpu.setdefault(record["gpu"], []).extend(record["cells"])
    panels = [
        (f"{gpu}\n{title}", cells, lines)
        for gpu, cells in by_gpu.items()
        for title, lines in PANELS.items()
        if any(cell["mode"] == mode for cell in cells for _, mode, _ in lines)
    ]
    rows = math.ceil(len(panels) / COLUMNS)
    figure = Figure(figsize=(11, 0.5 + 3 * rows), layout="constrained")
    figure.suptitle(
        "Speed-up over the fastest of torch, Triton, CUB and the leaderboard kernel (99.9% bands)"
    )
    for place, (title, cells, lines) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, COLUMNS, place)
        draw_panel(axes, cells, lines)
        axes.set_title(title, fontsize=10)
    # With a fixed salt and no date, the same results give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "vectune"}):
        figure.savefig(path, dpi=130, metadata={"Date": None})
