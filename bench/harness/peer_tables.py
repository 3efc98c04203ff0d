"""Tables that set vectune against each peer in turn, and against targets."""

from collections.abc import Mapping, Sequence

from .markdown import interval, marked, microseconds, size_name, table
from .stats import Estimate, verdict
from .summary import mean_times_us, speedup_over
from .tool import Json

CELL_HEADS = ["Op", "Type", "N"]
TARGET_HEADS = ["Target", "Measured", "Result"]


def cell_words(cell: Json) -> list[str]:
    return [cell["title"], cell["dtype"], size_name(cell["n"])]


def peer_times(cells: Sequence[Json], peers: Mapping[str, str]) -> list[str]:
    rows = []
    for cell in cells:
        means, twin = mean_times_us(cell), speedup_over(cell, "twin")
        shown = [microseconds(means.get(name)) for name in ["vectune", *peers]]
        speedups = [marked(speedup_over(cell, peer)) for peer in peers]
        rows.append([*cell_words(cell), *shown, *speedups, interval(twin)])
    over = [f"Over {name}" for name in peers.values()]
    blocks = [
        "Times are in µs. A speed-up is the peer's time over vectune's, with a paired 99.9% "
        "interval. The twin is vectune entered again.",
        table([*CELL_HEADS, "vectune", *peers.values(), *over, "Twin"], rows),
    ]
    doubts = {
        "A stale winner ran for": [cell for cell in cells if cell.get("stale")],
        "A neighbour's config ran for": [cell for cell in cells if cell.get("match") == "nearest"],
    }
    for doubt, own in doubts.items():
        if own:
            blocks.append(f"**{doubt}** {'; '.join(', '.join(cell_words(c)) for c in own)}.")
    return blocks


def at_least(target: str, speedup: Estimate | None, least: float) -> list[str]:
    if speedup is None:
        return [target, "–", "Not measured"]
    value, low, high = speedup
    result = "Met" if value >= least else "**Missed**"
    return [target, interval(speedup), result + (", within the interval" * (low < least <= high))]


def no_slower(target: str, speedups: Sequence[Estimate | None]) -> list[str]:
    """A tie meets it."""
    words = [verdict(speedup) for speedup in speedups if speedup]
    counts = ", ".join(f"{words.count(word)} {word}" for word in ["won", "tied", "lost"])
    if "lost" in words:
        return [target, counts, "**Missed**"]
    return [target, counts, "Met" if len(words) == len(speedups) else "Not all measured"]
