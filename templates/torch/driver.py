"""The CUDA driver. Every export holds all below the imports."""

import ctypes
import functools
import struct
import typing

# The numbers and layouts are those of cuda.h.
_MULTIPROCESSORS, _MAJOR, _MINOR = 16, 75, 76
_MOST_SHARED_PER_BLOCK, _ALLOWED_SHARED = 97, 8
_RELAXED_CAPTURE = 2
_LAUNCH_CONFIG = struct.Struct("7I 2P I 0P")  # Grid, block, shared memory, stream, attributes.


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _check(status: int) -> None:
    if status:
        text = ctypes.c_char_p()
        _driver().cuGetErrorString(status, ctypes.byref(text))
        raise RuntimeError(f"CUDA error {status}: {(text.value or b'unknown').decode()}")


def _ask(call: str, kind: typing.Any, *arguments: object) -> typing.Any:
    """The result of a driver call, which it writes to its first parameter."""
    result = kind()
    _check(_driver()[call](ctypes.byref(result), *arguments))
    return result


def _load(image: bytes) -> ctypes.c_void_p:
    module: ctypes.c_void_p = _ask("cuModuleLoadData", ctypes.c_void_p, image)
    return module


def _function_in(module: ctypes.c_void_p, entry: str) -> ctypes.c_void_p:
    function: ctypes.c_void_p = _ask("cuModuleGetFunction", ctypes.c_void_p, module, entry.encode())
    return function


class _Gpu:
    def __init__(self, index: int) -> None:
        self.device = _ask("cuDeviceGet", ctypes.c_int, index)
        self.context = _ask("cuDevicePrimaryCtxRetain", ctypes.c_void_p, self.device)  # As torch's.
        self.arch = 10 * self.attribute(_MAJOR) + self.attribute(_MINOR)
        self.sms = self.attribute(_MULTIPROCESSORS)
        self._launch = _driver().cuLaunchKernelEx

    def attribute(self, which: int) -> int:
        return int(_ask("cuDeviceGetAttribute", ctypes.c_int, which, self.device).value)

    def launch(self, config: bytes, function: ctypes.c_void_p, arguments: object) -> None:
        if not self._launch(config, function, arguments, None):
            return
        # This thread's current context may be another GPU's, or none. Asking first costs more.
        _check(_driver().cuCtxPushCurrent_v2(self.context))
        try:
            _check(self._launch(config, function, arguments, None))
        finally:
            _driver().cuCtxPopCurrent_v2(None)


_gpu = functools.cache(_Gpu)


class _Loading:
    """Within it the GPU is current, and loading code does not spoil a capture in progress."""

    def __init__(self, gpu: _Gpu) -> None:
        self.gpu, self.mode = gpu, ctypes.c_int(_RELAXED_CAPTURE)

    def __enter__(self) -> None:
        _check(_driver().cuCtxPushCurrent_v2(self.gpu.context))
        _driver().cuThreadExchangeStreamCaptureMode(ctypes.byref(self.mode))

    def __exit__(self, *_: object) -> None:
        _driver().cuThreadExchangeStreamCaptureMode(ctypes.byref(self.mode))
        _driver().cuCtxPopCurrent_v2(None)
