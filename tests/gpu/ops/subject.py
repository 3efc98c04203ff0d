"""One exported function, built one way."""

import ctypes
import functools
from dataclasses import dataclass, field
from pathlib import Path

from ops import device


@functools.cache
def function_in(library, name, result):
    address = ctypes.c_void_p.in_dll(ctypes.CDLL(str(library)), name).value
    return ctypes.CFUNCTYPE(result)(address)


@dataclass(eq=False, kw_only=True)
class Subject:
    name: str
    dtype: str
    config: str = "default"
    build: str = "native"  # See programs.flags_of.
    library: Path | None = field(default=None, init=False)

    weight = 1  # What it costs to compile.
    has_workspace = False

    def __str__(self):
        return f"{self.name}_{self.dtype}_{self.build}"

    def op_flags(self):
        raise NotImplementedError

    def arguments(self):
        cache = "warm" if "dependent" in self.config else "cold"
        common = ["--dtype", self.dtype, "--cache", cache, "--config", self.config]
        return ["export", *self.op_flags(), *common, "--name", str(self)]

    def symbols(self):
        return [str(self)] + [f"{self}_workspace_bytes"] * self.has_workspace

    def workspace_bytes(self, *arguments):
        function = function_in(self.library, self.symbols()[1], ctypes.c_size_t)
        return function(*device.as_words(arguments))

    def status_of(self, *arguments, stream=0):
        function = function_in(self.library, str(self), ctypes.c_int)
        return function(*device.as_words([*arguments, device.stream(stream)]))

    def call(self, what, *arguments, stream=0):
        device.require_success(what, self.status_of(*arguments, stream=stream))

    def check_refusal(self, what, *arguments):
        status = self.status_of(*arguments)
        assert status == device.INVALID_VALUE, f"{what} gave status {status}, and was not refused"
