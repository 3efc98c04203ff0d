"""Row-wise ops' torch exports, against torch in f64."""

import functools
import importlib
import sys

import pytest
from tools import VECTUNE, output_of, run

torch = pytest.importorskip("torch")
F = torch.nn.functional

COLS = 4096
HELD = "keep=registers,threads=128"
CONFIGS = {"rmsnorm": HELD, "layernorm": HELD, "softmax": "keep=shared,threads=128"}
DTYPES = [torch.float16, torch.bfloat16, torch.float32]
TORCH = {
    "rmsnorm": lambda x, w, eps: F.rms_norm(x, w.shape, w, eps),
    "layernorm": lambda x, w, b, eps: F.layer_norm(x, w.shape, w, b, eps),
    "softmax": lambda x: torch.softmax(x, -1),
    "silu_mul": lambda g, u: F.silu(g) * u,
    "bias_gelu": lambda x, b: F.gelu(x + b),
}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    sys.path.append(str(folder))

    @functools.cache
    def load(op):
        flags = ["--op", op, "--dtype", "f16,bf16,f32", "--format", "torch", "-n", f"1x{COLS}"]
        flags += ["--config", CONFIGS.get(op, "default"), "-o", folder / f"rows_{op}.py"]
        output_of(run(VECTUNE, "export", *flags))
        importlib.invalidate_caches()
        return getattr(importlib.import_module(f"rows_{op}"), op)

    torch.manual_seed(1)
    return load


def normal(*shape, dtype=torch.bfloat16):
    return torch.randn(*shape, dtype=dtype, device="cuda")


def arguments_for(op, x):
    weights = [normal(x.shape[-1], dtype=x.dtype) for _ in range(2)]
    return {
        "rmsnorm": [x, weights[0], 1e-6],
        "layernorm": [x, *weights, 1e-6],
        "softmax": [x],
        "silu_mul": [x, x.flip(0)],
        "bias_gelu": [x, weights[0]],
    }[op]


def assert_as_accurate_as_torch(op, result, arguments):
    truth = TORCH[op](*(each.double() if torch.is_tensor(each) else each for each in arguments))

    def error(values):
        assert torch.equal(values.isnan(), truth.isnan())
        return (values.double() - truth).nan_to_num().square().mean().sqrt()

    last_bit = torch.finfo(torch.float32).eps * truth.nan_to_num().square().mean().sqrt()
    assert error(result) <= 1.1 * error(TORCH[op](*arguments)) + last_bit


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", TORCH)
def test_any_width_stride_and_alignment_gives_the_same_right_bits(load, op, dtype):
    for cols, start, gap in [(COLS, 0, 0), (COLS, 8, 16), (COLS, 1, 3), (33, 0, 0), (2**20, 0, 8)]:
        x = normal(2, 19, start + cols + gap, dtype=dtype)[..., start : start + cols]
        arguments = arguments_for(op, x)
        result = load(op)(*arguments)
        assert_as_accurate_as_torch(op, result, arguments)
        assert torch.equal(load(op)(*arguments), result)


@pytest.mark.parametrize("dtype", DTYPES)
def test_hard_rows(load, dtype):
    arguments = arguments_for("layernorm", normal(512, COLS, dtype=dtype) + 1000)
    assert_as_accurate_as_torch("layernorm", load("layernorm")(*arguments), arguments)
    x = normal(4, COLS, dtype=dtype)
    x[0, ::3], x[1], x[2, 7] = -torch.inf, x[1].sign() * 1e4, torch.nan
    assert_as_accurate_as_torch("softmax", load("softmax")(x), [x])


def test_quantisation_keeps_a_row_of_zeros_and_a_nan(load):
    x, w = normal(3, COLS), normal(COLS)
    x[0], x[1, 5] = 0, torch.nan
    q, s = load("rmsnorm_fp8")(x, w, 1e-6)
    assert not q[0].float().any() and s[0] > 0 and s[1].isnan() and q[2].float().abs().max() == 448
    truth = TORCH["rmsnorm"](x[2].double(), w.double(), 1e-6)
    torch.testing.assert_close(q[2].double() * s[2], truth, rtol=2**-4, atol=float(s[2]) * 2**-9)


@pytest.mark.parametrize("op", ["rmsnorm", "bias_gelu"])
def test_more_than_2_to_32_elements(load, op):
    if torch.cuda.mem_get_info()[0] < 10 << 30:
        pytest.skip("it needs 10 GiB of free GPU memory")
    x = normal(2**20 + 64, COLS)
    last, rest = x[-128:].clone(), arguments_for(op, x[:1])[1:]
    load(op)(x, *rest, out=x)
    assert_as_accurate_as_torch(op, x[-128:], [last, *rest])


def test_compiled_and_captured(load):
    silu_mul, rmsnorm = load("silu_mul"), load("rmsnorm")

    def block(x, w):
        return rmsnorm(silu_mul(*x.chunk(2, -1)), w, 1e-6)

    x, w = normal(2, 8, 2 * COLS), normal(COLS)
    assert torch.equal(torch.compile(block, fullgraph=True, dynamic=True)(x, w), block(x, w))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = block(x, w)
    x.normal_()
    graph.replay()
    assert torch.equal(captured, block(x, w))
