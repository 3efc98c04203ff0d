"""Builds subjects' exported headers for the emulator, and runs them."""

import os
import re
import subprocess

from subjects import ELEMENT_BYTES, ROOT

C_TYPES = {"f16": "__half", "f32": "float", "f64": "double"}

# All that changes in a header. device.cuh supplies the rest, and takes over the launch call.
SUBSTITUTIONS = [
    (r"\\\n", ""),
    (r"#include <cuda_(fp16|bf16|fp8).h>", ""),
    (r"\basm(?: volatile)?\(", "emulator::ptx("),
    (r'[:,][:\s]*"[=+][rfh]"\(', ", emulator::operand(&"),
    (r'[:,][:\s]*"[rlhfn]"\(', ", emulator::operand("),
    (r':[:\s]*"memory"', ""),
    (r"extern __shared__ .* scratchpad\[\];", "char* const scratchpad = emulator::shared_memory;"),
    (r"error = cudaLaunchKernelEx", r"emulator::cluster_size = Config::cluster; \g<0>"),
    (
        r"extern __shared__ __align__\(\d+\) (\S+) (\w+)\[\];",
        r"static auto* const \2 = reinterpret_cast<\1*>(emulator::shared_memory);",
    ),
]

# Each access in C++ calls a hook of memory.cpp.
FLAGS = [
    "-std=c++17",
    "-fno-exceptions",
    "-fno-strict-aliasing",
    "-fsanitize=kernel-address",
    "--param=asan-instrumentation-with-call-threshold=0",
    "--param=asan-stack=0",
    "--param=asan-globals=0",
]


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:4000]
    return done.stdout


def exported(flags, name, edit, folder):
    """`edit` is None, or a template, its text, and another."""
    if edit:
        file, old, new = edit
        (template,) = ROOT.glob(f"templates/*/{file}")
        assert template.read_text().count(old) == 1, f"{file} has changed: plant the fault anew"
        (folder / name).mkdir()
        (folder / name / file).write_text(template.read_text().replace(old, new))
        flags = [*flags, f"--templates={folder / name}"]
    flags = [*flags, f"--name={name}", f"--db={folder / 'results.db'}", "--no-shipped"]
    return output_of(os.environ["TEST_BINARY"], "export", *flags)


def for_emulator(text, arch):
    for pattern, replacement in SUBSTITUTIONS:
        text = re.sub(pattern, replacement, text)
    return f"#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ {arch}0\n{text}"


def compile_cpp(*arguments):
    includes = [f"-I{ROOT}", f"-I{os.environ['TEST_CUDA_HEADERS']}"]
    output_of(os.environ["TEST_GXX"], *includes, *arguments)


def header(subject, name, folder):
    flags = [*subject.op.flags, f"--dtype={subject.dtype}", f"--config={subject.settings()}"]
    text = for_emulator(exported(flags, name, subject.edit, folder), subject.arch)
    # Only saves time: the kernels for other numbers of rows are never called.
    return re.sub(rf"case (?!{subject.op.inputs}:)\d+: return .*", "", text)


def entry(subject, name, text):
    """An `emulator::Export`."""
    op, pointer = subject.op, f"({C_TYPES[subject.dtype]}*)"
    rows = [str(op.inputs)] if op.layout in ("planar", "interleaved") else []
    arguments = [f"{pointer}c.in[{k}]" for k in range(1 if rows else op.inputs)] + rows
    arguments += [f"{pointer}c.out[{k}]" for k in range(op.outputs)] + ["c.n"]
    workspace = "size_t{0}"
    if f"{name}_workspace_bytes" in text:
        workspace = f"vectune::{name}_workspace_bytes({', '.join([*rows, 'n'])})"
        arguments.append("c.workspace")
    call = f"vectune::{name}({', '.join(arguments)})"
    return f"{{[](const Call& c) {{ return {call}; }}, [](size_t n) {{ return {workspace}; }}}},\n"


class Program:
    def __init__(self, subjects, folder):
        self.subjects, self.path = subjects, folder / "program"
        source, entries = '#include "tests/emulated/device.cuh"\n', ""
        for i, subject in enumerate(subjects):
            text = header(subject, f"subject{i}", folder)
            source += text
            entries += entry(subject, f"subject{i}", text)
        source += f"const emulator::Export emulator::exports[] = {{\n{entries}}};\n"
        (folder / "program.cpp").write_text(source)
        compile_cpp(*FLAGS, folder / "program.cpp", os.environ["TEST_EMULATOR"], "-o", self.path)

    def run(self, subject, cases):
        op = subject.op
        start = [self.subjects.index(subject), op.layout, ELEMENT_BYTES[subject.dtype]]
        lines = ""
        for i, (n, in_place, offsets) in enumerate(cases):
            words = [*start, op.inputs, op.outputs, n, int(in_place), i // 2 % 2, *offsets]
            lines += " ".join(map(str, words)) + "\n"
        return subprocess.run([self.path], input=lines, capture_output=True, text=True, timeout=120)
