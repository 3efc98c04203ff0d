"""What the torch export of add costs the host: at its first call, and at each later one."""

import functools
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from .contenders import TORCH_ADD
from .fresh_run import empty_caches
from .native import Launch
from .operands import Contender, allocate
from .record import Record
from .rounds import by_contender, interleave, rounds_for
from .tool import BENCH, Json, import_file

DTYPE = "f16"
SMALL_N = 1024
# Too few to fill the driver's queue, which would make the host wait for the GPU.
CALLS = 200
SECONDS = 1.0
PATIENCE_S = 30
COMPILER_VARIABLES = ["CUDA_HOME", "CUDA_PATH", "CC", "CXX"]


@contextmanager
def first_call(module: Path) -> Iterator[Callable[[], float]]:
    """Starts a process with no compilers and empty caches. It imports torch beside other work, and
    measures when the function is called."""
    environment = empty_caches(module.parent) | {"PATH": str(module.parent / "nothing")}
    for name in COMPILER_VARIABLES:
        environment.pop(name, None)
    command = [sys.executable, str(BENCH / "first_call.py"), str(module)]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, text=True
    ) as child:

        def seconds() -> float:
            printed, complaints = child.communicate(timeout=PATIENCE_S)
            if child.returncode != 0:
                raise RuntimeError(f"status {child.returncode}: {complaints[-800:]}")
            return float(printed.split()[-1])

        try:
            yield seconds
        finally:
            child.kill()


def host_us(launch: Launch) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        launch()
    return 1e6 * (time.perf_counter() - start)


def exported_add(module: Path) -> Contender:
    add = import_file(module).add
    return Contender(lambda on: functools.partial(add, on.a, on.b, out=on.c))


def triton_add() -> Contender:
    from .triton_add import bind  # A host without Triton loses only this contender.

    return Contender(functools.partial(bind, SMALL_N, 4))


def host_times(module: Path, record: Record, effort: float) -> Json:
    sets = allocate(DTYPE, SMALL_N)
    makers: dict[str, Callable[[], Contender]] = {
        "vectune": lambda: exported_add(module),
        "triton": triton_add,
        "torch": lambda: TORCH_ADD,
    }
    field = {}
    for name, make in makers.items():
        with record.step(f"a small add by {name}"):
            contender = make()
            if not all(on.is_written_by(contender.bind(on), on.reference()) for on in sets):
                raise RuntimeError("its output is wrong")
            field[name] = contender
    spans_us = [
        interleave(
            {name: functools.partial(host_us, each.bind(on)) for name, each in field.items()},
            rounds_for(effort * SECONDS / len(sets), fewest=4),
        )
        for on in sets
    ]
    return {"dtype": DTYPE, "n": SMALL_N, "times_us": by_contender(spans_us, CALLS)}
