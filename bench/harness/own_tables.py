"""The results of bench/own_tuning.py as Markdown."""

from .markdown import microseconds, preamble, table
from .tool import Json

TUNERS = {"vectune": "vectune", "kernel_tuner": "Kernel Tuner"}


def timed_again(measured: Json | None) -> list[str]:
    if measured is None:
        return ["–", "–"]
    low, high = measured["ratio_interval"] or (1, 1)
    ratio = f"{measured['ratio']:.4f} ({low:.4f} to {high:.4f})"
    return [microseconds(measured["time_us"]), "best" if measured["outcome"] == "best" else ratio]


def own_tuning_report(record: Json) -> str:
    rows = [
        [
            label,
            record[name]["configs"],
            record[name]["failed"],
            f"{record[name]['seconds']:.1f}",
            " ".join(f"{key}={value}" for key, value in record[name]["config"].items()),
            *timed_again(record.get("rematch", {}).get(name)),
        ]
        for name, label in TUNERS.items()
        if name in record
    ]
    heads = ["Tuner", "Configs", "Failed", "Seconds", "Winner", "Timed again, µs", "Over the best"]
    blocks = [
        *preamble(record, f"`{record['kernel'].partition('<')[0]}`"),
        f"{record['space']} configs, {record['cores']} cores. Intervals are paired, at 99%.",
        table(heads, rows),
    ]
    if len(rows) == len(TUNERS):
        theirs = record["kernel_tuner"]
        phases = ", ".join(f"{name} {s:.1f} s" for name, s in theirs["phase_seconds"].items())
        blocks.append(
            f"Kernel Tuner takes {theirs['seconds'] / record['vectune']['seconds']:.1f} times as "
            f"long, by brute force through its `{record['backend']}` backend: {phases}."
        )
    if replay := record.get("replay"):
        blocks.append(
            f"Replayed on those times, its `{replay['strategy']}` tries {replay['configs']} "
            f"configs in {replay['seconds']:.1f} s, start-up left out, and ends at "
            f"{replay['time_us'] / record['kernel_tuner']['time_us']:.3f} times the best time."
        )
    return "\n\n".join(blocks)
