"""The benchmark of ops as Markdown."""

from .markdown import marked, microseconds, preamble, size_name, table
from .peer_tables import CELL_HEADS, TARGET_HEADS, at_least, cell_words, no_slower, peer_times
from .summary import mean_times_us, pooled_speedup, speedup_over
from .tool import Json

PEERS = {"eager": "eager torch", "compile": "torch.compile", "cub": "CUB"}
CALLERS = {"vectune": "The export", "triton": "A Triton launch", "torch": "`torch.add(out=)`"}
FUSED_SPEEDUP = 1.45
ROWS_SPEEDUP = 1.2
FIRST_CALL_S = 2


def targets(record: Json) -> list[list[str]]:
    cells = record["cells"]
    fused, sums, row_sums = (
        [c for c in cells if c["op"] == key] for key in ["fused", "sum", "rows"]
    )
    rows = []
    for cell in fused:
        target = f"{cell['title']} at {size_name(cell['n'])}: {FUSED_SPEEDUP} times eager torch"
        rows.append(at_least(target, speedup_over(cell, "eager"), FUSED_SPEEDUP))
    if row_sums:
        sizes = ", ".join(size_name(cell["n"]) for cell in row_sums)
        target = f"Rows at {sizes}: {ROWS_SPEEDUP} times eager torch in geometric mean"
        rows.append(at_least(target, pooled_speedup(row_sums, ["eager"]), ROWS_SPEEDUP))
    for subject, own, peer in [("None", cells, "compile"), ("`sum` no", sums, "cub")]:
        if own:
            speedups = [speedup_over(cell, peer) for cell in own]
            rows.append(no_slower(f"{subject} slower than {PEERS[peer]}", speedups))
    if seconds := record.get("first_call_s"):
        target = f"The torch export: from import to the first result in {FIRST_CALL_S} s"
        rows.append(
            [target, f"{seconds:.2f} s", "Met" if seconds <= FIRST_CALL_S else "**Missed**"]
        )
    if host := record.get("host"):
        target = "The torch export: a Triton launch's host time over a call's, above 1"
        rows.append(at_least(target, speedup_over(host, "triton"), 1))
    return rows


def errors(cells: list[Json]) -> list[str]:
    def shown(error: Json | None) -> str:
        return f"{error['rms']:.1e}, {error['worst']:.1e}" if error else "–"

    rows = [
        [*cell_words(cell), *(shown(cell["errors"].get(name)) for name in ["vectune", *PEERS])]
        for cell in cells
    ]
    return [
        "### Error against f64",
        "The root mean square and the worst, as shares of the results' root mean square.",
        table([*CELL_HEADS, "vectune", *PEERS.values()], rows),
    ]


def host_times(host: Json) -> list[str]:
    means = mean_times_us(host)
    rows = [
        [
            caller,
            microseconds(means.get(name)),
            marked(speedup_over(host, name) if name != "vectune" else None),
        ]
        for name, caller in CALLERS.items()
    ]
    return [
        f"### Host time for an eager add of {host['n']} {host['dtype']}",
        table(["Call", "µs", "Over the export's"], rows),
    ]


def op_report(record: Json) -> str:
    blocks = [*preamble(record, "Ops"), table(TARGET_HEADS, targets(record))]
    if cells := record["cells"]:
        blocks += ["### Cold", *peer_times(cells, PEERS), *errors(cells)]
    if host := record.get("host"):
        blocks += host_times(host)
    return "\n\n".join(blocks)
