"""Runs tests in another process, since a CUDA error ends a context for good.

As a program it runs the tests that `sanitizer_command` wrote to a file.
"""

import faulthandler
import multiprocessing
import pickle
import shlex
import sys
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import pytest
from tools import HERE

from ops import device

GUARD_BYTES = 512
TIME_LIMIT_S = 30


def for_each(subjects):
    """Marks a test of a `subject`, which conftest.py then hands to the worker."""
    cases = [pytest.param(each, id=str(each), marks=pytest.mark.needs([each])) for each in subjects]
    parametrize = pytest.mark.parametrize("subject", cases)
    return lambda test: pytest.mark.usefixtures("op_worker")(parametrize(test))


def run_with_time_limit(test, subject):
    faulthandler.dump_traceback_later(TIME_LIMIT_S, exit=True)
    try:
        return test(subject)
    finally:
        faulthandler.cancel_dump_traceback_later()


class Worker:
    def __init__(self, libraries):
        self._libraries, self._pool = libraries, None

    def run(self, test, subject):
        try:
            self._libraries.wait_for(subject)
            self._pool = self._pool or self._start()
            return self._pool.submit(run_with_time_limit, test, subject).result()
        except AssertionError as error:
            failure = str(error)
        except (device.CudaError, BrokenProcessPool) as error:
            failure = error.args[0]
            self.stop()
        pytest.fail(f"{failure}\nvectune {shlex.join(subject.arguments())}", pytrace=False)

    def stop(self):
        if self._pool:
            self._pool.shutdown()
        self._pool = None

    def sanitizer_command(self, path, jobs):
        """A command that runs each (test, subject) with no guards, and then prints "passed"."""
        for _, subject in jobs:
            self._libraries.wait_for(subject)
        path.write_bytes(pickle.dumps((self._libraries.device(), jobs)))
        start = f"import sys; sys.path.insert(0, {str(HERE)!r}); import ops.worker as w; w.main()"
        return [sys.executable, "-c", start, path]

    def _start(self):
        context = multiprocessing.get_context("spawn")
        setting = (self._libraries.device(), GUARD_BYTES)
        return ProcessPoolExecutor(1, context, device.open_device, setting)


def main():
    library, jobs = pickle.loads(Path(sys.argv[1]).read_bytes())
    device.open_device(library, guard_bytes=0)
    for test, subject in jobs:
        test(subject)
    print("passed")
