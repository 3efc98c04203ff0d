"""Builds vectune's submissions and their peers, each as a `custom_kernel`."""

import functools
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
import torch.utils.cpp_extension  # Imported once here, not by two threads at a time.

from .board_rules import BOARDS, Data, Entry
from .native import Library
from .tool import Vectune, import_file, run

DEFAULT_STREAM = 0


def target_local_gpu() -> tuple[str, int]:
    """Its name and architecture, found with no context. `load_inline` is given the target that it
    would choose, so that it needs no GPU either and a later run finds its build."""
    query = ["--query-gpu=name,compute_cap", "--format=csv,noheader"]
    name, capability = run("nvidia-smi", *query).splitlines()[0].rsplit(", ", 1)
    os.environ["TORCH_CUDA_ARCH_LIST"] = f"{capability}+PTX"
    return name, int(capability.replace(".", ""))


def submission(vectune: Vectune, gpu: str, key: str, folder: Path) -> Entry:
    """It may run in several threads at once."""
    board = BOARDS[key]
    path = folder / f"{board.name}.py"
    replace(vectune, op=("--op", key)).write(path, "gpumode", board.dtype, "--gpu", gpu)
    text = path.read_text()
    if not text.startswith(f"#!POPCORN leaderboard {board.name}\n") or "stream" in text.lower():
        raise RuntimeError("the board would reject this file")
    entry: Entry = import_file(path).custom_kernel
    return entry


def usual_entry(library: Library) -> Entry:
    def entry(data: Data) -> Any:
        pointers = (tensor.data_ptr() for tensor in data)
        library.call("add_f16", *pointers, data[0].numel(), DEFAULT_STREAM)
        return data[2]

    return entry


def cub_entry(library: Library) -> Entry:
    @functools.cache
    def workspace(n: int) -> Any:
        return torch.empty(library.workspace_bytes("sum_f32", n), dtype=torch.uint8, device="cuda")

    def entry(data: Data) -> Any:
        x, out = data
        n = x.numel()
        scratch = workspace(n).data_ptr()
        library.call("sum_f32", x.data_ptr(), out.data_ptr(), n, scratch, DEFAULT_STREAM)
        return out[0]

    return entry


TORCH_ENTRIES: dict[str, Entry] = {
    "add": lambda data: torch.add(data[0], data[1], out=data[2]),
    "sum": lambda data: torch.sum(data[0]),
}
# For each board: the peer's name, its file in bench/cuda, and what makes an entry of that.
NATIVE_PEERS = {
    "add": ("leaderboard", "leaderboard", usual_entry),
    "sum": ("cub", "cub_reduce", cub_entry),
}
