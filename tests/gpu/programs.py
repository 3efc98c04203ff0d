"""Builds the program in program/ around exported headers, and runs its checks."""

import os
from concurrent.futures import ThreadPoolExecutor

from catalog import DTYPES
from tools import HERE, output_of, run, transcript

BUILDS = ["fast_math", "compute_80", "no_arch"]
NVCC = ["nvcc", "-std=c++17", "-O2", "-Werror", "all-warnings", "-Wno-deprecated-gpu-targets"]
HOST_WARNINGS = ["-Xcompiler", "-Wall,-Wextra"]


def flags_of(build, arch):
    return {
        "native": [f"-arch=sm_{arch}"],
        "fast_math": [f"-arch=sm_{arch}", "--use_fast_math"],
        "compute_80": ["-gencode", "arch=compute_80,code=compute_80"],
        "no_arch": [],
    }[build]


def write_subjects(path, headers):
    lines = [f'#include "{header}"' for header in headers.values()]
    lines += ['#include "subject.hpp"', "[[maybe_unused]] static const bool enrolled[] = {"]
    for export in headers:
        traits = f"Dtype::{export.dtype}, {str(export.tuned).lower()}"
        lines.append(f'    enrol("{export.name}", {traits}, vectune::{export.name}),')
    path.write_text("\n".join([*lines, "};", ""]))
    return path


class Programs:
    """One program for each of BUILDS. A source that does not compile is left out and reported."""

    def __init__(self, folder, headers, arch):
        self.folder = folder
        self.errors = {build: [] for build in BUILDS}
        sources = []
        for dtype in DTYPES:
            own = {export: path for export, path in headers.items() if export.dtype == dtype}
            sources.append(write_subjects(folder / f"{dtype}.cu", own))

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            self._subjects = {
                build: [
                    pool.submit(self._compile, source, build, flags_of(build, arch))
                    for source in sources
                ]
                for build in BUILDS
            }
            self._harness = [
                pool.submit(self._compile, source, "harness", flags_of("native", arch))
                for source in sorted((HERE / "program").glob("*.cu"))
            ]
            list(pool.map(self._link, BUILDS))

    def _compile(self, source, build, flags):
        target = self.folder / f"{source.stem}.{build}.o"
        include = f"-I{HERE / 'program'}"
        output_of(run(*NVCC, *HOST_WARNINGS, *flags, include, "-c", source, "-o", target))
        return target

    def _link(self, build):
        jobs = self._subjects[build] + self._harness
        self.errors[build] = [str(job.exception()) for job in jobs if job.exception()]
        objects = [job.result() for job in jobs if not job.exception()]
        done = run(*NVCC, *objects, "-o", self.path(build))
        if done.returncode != 0:
            self.errors[build].append(transcript(done))

    def path(self, build):
        return self.folder / build

    def run_checks(self, build, checks, sizes=()):
        """Maps each check to (outcome, detail). After a crash a new process runs the rest."""
        if not self.path(build).exists():
            return dict.fromkeys(checks, ("failed", "the program was not built"))
        outcomes = {}
        while left := [check for check in checks if check not in outcomes]:
            done = run(self.path(build), *sizes, *left, timeout=40)
            found = parse_outcomes(done.stdout, left)
            outcomes |= found
            unreported = [check for check in left if check not in found]
            if unreported and (done.returncode != 1 or not found):
                outcomes[unreported[0]] = ("failed", transcript(done))
        return outcomes


def parse_outcomes(output, checks):
    rows = [line.split(" ", 2) for line in output.splitlines()]
    return {row[0]: (row[1], row[2]) for row in rows if len(row) == 3 and row[0] in checks}
