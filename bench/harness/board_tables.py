"""The leaderboard benchmark as Markdown."""

from .markdown import preamble, table
from .peer_tables import TARGET_HEADS, at_least, no_slower, peer_times
from .summary import speedup_over
from .tool import Json

PEERS = {"torch": "torch", "leaderboard": "the usual entry", "cub": "CUB"}
ADD_SPEEDUP = 1.003


def targets(cell: Json) -> list[list[str]]:
    title, sizes = cell["title"], ", ".join(map(str, cell["checked_sizes"]))
    result = "Met" if "vectune" in cell["times_us"] else "**Missed**"
    rows = [[f"{title} passes the board's check", f"Sizes {sizes}", result]]
    if cell["op"] == "add":
        for peer in ["torch", "leaderboard"]:
            target = f"{title} is {ADD_SPEEDUP - 1:.1%} faster than {PEERS[peer]}"
            rows.append(at_least(target, speedup_over(cell, peer), ADD_SPEEDUP))
    else:
        for peer in ["torch", "cub"]:
            target = f"{title} is no slower than {PEERS[peer]}"
            rows.append(no_slower(target, [speedup_over(cell, peer)]))
    return rows


def board_report(record: Json) -> str:
    blocks = preamble(record, "GPU MODE submissions")
    if cells := record["cells"]:
        blocks.append(table(TARGET_HEADS, [row for cell in cells for row in targets(cell)]))
        blocks += peer_times(cells, PEERS)
    return "\n\n".join(blocks)
