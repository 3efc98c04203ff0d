"""Torch exports, on the GPU."""

import ctypes
import functools
import importlib.util
import itertools
import os
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from tools import VECTUNE, output_of, run

torch = pytest.importorskip("torch")

DEVICE = "cuda"
F16, F32, I32 = torch.float16, torch.float32, torch.int32
DTYPES = [F16, torch.bfloat16, F32, torch.float64, I32]
ALL = "--dtype f16,bf16,f32,f64,i32"
ROWS = "--op sum_rows --rows 3"
SPIN_CYCLES = 100_000_000

ADDS = {
    "default": f"{ALL} --config default",
    "shipped": "--gpu 'h100 hbm3'",
    "striding": "--config vec_bytes=8,unroll=4,block=128,waves=2,resident=1024,load=nc,store=cs",
    "async": "--config kernel=async,unroll=2",
    "bulk": "--config kernel=bulk,store=bulk,prefetch_kib=1024",
    "dependent": "--cache warm --config dependent=early",
}
ROW_SUMS = {
    "planar": f"{ROWS} --config default",
    "stored": f"{ROWS} --producers store --pieces scattered --config default",
    "atomic": f"{ROWS} --producers atomic --config vec_bytes=4",
    "vector_atomic": f"{ROWS} --producers vector_atomic --config vec_bytes=16",
}
SUMS = {
    "two_pass": f"--op sum {ALL} --config default",
    "overlapped": "--op sum --dtype f32 --cache warm --config overlap=on,dependent=wait,unroll=4",
    "ticket": "--op sum --dtype f32 --config kernel=ticket,overlap=on,waves=2",
    "single": "--op sum --dtype f32 --config kernel=single,block=1024",
}
EXPORTS = {
    **ADDS,
    **ROW_SUMS,
    **SUMS,
    "axpy": f"--op axpy {ALL} --config default",
    "gate": "--expr 'out = silu(g) * u' --dtype bf16 --config default",
    "momentum": "--expr 'm = beta*m + g; d = lr*g; p -= m' --scalar beta,lr --dtype f32"
    " --config default",
    "fill": "--expr 'y = value' --scalar value --config default",
    "interleaved": f"{ROWS} --layout interleaved --dtype f16,f32 --config default",
}
_imports = itertools.count()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("torch")


@pytest.fixture(scope="module")
def fresh(folder):
    """Imports an export anew, so that none of its kernels is loaded yet."""

    def fresh(name):
        path = folder / f"tuned_{name}.py"
        if not path.exists():
            flags = [*shlex.split(EXPORTS[name]), "--db", folder / "none.db", "--name", "function"]
            output_of(run(VECTUNE, "export", "--format", "torch", *flags, "-o", path))
        spec = importlib.util.spec_from_file_location(f"{path.stem}_{next(_imports)}", path)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module.function

    return fresh


@pytest.fixture(scope="module")
def load(fresh):
    return functools.cache(fresh)


def numbers(*shape, dtype=F16):
    """Small and whole, so that their sums are exact in any order."""
    return torch.randint(-8, 9, shape, device=DEVICE, dtype=dtype)


def guarded(n, offset=0):
    """A buffer of sentinels, and `n` of its elements."""
    buffer = torch.full((n + 256,), 99, device=DEVICE, dtype=F16)
    return buffer, buffer[64 + offset :][:n]


def assert_only_written(buffer, out, expected):
    assert torch.equal(out, expected)
    out.fill_(99)
    assert (buffer == 99).all()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_each_pointer_may_have_any_offset(load, dtype):
    add, n = load("default"), 1003
    a, b = numbers(n + 16, dtype=dtype), numbers(n + 16, dtype=dtype)
    for i, k in itertools.product(range(16), repeat=2):
        outs = torch.full((16, 1024), 99, device=DEVICE, dtype=dtype)
        expected, x, y = outs.clone(), a[i : i + n], b[k : k + n]
        total = x + y
        for offset in range(16):
            add(x, y, outs[offset, offset : offset + n])
            expected[offset, offset : offset + n] = total
        assert torch.equal(outs, expected), (i, k)


@pytest.mark.parametrize("name", ADDS)
def test_all_is_written_and_nothing_beside_it(load, name):
    edges = [2**power + step for power in (9, 10, 11, 12, 13, 20, 24) for step in (-1, 0, 1)]
    for n, offset in itertools.product([*range(1, 34), *edges], (0, 1)):
        a, b, (buffer, out) = numbers(n), numbers(n), guarded(n, offset)
        assert load(name)(a, b, out) is out
        assert_only_written(buffer, out, a + b)


def test_empty_tensors(load):
    assert load("default")(numbers(0, 3), numbers(0, 3)).shape == (0, 3)
    assert load("planar")(numbers(3, 0)).shape == (0,)
    assert load("interleaved")(numbers(0, 3, 64)).shape == (0,)
    assert load("two_pass")(numbers(0), out=guarded(1)[1]).item() == 0


@pytest.mark.parametrize("n", [2**31 - 1, 2**31 + 9, 2**32 + 9])
def test_sizes_past_32_bits(load, n):
    torch.cuda.empty_cache()
    if torch.cuda.mem_get_info()[0] < 7 * n:
        pytest.skip("the GPU has too little free memory")
    rows = torch.empty(2, n, device=DEVICE, dtype=F16)
    out = torch.empty(n, device=DEVICE, dtype=F16)
    for part in rows.view(-1).split(2**28):
        part.random_(-8, 9)

    def assert_is_sum(a, b):
        for x, y, z in zip(*(each.split(2**27) for each in (a, b, out)), strict=True):
            assert torch.equal(z, x + y)
        out.fill_(99)

    a, aligned = rows[0], rows.view(-1)[16 : 16 + n]
    for name, b in [*((name, aligned) for name in ADDS), ("default", rows[1])]:
        load(name)(a, b, out)
        assert_is_sum(a, b)
    load("planar")(rows, out)
    assert_is_sum(*rows)
    out.zero_()
    out[0], out[n // 2], out[-1] = 1, 2, 4
    assert load("two_pass")(out).item() == 7


@pytest.mark.parametrize("name", ADDS)
def test_the_output_may_be_an_input_but_not_a_shifted_one(load, name):
    add, a, b = load(name), numbers(100_003), numbers(100_003)
    expected = 2 * (a + 2 * b)
    add(a, b, out=a)
    add(b, a, out=a)
    assert torch.equal(add(a, a, out=a), expected)
    for source, out in [(a[1:], a[:-1]), (a[:-16], a[16:])]:
        with pytest.raises(ValueError, match="out overlaps b"):
            add(torch.zeros_like(out), source, out)


@pytest.mark.parametrize("dtype", DTYPES[:4], ids=str)
@pytest.mark.parametrize("offset", [0, 1])
def test_special_values_give_the_same_bits_as_torch(load, dtype, offset):
    limits = torch.finfo(dtype)
    sizes = [0, limits.tiny * limits.eps, limits.tiny / 2, limits.tiny, limits.eps / 2, 1]
    sizes = torch.tensor([*sizes, limits.max, torch.inf, torch.nan], dtype=dtype, device=DEVICE)
    values = torch.cat([sizes, -sizes])
    a, b = (each.repeat(4)[offset:] for each in torch.cartesian_prod(values, values).T)
    ours, theirs = load("default")(a, b), a + b
    assert ((ours == theirs) & (ours.signbit() == theirs.signbit()) | theirs.isnan()).all()
    assert torch.equal(ours.isnan(), theirs.isnan())


def test_expressions(load):
    n = 100_003
    for dtype in DTYPES:
        x, y = numbers(n, dtype=dtype), numbers(n, dtype=dtype)
        expected = y - 3 * x
        assert load("axpy")(x, -3, y) is y and torch.equal(y, expected)

    g, u = torch.randn(2, n, device=DEVICE, dtype=torch.bfloat16)
    expected = torch.nn.functional.silu(g.double()) * u.double()
    torch.testing.assert_close(load("gate")(g, u), expected.to(g.dtype))

    g, m, p = (numbers(n, dtype=F32) for _ in range(3))
    expected = (0.5 * m + g, p - (0.5 * m + g), 0.25 * g)
    m, p, d = load("momentum")(g, 0.5, 0.25, m, p)
    assert all(map(torch.equal, (m, p, d), expected))
    assert (load("fill")(1.5, numbers(n)) == 1.5).all()


@pytest.mark.parametrize("name", ROW_SUMS)
def test_planar_rows(load, name):
    for k, n, offset in itertools.product((1, 3, 16), (1, 16, 1003, 50_000), (0, 1)):
        rows, (buffer, out) = numbers(k, n), guarded(n, offset)
        assert_only_written(buffer, load(name)(rows, out), rows.sum(0))
    assert load(name)(numbers(3, 4, 8)).shape == (4, 8)


@pytest.mark.parametrize("dtype", [F16, F32], ids=str)
def test_interleaved_rows(load, dtype):
    sum_rows, piece = load("interleaved"), 128 // dtype.itemsize
    for k, n in itertools.product((3, 5), (1, piece, 50_001)):
        rows = numbers(-(-n // piece), k, piece, dtype=dtype)
        expected = rows.sum(1).flatten()
        assert torch.equal(sum_rows(rows), expected)
        assert torch.equal(sum_rows(rows, n=n), expected[:n])
        assert torch.equal(sum_rows(rows, numbers(n + 1, dtype=dtype)[1:]), expected[:n])


@pytest.mark.parametrize("name", SUMS)
def test_sums_are_right_and_repeat(load, name):
    total = load(name)
    for dtype in DTYPES if name == "two_pass" else [F32]:
        for n, offset in itertools.product((1, 31, 1023, 2**20 + 1), (0, 1)):
            x = numbers(n + offset, dtype=dtype)[offset:]
            assert torch.equal(total(x), x.double().sum().to(dtype))
    x = torch.randn(2**22, device=DEVICE)
    assert len({total(x).item() for _ in range(20)}) == 1


@pytest.mark.parametrize("name", ["two_pass", "ticket"])
def test_two_streams_may_sum_at_once(load, name):
    inputs = [numbers(2**22, dtype=F32) for _ in range(2)]
    streams, results = [torch.cuda.Stream() for _ in inputs], [[], []]
    torch.cuda.synchronize()
    for turn in range(50):
        for x, stream, sums in zip(inputs, streams, results, strict=True):
            with torch.cuda.stream(stream):
                if turn == 1:
                    torch.cuda._sleep(SPIN_CYCLES)  # Lets both queues fill.
                sums.append(load(name)(x))
    torch.cuda.synchronize()
    for x, sums in zip(inputs, results, strict=True):
        assert (torch.stack(sums) == x.sum()).all()


@pytest.mark.parametrize("name", ADDS)
def test_a_side_stream_behind_a_slow_producer(load, name):
    add, a, b = load(name), numbers(2**20), numbers(2**20)
    out = add(a, b)
    a.fill_(0)  # Loading a kernel would wait for the producer.
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(SPIN_CYCLES)
        a.fill_(20)
        add(a, b, out)
    torch.cuda.synchronize()
    assert torch.equal(out, b + 20)


@pytest.mark.parametrize("name", ADDS)
def test_behind_a_producer_many_times(load, name):
    add, one = load(name), torch.ones(2**22, device=DEVICE, dtype=F16)
    x, y = torch.zeros_like(one), torch.zeros_like(one)
    torch.cuda._sleep(SPIN_CYCLES)
    for _ in range(300):
        x += 1
        add(x, one, y)
        add(y, one, x)
    assert (x == 900).all()


@pytest.mark.parametrize(("adder", "summer"), [("bulk", "ticket"), ("dependent", "overlapped")])
def test_a_first_call_may_be_captured(fresh, adder, summer):
    add, sum_rows, total = fresh(adder), fresh("stored"), fresh(summer)
    rows, graph = numbers(3, 2**16), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x = sum_rows(rows)
        for _ in range(10):
            x = add(x, rows[0])
        result = total(x.float())
    for _ in range(3):
        rows.copy_(numbers(3, 2**16))
        graph.replay()
        assert torch.equal(x, rows.sum(0) + 10 * rows[0]) and result == x.float().sum()


def test_a_thread_with_no_context(fresh):
    add, a, b, out = fresh("default"), numbers(1000), numbers(1000), numbers(1000)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(add, a, b, out).result()
    assert torch.equal(out, a + b)


def test_threads_do_not_mix_their_arguments(load):
    add = load("default")

    def work(step):
        total, one = torch.zeros(100, dtype=F16, device=DEVICE), numbers(100).fill_(step)
        for _ in range(500):
            add(total, one, total)
        return set(total.tolist())

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(1, 5))) == [{500 * step} for step in range(1, 5)]


@pytest.mark.parametrize("is_default", [True, False])
def test_another_context_is_current_and_stays_so(load, is_default):
    """As when another GPU is the current one. The launch must still wait for torch's stream."""
    add, a, b, out = load("default"), numbers(1000), numbers(1000), numbers(1000)
    driver, other, popped = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
    assert driver.cuCtxCreate_v2(ctypes.byref(other), 0, 0) == 0
    assert driver.cuCtxPopCurrent_v2(None) == 0
    add(a, b, out)
    torch.cuda.synchronize()
    with torch.cuda.stream(None if is_default else torch.cuda.Stream()):
        torch.cuda._sleep(SPIN_CYCLES)
        a.add_(1)
        assert driver.cuCtxPushCurrent_v2(other) == 0
        try:
            add(a, b, out)
        finally:
            driver.cuCtxPopCurrent_v2(ctypes.byref(popped))
        assert popped.value == other.value and torch.equal(out, a + b)
    assert driver.cuCtxDestroy_v2(other) == 0


def test_a_device_that_is_not_the_current_one(load):
    if torch.cuda.device_count() < 2:
        pytest.skip("there is one GPU")
    a = numbers(1000).to("cuda:1")
    assert torch.equal(load("default")(a, a), a + a) and torch.cuda.current_device() == 0
    with pytest.raises(ValueError, match="b must be on cuda:1"):
        load("default")(a, numbers(1000))


@pytest.mark.parametrize(
    "how",
    [
        {"options": {"compile_threads": 1}},
        {"options": {"compile_threads": 1, "triton.cudagraphs": True}},
        {"backend": "aot_eager", "dynamic": True},
    ],
    ids=["inductor", "cudagraphs", "dynamic"],
)
def test_a_whole_graph_compiles(load, fresh, how):
    add, same, other = load("default"), fresh("default"), load("bulk")
    axpy, sum_rows, total = load("axpy"), load("planar"), load("two_pass")

    def model(rows, b):
        x = other(same(add(sum_rows(rows), b), b), b)
        axpy(b, 2.0, x)
        return total(add(x, b, out=x)), x

    torch.compiler.reset()
    compiled = torch.compile(model, fullgraph=True, **how)
    for n in (1024, 1003, 48) if "dynamic" in how else (1024,) * 3:
        rows, b = numbers(3, n), numbers(n)
        expected = rows.sum(0) + 6 * b
        result, x = compiled(rows, b)
        assert torch.equal(x, expected) and result == expected.float().sum().half()


def test_wrong_tensors_are_refused(load):
    add, a = load("bulk"), numbers(4, 4)
    for error, cause, b in [
        (TypeError, "must be a tensor", 1.0),
        (TypeError, "must be torch.float16", a.float()),
        (ValueError, "must be on cuda", a.cpu()),
        (ValueError, "must have shape", a[0]),
        (ValueError, "must be contiguous", a.T),
        (ValueError, "must be contiguous", a[0].expand(4, 4)),
        (ValueError, "needs a gradient", torch.nn.Parameter(a)),
    ]:
        with pytest.raises(error, match=f"b {cause}"):
            add(a, b)
    with pytest.raises(TypeError, match="this export has"):
        add(a.float(), a.float())
    with pytest.raises(ValueError, match="CUDA device"):
        add(a.cpu(), a.cpu())


def test_autograd_learns_of_a_write(load):
    weight, x = torch.nn.Parameter(numbers(8)), numbers(8)
    loss = (weight * x).sum()
    with torch.no_grad():
        load("default")(weight, weight, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        assert torch.equal(load("default")(x, x), x + x)


FIRST_CALL = """
import time, torch
a = torch.ones(2**20, dtype=torch.float16, device="cuda")
torch.cuda.synchronize()
start = time.perf_counter()
from tuned_shipped import function
assert function(a, a).cpu()[-1] == 2
print(time.perf_counter() - start)
"""


def test_it_is_ready_in_two_seconds_with_no_compiler(folder, load):
    load("shipped")
    path = os.pathsep.join([str(folder), *sys.path])
    environment = os.environ | {"PATH": "", "PYTHONPATH": path}
    seconds = float(output_of(run(sys.executable, "-c", FIRST_CALL, env=environment)))
    print(f"import and first call: {seconds:.2f} s")
    assert seconds < 2


def test_a_call_costs_less_host_time_than_a_triton_launch(load):
    triton = pytest.importorskip("triton")
    global tl  # Triton looks for a kernel's names among the globals.
    import triton.language as tl

    @triton.jit
    def kernel(a, b, out, n, block: tl.constexpr):
        i = tl.program_id(0) * block + tl.arange(0, block)
        tl.store(out + i, tl.load(a + i, i < n) + tl.load(b + i, i < n), i < n)

    add, a, b, out = load("shipped"), numbers(1024), numbers(1024), numbers(1024)
    calls = {
        "vectune": lambda: add(a, b, out),
        "triton": lambda: kernel[(1,)](a, b, out, 1024, block=1024),
    }
    best_us = dict.fromkeys(calls, float("inf"))
    for _, (name, call) in itertools.product(range(20), calls.items()):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(200):
            call()
        best_us[name] = min(best_us[name], (time.perf_counter() - start) / 200 * 1e6)
    print(f"host time of a call, in us: {best_us}")
    assert best_us["vectune"] < best_us["triton"]
