"""`--format kernel` source, compiled by NVRTC through CuPy, is correct."""

import json
import math

import numpy as np
import pytest
from catalog import EXPORTS
from ops.dtypes import STORED, decode, encode
from tools import output_of

N = 1_000_003
GUARD = 64
BITS = {"f16": "u2", "bf16": "u2", "f32": "u4", "f64": "u8", "i32": "u4"}
# Where a, b and c start, in elements, and which allocation c is in.
LAYOUTS = {
    "aligned": ((0, 0, 0), 2),
    "misaligned": ((1, 2, 3), 2),
    "only c misaligned": ((0, 0, 1), 2),
    "in place": ((0, 0, 0), 0),
    "in place, misaligned": ((0, 1, 1), 1),
}
SAMPLE = [item for item in EXPORTS if item.dtype == "f16" or item.label in ("cold", "bulk")]


def as_numbers(dtype, bits):
    return decode(dtype, bits.view(STORED[dtype]))


def reference_sum(dtype, a, b):
    with np.errstate(all="ignore"):
        return encode(dtype, as_numbers(dtype, a) + as_numbers(dtype, b)).view(BITS[dtype])


def launch_of(item, answer):
    if item.tuned:
        return answer["launch"]
    config = {"kernel": "plain", "vec_bytes": 16, "unroll": 1, "block": 256} | item.config
    tile_bytes = config["block"] * config["unroll"] * config["vec_bytes"]
    tiles = math.ceil(N * np.dtype(BITS[item.dtype]).itemsize / tile_bytes)
    return {
        "entry": item.name,
        "block": config["block"],
        # A kernel that strides is correct with any grid, and a small one makes it loop.
        "grid": 37 if "waves" in config else tiles,
        "shared_bytes": 0 if config["kernel"] == "plain" else 2 * tile_bytes + 16,
    }


@pytest.mark.parametrize("item", SAMPLE, ids=lambda item: item.name)
def test_kernel_source(export, item):
    cupy = pytest.importorskip("cupy")
    size = ["-n", N] if item.tuned else []
    answer = json.loads(output_of(export(item, "--format", "kernel", "--json", *size)))
    launch = launch_of(item, answer)
    entry = launch["entry"]
    # Kernel Tuner finds a kernel by a name expression, which needs the name at global scope.
    module = cupy.RawModule(
        code=answer["source"], options=("--std=c++17",), name_expressions=[entry]
    )
    kernel = module.get_function(entry)

    bits = np.dtype(BITS[item.dtype])
    random = np.random.default_rng(1)
    host = [np.frombuffer(random.bytes((N + 2 * GUARD) * bits.itemsize), bits) for _ in range(3)]
    for layout, (offsets, output) in LAYOUTS.items():
        a, b, c = (slice(GUARD + offset, GUARD + offset + N) for offset in offsets)
        wanted = [array.copy() for array in host]
        wanted[output][c] = reference_sum(item.dtype, host[0][a], host[1][b])
        device = [cupy.asarray(array) for array in host]
        arguments = (device[0][a], device[1][b], device[output][c], np.uint64(N))
        kernel((launch["grid"],), (launch["block"],), arguments, shared_mem=launch["shared_bytes"])
        for name, array, want in zip("abc", device, wanted, strict=True):
            got = array.get()
            differ = np.flatnonzero(got != want)
            is_nan = [np.isnan(as_numbers(item.dtype, side[differ])) for side in (got, want)]
            wrong = differ[~(is_nan[0] & is_nan[1])]
            assert wrong.size == 0, f"{layout}: allocation {name} is wrong at {wrong[:5] - GUARD}"
