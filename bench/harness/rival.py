"""vectune and Kernel Tuner on the same kernel source and the same space."""

import json
import math
import re
import sys
import tempfile
from pathlib import Path

from .fresh_run import empty_caches, tune
from .tool import BENCH, Json, Vectune, run

N = 2**24
KERNEL_TUNER_SECONDS = 12
SPACE: dict[str, list[int] | list[str]] = {
    "vec_bytes": [4, 8, 16],
    "unroll": [1, 2, 4],
    "block": [128, 256, 512, 1024],
    "load": ["default", "cg", "cs", "na"],
    "store": ["default", "cs", "wt"],
}
SPACE_SIZE = math.prod(len(values) for values in SPACE.values())
FIXED = {"kernel": "plain", "waves": 0, "prefetch_kib": 0, "resident": 0, "dependent": "off"}
FIXED |= {"order": "forward", "load1": "same", "load2": "same", "load3": "same"}

# Kernel Tuner makes each parameter a macro, which must not clash with a name in the source.
MACROS = {name: f"TUNED_{name.upper()}" for name in SPACE} | {"block": "block_size_x"}
CONSTANTS = {
    "block": r"(?<=\bint block = )256\b|(?<=__launch_bounds__\()256\b",
    "vec_bytes": r"(?<=\bvec_bytes = )16\b",
    "unroll": r"(?<=\bunroll = )1\b",
    "load": r"(?<=\bload[12] = )normal\b",
    "store": r"(?<=\bstore = )normal\b",
}


def tunable_source(source: str) -> str:
    """The default config's source, with macros in place of its constants."""
    for name, pattern in CONSTANTS.items():
        source, count = re.subn(pattern, MACROS[name], source)
        if count == 0:
            raise RuntimeError(f"the exported kernel does not set {name}")
    return source


def whole_kernel(vectune: Path) -> str:
    """The default config with the code of all others, which an export of edited templates keeps."""
    plain = (BENCH.parent / "templates" / "elementwise" / "plain.cuh").read_text()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "plain.cuh").write_text(plain + "// Kept whole.\n")
        flags = ["--config", "kernel=plain", "--templates", folder]
        return str(Vectune(vectune).kernel("f16", "cold", *flags)["source"])


def kernel_tuner_job(vectune: Path) -> Json:
    source = whole_kernel(vectune)
    parameters = {
        MACROS[name]: ["normal" if value == "default" else value for value in values]
        for name, values in SPACE.items()
    }
    return {
        "source": tunable_source(source),
        "n": N,
        "parameters": parameters,
        "tile_bytes": [MACROS[name] for name in ["block", "unroll", "vec_bytes"]],
        "seconds": KERNEL_TUNER_SECONDS,
    }


def run_kernel_tuner(vectune: Path, folder: Path) -> Json:
    job, result = folder / "kernel_tuner_job.json", folder / "kernel_tuner_result.json"
    job.write_text(json.dumps(kernel_tuner_job(vectune)))
    script = BENCH / "run_kernel_tuner.py"
    run(sys.executable, script, job, result, env=empty_caches(folder), timeout_s=60)
    answer: Json = json.loads(result.read_text())
    best = {name: answer["config"][macro] for name, macro in MACROS.items()}
    config = {name: "default" if value == "normal" else value for name, value in best.items()}
    return answer | {"config": FIXED | config}


def run_vectune(vectune: Path, folder: Path) -> Json:
    job = folder / "rival.toml"
    settings = [f"{name} = {json.dumps(values)}" for name, values in {**FIXED, **SPACE}.items()]
    job.write_text("\n".join(['op = "add"', f"sizes = [{N}]", "[space]", *settings, ""]))
    answer = tune(vectune, folder, job, "--cache", "cold", "--exhaustive")
    (result,) = answer["results"]
    return {
        "configs": result["candidates"],
        "seconds": answer["wall_seconds"],
        "search_seconds": result["search_seconds"],
        "config": result["config"],
    }
