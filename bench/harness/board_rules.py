"""How the GPU MODE leaderboard makes inputs, checks a result and scores an entry."""

import math
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

FILL_WORDS = (256 << 20) // 8
FEWEST_CALLS, MOST_CALLS = 3, 100
SETTLED_ERROR = 0.001

Data = tuple[Any, ...]  # The inputs, then the output.
Entry = Callable[[Data], Any]  # A `custom_kernel`.


@dataclass(frozen=True)
class Board:
    name: str
    dtype: str
    test_sizes: tuple[int, ...]
    ranked_size: int
    ranked_n: int
    ranked_bytes: int
    make: Callable[[int], Data]
    expected: Callable[[Data], Any]
    tolerance: float

    def check(self, entry: Entry, data: Data) -> None:
        expected = self.expected(data)
        data[-1].fill_(math.nan)
        self.compare(entry(data), expected)

    def compare(self, result: Any, expected: Any) -> None:
        if type(result) is not torch.Tensor or result.shape != expected.shape:
            raise RuntimeError(f"it must return a plain tensor of shape {tuple(expected.shape)}")
        # This also refuses another dtype or device, and a NaN.
        torch.testing.assert_close(result, expected, rtol=self.tolerance, atol=0)


def matrices(side: int) -> Data:
    return tuple(torch.randn(side, side, dtype=torch.float16, device="cuda") for _ in range(3))


def shifted_vector(n: int) -> Data:
    # A mean near 0 would let the sum cancel, and fail any f32 entry now and then.
    mean, deviation = random.choice([-1, 1]) * random.uniform(1, 100), random.uniform(0.1, 10)
    return torch.empty(n, device="cuda").normal_(mean, deviation), torch.empty(1, device="cuda")


BOARDS = {
    "add": Board(
        name="vectoradd_v2",
        dtype="f16",
        test_sizes=(127, 128, 129, 256, 512),
        ranked_size=16384,
        ranked_n=16384**2,
        ranked_bytes=3 * 2 * 16384**2,
        make=matrices,
        expected=lambda data: data[0] + data[1],
        tolerance=0,
    ),
    "sum": Board(
        name="vectorsum_v2",
        dtype="f32",
        test_sizes=(1023, 1024, 1025, 2048, 4096),
        ranked_size=52_428_800,
        ranked_n=52_428_800,
        ranked_bytes=4 * 52_428_800,
        make=shifted_vector,
        expected=lambda data: data[0].sum(dtype=torch.float64).float(),
        tolerance=1e-5,
    ),
}


def fill_l2() -> None:
    torch.empty(FILL_WORDS, dtype=torch.int64, device="cuda").fill_(42)


@dataclass(frozen=True)
class Call:
    gpu_us: float
    host_us: float
    result: Any


def timed_call(entry: Entry, data: Data) -> Call:
    """No gate holds the GPU: an entry pays for host time that outlasts the fill."""
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    fill_l2()
    start.record()
    called = time.perf_counter_ns()
    result = entry(data)
    returned = time.perf_counter_ns()
    stop.record()
    torch.cuda.synchronize()
    return Call(1000 * float(start.elapsed_time(stop)), (returned - called) / 1000, result)


def ranked_call_us(board: Board, entry: Entry) -> tuple[float, float]:
    """The GPU's and the host's time in the ranked mode, whose other work cools the CPU's caches."""
    data = board.make(board.ranked_size)
    copy = tuple(tensor.clone() for tensor in data)
    torch.cuda.synchronize()
    call = timed_call(entry, data)
    board.compare(call.result, board.expected(copy))
    return call.gpu_us, call.host_us


def score_us(entry: Entry, data: Data) -> float:
    """The mean of as many calls as settle it. This is the board's benchmark mode."""
    torch.cuda.synchronize()
    spans: list[float] = []
    for calls in range(1, MOST_CALLS + 1):
        spans.append(timed_call(entry, data).gpu_us)
        mean = sum(spans) / calls
        if calls >= FEWEST_CALLS:
            variance = sum((span - mean) ** 2 for span in spans) / (calls - 1)
            if math.sqrt(variance / calls) < SETTLED_ERROR * mean:
                break
    return mean
