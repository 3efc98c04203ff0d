"""The arrays that contenders share."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch

from .native import Launch
from .stats import FEWEST_ALLOCATIONS, MOST_ALLOCATIONS

TORCH_DTYPES = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32}
SPARE_ELEMENTS = 16
# A ring has a set for each link of the longest chain, or so many bytes that L2 forgets a set.
RING_BYTES = 1 << 30
MOST_RING_SETS = 200
RING_ALIGNMENT = 512  # That of torch's allocator.

Offsets = tuple[int, int, int]
Arrays = TypeVar("Arrays")


@dataclass(frozen=True)
class Operands:
    a: Any
    b: Any
    c: Any

    @property
    def n(self) -> int:
        return int(self.c.numel())

    @property
    def array_bytes(self) -> int:
        return self.n * int(self.c.element_size())

    @property
    def pointers(self) -> tuple[int, int, int]:
        return self.a.data_ptr(), self.b.data_ptr(), self.c.data_ptr()

    def shifted(self, offsets: Offsets) -> "Operands":
        """Views of the same length that start later, by at most SPARE_ELEMENTS."""
        arrays = zip((self.a, self.b, self.c), offsets, strict=True)
        return Operands(
            *(x.as_strided((self.n,), (1,), x.storage_offset() + by) for x, by in arrays)
        )

    def reference(self) -> Any:
        """Added in over twice the precision, where rounding twice changes nothing."""
        wide = torch.float32 if self.c.element_size() == 2 else torch.float64
        return self.a.to(wide).add_(self.b.to(wide)).to(self.c.dtype)

    def is_written_by(self, launch: Launch, reference: Any) -> bool:
        self.c.fill_(float("nan"))
        launch()
        bits = torch.int16 if self.c.element_size() == 2 else torch.int32
        return bool(torch.equal(self.c.view(bits), reference.view(bits)))


@dataclass(frozen=True)
class Contender:
    bind: Callable[[Operands], Launch]
    offsets: Offsets = (0, 0, 0)
    adds: bool = True  # Its output is checked.


def allocations(make: Callable[[], Arrays], set_bytes: int) -> list[Arrays]:
    """Sets of arrays. They all live at once, or the allocator would hand one out again."""
    torch.cuda.empty_cache()
    time.sleep(0.2)  # The driver wipes freed memory in the background, which would be timed too.
    affordable = torch.cuda.mem_get_info()[0] // 3 // set_bytes
    return [make() for _ in range(max(FEWEST_ALLOCATIONS, min(MOST_ALLOCATIONS, affordable)))]


def allocate_rings(dtype: str, n: int) -> list[list[Operands]]:
    """Each ring is one allocation, cut into sets."""
    kind = TORCH_DTYPES[dtype]
    pitch_bytes = math.ceil(n * kind.itemsize / RING_ALIGNMENT) * RING_ALIGNMENT
    sets = max(2, min(MOST_RING_SETS, math.ceil(RING_BYTES / (3 * pitch_bytes))))

    def ring() -> list[Operands]:
        block = torch.randn(sets, 3, pitch_bytes // kind.itemsize, dtype=kind, device="cuda")
        return [Operands(*arrays) for arrays in block[:, :, :n]]

    return allocations(ring, sets * 3 * pitch_bytes)


def allocate(dtype: str, n: int) -> list[Operands]:
    kind = TORCH_DTYPES[dtype]

    def array() -> Any:
        return torch.randn(n + SPARE_ELEMENTS, dtype=kind, device="cuda")[:n]

    return allocations(lambda: Operands(array(), array(), array()), 3 * n * kind.itemsize)
