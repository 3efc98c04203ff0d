"""Building with the real nvcc."""

import os
import subprocess
from pathlib import Path

NVCC = os.environ["TEST_NVCC"]
# A conda toolkit keeps its libraries where nvcc does not look.
LIBRARIES = Path(NVCC).parents[1] / "lib"
STRICT = ["-std=c++17", "-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra,-Werror"]
LOAD_INLINE = [
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "--expt-relaxed-constexpr",
]


def run(box, *command):
    done = subprocess.run(command, cwd=box.folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
