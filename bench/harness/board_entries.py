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
from .tool import BENCH, Vectune, import_file, run

DEFAULT_STREAM = 0
USUAL_BINDING = """
extern "C" int add_f16(const void* a, const void* b, void* c, size_t n, void* stream);

void add(const torch::Tensor& a, const torch::Tensor& b, const torch::Tensor& c) {
  TORCH_CHECK(add_f16(a.data_ptr(), b.data_ptr(), c.data_ptr(), c.numel(), nullptr) == 0);
}
"""
# load_inline turns these off.
HALF_OPERATORS = ["-U__CUDA_NO_HALF_OPERATORS__", "-U__CUDA_NO_HALF2_OPERATORS__"]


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


def usual_entry() -> Entry:
    """Built and bound as entries usually are, since its host time counts."""
    module = torch.utils.cpp_extension.load_inline(
        name="usual_entry",
        cpp_sources=USUAL_BINDING,
        cuda_sources=(BENCH / "cuda" / "leaderboard.cu").read_text(),
        functions=["add"],
        extra_cflags=["-O2"],
        extra_cuda_cflags=["-O2", *HALF_OPERATORS],
    )

    def entry(data: Data) -> Any:
        module.add(*data)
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
