"""Values are held in the type that their dtype computes in, and encoded for the GPU."""

import numpy as np

REAL = {"f16": "f4", "bf16": "f4", "f32": "f4", "f64": "f8", "i32": "i4"}
STORED = REAL | {"f16": "f2", "bf16": "u2"}
FRACTION_BITS = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}
LARGEST_EXPONENT = {"f16": 15, "bf16": 127, "f32": 127, "f64": 1023}
# Test data repeats, so that a large N needs no large reference. A prime lines up with no tile.
PERIOD = 8209


def size_of(dtype):
    return np.dtype(STORED[dtype]).itemsize


def encode(dtype, values):
    with np.errstate(over="ignore"):
        real = np.asarray(values).astype(REAL[dtype])
        if dtype != "bf16":
            return real.astype(STORED[dtype])
        bits = real.view("u4")
        nearest = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return np.where(np.isnan(real), 0x7FFF, nearest).astype("u2")


def decode(dtype, stored):
    with np.errstate(invalid="ignore"):
        return (
            (stored.astype("u4") << 16).view("f4")
            if dtype == "bf16"
            else stored.astype(REAL[dtype])
        )


def rounded(dtype, values):
    return decode(dtype, encode(dtype, values))


def special_values(dtype):
    if dtype == "i32":
        return np.array([0, 1, -1, 2, -2, 3, 7, 46341, 2**16, 2**30, 2**31 - 1, -(2**31)], "i4")
    step, exponent = 2.0 ** -FRACTION_BITS[dtype], LARGEST_EXPONENT[dtype]
    least_normal, largest = 2.0 ** (1 - exponent), (2 - step) * 2.0**exponent
    signed = [0.0, least_normal * step, 0.5, 1 + step, largest, np.inf]
    return rounded(dtype, [*signed, *np.negative(signed), least_normal, 2.5, step / 2, np.nan])


def ordinary_rows(dtype, count, random):
    """Rows of PERIOD values near 1. Some are multiples of 0.5, for ties and equal operands."""
    shape = (count, PERIOD)
    halves = random.integers(-4, 5, shape)
    if dtype == "i32":
        anything = random.integers(-(2**31), 2**31, shape)
        return np.where(random.random(shape) < 0.5, halves, anything).astype("i4")
    return rounded(
        dtype, np.where(random.random(shape) < 0.2, halves / 2, random.normal(0, 1.5, shape))
    )


def hostile_rows(dtype, count, random):
    """Ordinary rows with every triple of special values in the first three, and subnormals."""
    rows = ordinary_rows(dtype, max(count, 3), random)
    special = special_values(dtype)
    triples = np.reshape(np.meshgrid(special, special, special), (3, -1))
    rows[:3, -triples.shape[1] :] = triples
    if dtype != "i32":
        tiny = rows[:, 1000:2000].astype("f8") * 2.0 ** -LARGEST_EXPONENT[dtype]
        rows[:, 1000:2000] = rounded(dtype, tiny)
    return rows[:count]
