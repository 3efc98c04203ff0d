"""What each operator and function computes."""

import ctypes
import math

import numpy as np

LIBM = ctypes.CDLL("libm.so.6")


def fma(a, b, c):
    if a.dtype.kind == "i":
        return a * b + c
    real = np.ctypeslib.as_ctypes_type(a.dtype)
    fused = ctypes.CFUNCTYPE(real, real, real, real)(("fmaf" if a.itemsize == 4 else "fma", LIBM))
    return np.frompyfunc(fused, 3, 1)(a, b, c)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softplus(x):
    return np.logaddexp(0, x)


# By their number of operands. They work in the type of their operands.
_EXACT = {
    1: {
        "neg": np.negative,
        "!": np.logical_not,
        "abs": np.abs,
        "relu": lambda x: np.where(x > 0, x, 0),
        "sqrt": np.sqrt,
        "floor": np.floor,
        "ceil": np.ceil,
        "trunc": np.trunc,
        "rint": np.rint,
    },
    2: {
        "+": np.add,
        "-": np.subtract,
        "*": np.multiply,
        "/": np.divide,
        "<": np.less,
        "<=": np.less_equal,
        ">": np.greater,
        ">=": np.greater_equal,
        "==": np.equal,
        "!=": np.not_equal,
        "&&": np.logical_and,
        "||": np.logical_or,
        "min": np.fmin,
        "max": np.fmax,
        "leaky_relu": lambda x, slope: np.where(x > 0, x, slope * x),
    },
    3: {
        "?:": np.where,
        "where": np.where,
        "clamp": lambda x, low, high: np.fmin(np.fmax(x, low), high),
        "fma": fma,
    },
}
EXACT = {name: function for group in _EXACT.values() for name, function in group.items()}
FOR_INTEGERS = [name for name in EXACT if name not in "/ sqrt floor ceil trunc rint".split()]

# In f64, and in forms that lose no digits. 1 + tanh(u) is 2 sigmoid(2u).
APPROXIMATE = {
    **{name: getattr(np, name) for name in "exp exp2 expm1 log log2 log10 log1p".split()},
    **{name: getattr(np, name) for name in "sin cos tan tanh".split()},
    "atan": np.arctan,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": np.vectorize(math.erf),
    "sigmoid": sigmoid,
    "silu": lambda x: x * sigmoid(x),
    "gelu": lambda x: x / 2 * np.vectorize(math.erfc)(-x / math.sqrt(2)),
    "gelu_tanh": lambda x: x * sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)),
    "softplus": softplus,
    "elu": lambda x: np.where(x > 0, x, np.expm1(x)),
    "mish": lambda x: x * np.tanh(softplus(x)),
    "pow": np.power,
    "**": np.power,
}
POWERS = ["pow", "**"]

ARITY = {name: arity for arity, group in _EXACT.items() for name in group}
ARITY |= {name: 2 if name in POWERS else 1 for name in APPROXIMATE}


def exactly(operation, operands):
    return EXACT[operation](*operands).astype(operands[0].dtype)


def left_open(operation, operands):
    """Where docs/ops.md does not say which NaN, zero or bound is chosen."""

    def opposite_zeros(a, b):
        return (a == 0) & (b == 0) & (np.signbit(a) != np.signbit(b))

    match operation, operands:
        case "min" | "max", [a, b]:
            return opposite_zeros(a, b)
        case "relu", [x]:
            return np.isnan(x) | opposite_zeros(x, 0)
        case "leaky_relu", [x, slope]:
            return (x == 0) & (np.signbit(slope) | ~np.isfinite(slope))
        case "clamp", [x, low, high]:
            zeros = opposite_zeros(x, low) | opposite_zeros(np.fmax(x, low), high)
            return zeros | opposite_zeros(low, high) | np.isnan(x) | ~(low <= high)
    return False
