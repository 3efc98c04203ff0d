"""Tuned CUDA kernels for PyTorch. The one public function is at the end of the file.

A kernel is compiled when a call first needs it, by the NVRTC that torch brings, and launched
through the driver. Whatever traces a call sees a custom op. Eager calls stay off torch's
dispatcher, and are checked once for each kind of arguments: either costs more than a launch.
"""

import ctypes
import functools
import math
import struct
import typing

import torch
from calls import _INTEGERS, _check_scalar, _CustomOp, _is_direct, _remember, _tensor_fault, _traits
from compiler import _ARGUMENT, _START_EARLY, _compile
from driver import _LAUNCH_CONFIG, _ask, _function_in, _Gpu, _gpu, _load, _Loading

_Tensors = tuple[torch.Tensor, ...]  # The inputs, then the outputs. An updated one is both.
_Scalars = tuple[float, ...]


class _Step(typing.NamedTuple):
    """One kernel launch: the struct of its constants in the source, and its shape."""

    name: str
    block: int
    tile_bytes: int  # What a block takes from each array at a time.
    staging_bytes: int = 0  # Shared memory that the kernel uses.
    waves: int = 0  # 0: a block per tile. k: k times the blocks that fit at once, striding.
    resident: int = 0  # The most threads an SM may hold, or 0 for no cap.
    most_blocks: int = 0  # A cap on a striding grid, or 0 for none.
    rows: int = 1  # So many blocks share each tile, a row each.
    dependent: bool = False  # It may start before the kernel ahead of it ends.

    def shared_bytes(self, per_sm: int, reserved_per_block: int) -> int:
        """Residency is capped by asking for so much that one block more does not fit."""
        if not self.resident:
            return self.staging_bytes
        padded = per_sm // (self.resident // self.block + 1) - reserved_per_block + 1
        return max(min(padded, 48 * 1024), self.staging_bytes)

    def grid_blocks(self, array_bytes: int, blocks_per_wave: int) -> int:
        tiles = -(-array_bytes // self.tile_bytes)
        most = self.waves * blocks_per_wave if self.waves else 0xFFFFFFFF
        return min(tiles * self.rows, most, self.most_blocks or most)


class _Range(typing.NamedTuple):
    """What a call launches, for sizes up to `last_n`."""

    last_n: int
    aligned: list[_Step]
    unaligned: list[_Step]  # If an array or a planar row starts at no multiple of 32 bytes.


class _Dispatch(typing.NamedTuple):
    """The kernels for one dtype and number of rows."""

    op: str  # The struct of their arithmetic in the source.
    ranges: list[_Range]


# The driver. The numbers are those of cuda.h.

_SHARED_PER_SM, _RESERVED_PER_BLOCK = 81, 111


class _Kernel:
    """A step, loaded on one GPU for good: a captured graph may launch it at any later time."""

    def __init__(self, gpu: _Gpu, source: bytes, entry: str, op: str, step: _Step) -> None:
        cubin = _compile(source, gpu.arch, f"-DVECTUNE_OP={op}", f"-DVECTUNE_STEP={step.name}")
        self.step = step
        self.shared_bytes = step.shared_bytes(
            gpu.attribute(_SHARED_PER_SM), gpu.attribute(_RESERVED_PER_BLOCK)
        )
        # Code for older GPUs has no wait in it, and so must not start early.
        self.starts_early = step.dependent and gpu.arch >= 90

        with _Loading(gpu):
            self.function = _function_in(_load(cubin), entry)
            shape = self.function, step.block, ctypes.c_size_t(self.shared_bytes)
            per_sm = _ask("cuOccupancyMaxActiveBlocksPerMultiprocessor", ctypes.c_int, *shape)
        self.blocks_per_wave = per_sm.value * gpu.sms

    def config(self, array_bytes: int, stream: int) -> bytes:
        grid = self.step.grid_blocks(array_bytes, self.blocks_per_wave), 1, 1
        block = self.step.block, 1, 1
        attributes = ctypes.addressof(_START_EARLY), self.starts_early
        return _LAUNCH_CONFIG.pack(*grid, *block, self.shared_bytes, stream, *attributes)


_kernel = functools.cache(_Kernel)


# The ops.


class _Plan:
    """What calls have in common whose tensors differ in their addresses only."""

    def __init__(self, op: "_Op", first: torch.Tensor, out: torch.Tensor) -> None:
        self.op, self.device, self.itemsize = op, first.get_device(), first.itemsize
        self.gpu, self.pairs = _gpu(self.device), op.pairs
        self.n, rows, self.row_bytes = op.extent(first, out)
        self.in_bytes, self.out_bytes = first.nbytes, out.nbytes
        self.workspace_bytes = first.nbytes if op.workspace_bytes is None else op.workspace_bytes
        self.arithmetic, ranges = op.dispatches[first.dtype][rows - 1]
        self.range = next(each for each in ranges if self.n <= each.last_n)
        self.launches: dict[tuple[int, int], list[tuple[bytes, ctypes.c_void_p]]] = {}

        # The kernels' argument, `Arrays`, has a slot for an input and a scalar even if it is empty.
        real = {torch.float64: "d", torch.int32: "i"}.get(first.dtype, "f")
        layout = f"={'' if op.inputs else '8x'}{len(op.names) + 2}Q"
        layout += f"{len(op.scalars)}{real}" if op.scalars else "8x"
        self.pack = struct.Struct(f"{layout}{-struct.calcsize(layout) % 8}x").pack_into

    def prepare(self, stream: int, skew: int) -> list[tuple[bytes, ctypes.c_void_p]]:
        """A config and a function for each launch."""
        op, launches = self.op, []
        if skew % self.itemsize:
            raise ValueError(f"{op.name}: a tensor is not aligned for its elements")
        for step in self.range.unaligned if skew else self.range.aligned:
            kernel = _kernel(self.gpu, op.source, f"vectune_{op.name}", self.arithmetic, step)
            launches.append((kernel.config(self.n * self.itemsize, stream), kernel.function))
        self.launches[stream, skew] = launches
        return launches

    def run(self, tensors: _Tensors, scalars: _Scalars) -> None:
        if self.n == 0:
            if self.out_bytes:  # The sum of nothing.
                tensors[-1].zero_()
            return

        starts: list[int] = []
        scratch, bits = 0, self.row_bytes
        for tensor in tensors:
            if not (start := tensor.data_ptr()):
                raise ValueError(self.op.fault(len(starts), "has no memory"))
            starts.append(start)
            bits |= start
        for i, k, may_be_same in self.pairs:
            # With a shifted overlap the result would depend on the order of the threads.
            shift = starts[k] - starts[i]
            if -self.out_bytes < shift < self.in_bytes and (shift or not may_be_same):
                raise ValueError(self.op.fault(k, f"overlaps {self.op.names[i]}"))
        if self.workspace_bytes:
            # Once it is freed, the allocator gives it only to later work of this stream.
            workspace = tensors[0].new_empty(self.workspace_bytes, dtype=torch.uint8)
            scratch = workspace.data_ptr()
        room, pointers = _ARGUMENT.parts
        try:
            self.pack(room, 0, *starts, self.n, scratch, *scalars)
        except (OverflowError, struct.error):
            raise ValueError(f"{self.op.name}: a scalar of {scalars} is out of range") from None

        stream, skew = torch._C._cuda_getCurrentRawStream(self.device), (bits | scratch) % 32
        for config, function in self.launches.get((stream, skew)) or self.prepare(stream, skew):
            self.gpu.launch(config, function, pointers)


class _Op:
    """What all ops share. torch.compile traces `output`, `call` and `check`."""

    in_place = False  # Whether an output may be an input.

    def __init__(
        self,
        name: str,
        fingerprint: str,
        source: bytes,
        inputs: list[str],
        scalars: list[str],
        outputs: list[str],
        workspace_bytes: int | None,  # None for as many as the input has.
        dispatches: dict[torch.dtype, list[_Dispatch]],  # For each number of rows, from 1.
    ) -> None:
        self.name, self.source = name, source
        self.inputs, self.scalars, self.names = inputs, scalars, inputs + outputs
        self.workspace_bytes, self.dispatches = workspace_bytes, dispatches
        self.pairs = [
            (i, k, self.in_place and i < len(inputs))
            for k in range(len(inputs), len(self.names))
            for i in range(k)
        ]
        self.plans: dict[tuple[object, ...], _Plan] = {}
        count = len(self.names)

        def run(*arguments: typing.Any) -> None:
            self.run(arguments[:count], arguments[count:])

        self.custom_op = _CustomOp(f"{name}_{fingerprint}", run, self.names, len(inputs), scalars)

    def output(self, first: torch.Tensor) -> torch.Tensor:
        """A new tensor for an output that was left out."""
        raise NotImplementedError

    def check_shapes(self, tensors: _Tensors) -> None:
        raise NotImplementedError

    def extent(self, first: torch.Tensor, out: torch.Tensor) -> tuple[int, int, int]:
        """N, the number of rows, and the bytes from one planar row to the next."""
        return first.numel(), 1, 0

    def call(self, tensors: _Tensors, scalars: _Scalars) -> None:
        if _is_direct(tensors, scalars):
            self.run(tensors, scalars)
            torch._C._increment_version(tensors[len(self.inputs) :])
        else:
            self.check(tensors, scalars)
            self.custom_op(tensors, scalars)

    def run(self, tensors: _Tensors, scalars: _Scalars) -> None:
        key = _traits(tensors + scalars)
        plan = self.plans.get(key) or _remember(self.plans, key, self.plan(tensors, scalars))
        plan.run(tensors, scalars)

    def plan(self, tensors: _Tensors, scalars: _Scalars) -> _Plan:
        self.check(tensors, scalars)
        return _Plan(self, tensors[0], tensors[-1])

    def check(self, tensors: _Tensors, scalars: _Scalars) -> None:
        first = self.tensor(0, tensors[0])
        if first.dtype not in self.dispatches:
            known = list(self.dispatches)
            raise TypeError(self.fault(0, f"is {first.dtype}, but this export has {known}"))
        for place, each in enumerate(tensors):
            if self.tensor(place, each).dtype != first.dtype:
                raise TypeError(self.fault(place, f"must be {first.dtype}, not {each.dtype}"))
            fault = _tensor_fault(each, first.device)
            if fault is not None:
                raise ValueError(self.fault(place, fault))
        self.check_shapes(tensors)
        for name, scalar in zip(self.scalars, scalars, strict=True):
            _check_scalar(self.name, name, scalar, is_whole=first.dtype == torch.int32)

    def tensor(self, place: int, value: object) -> torch.Tensor:
        if not isinstance(value, torch.Tensor):
            raise TypeError(self.fault(place, f"must be a tensor, not {type(value)}"))
        return value

    def fault(self, place: int, text: str) -> str:
        return f"{self.name}: {self.names[place]} {text}"

    def wrong_shape(self, place: int, tensor: torch.Tensor, wanted: object) -> str:
        return self.fault(place, f"must have shape {wanted}, not {tuple(tensor.shape)}")


class _Elementwise(_Op):
    in_place = True

    def output(self, first: torch.Tensor) -> torch.Tensor:
        return torch.empty_like(self.tensor(0, first))

    def check_shapes(self, tensors: _Tensors) -> None:
        for place, each in enumerate(tensors):
            if each.shape != tensors[0].shape:
                raise ValueError(self.wrong_shape(place, each, tuple(tensors[0].shape)))


class _PlanarRows(_Op):
    def output(self, first: torch.Tensor) -> torch.Tensor:
        return self.tensor(0, first).new_empty(first.shape[1:])

    def check_shapes(self, tensors: _Tensors) -> None:
        rows, out = tensors
        most = len(self.dispatches[rows.dtype])
        if rows.dim() == 0 or not 1 <= rows.shape[0] <= most:
            raise ValueError(self.wrong_shape(0, rows, f"(1 to {most}, ...)"))
        if out.shape != rows.shape[1:]:
            raise ValueError(self.wrong_shape(1, out, tuple(rows.shape[1:])))

    def extent(self, first: torch.Tensor, out: torch.Tensor) -> tuple[int, int, int]:
        return out.numel(), first.shape[0], out.nbytes


class _InterleavedRows(_Op):
    def output(self, first: torch.Tensor, n: int | None = None) -> torch.Tensor:
        if n is None:
            return self.tensor(0, first).new_empty(math.prod(first.shape[::2]))
        if not isinstance(n, _INTEGERS) or n < 0:
            raise ValueError(f"{self.name}: n must be a number of elements, not {n}")
        return self.tensor(0, first).new_empty(n)

    def check_length(self, out: torch.Tensor, n: int) -> None:
        if self.tensor(1, out).numel() != n:
            raise ValueError(self.fault(1, f"must have n = {n} elements, not {out.numel()}"))

    def check_shapes(self, tensors: _Tensors) -> None:
        rows, out = tensors
        most, piece = len(self.dispatches[rows.dtype]), 128 // rows.element_size()
        if rows.dim() != 3 or not 1 <= rows.shape[1] <= most or rows.shape[2] != piece:
            raise ValueError(self.wrong_shape(0, rows, f"(groups, 1 to {most}, {piece})"))
        groups = (out.numel() + piece - 1) // piece
        if rows.shape[0] != groups:
            text = f"must have {groups} groups for N = {out.numel()}, not {rows.shape[0]}"
            raise ValueError(self.fault(0, text))

    def extent(self, first: torch.Tensor, out: torch.Tensor) -> tuple[int, int, int]:
        return out.numel(), first.shape[1], 0


class _Sum(_Op):
    def output(self, first: torch.Tensor) -> torch.Tensor:
        if torch.compiler.is_compiling():
            # Inductor would launch a kernel to fill a new tensor that has no dimensions.
            return self.tensor(0, first).new_empty(1).view(())
        return self.tensor(0, first).new_empty(())

    def check_shapes(self, tensors: _Tensors) -> None:
        if tensors[1].numel() != 1:
            raise ValueError(self.fault(1, f"must have one element, not {tensors[1].numel()}"))
