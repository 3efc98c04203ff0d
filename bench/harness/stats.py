"""Estimates from a race.

Where the buffers lie, and which copy of a graph runs, shift a kernel's time in ways that more
samples do not average out. So one allocation is one observation, and intervals come from how the
allocations differ. Contenders share the allocations and the rounds, so ratios are paired.
"""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

# Student's t for a two-sided 99.9% interval, by the number of observations.
T_999 = {
    4: 12.924,
    5: 8.610,
    6: 6.869,
    7: 5.959,
    8: 5.408,
    9: 5.041,
    10: 4.781,
    11: 4.587,
    12: 4.437,
}
FEWEST_ALLOCATIONS = min(T_999)
MOST_ALLOCATIONS = max(T_999)

Estimate = tuple[float, float, float]  # Value, low, high.


def middle_mean(samples: Sequence[float]) -> float:
    """The mean of the middle half: as robust as a median, but finer than the timer's tick."""
    cut = len(samples) // 4
    return fmean(sorted(samples)[cut : len(samples) - cut])


def ratio(top: Sequence[float], bottom: Sequence[float]) -> Estimate:
    """The ratio of two contenders' times, given one for each allocation."""
    logs = [math.log(x / y) for x, y in zip(top, bottom, strict=True)]
    centre, margin = fmean(logs), T_999[len(logs)] * stdev(logs) / math.sqrt(len(logs))
    return math.exp(centre), math.exp(centre - margin), math.exp(centre + margin)


def verdict(speedup: Estimate) -> str:
    return "won" if speedup[1] > 1 else "lost" if speedup[2] < 1 else "tied"
