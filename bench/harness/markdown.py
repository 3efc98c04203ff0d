"""How numbers and tables are written."""

from collections.abc import Iterable, Sequence

from .stats import Estimate, verdict
from .tool import Json

DECIMAL_SIZES = {
    5 * 10**4: "5·10^4",
    10**6: "10^6",
    10**7: "10^7",
    10**7 + 1: "10^7+1",
    52_428_800: "52,428,800",
}


def size_name(n: int) -> str:
    return f"2^{n.bit_length() - 1}" if n.bit_count() == 1 else DECIMAL_SIZES.get(n, str(n))


def microseconds(time_us: float | None) -> str:
    return "–" if time_us is None else f"{time_us:.{2 if time_us < 100 else 1}f}"


def interval(estimate: Sequence[float] | None) -> str:
    """A ratio and the larger side of its interval, with four decimals if that is narrow."""
    if estimate is None:
        return "–"
    value, _, high = estimate
    decimals = 4 if high - value < 0.002 else 3
    return f"{value:.{decimals}f} ± {high - value:.{decimals}f}"


def marked(speedup: Estimate | None) -> str:
    if speedup is None:
        return "–"
    word = verdict(speedup)
    return f"**{interval(speedup)} LOST**" if word == "lost" else f"{interval(speedup)} {word}"


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def preamble(record: Json, subject: str = "") -> list[str]:
    """The heading, the software and whatever failed."""
    versions = ", ".join(f"{name} {version}" for name, version in record["versions"].items())
    gpu = record.get("gpu", "No GPU")
    heading = f"{subject} on the {gpu}" if subject else gpu
    blocks = [f"## {heading}", f"{record['date'][:10]}; {versions}."]
    if errors := record["errors"]:
        listed = "\n".join(f"- {' '.join(error.split())[:200]}" for error in errors[:10])
        blocks += [f"**This run is incomplete: {len(errors)} steps failed.**", listed]
    return blocks
