"""A tuned CUDA kernel for PyTorch. The public functions are at the end of the file.

It holds the machine code that was timed, and launches it through the driver. Whatever traces a call
sees a custom op. Eager calls stay off torch's dispatcher, and are checked once for each kind of
arguments: either costs more than a launch.
"""

import base64
import ctypes
import functools
import math
import struct
import typing
import zlib

import torch
from calls import _Given
from driver import (
    _ALLOWED_SHARED,
    _LAUNCH_CONFIG,
    _MOST_SHARED_PER_BLOCK,
    _ask,
    _check,
    _driver,
    _function_in,
    _Gpu,
    _gpu,
    _load,
    _Loading,
)

_Formula = typing.Callable[..., typing.Any]  # Of the axes. In a range, then of `sms` and `arch`.

# What the job's quantities call. They divide as C does.

isqrt = math.isqrt


def div(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def rem(a: int, b: int) -> int:
    return a - div(a, b) * b


def cdiv(a: int, b: int) -> int:
    return -(-a // b)


class _Code(typing.NamedTuple):
    """One config, compiled. The cubin and the PTX are deflated, and in base 64."""

    arch: int
    kernels: tuple[str, ...]  # Of the launches.
    variables: tuple[str, ...]  # Of the constants.
    cubin: str
    ptx: str


class _Launch(typing.NamedTuple):
    grid: list[int]
    block: list[int]
    shared_bytes: int
    arguments: list[typing.Any]  # Each a name, None for null, or a dtype and a value.
    cooperative: bool = False


class _Range(typing.NamedTuple):
    code: _Code
    holds: _Formula
    steps: _Formula  # The scratch arrays, then the launches.


class _Array(typing.NamedTuple):
    name: str
    dtype: torch.dtype
    length: _Formula
    axes: tuple[int, ...] = ()  # Those that its length names.
    shape: tuple[int, ...] = ()  # Likewise and as written, if it is just a product of several.


class _Scratch(typing.NamedTuple):
    name: str
    element_bytes: int
    length: int
    is_zeroed: bool


class _Variant(typing.NamedTuple):
    """The function for one dtype."""

    arrays: list[_Array]
    read: int  # So many of them, at the start, are only read.
    scalars: dict[str, str]  # With each one's dtype.
    constants: list[_Array]
    ranges: list[_Range]  # The first that holds serves a call.


# The driver. The numbers are those of cuda.h.

_STATIC_SHARED = 1
_COOPERATIVE = (ctypes.c_uint64 * 9)(2, 1)
_ALIGNMENT = 16  # A kernel may read any array in vectors.
_FORMATS = {"f16": "e", "f32": "f", "f64": "d", "i8": "b", "i16": "h", "i32": "i", "i64": "q"}
_FORMATS |= {"u8": "B", "u16": "H", "u32": "I", "u64": "Q", "bool": "?"}


def _packed(dtype: str, value: float) -> bytes:
    if dtype != "bf16":
        return struct.pack("=" + _FORMATS[dtype], value)
    (bits,) = struct.unpack("=I", struct.pack("=f", value))
    return struct.pack("=H", (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)


class _Module:
    """Code, loaded on one GPU for good: a captured graph may launch it at any later time."""

    def __init__(self, gpu: _Gpu, code: _Code) -> None:
        if gpu.arch < code.arch:
            raise RuntimeError(f"the kernel is built for sm_{code.arch}, and not for sm_{gpu.arch}")
        image = code.cubin if gpu.arch // 10 == code.arch // 10 else code.ptx
        self.gpu = gpu
        with _Loading(gpu):
            self.handle = _load(zlib.decompress(base64.b64decode(image)))
            self.functions = [_function_in(self.handle, name) for name in code.kernels]

    def allow_shared(self, function: ctypes.c_void_p, shared_bytes: int) -> None:
        """It asks for all there is, so that calls cannot undo each other's request."""
        with _Loading(self.gpu):
            allowed = _ask("cuFuncGetAttribute", ctypes.c_int, _ALLOWED_SHARED, function).value
            if shared_bytes > allowed:
                static = _ask("cuFuncGetAttribute", ctypes.c_int, _STATIC_SHARED, function).value
                most = self.gpu.attribute(_MOST_SHARED_PER_BLOCK) - static
                _check(_driver().cuFuncSetAttribute(function, _ALLOWED_SHARED, most))

    def fill(self, variable: str, data: torch.Tensor) -> None:
        size, source = ctypes.c_size_t(), ctypes.c_uint64(data.data_ptr())
        stream = ctypes.c_void_p(torch._C._cuda_getCurrentRawStream(data.get_device()))
        with _Loading(self.gpu):
            found = ctypes.byref(size), self.handle, variable.encode()
            address = _ask("cuModuleGetGlobal_v2", ctypes.c_uint64, *found)
            if size.value != data.nbytes:
                raise RuntimeError(f"{variable} has {size.value} bytes, not {data.nbytes}")
            _check(_driver().cuMemcpyDtoDAsync_v2(address, source, size, stream))


_module = functools.cache(_Module)


def _holds(condition: _Formula, *values: int) -> bool:
    try:
        return bool(condition(*values))
    except (ZeroDivisionError, ValueError):
        return False


def _shape(array: _Array, axes: list[int]) -> tuple[int, ...]:
    return tuple([axes[i] for i in array.shape]) if array.shape else (array.length(*axes),)


class _Plan:
    """What calls have in common whose tensors differ in their addresses only."""

    def __init__(self, name: str, variant: _Variant, axes: dict[str, int], device: int) -> None:
        self.name, self.variant, self.device, self.gpu = name, variant, device, _gpu(device)
        self.shapes = [_shape(array, list(axes.values())) for array in variant.arrays]
        self.scratch: list[_Scratch] = []
        self.launches: list[tuple[ctypes.c_void_p, list[int], list[typing.Any], bool]] = []
        where = ", ".join(f"{axis} = {extent}" for axis, extent in axes.items())
        if 0 in axes.values():
            if any(math.prod(shape) for shape in self.shapes[variant.read :]):
                raise ValueError(f"{name}: nothing runs at {where}, so it has no result")
            return
        values = *axes.values(), self.gpu.sms, self.gpu.arch
        served = [each for each in self.variant.ranges if _holds(each.holds, *values)]
        if not served:
            raise ValueError(f"{name}: no config of this export suits {where}")
        try:
            self.prepare(_module(self.gpu, served[0].code), served[0].steps(*values))
        except (ZeroDivisionError, OverflowError, struct.error) as error:
            raise ValueError(f"{name}: it cannot launch at {where}: {error}") from None

    def prepare(self, module: _Module, steps: list[typing.Any]) -> None:
        self.scratch = [each for each in steps if isinstance(each, _Scratch)]
        for function, launch in zip(module.functions, steps[len(self.scratch) :], strict=True):
            grid, block = [*launch.grid, 1, 1][:3], [*launch.block, 1, 1][:3]
            limits = zip(grid + block, [2**31 - 1, 65535, 65535, 1024, 1024, 64], strict=True)
            if not all(1 <= size <= most for size, most in limits):
                raise OverflowError(f"the grid is {grid} and the block {block}")
            if not 0 <= launch.shared_bytes < 2**31:
                raise OverflowError(f"it takes {launch.shared_bytes} bytes of shared memory")
            module.allow_shared(function, launch.shared_bytes)
            arguments = [
                _packed(*each) if isinstance(each, tuple) else each or bytes(8)
                for each in launch.arguments
            ]
            shape = [*grid, *block, launch.shared_bytes]
            self.launches.append((function, shape, arguments, launch.cooperative))

    def run(self, tensors: _Given, scalars: _Given) -> None:
        name, words = self.name, {}
        for array, tensor in zip(self.variant.arrays, tensors, strict=True):
            start = tensor.data_ptr()
            if start == 0 and tensor.numel():
                raise ValueError(f"{name}: {array.name} has no memory")
            if start % _ALIGNMENT:
                raise ValueError(f"{name}: {array.name} is not aligned to {_ALIGNMENT} bytes")
            words[array.name] = _packed("u64", start)
        for (scalar, dtype), value in zip(self.variant.scalars.items(), scalars, strict=True):
            try:
                words[scalar] = _packed(dtype, value)
            except (OverflowError, struct.error):
                raise ValueError(f"{name}: {scalar} is out of range for {dtype}") from None
        # Once they are freed, the allocator gives them only to later work of this stream.
        workspace = [
            tensors[0].new_empty(each.length * each.element_bytes, dtype=torch.uint8)
            for each in self.scratch
        ]
        for each, memory in zip(self.scratch, workspace, strict=True):
            words[each.name] = _packed("u64", memory.data_ptr())
            if each.is_zeroed:
                memory.zero_()

        stream = torch._C._cuda_getCurrentRawStream(self.device)
        for function, shape, arguments, cooperative in self.launches:
            config = _LAUNCH_CONFIG.pack(
                *shape, stream, ctypes.addressof(_COOPERATIVE), cooperative
            )
            passed = [words[each] if isinstance(each, str) else each for each in arguments]
            self.gpu.launch(config, function, (ctypes.c_char_p * len(passed))(*passed))
