"""Exports, builds and compiles everything that the benchmark of ops races."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import torch

from .native import Builder, Library, cub_version, parameter_names
from .op_cases import ROWS, Function, Op
from .record import Record
from .tool import Vectune
from .track import Track


def compiled(op: Op, n: int) -> Function:
    """In the default mode. Its first call also lets Inductor choose among its launch shapes."""
    from torch._inductor import config, metrics  # Slow to import, so nvcc starts first.

    # With a kernel or two to a graph, a pool of compilers would only load the cores.
    config.compile_threads = 1
    function: Function = torch.compile(op.eager, fullgraph=True, dynamic=False)
    kernels_before = metrics.generated_kernel_count
    function(*op.random_inputs(n))
    if metrics.generated_kernel_count == kernels_before:
        raise RuntimeError("torch.compile made no kernel")
    return function


def native(library: Library, name: str, op: Op, n: int, stream: int) -> Function:
    """Takes its output from torch's allocator as the peers do, so all write to the same memory."""
    names = parameter_names(op.parameters)
    workspace_bytes = library.workspace_bytes(name, n) if "workspace" in names else 0
    workspace = torch.empty(workspace_bytes, dtype=torch.uint8, device="cuda")

    def call(*inputs: Any) -> Any:
        tensors = dict(zip(op.inputs, inputs, strict=True), workspace=workspace)
        if "out" in names:
            tensors["out"] = inputs[0].new_empty(() if op.is_reduction else (n,))
        words = {key: tensor.data_ptr() for key, tensor in tensors.items()} | {"n": n, "k": ROWS}
        library.call(name, *(words[key] for key in names), stream)
        return tensors.get("out")

    return call


class OpEntrants:
    """What fails to build is recorded as an error and is missing from the fields."""

    def __init__(
        self, vectune: Vectune, builder: Builder, record: Record, ops: Mapping[str, Op]
    ) -> None:
        self._libraries: dict[str, Library] = {}
        self._compiled: dict[tuple[str, int], Function] = {}
        gpu = torch.cuda.get_device_name()
        tools = {key: replace(vectune, op=op.flags) for key, op in ops.items()}

        def build_tuned(key: str, op: Op) -> Library:
            name = f"{key}_{op.dtype}"
            header = tools[key].header(name, op.dtype, "cold")
            return builder.exports(op.dtype, {name: header}, op.parameters)

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            helpers = ["stopwatch", "passes", *(["cub_reduce"] if "sum" in ops else [])]
            builds = {name: pool.submit(builder.helper, name) for name in helpers}
            builds |= {key: pool.submit(build_tuned, key, op) for key, op in ops.items()}
            cases = [(key, n) for key, op in ops.items() for n in op.sizes]
            self.winners = {
                (key, n): pool.submit(tools[key].winner, gpu, ops[key].dtype, "cold", n)
                for key, n in cases
            }
            # One at a time: Inductor times kernels on the GPU, and would choose badly in a crowd.
            for key, n in cases:
                with record.step(f"torch.compile of {key} for n = {n}"):
                    self._compiled[key, n] = compiled(ops[key], n)
            for name, build in builds.items():
                with record.step(f"building {name}"):
                    self._libraries[name] = build.result()

        self.track = Track(self._libraries["stopwatch"], self._libraries["passes"], record.fail)
        if cub := self._libraries.get("cub_reduce"):
            record.data["versions"]["cub"] = cub_version(cub)

    def field(self, key: str, op: Op, n: int) -> dict[str, Function]:
        field = {}
        name, stream = f"{key}_{op.dtype}", self.track.stream
        if tuned := self._libraries.get(key):
            field["vectune"] = field["twin"] = native(tuned, name, op, n, stream)
        if key == "sum" and (cub := self._libraries.get("cub_reduce")):
            field["cub"] = native(cub, name, op, n, stream)
        if (key, n) in self._compiled:
            field["compile"] = self._compiled[key, n]
        return field | {"eager": op.eager}
