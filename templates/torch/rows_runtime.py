"""Tuned CUDA kernels for PyTorch. The one public function is at the end of the file.

The last dimension of a tensor is a row's columns, and all before it count the rows. A kernel is
compiled when a call first needs it, by the NVRTC that torch brings, and launched through the
driver. Whatever traces a call sees a custom op.
"""

import ctypes
import functools
import math
import struct
import typing

import torch
from calls import _check_scalar, _CustomOp, _Given, _is_direct, _remember, _tensor_fault, _traits
from compiler import _ARGUMENT, _START_EARLY, _compile
from driver import (
    _ALLOWED_SHARED,
    _LAUNCH_CONFIG,
    _MOST_SHARED_PER_BLOCK,
    _check,
    _driver,
    _function_in,
    _Gpu,
    _gpu,
    _load,
    _Loading,
)


class _Array(typing.NamedTuple):
    name: str
    use: str  # read, rotated or written.
    dtype: torch.dtype | None = None  # If it is not the call's.
    has_rows: bool = True
    columns: str = "each"  # Or none, or groups or period, of `size`.
    size: int = 1

    def width(self, cols: int) -> int:
        return self.size if self.columns in ("none", "period") else cols // self.size

    def shape(self, whole: tuple[int, ...]) -> tuple[int, ...]:
        if self.has_rows and self.columns == "each":
            return whole
        return (*(whole[:-1] if self.has_rows else ()), self.width(whole[-1]))


class _Turn(typing.NamedTuple):
    """A kernel, and when it serves."""

    holds: typing.Callable[[int, int], bool]  # Of the rows and the columns.
    lanes: int  # The elements of a vector that must be aligned.
    unit: int  # The work comes in units of so many columns, or of a row if it is 0.
    units_per_block: int
    block: int
    cluster: int
    shared_bytes: int
    dependent: bool
    source: bytes  # It follows the op's.


@functools.cache
def _function(gpu: _Gpu, source: bytes, entry: str, shared_bytes: int) -> ctypes.c_void_p:
    """It stays loaded for good: a captured graph may launch it at any later time."""
    cubin = _compile(source, gpu.arch)
    with _Loading(gpu):
        function = _function_in(_load(cubin), entry)
        if shared_bytes > 48 * 1024:
            _check(_driver().cuFuncSetAttribute(function, _ALLOWED_SHARED, shared_bytes))
    return function


def _row_stride(tensor: torch.Tensor) -> int | None:
    """The elements from one row to the next, if that is one number and a row has no gaps."""
    sides = list(zip(tensor.shape, tensor.stride(), strict=True))
    if sides[-1][0] > 1 and sides[-1][1] != 1:
        return None
    steps = [each for each in sides[:-1] if each[0] > 1]
    for (_, outer), (count, inner) in zip(steps, steps[1:], strict=False):
        if outer != count * inner:
            return None
    return int(steps[-1][1]) if steps else 0


class _Region(typing.NamedTuple):
    """An array's memory, in bytes, less its start."""

    element: int
    width: int
    stride: int
    extent: int

    def is_apart_from(self, other: "_Region", shift: int) -> bool:
        """Rows may take turns, as those of the halves of one array do."""
        if shift >= self.extent or -shift >= other.extent:
            return True
        if not self.stride or self.stride != other.stride:
            return False
        return self.width <= shift % self.stride <= self.stride - other.width


class _Plan:
    """What calls have in common whose tensors differ in their addresses only."""

    def __init__(
        self, op: "_RowOp", dtype: torch.dtype, whole: tuple[int, ...], tensors: _Given
    ) -> None:
        self.op, self.dtype, self.whole, self.device = op, dtype, whole, tensors[0].get_device()
        self.gpu, self.turns, self.pairs = _gpu(self.device), op.turns[dtype], op.pairs
        self.rows = math.prod(whole[:-1]) if op.has_rows else 1
        self.cols = whole[-1] if op.has_rows else math.prod(whole)
        strides, self.regions = [], []
        for array, tensor in zip(op.arrays, tensors, strict=True):
            rows, width = self.rows if array.has_rows else 1, array.width(self.cols)
            stride: int | None = width if rows > 1 else 0
            if not tensor.is_contiguous():
                stride = None if array.columns == "none" else _row_stride(tensor)
            if stride is None:
                raise ValueError(
                    op.fault(array, "must have no gap in a row, and rows evenly apart")
                )
            if array.use == "written" and rows > 1 and stride < width:
                raise ValueError(op.fault(array, "has rows that overlap"))
            strides.append(stride)
            sizes = 1, width, stride, (rows - 1) * stride + width
            self.regions.append(_Region(*(each * tensor.itemsize for each in sizes)))
        self.launches: dict[tuple[int, ...], tuple[bytes, ctypes.c_void_p]] = {}
        # The kernel's argument, with a gap for each array's start.
        self.words = [word for stride in strides for word in (0, stride)] + [self.rows, self.cols]
        scalar = "d" if dtype == torch.float64 else "f4x"
        self.pack = struct.Struct(f"={len(self.words)}Q" + scalar * len(op.scalars)).pack_into

    def suits(self, turn: _Turn, skews: list[int]) -> bool:
        for array, region, skew in zip(self.op.arrays, self.regions, skews, strict=True):
            if skew % region.element:
                raise ValueError(self.op.fault(array, "is not aligned for its elements"))
            is_dense = array.columns in ("each", "period")
            if is_dense and (skew | region.stride) % min(turn.lanes * region.element, 16):
                return False
        return (
            turn.holds(self.rows, self.cols)
            and (turn.cluster == 1 or self.gpu.arch >= 90)
            and turn.shared_bytes <= self.gpu.attribute(_MOST_SHARED_PER_BLOCK)
        )

    def prepare(self, stream: int, *skews: int) -> tuple[bytes, ctypes.c_void_p]:
        """Arrays that are all aligned come with no skews."""
        every = list(skews) or [0] * len(self.regions)
        turn = next(each for each in self.turns if self.suits(each, every))
        units = self.rows * (self.cols // turn.unit if turn.unit else 1)
        grid = min(max(-(-units // turn.units_per_block), 1) * turn.cluster, 0xFFFFFFFF)
        # Code for older GPUs has no wait in it, and so must not start early.
        attributes = ctypes.addressof(_START_EARLY), turn.dependent and self.gpu.arch >= 90
        config = _LAUNCH_CONFIG.pack(
            grid, 1, 1, turn.block, 1, 1, turn.shared_bytes, stream, *attributes
        )
        source, entry = self.op.source + turn.source, f"vectune_{self.op.name}"
        launch = config, _function(self.gpu, source, entry, turn.shared_bytes)
        self.launches[(stream, *skews)] = launch
        return launch

    def run(self, tensors: _Given, scalars: _Given) -> None:
        if self.rows == 0 or self.cols == 0:
            return
        op, regions, starts, bits = self.op, self.regions, [], 0
        for tensor in tensors:
            starts.append(start := tensor.data_ptr())
            bits |= start
        if 0 in starts:
            raise ValueError(op.fault(op.arrays[starts.index(0)], "has no memory"))
        for i, k, may_be_same in self.pairs:
            # With any other overlap the result would depend on the order of the threads.
            shift = starts[k] - starts[i]
            is_same = may_be_same and shift == 0 and regions[i] == regions[k]
            if not is_same and not regions[i].is_apart_from(regions[k], shift):
                raise ValueError(op.fault(op.arrays[k], f"overlaps {op.arrays[i].name}"))
        words = self.words.copy()
        words[:-2:2] = starts
        room, pointers = _ARGUMENT.parts
        try:
            self.pack(room, 0, *words, *scalars)
        except (OverflowError, struct.error):
            raise ValueError(f"{op.name}: a scalar of {scalars} is out of range") from None

        key: tuple[int, ...] = (torch._C._cuda_getCurrentRawStream(self.device),)
        if bits % 16:
            key += tuple([start % 16 for start in starts])
        config, function = self.launches.get(key) or self.prepare(*key)
        self.gpu.launch(config, function, pointers)


class _RowOp:
    """torch.compile traces `call`, and all that it calls but `run`."""

    def __init__(
        self,
        name: str,
        fingerprint: str,
        source: bytes,
        has_rows: bool,  # Else all tensors are contiguous, and are taken for one row.
        divisors: list[int],  # Of every width.
        arrays: list[_Array],  # Those that are written come last.
        optional: list[int],  # The arrays that a caller may leave out.
        scalars: list[str],
        turns: dict[torch.dtype, list[_Turn]],  # The first that suits a call serves it.
    ) -> None:
        self.name, self.source, self.has_rows, self.divisors = name, source, has_rows, divisors
        self.arrays, self.optional, self.scalars, self.turns = arrays, optional, scalars, turns
        self.names, count = [each.name for each in arrays], len(arrays)
        self.read = len([each for each in arrays if each.use != "written"])
        self.full = [i for i, each in enumerate(arrays) if each.has_rows and each.columns == "each"]
        self.pairs = [
            (i, k, arrays[i].use == "read" and i in self.full and k in self.full)
            for k in range(self.read, count)
            for i in range(k)
        ]
        self.plans: dict[tuple[object, ...], _Plan] = {}

        def run(*arguments: typing.Any) -> None:
            self.run(arguments[:count], arguments[count:])

        self.custom_op = _CustomOp(f"{name}_{fingerprint}", run, self.names, self.read, scalars)

    def call(self, tensors: _Given, scalars: _Given) -> _Given:
        """The tensors, with those that were left out."""
        if _is_direct(tensors, scalars):
            tensors = self.run(tensors, scalars)
            torch._C._increment_version(tensors[self.read :])
        else:
            tensors = self.completed(tensors, *self.check(tensors, scalars))
            self.custom_op(tensors, scalars)
        return tensors

    def run(self, tensors: _Given, scalars: _Given) -> _Given:
        key = _traits(tensors + scalars)
        plan = self.plans.get(key)
        dtype, whole = (plan.dtype, plan.whole) if plan else self.check(tensors, scalars)
        tensors = self.completed(tensors, dtype, whole)
        if plan is None:
            plan = _remember(self.plans, key, self.plan(tensors, scalars))
        plan.run(tensors, scalars)
        return tensors

    def plan(self, tensors: _Given, scalars: _Given) -> _Plan:
        return _Plan(self, *self.check(tensors, scalars), tensors)

    def completed(self, tensors: _Given, dtype: torch.dtype, whole: tuple[int, ...]) -> _Given:
        like = [each for each in tensors if each is not None][0]
        return tuple(
            [
                like.new_empty(array.shape(whole), dtype=array.dtype or dtype)
                if tensor is None
                else tensor
                for array, tensor in zip(self.arrays, tensors, strict=True)
            ]
        )

    def check(self, tensors: _Given, scalars: _Given) -> tuple[torch.dtype, tuple[int, ...]]:
        """The call's dtype, and the shape of an array that spans both axes."""
        given = []
        for place, (array, tensor) in enumerate(zip(self.arrays, tensors, strict=True)):
            if isinstance(tensor, torch.Tensor):
                given.append((array, tensor))
            elif tensor is not None or place not in self.optional:
                raise TypeError(self.fault(array, f"must be a tensor, not {type(tensor)}"))
        dtype = self.dtype_of(given)
        first = [i for i in self.full if tensors[i] is not None][0]
        whole = tuple(tensors[first].shape)
        self.check_width(self.arrays[first], whole)
        for array, tensor in given:
            if tensor.dtype != (array.dtype or dtype):
                raise TypeError(
                    self.fault(array, f"must be {array.dtype or dtype}, not {tensor.dtype}")
                )
            shape, wanted = tuple(tensor.shape), array.shape(whole)
            if shape != wanted and (array.columns != "none" or shape != wanted[:-1]):
                raise ValueError(self.fault(array, f"must have shape {wanted}, not {shape}"))
            fault = _tensor_fault(tensor, given[0][1].device, strided=self.has_rows)
            if fault is not None:
                raise ValueError(self.fault(array, fault))
        for name, scalar in zip(self.scalars, scalars, strict=True):
            _check_scalar(self.name, name, scalar)
        return dtype, whole

    def dtype_of(self, given: list[tuple[_Array, torch.Tensor]]) -> torch.dtype:
        known = list(self.turns)
        for array, tensor in given:
            if array.dtype is None and tensor.dtype not in known:
                raise TypeError(
                    self.fault(array, f"is {tensor.dtype}, but this export has {known}")
                )
            if array.dtype is None:
                return tensor.dtype
        if len(known) > 1:
            raise TypeError(f"{self.name}: the tensors do not tell the dtype. Give the outputs too")
        return known[0]

    def check_width(self, array: _Array, whole: tuple[int, ...]) -> None:
        if self.has_rows and not whole:
            raise ValueError(self.fault(array, "must have a dimension"))
        for divisor in self.divisors:
            if whole[-1] % divisor != 0:
                raise ValueError(self.fault(array, f"must have a multiple of {divisor} columns"))
        if any(each.columns == "none" for each in self.arrays[self.read :]) and whole[-1] == 0:
            raise ValueError(self.fault(array, "has no columns, so a row has no result"))

    def fault(self, array: _Array, text: str) -> str:
        return f"{self.name}: {array.name} {text}"
