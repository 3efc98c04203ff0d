"""The conclusions from a cell's times."""

from collections.abc import Collection
from statistics import geometric_mean

from .stats import Estimate, ratio
from .tool import Json

PEERS = ["torch", "triton", "cub", "leaderboard"]
# Our contenders and the keys of their speed-ups. "vectune" is the export for the cell's state.
SPEEDUPS = {"all_rounder": "all_rounder_speedup", "vectune": "speedup"}


def mean_times_us(cell: Json) -> dict[str, float]:
    return {name: geometric_mean(times) for name, times in cell["times_us"].items()}


def speedup_over(cell: Json, peer: str) -> Estimate | None:
    """The peer's time over vectune's, unless either failed."""
    times = cell["times_us"]
    return ratio(times[peer], times["vectune"]) if {peer, "vectune"} <= times.keys() else None


def fastest_peer(cell: Json, peers: Collection[str]) -> str:
    means = mean_times_us(cell)
    return min((name for name in peers if name in means), key=lambda name: means[name])


def pooled_speedup(
    cells: list[Json], peers: Collection[str], ours: str = "vectune"
) -> Estimate | None:
    """The geometric mean, over each cell's fastest peer, unless a cell lacks either side.

    One observation takes one allocation from each cell.
    """
    if not cells or not all(
        ours in cell["times_us"] and cell["times_us"].keys() & peers for cell in cells
    ):
        return None
    pairs = [
        (cell["times_us"][fastest_peer(cell, peers)], cell["times_us"][ours]) for cell in cells
    ]
    peer, own = (
        [geometric_mean(column) for column in zip(*side, strict=False)]
        for side in zip(*pairs, strict=True)
    )
    return ratio(peer, own)


def conclusions(cell: Json) -> Json:
    """Each ratio is [value, low, high]. Above 1, vectune's header is the faster."""
    times, peer = cell["times_us"], fastest_peer(cell, PEERS)
    found: Json = {"fastest_peer": peer}
    found |= {
        key: ratio(times[peer], times[name]) for name, key in SPEEDUPS.items() if name in times
    }
    ours = times.get("vectune") or times["all_rounder"]
    found |= {name: ratio(times[name], ours) for name in ["twin", "nvrtc"] if name in times}
    if "independent" in times:
        found["independent_speedup"] = ratio(times[peer], times["independent"])
    if {"read", "write", "empty"} <= times.keys():
        parts = zip(times["read"], times["write"], times["empty"], strict=True)
        ceiling = [read + write - empty for read, write, empty in parts]
        found["ceiling_us"] = geometric_mean(ceiling)
        found["ceiling_share"] = ratio(ceiling, ours)
    return found
