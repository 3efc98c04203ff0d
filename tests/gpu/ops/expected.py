"""What an output may hold."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Expected:
    """Bounds that repeat along the output. With no `high` it must have the bits of `low`."""

    low: np.ndarray
    high: np.ndarray | None = None
    unspecified: np.ndarray | bool = False

    def wrong_places(self, got):
        periods = np.resize(got, (-(-got.size // self.low.size), self.low.size))
        if self.high is None:
            bits = f"u{got.itemsize}"
            right = periods.view(bits) == self.low.view(bits)
            right |= np.isnan(periods) & np.isnan(self.low)
        else:
            right = (self.low <= periods) & (periods <= self.high)
        return np.flatnonzero(~(right | self.unspecified).ravel()[: got.size])

    def faults(self, got, inputs=None):
        """Empty, or the first, middle and last wrong element, each with its `inputs`."""
        wrong = self.wrong_places(got)
        if wrong.size == 0:
            return ""
        lines = [f"{wrong.size} of {got.size} elements are wrong"]
        for i in np.unique(wrong[[0, wrong.size // 2, -1]]):
            k = i % self.low.size
            high = "" if self.high is None else f" to {self.high[k]!s}"
            given = " ".join(f"{name}={values[k]!s}" for name, values in (inputs or {}).items())
            lines.append(f"  [{i}] is {got[i]!s}, not {self.low[k]!s}{high}; {given}")
        return "\n".join(lines)

    def check(self, what, got, inputs=None):
        faults = self.faults(got, inputs)
        assert not faults, f"{what}: {faults}"
