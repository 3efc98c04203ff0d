"""The leaderboard benchmark as Markdown."""

from .markdown import interval, microseconds, preamble, table
from .peer_tables import TARGET_HEADS, at_least, no_slower, peer_times
from .stats import Estimate, ratio, verdict
from .summary import mean_times_us, speedup_over
from .tool import Json

PEERS = {"torch": "torch", "leaderboard": "the usual entry", "cub": "CUB"}
ADD_SPEEDUP = 1.003
MOST_HOST_SHARE = 0.6


def host_share(ranked: Json) -> Estimate | None:
    """The submission's host time over torch's."""
    host = ranked["host_us"]
    return ratio(host["vectune"], host["torch"]) if {"vectune", "torch"} <= host.keys() else None


def ranked_targets(title: str, ranked: Json) -> list[list[str]]:
    speedup, share = speedup_over(ranked, "torch"), host_share(ranked)
    if speedup is None or share is None:
        return [[f"Ranked, {title} beats torch", "–", "Not measured"]]
    beats = {"won": "Met", "tied": "**Missed**, within the interval", "lost": "**Missed**"}
    lean = "Met" if share[0] <= MOST_HOST_SHARE else "**Missed**"
    return [
        [f"Ranked, {title} beats torch", interval(speedup), beats[verdict(speedup)]],
        [f"Ranked, it takes at most {MOST_HOST_SHARE} of torch's host time", interval(share), lean],
    ]


def host_times(cells: list[Json]) -> str:
    rows = []
    for cell in cells:
        means = mean_times_us({"times_us": cell["host_us"]})
        shown = [microseconds(means.get(name)) for name in ["vectune", *PEERS]]
        rows.append([cell["title"], *shown, interval(host_share(cell))])
    return table(["Op", "vectune", *PEERS.values(), "vectune's over torch's"], rows)


def targets(cell: Json) -> list[list[str]]:
    title, sizes = cell["title"], ", ".join(map(str, cell["checked_sizes"]))
    result = "Met" if "vectune" in cell["times_us"] else "**Missed**"
    rows = [[f"{title} passes the board's check", f"Sizes {sizes}", result]]
    if cell["op"] == "add":
        for peer in ["torch", "leaderboard"]:
            target = f"{title} is {ADD_SPEEDUP - 1:.1%} faster than {PEERS[peer]}"
            rows.append(at_least(target, speedup_over(cell, peer), ADD_SPEEDUP))
        if "ranked" in cell:
            rows += ranked_targets(title, cell["ranked"])
    else:
        for peer in ["torch", "cub"]:
            target = f"{title} is no slower than {PEERS[peer]}"
            rows.append(no_slower(target, [speedup_over(cell, peer)]))
    return rows


def board_report(record: Json) -> str:
    blocks = preamble(record, "GPU MODE submissions")
    if cells := record["cells"]:
        blocks.append(table(TARGET_HEADS, [row for cell in cells for row in targets(cell)]))
        blocks += ["### Benchmark mode", *peer_times(cells, PEERS)]
    if ranked := [cell | cell["ranked"] for cell in cells if "ranked" in cell]:
        blocks += ["### Ranked mode", *peer_times(ranked, PEERS)]
        blocks += ["The host's time for a call, in µs:", host_times(ranked)]
    return "\n\n".join(blocks)
