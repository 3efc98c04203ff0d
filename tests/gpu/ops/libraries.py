"""Exports subjects, and builds them into shared libraries in the background."""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from programs import HOST_WARNINGS, NVCC, flags_of
from tools import HERE, VECTUNE, output_of, run, transcript

BATCH_WEIGHT = 10


def batches_of(subjects):
    """A run of nvcc takes seconds to start, so each gets several subjects of one build."""
    batches, latest = [], {}
    for subject in subjects:
        batch = latest.get(subject.build)
        if not batch or sum(each.weight for each in [*batch, subject]) > BATCH_WEIGHT:
            batch = latest[subject.build] = []
            batches.append(batch)
        batch.append(subject)
    return batches


class Libraries:
    def __init__(self, folder, subjects, arch):
        self._folder, self._arch = folder, arch
        self._refusals, self._jobs, self._reported = {}, {}, set()
        pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        self._device = pool.submit(self._compile, HERE / "ops" / "device.cu", "native")
        for batch in batches_of(subjects):
            self._jobs |= dict.fromkeys(batch, pool.submit(self._build, batch))
        pool.shutdown(wait=False)

    def device(self):
        return self._device.result()

    def wait_for(self, subject):
        """A failure to export or build fails one test. The others that it stops are skipped."""
        job = self._jobs[subject]
        failure = job.exception() or self._refusals.get(subject)
        if failure in self._reported:
            pytest.skip(f"{subject} was not built")
        if failure:
            self._reported.add(failure)
            pytest.fail(str(failure), pytrace=False)
        subject.library = job.result()

    def _build(self, batch):
        lines = []
        for subject in batch:
            header = self._folder / f"{subject}.cuh"
            done = run(VECTUNE, *subject.arguments(), "-o", header)
            if done.returncode != 0:
                self._refusals[subject] = f"{shlex.join(done.args)}\n{transcript(done)}"
                continue
            lines.append(f'#include "{header}"')
            lines += [
                f'extern "C" {{ auto {name} = vectune::{name}; }}' for name in subject.symbols()
            ]
        source = self._folder / f"{batch[0]}.cu"
        source.write_text("\n".join([*lines, ""]))
        return self._compile(source, batch[0].build)

    def _compile(self, source, build):
        target = self._folder / f"{source.stem}.so"
        flags = [*HOST_WARNINGS, *flags_of(build, self._arch), "-shared", "-Xcompiler", "-fPIC"]
        output_of(run(*NVCC, *flags, source, "-o", target, timeout=300))
        return target
