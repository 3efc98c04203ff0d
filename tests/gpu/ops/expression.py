"""An exported expression, and how to call it."""

import ctypes
from dataclasses import dataclass

import numpy as np

from ops.device import Array
from ops.dtypes import PERIOD, REAL, encode, hostile_rows, ordinary_rows
from ops.formula import Formula
from ops.reference import expectations, tolerance_of
from ops.subject import Subject

SCALARS = [0.7, -1.3, 2.1, 0.3, -0.9, 1.7, -2.6, 1.1]


@dataclass(eq=False, kw_only=True)
class Expression(Subject):
    formula: Formula
    fast_math: bool = False
    named: bool = False  # Then `name` is that of the op.

    @property
    def weight(self):
        return 1 + len(str(self.formula)) // 80

    def op_flags(self):
        if self.named:
            return ["--op", self.name]
        scalars = self.formula.scalar_names
        options = ["--scalar", ",".join(scalars)] * bool(scalars) + ["--fast-math"] * self.fast_math
        return ["--expr", str(self.formula), *options]

    def tolerance(self):
        return tolerance_of(self.dtype, self.fast_math, self.build == "fast_math")

    def is_exact(self):
        return not self.formula.words() & self.tolerance().operations


class Trial:
    """Inputs for an expression, which repeat to any N, and what it must give for them."""

    def __init__(self, subject, inputs=None):
        self.subject, self.formula, dtype = subject, subject.formula, subject.dtype
        if inputs is None:
            make = hostile_rows if subject.is_exact() else ordinary_rows
            rows = make(dtype, len(self.formula.inputs), np.random.default_rng(1))
            inputs = dict(zip(self.formula.inputs, rows, strict=True))
        self.inputs = inputs
        self.period = max(map(len, inputs.values()), default=PERIOD)
        numbers = np.multiply(SCALARS, 10 if dtype == "i32" else 1).astype(REAL[dtype])
        self.scalars = dict(zip(self.formula.scalars, numbers, strict=False))
        values = inputs | self.scalars
        self.expected = expectations(self.formula, dtype, values, self.period, subject.tolerance())
        self._stored = {name: encode(dtype, row) for name, row in inputs.items()}

    def place(self, n, offsets=None):
        dtype = self.subject.dtype
        offsets = dict.fromkeys(self.formula.arrays, 0) | (offsets or {})
        return {
            name: Array(name, dtype, np.resize(self._stored[name], n), offset)
            if name in self.inputs
            else Array.dirty(name, dtype, n, offset)
            for name, offset in offsets.items()
        }

    def arguments(self, addresses, n):
        scalar = {"f64": ctypes.c_double, "i32": ctypes.c_int}.get(
            self.subject.dtype, ctypes.c_float
        )
        return [
            *(addresses[name] for name in self.formula.read_only),
            *(scalar(value.item()) for value in self.scalars.values()),
            *(addresses[name] for name in self.formula.outputs),
            n,
        ]

    def call(self, what, arrays, n):
        addresses = {name: array.address for name, array in arrays.items()}
        self.subject.call(what, *self.arguments(addresses, n))

    def verify(self, what, arrays):
        for name, expected in self.expected.items():
            expected.check(f"{what}: {name}", arrays[name].read(what), self.inputs)
        for name in self.formula.read_only:
            if all(arrays[name] is not arrays[output] for output in self.expected):
                arrays[name].check_unchanged(what)

    def run(self, n, offsets=None):
        what = f"n = {n}, offsets {offsets or 0}"
        arrays = self.place(n, offsets)
        self.call(what, arrays, n)
        self.verify(what, arrays)
