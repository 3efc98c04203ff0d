"""The conclusions from a cell's times."""

from statistics import geometric_mean

from .stats import Estimate, ratio, verdict
from .tool import Json

PEERS = ["torch", "triton", "cub", "leaderboard"]


def mean_times_us(cell: Json) -> dict[str, float]:
    return {name: geometric_mean(times) for name, times in cell["times_us"].items()}


def speedup_over(cell: Json, peer: str) -> Estimate | None:
    """The peer's time over vectune's, unless either failed."""
    times = cell["times_us"]
    return ratio(times[peer], times["vectune"]) if {peer, "vectune"} <= times.keys() else None


def conclusions(cell: Json) -> Json:
    """Each ratio is [value, low, high]. Above 1, vectune's header is the faster."""
    times, means = cell["times_us"], mean_times_us(cell)
    peer = min((name for name in PEERS if name in times), key=lambda name: means[name])
    speedup = ratio(times[peer], times["vectune"])
    found: Json = {"fastest_peer": peer, "speedup": speedup, "verdict": verdict(speedup)}
    for name in ["twin", "nvrtc"]:
        if name in times:
            found[name] = ratio(times[name], times["vectune"])
    if "independent" in times:
        found["independent_speedup"] = ratio(times[peer], times["independent"])
    if {"read", "write", "empty"} <= times.keys():
        parts = zip(times["read"], times["write"], times["empty"], strict=True)
        ceiling = [read + write - empty for read, write, empty in parts]
        found["ceiling_us"] = geometric_mean(ceiling)
        found["ceiling_share"] = ratio(ceiling, times["vectune"])
    return found
