"""Tunes the kernels that calls have needed."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from ._program import BadInput, Json, ResultWarning, flags_of, require_among, run

MOST_SHAPES = 256  # Of one job.

Shape = tuple[int, ...]


class Kernel(NamedTuple):
    """An op with its dtypes and spans, on one GPU."""

    flags: tuple[str, ...]
    device: int


class Memory(Protocol):
    def clear(self) -> None: ...


Call = tuple[Kernel, Shape]

# Each block of `tuning` that is open has a list here.
recordings: list[list[Call]] = []
# What ops remember of their calls, and of the stored results.
call_memories: list[Memory] = []
result_memories: list[Memory] = []


def forget(memories: Iterable[Memory]) -> None:
    for memory in memories:
        memory.clear()


def tune_what_fits(kernel: Kernel, shapes: list[Shape], flags: list[str]) -> list[Json]:
    """A shape that does not fit the free memory is served by the winner of fewer rows."""
    try:
        arguments = [*kernel.flags, *flags, *flags_of({"shapes": shapes})]
        return [run("tune", arguments, kernel.device)]
    except BadInput as error:
        if error.result is None:
            raise
        untuned = error.result["untuned"]
        left = {tuple(each["shape"]) for each in untuned if each["status"] == "no_room"}
        smaller = sorted({(first // 4, *rest) for first, *rest in left if first >= 4})
        outcome = "Smaller ones are tuned instead" if smaller else "They stay untuned"
        warnings.warn(f"some shapes do not fit. {outcome}: {error}", ResultWarning, stacklevel=2)
        return [error.result, *(tune_what_fits(kernel, smaller, flags) if smaller else [])]


def effort_flags(keywords: Json) -> list[str]:
    """What is tuned, and where it is stored, is the op's to say: else it would not be read."""
    require_among("budget, exhaustive, force, seed, timeout, idle_processes", keywords, "tuning")
    return flags_of({"idle_processes": 1} | keywords)  # This process, which waits.


def tune_calls(calls: Iterable[Call], flags: list[str]) -> list[Json]:
    shapes: dict[Kernel, list[Shape]] = {}
    for kernel, shape in sorted(set(calls)):
        if all(shape):
            shapes.setdefault(kernel, []).append(shape)
    results = []
    try:
        for kernel, own in shapes.items():
            cuda = sys.modules["torch"].cuda
            cuda.synchronize(kernel.device)
            cuda.empty_cache()  # The tuner is another process, with arrays of its own.
            for start in range(0, len(own), MOST_SHAPES):
                results += tune_what_fits(kernel, own[start : start + MOST_SHAPES], flags)
    finally:
        forget(result_memories + call_memories)
    return results


@contextmanager
def tuning(**flags: object) -> Iterator[None]:
    """Tunes, on leaving, every op and shape that the block called."""
    effort = effort_flags(flags)
    calls: list[Call] = []
    recordings.append(calls)
    forget(call_memories)  # Only a call that is new to an op is recorded.
    try:
        yield
    finally:
        recordings[:] = [each for each in recordings if each is not calls]
    if not calls:
        warnings.warn("the block called no vectune.op", ResultWarning, stacklevel=3)
    tune_calls(calls, effort)
