"""The kernel benchmark as Markdown."""

from collections import Counter
from statistics import geometric_mean

from .markdown import interval, marked, microseconds, preamble, size_name, table
from .stats import ratio, verdict
from .summary import PEERS, mean_times_us
from .tool import Json

NAMES = {"torch": "torch", "triton": "Triton", "cub": "CUB", "leaderboard": "Leaderboard"}
VIEWS = {"all": "a, b and c", "a": "a", "b": "b", "c": "c"}


def label(cell: Json) -> str:
    return f"{cell['dtype']} {cell['mode']} {size_name(cell['n'])}"


def overview(cells: list[Json]) -> list[str]:
    dtypes = list(dict.fromkeys(cell["dtype"] for cell in cells))
    rows = []
    for mode in ["cold", "warm"]:
        if not (own := [cell for cell in cells if cell["mode"] == mode]):
            continue
        groups = [own, *([cell for cell in own if cell["dtype"] == dtype] for dtype in dtypes)]
        means = [
            f"{geometric_mean(cell['speedup'][0] for cell in group):.3f}" if group else "–"
            for group in groups
        ]
        counts = Counter(cell["verdict"] for cell in own)
        rows.append([mode, *means, counts["won"], counts["tied"], counts["lost"]])

    def listed(chosen: list[Json]) -> str:
        named = (f"{label(c)} ({c['speedup'][0]:.4f}, {NAMES[c['fastest_peer']]})" for c in chosen)
        return "; ".join(named) or "none"

    lost = [cell for cell in cells if cell["verdict"] == "lost"]
    behind = [cell for cell in cells if cell["verdict"] == "tied" and cell["speedup"][0] < 1]
    twins = [cell["twin"] for cell in cells if "twin" in cell]
    untied = sum(verdict(twin) != "tied" for twin in twins)
    blocks = [
        "Speed-up is the fastest peer's time over vectune's, with a paired 99.9% interval. "
        "Its geometric means:",
        table(["Cache", "All", *dtypes, "Won", "Tied", "Lost"], rows),
        f"**Lost:** {listed(lost)}.",
        f"Behind, but within the interval: {listed(behind)}.",
        f"The twin, vectune's kernel entered again, fell outside its interval in {untied} of "
        f"{len(twins)} cells.",
    ]
    if stale := sum(cell.get("stale", False) for cell in cells):
        blocks.append(f"**{stale} cells ran a stale winner.**")
    return blocks


def times(cells: list[Json]) -> str:
    rows = []
    for cell in cells:
        means = mean_times_us(cell)
        shown = [microseconds(means.get(name)) for name in ["vectune", *PEERS]]
        twin = f"{cell['twin'][0]:.4f}" if "twin" in cell else "–"
        rows.append([cell["dtype"], size_name(cell["n"]), *shown, marked(cell["speedup"]), twin])
    return table(
        ["Type", "N", "vectune", *(NAMES[peer] for peer in PEERS), "Speed-up", "Twin"], rows
    )


def origins(cells: list[Json]) -> list[str]:
    found = {(cell["dtype"], cell["n"], cell["mode"]): cell for cell in cells}
    columns = [
        ("cold", "speedup"),
        ("read_flush", "speedup"),
        ("warm", "speedup"),
        ("warm", "independent_speedup"),
    ]
    rows = [
        [
            dtype,
            size_name(n),
            *(marked(found.get((dtype, n, m), {}).get(key)) for m, key in columns),
        ]
        for dtype, n, mode in found
        if mode == "read_flush"
    ]
    heads = ["Type", "N", "Cold", "Flushed by reading", "Warm", "Warm, no dependent launch"]
    return ["### What is left of each speed-up", table(heads, rows)] if rows else []


def ceilings(cells: list[Json]) -> list[str]:
    rows = []
    for cell in (cell for cell in cells if "ceiling_us" in cell):
        means = mean_times_us(cell) | {"ceiling": cell["ceiling_us"]}
        shown = [microseconds(means[k]) for k in ["read", "write", "empty", "ceiling", "vectune"]]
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
    cells = record["cells"]
    blocks = preamble(record)
    if scored := [cell for cell in cells if cell["mode"] != "read_flush"]:
        blocks += overview(scored)
    for mode in ["cold", "warm"]:
        if own := [cell for cell in cells if cell["mode"] == mode]:
            blocks += [f"### {mode.capitalize()}, in µs", times(own)]
    blocks += [*origins(cells), *ceilings(cells), *views(record["views"]), *compilers(cells)]
    return "\n\n".join(blocks)
