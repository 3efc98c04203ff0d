"""What docs/ops.md allows an expression to give.

Exact parts are followed bit for bit. An approximate function widens its f64 value to the documented
bounds, and interval arithmetic carries those to the outputs.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from ops.dtypes import REAL, rounded
from ops.expected import Expected
from ops.operations import APPROXIMATE, EXACT, POWERS, exactly, left_open

MINIMUM_AT = {
    "silu": -1.27846454,
    "gelu": -0.75179152,
    "gelu_tanh": -0.75246142,
    "mish": -1.19243121,
}
POLE_AT_ZERO_OF = {"/": 1, "rsqrt": 0, "pow": 0, "**": 0}


@dataclass
class Tolerance:
    operations: set  # Those that are approximate.
    relative: float
    absolute: float
    of_arguments: float


def tolerance_of(dtype, fast_math, use_fast_math):
    epsilon = 2.0 ** (-52 if dtype == "f64" else -23)
    operations = set(APPROXIMATE) | ({"/", "sqrt"} if fast_math else set())
    if fast_math or (use_fast_math and dtype != "f64"):
        return Tolerance(operations, 2.0**-10, 2.0**-20, 4 * epsilon)
    return Tolerance(operations, 16 * epsilon, 2.0**-100, 4 * epsilon)


def widened(low, high, relative, absolute=0):
    return (
        np.minimum(low * (1 - relative * np.sign(low)), low - absolute),
        np.maximum(high * (1 + relative * np.sign(high)), high + absolute),
    )


def extreme_operands(operation, intervals):
    """Operands among which the operation takes its least and its greatest value."""
    turns = [0]
    if operation in ("==", "!="):
        turns = [low for low, _ in intervals]
    elif operation in ("sin", "cos"):
        turns = [np.rint(sum(intervals[0]) / np.pi) * (np.pi / 2)]
    elif operation in MINIMUM_AT:
        turns = [MINIMUM_AT[operation]]
    return itertools.product(
        *(
            [low] if low is high else [low, high, *(np.clip(turn, low, high) for turn in turns)]
            for low, high in intervals
        )
    )


def has_no_bounds(operation, intervals):
    low, high = intervals[POLE_AT_ZERO_OF.get(operation, 0)]
    if operation in POLE_AT_ZERO_OF:
        return (low <= 0) & (high >= 0)
    if operation in ("sin", "cos", "tan"):
        return ~(high - low < 1) | (operation == "tan") & (np.tan(low) > np.tan(high))
    return operation == "clamp" and intervals[1][1] > intervals[2][0]


def bounds_of(operation, intervals, tolerance):
    """The least and the greatest result, and where there are none."""
    if operation not in tolerance.operations:
        results = [exactly(operation, each) for each in extreme_operands(operation, intervals)]
        low, high = np.min(results, 0), np.max(results, 0)
        return low, high, has_no_bounds(operation, intervals) | np.isnan(low)

    real = intervals[0][0].dtype
    slack = [tolerance.of_arguments] * len(intervals)
    if operation in POWERS:  # A negative number has only whole powers.
        slack[1] = slack[1] * (intervals[0][0] > 0)
    wide = [
        widened(low.astype("f8"), high.astype("f8"), share)
        for (low, high), share in zip(intervals, slack, strict=True)
    ]
    function = (EXACT | APPROXIMATE)[operation]
    results = [function(*each) for each in extreme_operands(operation, wide)]
    low, high = widened(
        np.min(results, 0), np.max(results, 0), tolerance.relative, tolerance.absolute
    )
    return low.astype(real), high.astype(real), has_no_bounds(operation, wide) | np.isnan(low)


@np.errstate(all="ignore")
def expectations(formula, dtype, values, size, tolerance):
    """An Expected for each output, where `values` has `size` of each input, and the scalars."""

    def full(value):
        return np.full(size, value).astype(REAL[dtype])

    def exact_step(operation, operands):
        numbers, unspecified = zip(*operands, strict=True)
        return exactly(operation, numbers), np.any(unspecified, 0) | left_open(operation, numbers)

    def bounded_step(operation, operands):
        low, high, unbounded = bounds_of(operation, [each[:2] for each in operands], tolerance)
        return low, high, np.any([each[2] for each in operands], 0) | unbounded

    is_exact = not formula.words() & tolerance.operations

    def leaf(value):
        return (*[full(value)] * (1 if is_exact else 2), np.zeros(size, bool))

    leaves = {name: leaf(value) for name, value in values.items()}
    results = formula.evaluate(leaves, leaf, exact_step if is_exact else bounded_step)
    return {
        name: Expected(*(rounded(dtype, bound) for bound in bounds), unspecified=unspecified)
        for name, (*bounds, unspecified) in results.items()
    }
