"""Builds row-wise ops' exports for the emulator, with their own self-tests as the judge."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from program import FLAGS, compile_cpp, exported, for_emulator

PUBLIC = re.compile(r"\[\[maybe_unused\]\] static inline (cudaError_t [^{]*)\{")


@dataclass(frozen=True)
class Subject:
    flags: tuple[str, ...]
    dtype: str
    cols: int | None  # That the config is built for. None for an op with one axis.
    config: str = "default"
    arch: int = 90
    edit: tuple[str, str, str] | None = None

    def export_flags(self):
        shape = ["-n", f"1x{self.cols}"] if self.cols else []
        return [*self.flags, f"--dtype={self.dtype}", f"--config={self.config}", *shape]

    def __str__(self):
        return f"{' '.join(self.export_flags())} sm_{self.arch}"


@dataclass
class Case:
    shape: tuple[int, ...]
    hard: bool = False
    in_place: bool = False  # The last array is the first, if they are alike.
    prints: bool = False
    backward: bool = False  # The order of the threads.
    layout: list[int] = field(default_factory=lambda: [0] * 16)  # Each array's offset and gap.


class RowProgram:
    def __init__(self, subjects, folder):
        self.subjects, self.path = subjects, folder / "program"
        kernels = ['#include "tests/emulated/device.cuh"\n'] * 2
        declarations = tests = ""
        for i, subject in enumerate(subjects):
            text = exported(
                [*subject.export_flags(), "--self-test"], f"op{i}", subject.edit, folder
            )
            header, self_test = text.split("\n// The self-test:")
            cluster = re.findall(r"\bcluster = ([2-8])", header)
            assert re.findall(r"__cluster_dims__\((\d)", header) == cluster
            declarations += f"{PUBLIC.search(header)[1]};\n"
            kernels[i % 2] += for_emulator(PUBLIC.sub(r"\1{", header), subject.arch)
            test = re.search(r"inline Test test1\(.*?\n}\n", self_test, re.DOTALL)[0]
            tests += test.replace("test1(", f"test{i}(")
        checks = self_test.split("namespace vectune_self_test {")[1]
        checks = checks[: checks.index("// The kernels that surround a timed launch")]
        checks = re.sub(r"(\w+)<<<.*?>>>", r"as_one_thread(), \1", checks)
        table = ", ".join(f"test{i}" for i in range(len(subjects)))
        judge = f"""#include "tests/emulated/one_thread.cuh"
namespace vectune {{ {declarations} }}
{checks}{tests}
Test (*const tests[])(const Extents&) = {{{table}}};
#include "tests/emulated/rows_main.cuh"
"""

        def build(name, source, flags):
            (folder / f"{name}.cpp").write_text(source)
            compile_cpp(*flags, "-c", folder / f"{name}.cpp", "-o", folder / f"{name}.o")
            return folder / f"{name}.o"

        plain = ["-std=c++17", "-O1", "-ffp-contract=off"]
        units = [("even", kernels[0], FLAGS), ("odd", kernels[1], FLAGS), ("judge", judge, plain)]
        with ThreadPoolExecutor(2) as pool:
            objects = list(pool.map(lambda unit: build(*unit), units))
        # The order keeps the emulator's own main from being linked for its copy of std::string.
        compile_cpp(*objects, "-lstdc++", os.environ["TEST_EMULATOR"], "-o", self.path)

    def run(self, subject, cases):
        lines = ""
        for case in cases:
            switches = map(int, (case.hard, case.in_place, case.prints, case.backward))
            start = [self.subjects.index(subject), subject.arch, len(case.shape), *case.shape]
            lines += " ".join(map(str, [*start, *switches, *case.layout])) + "\n"
        return subprocess.run([self.path], input=lines, capture_output=True, text=True, timeout=300)
