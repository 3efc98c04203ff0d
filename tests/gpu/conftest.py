"""Tests that need a GPU and nvcc: `VECTUNE=build/vectune python3 -m pytest tests/gpu`."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from catalog import EXPORTS
from ops.libraries import Libraries
from ops.worker import Worker
from programs import Programs
from tools import HERE, NO_RESULT, VECTUNE, gpu_arch, run


@pytest.fixture(scope="session", autouse=True)
def arch():
    return gpu_arch() or pytest.skip("there is no NVIDIA GPU")


@pytest.fixture(scope="session")
def nvcc():
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not on the PATH")


@pytest.fixture(scope="session")
def export(tmp_path_factory):
    """Exports this GPU's stored results, or those of a quick tuning where it has none."""
    tuned = [item for item in EXPORTS if item.tuned]
    with ThreadPoolExecutor() as pool:
        statuses = pool.map(lambda item: run(VECTUNE, *item.arguments()).returncode, tuned)
    untuned = [item for item, status in zip(tuned, statuses, strict=True) if status == NO_RESULT]
    own_db = ["--db", tmp_path_factory.mktemp("db") / "quick.db", "--no-shipped"]
    if untuned:
        dtypes = ",".join(sorted({item.dtype for item in untuned}))
        caches = ",".join(sorted({item.label for item in untuned}))
        tuning = run(
            VECTUNE, "tune", HERE / "quick.toml", "--dtype", dtypes, "--cache", caches, *own_db
        )
        print(tuning.stdout, tuning.stderr)

    def run_export(item, *options):
        return run(VECTUNE, *item.arguments(), *(own_db if item in untuned else []), *options)

    return run_export


@pytest.fixture(scope="session")
def exported(export):
    """The finished command of each export in the cuda format."""
    with ThreadPoolExecutor() as pool:
        return dict(zip(EXPORTS, pool.map(export, EXPORTS), strict=True))


@pytest.fixture(scope="session")
def programs(tmp_path_factory, exported, arch, nvcc):
    folder = tmp_path_factory.mktemp("programs")
    headers = {}
    for item, done in exported.items():
        if done.returncode == 0:
            headers[item] = folder / f"{item.name}.cuh"
            headers[item].write_text(done.stdout)
    return Programs(folder, headers, arch)


@pytest.fixture(scope="session")
def op_worker(request, tmp_path_factory, arch, nvcc):
    """Starts building what the selected tests need."""
    marks = [mark for item in request.session.items for mark in item.iter_markers("needs")]
    subjects = dict.fromkeys(subject for mark in marks for subject in mark.args[0])
    worker = Worker(Libraries(tmp_path_factory.mktemp("ops"), subjects, arch))
    yield worker
    worker.stop()


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(subjects): exports that op_worker must build")


def pytest_pyfunc_call(pyfuncitem):
    """A test of a `subject` runs in the worker. What it returns is printed at the end."""
    given = pyfuncitem.funcargs
    if "op_worker" not in given or "subject" not in given:
        return None
    if note := given["op_worker"].run(pyfuncitem.obj, given["subject"]):
        pyfuncitem.user_properties.append(("note", f"{given['subject']}: {note}"))
    return True


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.getreports("passed"):
        if note := dict(report.user_properties).get("note"):
            terminalreporter.write_line(note)
