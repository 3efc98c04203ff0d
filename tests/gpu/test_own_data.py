"""A job's data reaches the GPU, and neither tuning nor a self-test passes a wrong config."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tools import ROOT, failures_in, on_job, output_of, run, transcript

CSR_ROWS = 2**18
FEW_ROWS = 300  # Their offsets still overflow a short.


def given(name, data):
    """An edit that adds keys to an argument."""
    return f'name = "{name}",', f'name = "{name}", {data},'


# Jobs that are a case's with some edits.
CSR_FILES = [
    ('"2^18"', str(FEW_ROWS)),
    ('reference = { config = "default" }', ""),
    given("offsets", 'file = "few_offsets.npy"'),
    given("values", 'file = "values.npy"'),
]
TRAPS = ("sizes", 'flags = "-DTRAPS"\nsizes')
EDITED = {
    "all_nan_filled": ("all_nan", given("p", "fill = { range = [0.01, 1] }")),
    "bytes_filled": ("bytes", given("index", 'fill = "permutation"')),
    "csr_real": ("csr", given("offsets", 'file = "offsets.npy"')),
    "csr_files": ("csr", *CSR_FILES, given("y", 'expect = "sums.npy"')),
    "csr_other_sums": ("csr", *CSR_FILES, given("y", 'expect = "other_sums.npy"')),
    "fills_mixed_up": ("fills", ('fill = "iota"', 'fill = "permutation"')),
    "fills_trapping": ("fills", TRAPS),
    "file_trapping": ("fills", TRAPS, ('fill = "permutation"', 'file = "order.npy"')),
}

# For each job, its wrong configs and what tuning must say of them.
WRONG = {
    "mask": {"BAD=1": "wrong result at y[0]: got 0,"},
    "small_update": {"SKIPPED=3": "wrong result at y[4096]"},
    "one_size": {"FAST=1": "nothing written at y[9984]"},
    "positive": {"WRONG=1": "wrong result"},
    "all_nan_filled": {"TERMS=64": "wrong result at y[0]"},
    **{name: {} for name in ("bytes", "bytes_filled", "fills")},
}
VOID = {"constant": "y should be all zeros", "all_nan": "y should be all NaN"}
TRAPPING = ["fills_trapping", "file_trapping"]
STATES = ["cold", "warm", "clean", "stream", "fed"]

# A job, a config, and the self-test's arguments or what it must say.
PASSING = {
    "mask": ("default",),
    "small_update": ("default",),
    "fills": ("default",),
    "csr_files": ("default",),
    "constant_filled": ("default",),
    "shape_axes": ("threads=128", "64x768", "37x300"),
    "ticket": ("blocks=512",),
    "seven": ("default",),  # As machine code.
}
FAILING = {
    "mask": ("BAD=1", "wrong result at y[0]: got 0,"),
    "small_update": ("SKIPPED=3", "It was not updated"),
    "constant_filled": ("TAPS=1", "wrong result"),
    "csr_other_sums": ("default", "wrong result at y[7]"),
    "all_nan": ("default", "cannot tell right from wrong"),
}


def save_data(folder):
    rng = np.random.default_rng(1)

    def offsets_of(rows):
        return np.array([0, *np.sort(rng.integers(0, 256 * rows, rows - 1)), 256 * rows])

    few = offsets_of(FEW_ROWS)
    values = rng.integers(1, 8, 256 * FEW_ROWS)  # Whole, so that sums are exact.
    sums = np.diff(np.cumsum([0, *values])[few]).astype(float)
    arrays = {
        "offsets": offsets_of(CSR_ROWS),
        "few_offsets": few,
        "values": values.astype(np.float32),
        "sums": sums,
        "other_sums": sums + (np.arange(FEW_ROWS) == 7),
        "listed": 7 * np.arange(300) - 5,
        "order": rng.permutation(300),
        "passed": np.array(511),
    }
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


class Work:
    """All but the times of `csr` may be disturbed, so the rest runs side by side."""

    def __init__(self, folder, arch):
        shutil.copytree(ROOT / "tests" / "cases", folder / "cases")
        self.folder = folder / "cases" / "jobs"
        self.arch = arch
        save_data(self.folder)
        for name, (case, *edits) in EDITED.items():
            text = (self.folder / f"{case}.toml").read_text()
            for old, new in edits:
                assert old in text
                text = text.replace(old, new, 1)
            (self.folder / f"{name}.toml").write_text(text)

        exports = [(name, config) for name, (config, *_) in [*PASSING.items(), *FAILING.items()]]
        with ThreadPoolExecutor() as builders, ThreadPoolExecutor(4) as tuners:
            self.builds = {each: builders.submit(self.self_test, *each) for each in exports}
            self.tunings = {name: self.tune(name) for name in ("one_size", "csr", "csr_real")}
            self.builds["one_size", None] = builders.submit(self.self_test, "one_size", None)
            self.benches = {
                name: self.vectune("bench", name, "--cache", "cold", "--json")
                for name in ("csr", "csr_real")
            }
            rest = [*WRONG, *VOID, *TRAPPING, "csr_files", "fills_mixed_up"]
            rest.remove("one_size")
            self.tunings |= zip(rest, tuners.map(self.tune, rest), strict=True)

    def vectune(self, command, name, *flags):
        return on_job(command, self.folder / f"{name}.toml", self.folder / f"{name}.db", *flags)

    def tune(self, name):
        states = ",".join(STATES) if name in TRAPPING else "cold"
        return self.vectune("tune", name, "--cache", states, "--exhaustive", "--json")

    def results(self, name):
        return json.loads(output_of(self.tunings[name]))["results"]

    def warnings(self, name):
        (result,) = self.results(name)
        return "\n".join(result["warnings"])

    def failures(self, name):
        output_of(self.tunings[name])
        return failures_in(self.folder / f"{name}.db")

    def self_test(self, name, config):
        """Of the tuned winners, if there is no config."""
        program = self.folder / f"{name}-{config}".replace("=", "-")
        choice = ["--config", config] if config else []
        header = ["--self-test", "-o", f"{program}.cuh"]
        output_of(self.vectune("export", name, *choice, "--cache", "cold", *header))
        flags = [f"-arch=sm_{self.arch}", "-x", "cu"]
        output_of(run("nvcc", *flags, f"{program}.cuh", "-o", program))
        return program

    def run(self, name, config, *shapes):
        return run(self.builds[name, config].result(), *shapes)


@pytest.fixture(scope="module")
def work(tmp_path_factory, arch, nvcc):
    return Work(tmp_path_factory.mktemp("data"), arch)


@pytest.mark.parametrize("name", WRONG)
def test_only_wrong_configs_fail(work, name):
    failures = work.failures(name)
    assert set(failures) == set(WRONG[name]), failures
    for config, (status, detail) in failures.items():
        assert status == "wrong_output" and WRONG[name][config] in detail, detail


@pytest.mark.parametrize("name", VOID)
def test_a_void_check_is_refused(work, name):
    done = work.tunings[name]
    assert done.returncode == 2, transcript(done)
    assert VOID[name] in done.stderr and "fill =" in done.stderr


@pytest.mark.parametrize(
    ("name", "mended", "warning"),
    [
        ("positive", "all_nan_filled", "% of y should be NaN"),
        ("bytes", "bytes_filled", "index holds random integers"),
        ("csr", "csr_real", "offsets holds random integers"),
        ("csr", "csr_real", "bytes are miscounted"),
    ],
)
def test_real_data_ends_a_warning(work, name, mended, warning):
    assert warning in work.warnings(name)
    assert warning not in work.warnings(mended)


@pytest.mark.parametrize("name", ["csr_real", "csr_files"])
def test_real_offsets_overflow_a_short(work, name):
    failures = work.failures(name)
    assert set(failures) == {"OFFSET_T=short"}, failures
    assert failures["OFFSET_T=short"][0] in ("wrong_output", "crashed")


def test_bench_names_a_miscount_only_on_random_offsets(work):
    random, real = (
        json.loads(output_of(work.benches[name]))["results"][0] for name in ("csr", "csr_real")
    )
    assert random["diagnosis"]["limit"] == "miscount"
    assert not random["diagnosis"]["nothing_left"]
    assert real["diagnosis"]["limit"] != "miscount"
    assert 0 < real["runners"][0]["measured"]["share_of_peak"] < 1


def test_the_survey_of_fills_notices_another_fill(work):
    done = work.tunings["fills_mixed_up"]
    assert done.returncode == 1, transcript(done)
    assert "got 510, expected 511" in done.stderr


@pytest.mark.parametrize("name", TRAPPING)
def test_every_timed_call_of_every_state_has_the_jobs_data(work, name):
    assert sorted(result["cache"] for result in work.results(name)) == sorted(STATES)
    assert work.failures(name) == {}


def test_a_config_that_is_wrong_at_one_size_serves_only_where_it_won(work):
    assert [result["config"] for result in work.results("one_size")] == [{"FAST": 1}, {"FAST": 0}]
    assert "It serves only" in work.tunings["one_size"].stderr
    done = work.run("one_size", None, 4096, 4099, 10003)
    assert output_of(done).endswith("PASSED\n")
    assert "n == 4096" in (work.folder / "one_size-None.cuh").read_text()


@pytest.mark.parametrize("name", PASSING)
def test_a_right_config_passes_its_self_test(work, name):
    done = work.run(name, *PASSING[name])
    assert output_of(done).endswith("GB/s\nPASSED\n")
    assert done.stderr == ""


@pytest.mark.parametrize("name", FAILING)
def test_a_wrong_config_or_a_void_check_fails_its_self_test(work, name):
    config, fault = FAILING[name]
    done = work.run(name, config)
    assert done.returncode == 1, transcript(done)
    assert fault in done.stdout


def test_a_self_test_refuses_a_size_that_its_files_do_not_have(work):
    done = work.run("csr_files", "default", FEW_ROWS + 1)
    assert done.returncode == 2, transcript(done)
    assert "offsets cannot hold its file" in done.stderr
