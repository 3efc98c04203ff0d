"""Jobs with axes, several launches, scratch, constants and cooperative grids: each is tuned,
exported, and run from a separate program and from torch."""

import functools
import importlib.util
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from tools import HERE, ROOT, failures_in, on_job, output_of, run, transcript

CASES = ROOT / "tests" / "cases" / "jobs"
# With no state named, tuning also replays calls from a graph.
JOBS = {
    "partials_total": [],
    "ticket": [],
    "partials_max": ["--sizes", "2^20", "--cache", "cold"],
    "other_file": ["--cache", "cold"],
    "truthy": ["--cache", "cold"],
    "shape_axes": ["--cache", "cold"],
    "gridsync_cooperative": [],
    "ragged": ["--cache", "cold"],
    "fixed": ["--cache", "cold"],
    "constant_filled": [],
}
# Of the others, every config is right.
WRONG = {"partials_max": {"blocks=512", "blocks=1024"}, "constant_filled": {"TAPS=1"}}


class Work:
    def __init__(self, folder):
        self.folder = folder
        self.tunings = {
            name: self.vectune("tune", name, *flags, "--exhaustive") for name, flags in JOBS.items()
        }

    def vectune(self, command, name, *flags):
        return on_job(command, CASES / f"{name}.toml", self.folder / f"{name}.db", *flags)

    def export(self, name, file, *flags):
        output_of(self.vectune("export", name, "--name", name, "-o", self.folder / file, *flags))

    def failures(self, name):
        return failures_in(self.folder / f"{name}.db")


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return Work(tmp_path_factory.mktemp("launches"))


@pytest.fixture(scope="module")
def program(work, arch, nvcc):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: work.export(name, f"{name}.cuh"), JOBS))
    flags = ["-std=c++17", f"-arch=sm_{arch}", f"-I{work.folder}"]
    output_of(run("nvcc", *flags, HERE / "own_launches.cu", "-o", work.folder / "program"))
    return work.folder / "program"


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def load(work, torch):
    @functools.cache
    def load(name):
        work.export(name, f"{name}.py", "--format", "torch")
        spec = importlib.util.spec_from_file_location(f"own_{name}", work.folder / f"{name}.py")
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load


def numbers(torch, *shape):
    """Small and whole, so that results are exact."""
    return torch.randint(0, 7, shape, device="cuda").float()


@pytest.mark.parametrize("name", JOBS)
def test_only_wrong_configs_fail(work, name):
    output_of(work.tunings[name])
    failures = work.failures(name)
    assert set(failures) == WRONG.get(name, set()), failures
    assert all(status == "wrong_output" for status, _ in failures.values()), failures


def test_partial_results_in_an_output_get_a_loud_warning(work):
    assert "most configs were WRONG" in work.tunings["partials_max"].stderr


def test_a_grid_that_cannot_be_resident_is_over_the_limit(work):
    done = work.vectune("tune", "gridsync_cooperative", "--sizes", "2^24", "--cache", "cold")
    assert done.returncode != 0, transcript(done)
    assert "cooperative grid of 65536 blocks" in done.stdout + done.stderr


@pytest.mark.parametrize("name", JOBS)
def test_a_header_gives_the_hosts_answer(program, name):
    output_of(run(program, name))


@pytest.mark.parametrize("name", ["partials_total", "ticket"])
def test_torch_sums_eagerly_and_in_a_graph(load, torch, name):
    function = getattr(load(name), name)
    x = numbers(torch, 100003)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        total = function(x)
    for _ in range(2):
        x.copy_(numbers(torch, 100003))
        graph.replay()
        assert total.item() == function(x).item() == x.sum().item()


def test_torch_works_out_axes_eagerly_and_compiled(load, torch):
    add_bias = load("shape_axes").shape_axes
    compiled = torch.compile(
        lambda x, bias: add_bias(x, bias) * 2, fullgraph=True, backend="aot_eager"
    )
    for rows, cols in [(37, 300), (5, 1024), (9, 12)]:
        x, bias = numbers(torch, rows, cols), numbers(torch, cols)
        assert torch.equal(add_bias(x, bias), x + bias)
        assert torch.equal(compiled(x, bias), (x + bias) * 2)
    with pytest.raises(ValueError, match="needs a gradient"):
        add_bias(x.requires_grad_(), bias)


@pytest.mark.parametrize("name", ["gridsync_cooperative", "ragged"])
def test_torch_doubles_in_its_current_stream(load, torch, name):
    function = getattr(load(name), name)
    function(numbers(torch, 4099))  # Loading would wait for the stream.
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10_000_000)
        x = numbers(torch, 4099)
        assert torch.equal(function(x), 2 * x)


def test_torch_sets_a_constant(load, torch):
    module = load("constant_filled")
    x, weights = numbers(torch, 4099 + 8), numbers(torch, 8)
    with pytest.raises(RuntimeError, match="constant_filled_set_weights"):
        module.constant_filled(x)
    module.constant_filled_set_weights(weights)
    assert torch.equal(module.constant_filled(x), (x.unfold(0, 8, 1)[:4099] * weights).sum(1))
