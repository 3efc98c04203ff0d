"""Takes samples in rounds, so that drift falls on every contender alike."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from .stats import middle_mean

Timer = Callable[[], float]


def interleave(timers: Mapping[str, Timer], rounds: Iterable[object]) -> dict[str, float]:
    """Each timer's middle mean. The order is new in each round."""
    samples: dict[str, list[float]] = {name: [] for name in timers}
    for _ in rounds:
        for name in random.sample(list(timers), len(timers)):
            samples[name].append(timers[name]())
    return {name: middle_mean(own) for name, own in samples.items()}


def rounds_for(seconds: float, fewest: int) -> Iterator[object]:
    """For timers whose cost is not known beforehand."""
    end = time.monotonic() + seconds
    yield from range(fewest)
    while time.monotonic() < end:
        yield None


def by_contender(spans: Sequence[Mapping[str, float]], calls: int = 1) -> dict[str, list[float]]:
    """From each allocation's spans of `calls` calls, each contender's times for one call."""
    return {name: [round(each[name] / calls, 5) for each in spans] for name in spans[0]}
