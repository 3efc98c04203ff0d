"""The tuning benchmark as Markdown."""

from .markdown import interval, microseconds, preamble, size_name, table
from .stats import ratio
from .summary import mean_times_us
from .tool import Json

TUNERS = {"vectune": "vectune, checked", "kernel_tuner": "Kernel Tuner, unchecked"}
UNREMARKABLE = (0, "default", "off", "forward", "same")


def brief(config: Json) -> str:
    return " ".join(f"{key}={value}" for key, value in config.items() if value not in UNREMARKABLE)


def default_job(job: Json) -> list[str]:
    results = job["results"]
    memory = [
        f"{mib:.0f} MiB" if mib else "–" for mib in (job["peak_pss_mib"], job["peak_rss_mib"])
    ]
    counts = [len(results), *(sum(r[key] for r in results) for key in ["candidates", "launches"])]
    heads = ["Wall time", "Sizes", "Candidates", "Launches", "Peak memory (PSS)", "Sum of RSS"]
    return [
        "### The default job",
        table(heads, [[f"{job['wall_seconds']:.1f} s", *counts, *memory]]),
    ]


def rival(part: Json) -> list[str]:
    ran = {name: part[name] for name in TUNERS if name in part}
    rates = {
        name: [run["configs"] / run[key] for key in ["seconds", "search_seconds"]]
        for name, run in ran.items()
    }
    rows = [
        [TUNERS[name], run["configs"], f"{run['seconds']:.2f}"]
        + [*(f"{rate:.1f}" for rate in rates[name]), brief(run["config"])]
        for name, run in ran.items()
    ]
    heads = ["Tuner", "Configs", "Seconds", "Configs a second", "In the search alone", "Winner"]
    blocks = [
        f"### Against Kernel Tuner: f16, {size_name(part['n'])}, {part['space']} configs",
        table(heads, rows),
    ]
    if len(ran) == len(TUNERS):
        whole, search = (ours / theirs for ours, theirs in zip(*rates.values(), strict=True))
        blocks.append(
            f"vectune gets through {whole:.1f} times as many configs a second, "
            f"or {search:.1f} times in the search alone."
        )
    rows = [
        [mode, *(microseconds(mean_times_us(race)[name]) for name in TUNERS)]
        + [interval(ratio(race["times_us"]["kernel_tuner"], race["times_us"]["vectune"]))]
        for mode, race in part["rematch"].items()
    ]
    if rows:
        heads = ["Timed again", "vectune's winner, µs", "Kernel Tuner's, µs", "Theirs over ours"]
        blocks += [table(heads, rows), "vectune tuned cold. Kernel Tuner does not flush L2."]
    return blocks


def seeds(sizes: list[Json]) -> list[str]:
    rows, spreads = [], []
    for size in (size for size in sizes if "rematch" in size):
        times, means = size["rematch"]["times_us"], mean_times_us(size["rematch"])
        best = min(means, key=lambda seed: means[seed])
        for seed, config in size["winners"].items():
            cost = "fastest" if seed == best else interval(ratio(times[seed], times[best]))
            rows.append(
                [size_name(size["n"]), seed, brief(config), microseconds(means[seed]), cost]
            )
        spreads.append(f"{max(means.values()) / means[best] - 1:.2%} at {size_name(size['n'])}")
    if not rows:
        return []
    return [
        "### Separate runs, their winners timed head to head",
        table(["N", "Seed", "Winner", "µs", "Over the fastest"], rows),
        f"The slowest winner is behind the fastest by {' and '.join(spreads)}.",
    ]


def query(part: Json) -> list[str]:
    rows = [
        [what, f"{part[key]['median']:.1f}", f"{part[key]['most']:.1f}"]
        for key, what in [("own_ms", "`--no-shipped`"), ("with_shipped_ms", "With shipped results")]
    ]
    return [
        f"### `query` on {part['trials']:,} synthetic trials ({part['database_mib']:.0f} MiB)",
        table(["Whole process", "Median, ms", "Slowest, ms"], rows),
    ]


def tuning_report(record: Json) -> str:
    blocks = preamble(record)
    blocks.append(
        f"{record['cores']} CPU cores. Every tuning run starts with an empty database and empty "
        "caches, and without the shipped results. Ratios have paired 99.9% intervals."
    )
    blocks += default_job(record["default"]) if "default" in record else []
    blocks += rival(record["rival"]) if "rival" in record else []
    blocks += seeds(record.get("seeds", []))
    blocks += query(record["query"]) if "query" in record else []
    return "\n\n".join(blocks)
