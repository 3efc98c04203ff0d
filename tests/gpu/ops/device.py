"""Guarded GPU memory, streams and graphs, through device.cu."""

import ctypes
import functools

import numpy as np

from ops.dtypes import STORED, decode, encode, size_of

INVALID_VALUE = 1
OUT_OF_MEMORY = 2
# Inputs lie between NaNs. Outputs start as, and lie between, another number.
NAN_BYTE, DIRTY_BYTE = 0xFF, 0x5B

_library = None
_guard_bytes = 0
_streams = {}


class CudaError(Exception):
    """The context may be gone."""


def open_device(path, guard_bytes):
    """With no guards an array ends where its allocation does, as a sanitizer needs."""
    global _library, _guard_bytes
    _library, _guard_bytes = ctypes.CDLL(str(path)), guard_bytes
    _library.error_name.restype = ctypes.c_char_p
    create("allocate", 1)  # Keeps the driver from giving its pool back after each case.


def as_words(arguments):
    """ctypes would cut a Python int to 32 bits."""
    return [ctypes.c_int64(each) if isinstance(each, int) else each for each in arguments]


def require_success(what, status):
    if status != 0:
        raise CudaError(f"{what}: {_library.error_name(status).decode()}", status)


def cuda(name, *arguments):
    require_success(name, getattr(_library, name)(*as_words(arguments)))


def create(name, *arguments):
    handle = ctypes.c_void_p()
    cuda(name, ctypes.byref(handle), *arguments)
    return handle.value or 0


def stream(index=0):
    if index not in _streams:
        _streams[index] = create("create_stream")
    return _streams[index]


def capture(enqueue):
    """A function that replays what `enqueue` puts on the stream."""
    cuda("begin_capture", stream())
    enqueue()
    return functools.partial(cuda, "replay", create("end_capture", stream()), stream())


class Array:
    """Values on the GPU between guards, `offset` elements past a multiple of 256 bytes."""

    def __init__(self, name, dtype, stored, offset=0, guard=NAN_BYTE):
        self.name, self.dtype, self.bytes = name, dtype, stored.nbytes
        self._start = _guard_bytes + int(offset) * size_of(dtype)
        self._image = np.full(self._start + self.bytes + _guard_bytes, guard, "u1")
        self._inside = slice(self._start, self._start + self.bytes)
        self._image[self._inside] = stored.ravel().view("u1")
        self._base = create("allocate", self._image.size)
        self.address = self._base + self._start
        self.restore()

    @classmethod
    def of(cls, name, dtype, values, offset=0):
        return cls(name, dtype, encode(dtype, values), offset)

    @classmethod
    def dirty(cls, name, dtype, n, offset=0, byte=DIRTY_BYTE):
        stored = np.full(n * size_of(dtype), byte, "u1")
        return cls(name, dtype, stored, offset, DIRTY_BYTE)

    def __del__(self):
        _library.release(ctypes.c_void_p(getattr(self, "_base", 0)))

    def at(self, index):
        return self.address + index * size_of(self.dtype)

    def restore(self):
        cuda("copy", self._base, self._image.ctypes.data, self._image.size)

    def produce_from(self, source, delay_us, on_stream):
        """Queues a kernel that lets its dependents start, waits, and only then copies."""
        cuda("produce", self.address, source.address, source.bytes, delay_us, on_stream)

    def read(self, what, may_change=True):
        """The values, once the GPU is idle. Checks that nothing else has changed."""
        now = np.empty_like(self._image)
        status = _library.copy(*as_words([now.ctypes.data, self._base, now.size]))
        require_success(what, status)
        changed = now != self._image
        if may_change:
            changed[self._inside] = False
        assert not changed.any(), (
            f"{what}: bytes {np.flatnonzero(changed)[:8] - self._start} from the start of "
            f"{self.name}, which has {self.bytes}, were overwritten"
        )
        return (
            decode(self.dtype, now[self._inside].view(STORED[self.dtype])) if may_change else None
        )

    def check_unchanged(self, what):
        self.read(what, may_change=False)
