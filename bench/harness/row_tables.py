"""The benchmarks of row-wise ops as Markdown."""

from .markdown import interval, marked, microseconds, preamble, table
from .peer_tables import TARGET_HEADS, at_least, no_slower
from .stats import ratio
from .summary import mean_times_us, pooled_speedup, speedup_over
from .tool import Json

PEERS = {
    "eager": "eager torch",
    "compile": "torch.compile",
    "autotune": "max-autotune",
    "liger": "Liger",
}
LEAST_MEANS = {"stream": 1.15, "cold": 1.08}
LEAST_CELL = 0.98
NOT_SLOWER_THAN_COMPILED = ["silu_mul", "bias_gelu", "rotary", "adamw"]


def row_targets(cells: list[Json]) -> list[list[str]]:
    rows = []
    for state, least in LEAST_MEANS.items():
        scored = [cell for cell in cells if cell["is_scored"] and cell["state"] == state]
        target = f"`{state}`: {least} in geometric mean over {len(scored)} cells"
        rows.append(at_least(target, pooled_speedup(scored, PEERS), least))
        worst = min(filter(None, (pooled_speedup([cell], PEERS) for cell in scored)), default=None)
        rows.append(at_least(f"`{state}`: no cell under {LEAST_CELL}", worst, LEAST_CELL))
        if state == "stream":
            rows.append(
                [
                    "`stream` with no dependent launch",
                    marked(pooled_speedup(scored, PEERS, "alone")),
                    "",
                ]
            )
    for key in NOT_SLOWER_THAN_COMPILED:
        if own := [speedup_over(cell, "compile") for cell in cells if cell["op"] == key]:
            rows.append(no_slower(f"`{key}` no slower than torch.compile", own))
    return rows


def row_report(record: Json) -> str:
    cells = record["cells"]
    blocks = [*preamble(record, "Rows"), table(TARGET_HEADS, row_targets(cells))]
    for state in LEAST_MEANS:
        rows = [
            [
                f"`{cell['op']}`",
                "×".join(map(str, cell["shape"])),
                *(microseconds(mean_times_us(cell).get(name)) for name in ["vectune", *PEERS]),
                marked(pooled_speedup([cell], PEERS)),
            ]
            for cell in cells
            if cell["state"] == state
        ]
        heads = ["Op", "Shape", "vectune", *PEERS.values(), "Over the fastest"]
        blocks += [f"### `{state}`, in µs", table(heads, rows)]
    return "\n\n".join(blocks)


def row_tuning_report(record: Json) -> str:
    rows: dict[tuple[str, ...], list[str]] = {}
    for cell in record["cells"]:
        words = f"`{cell['op']}`", "×".join(map(str, cell["shape"])), f"{cell['seconds']:.1f}"
        times = cell["times_us"]
        both_ran = {"nearest", "tuned"} <= times.keys()
        cost = ratio(times["nearest"], times["tuned"]) if both_ran else None
        rows.setdefault(words, []).append(interval(cost))
    heads = ["Op", "Shape", "Seconds to tune", "Untuned over tuned, `cold`", "`stream`"]
    lines = [[*words, *costs] for words, costs in rows.items()]
    return "\n\n".join([*preamble(record, "Tuning rows"), table(heads, lines)])
