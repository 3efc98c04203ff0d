"""The kernel benchmark as Markdown."""

from .kernel_overview import overview
from .markdown import interval, marked, microseconds, preamble, size_name, table
from .plan import HELD_OUT, STATES
from .stats import ratio
from .summary import PEERS, SPEEDUPS, mean_times_us
from .tool import Json

OURS = {"all_rounder": "All-rounder", "vectune": "For the state"}
NAMES = {"torch": "torch", "triton": "Triton", "cub": "CUB", "leaderboard": "Leaderboard"}
VIEWS = {"all": "a, b and c", "a": "a", "b": "b", "c": "c"}


def times(cells: list[Json]) -> str:
    ours = [name for name in OURS if any(name in cell["times_us"] for cell in cells)]
    rows = []
    for cell in cells:
        means = mean_times_us(cell)
        shown = [microseconds(means.get(name)) for name in [*ours, *PEERS]]
        speedups = [marked(cell.get(SPEEDUPS[name])) for name in ours]
        twin = f"{cell['twin'][0]:.4f}" if "twin" in cell else "–"
        rows.append([cell["dtype"], size_name(cell["n"]), *shown, *speedups, twin])
    heads = [*(OURS[name] for name in ours), *(NAMES[peer] for peer in PEERS)]
    heads += [f"Speed-up, {OURS[name].lower()}" for name in ours]
    return table(["Type", "N", *heads, "Twin"], rows)


def origins(cells: list[Json]) -> list[str]:
    rows = [
        [c["dtype"], size_name(c["n"]), marked(c.get("speedup")), marked(c["independent_speedup"])]
        for c in cells
        if "independent_speedup" in c
    ]
    heads = ["Type", "N", "Warm", "Warm, no dependent launch"]
    return ["### What is left of each speed-up", table(heads, rows)] if rows else []


def ceilings(cells: list[Json]) -> list[str]:
    rows = []
    for cell in (cell for cell in cells if "ceiling_us" in cell):
        means = mean_times_us(cell) | {"ceiling": cell["ceiling_us"]}
        shown = [
            microseconds(means.get(k)) for k in ["read", "write", "empty", "ceiling", "vectune"]
        ]
        peer_share = means["ceiling"] / means[cell["fastest_peer"]]
        shares = [f"{cell['ceiling_share'][0]:.1%}", f"{peer_share:.1%}"]
        rows.append([cell["dtype"], size_name(cell["n"]), *shown, *shares])
    heads = ["Type", "N", "Read", "Write", "Empty", "Ceiling", "vectune", "Reached", "By a peer"]
    return (
        ["### The ceiling: read + write − empty, cold, in µs", table(heads, rows)] if rows else []
    )


def views(races: list[Json]) -> list[str]:
    rows = []
    for race in races:
        measured, means = race["times_us"], mean_times_us(race)
        for view, moved in {"aligned": "nothing", **VIEWS}.items():
            row = [race["dtype"], size_name(race["n"]), moved]
            for name in ["vectune", "torch"]:
                own, aligned = measured.get(f"{name}/{view}"), measured.get(f"{name}/aligned")
                cost = ratio(own, aligned) if own and aligned and view in VIEWS else None
                row += [microseconds(means.get(f"{name}/{view}")), interval(cost)]
            rows.append(row)
    heads = ["Type", "N", "Offset", "vectune µs", "Over aligned", "torch µs", "Over aligned"]
    return ["### Views offset by one element, cold", table(heads, rows)] if rows else []


def compilers(cells: list[Json]) -> list[str]:
    rows = [[c["dtype"], size_name(c["n"]), interval(c["nvrtc"])] for c in cells if "nvrtc" in c]
    heads = ["Type", "N", "NVRTC's time over nvcc's"]
    return ["### The bare kernel against the header, cold", table(heads, rows)] if rows else []


def kernel_report(record: Json) -> str:
    cells = [cell for cell in record["cells"] if cell["mode"] in [*STATES, *HELD_OUT]]
    blocks = preamble(record, "Kernels") + overview(cells)
    for mode in [*STATES, *HELD_OUT]:
        if own := [cell for cell in cells if cell["mode"] == mode]:
            blocks += [f"### `{mode}`, in µs", times(own)]
    blocks += [*origins(cells), *ceilings(cells), *views(record["views"]), *compilers(cells)]
    return "\n\n".join(blocks)
