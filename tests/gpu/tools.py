"""The programs that the tests run, and the GPU that they run on."""

import ctypes
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
VECTUNE = Path(os.environ.get("VECTUNE", ROOT / "build" / "vectune")).resolve()
NO_RESULT = 3


def run(*command, timeout=120, env=None):
    """A command that runs out of time gives status -9 and what it had printed."""
    words = [str(word) for word in command]
    try:
        return subprocess.run(words, capture_output=True, text=True, timeout=timeout, env=env)
    except subprocess.TimeoutExpired as late:
        printed = (late.stdout or b"").decode(errors="replace")
        return subprocess.CompletedProcess(words, -9, printed, f"stopped after {timeout} s")


def transcript(done):
    output = (done.stdout + done.stderr)[:4000]
    return f"{Path(done.args[0]).name} ended with status {done.returncode}:\n{output}"


def output_of(done):
    assert done.returncode == 0, transcript(done)
    return done.stdout


def gpu_arch():
    """90 for an sm_90 GPU, or None without a GPU."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    major, minor = ctypes.c_int(), ctypes.c_int()
    failed = (
        driver.cuInit(0)
        or driver.cuDeviceGetAttribute(ctypes.byref(major), 75, 0)
        or driver.cuDeviceGetAttribute(ctypes.byref(minor), 76, 0)
    )
    return None if failed else 10 * major.value + minor.value
