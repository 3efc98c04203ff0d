"""The Python package without torch, and the flags that it brought. tests/python/ has the rest."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import small_jobs
from jobs import ROOT
from own_data import N, npy, plant, write_job
from sandbox import PATIENCE_S, wait_until


@pytest.fixture
def start(box):
    """Starts a script that has imported the package, laid out as in the wheel."""
    shutil.copytree(ROOT / "python" / "vectune", box.folder / "vectune")
    (box.folder / "vectune" / "bin").mkdir()
    (box.folder / "vectune" / "bin" / "vectune").symlink_to(os.environ["TEST_BINARY"])

    def start(script, stderr=subprocess.PIPE):
        command = [sys.executable, "-c", f"import json, sys, vectune\n{script}"]
        streams = {"stdout": subprocess.PIPE, "stderr": stderr, "text": True}
        return subprocess.Popen(command, cwd=box.folder, env=box.environment(), **streams)

    return start


@pytest.fixture
def value(box, start):
    def value(expression):
        """Or the type and the text of what it raises."""
        script = f"try: found = {expression}\n"
        script += "except vectune.Error as error: found = [type(error).__name__, str(error)]\n"
        script += "assert 'torch' not in sys.modules; print(json.dumps(found))"
        stdout, box.stderr = start(script).communicate(timeout=PATIENCE_S)
        assert stdout, box.stderr
        return json.loads(stdout)

    return value


def test_query_and_export_are_the_programs_and_need_no_gpu(box, value):
    box.remove_driver()
    box.shipped = True
    assert value("vectune.query('1e7', gpu='h100')") == box.json("query", "1e7", "--gpu", "h100")
    both = box.run("export", "--gpu", "h100", "--gpu", "h200")
    assert value("vectune.export(gpu=['h100', 'h200'])") == both
    flags = "--expr=y=x*k --scalar k --dtype f16,f32 --types x=i8 --fast-math"
    asked = "expr='y=x*k', scalars=['k'], dtype=('f16', 'f32'), types={'x': 'i8'}, fast_math=True"
    assert value(f"vectune.export({asked}, config='default', strict=False)") == box.run(
        "export", *flags.split(), "--config", "default"
    )


def test_sys_path_may_hold_a_path_object(value):
    appended = "sys.path.append(__import__('pathlib').Path.cwd())"
    assert value(f"{appended} or vectune.tune(sizes=16, dry_run=True)")["problems"]


def test_a_tuple_is_a_shape_only_where_one_is_due(value):
    def shapes(keywords):
        problems = value(f"vectune.tune({keywords}, dry_run=True)")["problems"]
        return [each["shape"] for each in problems]

    assert shapes("sizes=(16, 64)") == [[16], [64]]
    assert shapes("op='softmax', shapes=(16, 64)") == [[16, 64]]
    assert shapes("op='softmax', shapes=[(1, 64), [2, 64], '4x64']") == [[1, 64], [2, 64], [4, 64]]


def test_failures_are_exceptions_with_the_programs_message(box, value):
    assert value("vectune.query(8, dtype='f17')") == [
        "BadInput",
        box.error("query", 8, "--dtype", "f17").removeprefix("error: ").strip(),
    ]
    assert value("vectune.query(8, op='copy')")[0] == "NoResult"
    assert value("vectune.query(-8)")[0] == "BadInput"
    box.remove_driver()
    assert value("vectune.tune()")[0] == "NoGpu"


def test_a_warning_is_pythons(box, value):
    value("vectune.query(3, gpu='h100')")
    assert "<string>:2: ResultWarning: add f16 cold" in box.stderr


def test_a_compilers_error_in_a_warning_is_not_the_programs(box, value):
    small_jobs.save(
        box, "my.cu", "__global__ void k(float* y) { static_assert(P == 1); y[threadIdx.x] = P; }"
    )
    small_jobs.write_job(box, "my.cu", more="[space]\nP = [1, 2]")
    value("vectune.tune('job.toml')")
    assert "error: static assertion failed" in box.stderr
    kind, message = value("vectune.tune('job.toml', sizes='64,2^40')")
    assert kind == "BadInput" and message.startswith("kernel k")


def test_the_command_is_the_program(box, start):
    child = start("from vectune.__main__ import main; sys.argv[1:] = ['query', 'x']; main()")
    assert child.communicate()[1] == box.error("query", "x") and child.returncode == 2


def test_tune_shows_a_bar_on_a_terminal(box, start):
    ours, theirs = pty.openpty()
    child = start(f"vectune.tune({str(box.job(block=[128, 256]))!r}, sizes=4096)", stderr=theirs)
    child.communicate(timeout=PATIENCE_S)
    assert child.returncode == 0 and b"%  " in os.read(ours, 4096)
    assert box.query()["source"] == "local"


def processes_in(folder):
    count = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            count += os.readlink(process / "cwd") == str(folder)
    return count


def test_ctrl_c_keeps_the_trials_and_leaves_no_process(box, start):
    child = start("vectune.tune(sizes='4096..2^22', exhaustive=True)")
    wait_until(lambda: box.db.exists() and box.trials())
    assert processes_in(box.folder) >= 3  # The script, the program and its worker.
    child.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in child.communicate(timeout=PATIENCE_S)[1]
    assert box.trials()
    wait_until(lambda: processes_in(box.folder) == 0)


def test_a_shape_that_does_not_fit_is_tuned_with_fewer_rows(box, value):
    box.script["gpus"][0]["memory_bytes"] = 17_000_000
    job = box.folder / "job.toml"
    job.write_text('op = "silu_mul"\ncache = "cold"\nconstraints = ["block == 256", "unroll == 1"]')
    kernel = f"vectune._tuning.Kernel(({str(job)!r},), 0)"
    reports = value(f"vectune._tuning.tune_what_fits({kernel}, [(2, 64), (2**16, 64)], [])")
    tuned = [each["shape"] for report in reports for each in report["results"]]
    assert tuned[0] == [2, 64] and 2**10 <= tuned[-1][0] < 2**16
    assert "Smaller ones are tuned instead" in box.stderr


def test_data_by_flags_is_the_same_as_in_the_job(box, value):
    count = list(range(N))
    for name, values in [("x", count), ("y, 1", count[::-1]), ("other", [1] * N)]:
        (box.folder / f"{name}.npy").write_bytes(npy(values))
    x, y = 'name = "x", in = "n"', 'name = "y", out = "n"'
    write_job(box, f'{x}, fill = "zeros"', y, right="", configs=2)
    plant(box, 1, count, count[::-1])
    data = "inputs={'x': 'x.npy'}, expect={'y': 'y, 1.npy'}"
    (result,) = value(f"vectune.tune('job.toml', {data})")["results"]
    assert result["config"] == {"threads": 64} and box.statuses("threads")[32] == "wrong_output"

    flags = ["job.toml", "--expect", "y=y, 1.npy"]
    assert not box.query(N, *flags, "--input", "x=x.npy")["stale"]
    assert box.query(N, *flags, "--input", "x=other.npy")["stale"]
    assert "--expect y='y, 1.npy'" in box.error("query", N, *flags, "--dtype", "f64", status=3)
    for wrong, cause in [
        ("--input=y=x.npy", "y is not an array that is read"),
        ("--expect=x=x.npy", "x is not an array that is written"),
        ("--expect=y=x.npy", "names y twice"),
        ("--input=z=x.npy", "'z'"),
        ("--input=x.npy", "such as x=x.npy"),
        ("--input=x=none.npy", "none.npy"),
    ]:
        assert cause in box.error("query", N, *flags, wrong)
    assert "your own kernel" in box.error("query", N, "--input", "a=x.npy")

    write_job(box, f'{x}, file = "x.npy"', f'{y}, expect = "y, 1.npy"', right="", configs=2)
    assert not box.query(N, "job.toml")["stale"]
