"""Where NVRTC is looked for, and which one is taken."""

import os

import pytest
from small_jobs import SMALL
from toolkit import run

# Knows one architecture, and fails every compile with its own name.
FAKE_NVRTC = """
#include <string.h>
static const char name[] = "error: compiled by " NAME;
int nvrtcVersion(int* major, int* minor) { *major = MAJOR, *minor = MINOR; return 0; }
int nvrtcGetNumSupportedArchs(int* count) { *count = 1; return 0; }
int nvrtcGetSupportedArchs(int* archs) { *archs = ARCH; return 0; }
int nvrtcCreateProgram() { return 0; }
int nvrtcAddNameExpression() { return 0; }
int nvrtcCompileProgram() { return 6; }
int nvrtcGetProgramLogSize(void* program, size_t* size) { *size = sizeof name; return 0; }
int nvrtcGetProgramLog(void* program, char* log) { strcpy(log, name); return 0; }
int nvrtcDestroyProgram() { return 0; }
"""


def install_nvrtc(box, folder, version=(12, 9), arch=990):
    (box.folder / folder).mkdir(parents=True)
    (box.folder / "nvrtc.c").write_text(FAKE_NVRTC)
    (box.folder / "small.cu").write_text(SMALL)
    name = f"libnvrtc.so.{version[0]}"
    macros = {"NAME": f'"{folder}"', "MAJOR": version[0], "MINOR": version[1], "ARCH": arch}
    defines = [f"-D{macro}={value}" for macro, value in macros.items()]
    shared = ["-shared", "-fPIC", f"-Wl,-soname,{name}"]
    run(box, "cc", *shared, *defines, "nvrtc.c", "-o", f"{folder}/{name}")


@pytest.mark.parametrize(
    ("variable", "value", "folder", "major"),
    [
        ("VIRTUAL_ENV", "env", "env/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib", 12),
        ("CONDA_PREFIX", "env", "env/lib/python3.11/site-packages/nvidia/cu13/lib", 13),
        ("PATH", "usr/bin", "usr/lib/python3.11/dist-packages/nvidia/cu13/lib", 13),
        ("PYTHONPATH", "target", "target/nvidia/cuda_nvrtc/lib", 12),
        ("HOME", "", ".local/lib/python3.10/site-packages/nvidia/cuda_nvrtc/lib", 12),
        ("CONDA_PREFIX", "env", "env/targets/sbsa-linux/lib", 12),
        ("CUDA_HOME", "env", "env/targets/sbsa-linux/lib", 13),
    ],
)
def test_nvrtc_is_found_where_pip_and_conda_put_it(box, variable, value, folder, major):
    install_nvrtc(box, folder, (major, 9))
    box.variables[variable] = str(box.folder / value)
    assert f"compiled by {folder}" in box.error("inspect", "small.cu", "--arch", "sm_990")


def test_an_nvrtc_that_cannot_serve_is_passed_over(box):
    install_nvrtc(box, "old/lib", (12, 4), arch=80)
    install_nvrtc(box, "ancient", (12, 0))
    install_nvrtc(box, "new")
    libraries = [box.folder / "ancient", box.folder / "new", box.environment()["LD_LIBRARY_PATH"]]
    box.variables["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, libraries))
    box.variables["CUDA_HOME"] = str(box.folder / "old")
    assert "compiled by old" in box.error("inspect", "--config", "default", "--arch", "sm_80")
    assert "compiled by new" in box.error("inspect", "small.cu", "--arch", "sm_990")
    assert "NVRTC 12.4 cannot" in box.error("inspect", "small.cu", "--arch", "sm_980", status=1)
    assert box.winner(block=[256])["status"] == "tuned"
