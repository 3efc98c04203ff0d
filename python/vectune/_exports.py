"""Loads the program's torch exports, and keeps what they compile on disk."""

import hashlib
import inspect
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import torch

from ._program import NoResult, run
from ._tuning import Kernel, result_memories


def compile_once(build: Callable[..., bytes], *recipe: object) -> bytes:
    """A file appears whole or not at all, so processes may share the folder."""
    named = os.environ.get("XDG_CACHE_HOME", "")
    home = named if os.path.isabs(named) else os.path.expanduser("~/.cache")
    key = hashlib.sha256(repr((torch.__version__, recipe)).encode()).hexdigest()
    path = Path(home, "vectune", "torch", f"{key}.cubin")
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:32] == hashlib.sha256(stored[32:]).digest():
            return stored[32:]
    cubin = build(*recipe)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(hashlib.sha256(cubin).digest() + cubin)
        os.replace(file.name, path)
    return cubin


class Export:
    """The stored winners of a kernel, or else its default config."""

    def __init__(self, kernel: Kernel, title: str) -> None:
        flags = [*kernel.flags, "--format=torch", f"--name={title}"]
        try:
            source = run("export", flags, kernel.device)["source"]
        except NoResult:
            source = run("export", [*flags, "--config=default"])["source"]
        names: dict[str, Any] = {"__name__": "vectune.exported"}
        exec(compile(source, "<vectune export>", "exec"), names)
        names["_compile"] = partial(compile_once, names["_compile"])
        self.runtime = names["_OP"]
        parameters = list(inspect.signature(names[title]).parameters)
        # Where the function's arguments go in a plan's.
        self.arrays = [parameters.index(name) for name in self.runtime.names]
        self.scalars = [parameters.index(name) for name in self.runtime.scalars]


exports: dict[Kernel, Export] = {}
result_memories.append(exports)


def export_of(kernel: Kernel, title: str) -> Export:
    if kernel not in exports:
        exports[kernel] = Export(kernel, title)
    return exports[kernel]
