"""The kernel benchmark's conclusions, in a screen."""

from collections import Counter
from statistics import geometric_mean

from .markdown import interval, size_name, table
from .plan import ALL_ROUND_STATES, HELD_OUT, STATES
from .stats import verdict
from .tool import Json

HEADS = ["Cells", "Geometric mean", "Worst cell", "Won", "Tied", "Lost"]


def mean_rows(cells: list[Json], key: str, groups: dict[str, list[str]]) -> list[list[object]]:
    """A row for each dtype and each named group of modes that has the speed-up `key`."""
    rows: list[list[object]] = []
    for dtype in dict.fromkeys(cell["dtype"] for cell in cells):
        for name, modes in groups.items():
            own = [c for c in cells if c["dtype"] == dtype and c["mode"] in modes and key in c]
            if not own:
                continue
            worst = min(own, key=lambda cell: cell[key][0])
            place = f"{worst['mode']} " * (len(modes) > 1) + size_name(worst["n"])
            mean = geometric_mean(cell[key][0] for cell in own)
            counts = Counter(verdict(cell[key]) for cell in own)
            rows.append(
                [dtype, name, len(own), f"{mean:.3f}", f"{interval(worst[key])} at {place}"]
                + [counts[word] for word in ["won", "tied", "lost"]]
            )
    return rows


def overview(cells: list[Json]) -> list[str]:
    scored = [cell for cell in cells if cell.get("scored", True)]
    states = {state: [state] for state in STATES}
    all_round = {f"**{', '.join(ALL_ROUND_STATES)}**": ALL_ROUND_STATES} | states
    held_out = {"**All three**": HELD_OUT} | {chain: [chain] for chain in HELD_OUT}
    blocks = [
        "Speed-up is the fastest peer's time over vectune's, with a paired 99.9% interval.",
    ]
    for title, head, key, groups in [
        ("The all-rounder", "State", "all_rounder_speedup", all_round),
        ("The all-rounder in the held-out chains", "Chain", "all_rounder_speedup", held_out),
        ("The export for each state, in that state", "State", "speedup", states),
    ]:
        if rows := mean_rows(scored, key, groups):
            blocks += [f"{title}:", table(["Type", head, *HEADS], rows)]
    for cell in cells:
        if "ceiling_share" in cell:
            where = f"{cell['dtype']} at {size_name(cell['n'])}"
            blocks.append(f"Cold, {where} reaches {cell['ceiling_share'][0]:.1%} of the ceiling.")
    twins = [verdict(cell["twin"]) for cell in cells if "twin" in cell]
    blocks.append(
        "The twin, vectune's kernel entered again, fell outside its interval in "
        f"{len(twins) - twins.count('tied')} of {len(twins)} cells."
    )
    if stale := sum(cell.get("stale", False) for cell in cells):
        blocks.append(f"**{stale} cells ran a stale winner.**")
    return blocks
