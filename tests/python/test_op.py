"""`vectune.op` in eager mode, and `tuning`."""

import copy
import os
import pickle
import sys
from pathlib import Path

import pytest
import torch
import vectune
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional as F
from torch.testing import assert_close

BF16, F32 = torch.bfloat16, torch.float32


def normal(*shape, dtype=F32):
    return torch.randn(shape, dtype=dtype)


def last_route(op):
    return op._routes.last


def test_a_norm_takes_leading_dimensions_and_a_wider_weight():
    norm = vectune.op("y = x * rsqrt(mean(x*x) + eps) * w[col]", scalars=["eps"])
    x, w = normal(2, 3, 5, 64, dtype=BF16), normal(64)
    right = F.rms_norm(x.float(), (64,), w, 0.5).to(BF16)
    assert_close(norm(x, w, 0.5), right)
    assert_close(norm(x, eps=0.5, w=w.view(1, 1, 64)), right)
    assert_close(vectune.op("rmsnorm")(x, w, torch.tensor(0.5)), right)
    assert norm(x[:, :0], w, 0.5).shape == (2, 0, 5, 64)


@pytest.mark.parametrize(
    ("make", "copies"),
    [
        (lambda: (normal(4, 6, 8), normal(4, 6, 8)), 0),
        (lambda: normal(4, 6, 16).chunk(2, -1), 0),
        (lambda: (normal(4, 6, 8), normal(8)), 0),
        (lambda: (normal(1, 8), normal(4, 6, 8)), 0),
        (lambda: (normal(4, 6, 8), normal(4, 6, 1)), 0),
        (lambda: (normal(4, 6, 8), normal(8).expand(4, 6, 8)), 0),
        (lambda: (normal(4, 6, 8, dtype=BF16), normal(4, 6, 8)), 0),
        (lambda: (normal(4, 6, 8), torch.randint(9, (8,), dtype=torch.int8)), 0),
        (lambda: (normal(), normal()), 0),
        (lambda: (normal(0, 8), normal(8)), 0),
        (lambda: (normal(4, 6, 8), normal()), 1),
        (lambda: (normal(4, 8, dtype=BF16), torch.tensor(0.5, dtype=torch.float64)), 1),
        (lambda: (normal(4, 6, 8), normal(6, 8)), 1),
        (lambda: (normal(6, 1), normal(1, 8)), 0),
        (lambda: (normal(8, 6).T, normal(6, 8)), 1),
        (lambda: (normal(32)[::2], normal(16)), 1),
        (lambda: torch.randint(99, (6, 16), dtype=torch.int32).chunk(2, -1), 2),
    ],
)
def test_bare_names_broadcast_and_promote_as_in_torch(make, copies):
    op = vectune.op("y = a - 2 * b")
    for _ in range(2):
        a, b = make()
        assert_close(op(a, b), a - 2 * b)
    assert len(last_route(op).copies) == copies


@pytest.mark.parametrize("spans", ["b=col", "x=both,b=col", {"x": "both"}])
def test_spans_may_be_given(spans):
    x, b = normal(4, 8), normal(8)
    assert_close(vectune.op("y = x + b", spans=spans)(x, b), x + b)


def test_updated_tensors_come_after_the_scalars_and_get_a_new_version():
    step = vectune.op("m = beta*m + g; p -= lr*m; y = 2 * g", scalars="beta,lr")
    g, m, p = normal(5, 8, dtype=BF16), normal(5, 8), normal(5, 16)[:, 8:]
    right_m = 0.5 * m + g
    right_p = p - 0.25 * right_m
    *updated, y = step(g, 0.5, 0.25, m, p)
    assert updated[0] is m and updated[1] is p and (g._version, m._version) == (0, 1)
    assert_close((m, p, y), (right_m, right_p, 2 * g.float()))


def test_outputs_of_other_shapes_and_dtypes():
    x = normal(2, 3, 64, dtype=BF16)
    q, s = vectune.op("rmsnorm_fp8")(x, torch.ones(64, dtype=BF16), 0.0)
    assert (q.dtype, s.dtype, s.shape) == (torch.float8_e4m3fn, F32, (2, 3, 1))
    assert_close(q.float() * s, F.rms_norm(x.float(), (64,), eps=0), rtol=2**-4, atol=1e-4)
    back = vectune.op("y = q * s[row]", types={"y": BF16})
    counts = torch.arange(8, dtype=torch.int32)
    assert_close(vectune.op("y = q / 2", types={"y": BF16})(counts), (counts / 2).to(BF16))
    assert_close(back(q, s[..., 0]), (q.float() * s).to(BF16))


def test_what_cannot_be_right_is_refused():
    op, x = vectune.op("y = a - 2 * b"), normal(4, 8)
    for error, cause, wrong in [
        (ValueError, r"do not broadcast: a \(4, 8\), b \(7,\)", normal(7)),
        (TypeError, "b must be a tensor", 2.0),
        (TypeError, "b must be a tensor", None),
        (ValueError, "b needs a gradient", normal(4, 8).requires_grad_()),
        (ValueError, "b is negated lazily", x._neg_view()),
        (ValueError, "b must be an ordinary dense", x.to_sparse()),
        (ValueError, "b must be an ordinary dense", x.to_sparse_csr()),
        (ValueError, "b must be an ordinary dense", torch.nested.nested_tensor(list(x))),
        (ValueError, "op: b has no memory", torch._efficientzerotensor(4, 8, device=x.device)),
        (ValueError, "b must be on", x.to("meta")),
        (vectune.BadInput, "complex", x.cfloat()),
    ]:
        op(x, x.clone())  # What passed last must not let this pass.
        with pytest.raises(error, match=cause):
            op(x, wrong)
    with torch.autograd.forward_ad.dual_level():
        assert_close(op(x[:3], x[:3]), -x[:3])
        with pytest.raises(ValueError, match="has a tangent"):
            op(x, torch.autograd.forward_ad.make_dual(x, x))
    with pytest.raises(TypeError, match=r"takes \(a, b\)"):
        op(x, c=x)
    with pytest.raises(TypeError, match="do not tell the dtype of y"):
        op(x.long(), x.long())
    with pytest.raises(ValueError, match="p is updated"):
        vectune.op("p += g")(x, x[0])
    with pytest.raises(ValueError, match="p is updated"):
        vectune.op("p += g")(x, normal(8, 4).T)
    with pytest.raises(ValueError, match="overlap"):
        vectune.op("p += g")(x, x[0].expand(4, 8))
    with pytest.raises(ValueError, match=r"w must broadcast to \(8,\)"):
        vectune.op("rmsnorm")(x, x, 1.0)
    for expr, cause in [("y = x +", "expected"), ("sum", "no expression"), ("y = 1", "no tensor")]:
        with pytest.raises(vectune.BadInput, match=cause):
            vectune.op(expr)


def test_a_call_is_not_taken_for_the_one_before_it():
    op, x, w = vectune.op("y = a - k * b", scalars="k"), normal(8, 8), normal(8, 8)
    for b in [w, w.T, w, w.to(BF16), w, w[:1], w, w[0], w[0].expand(8, 8), x, w]:
        assert_close(op(x, b, 2.0), x - 2 * b)
    with pytest.raises(TypeError, match="k must be"):
        op(x, w, "2")
    op(x, w, 2.0)
    with pytest.raises(TypeError, match="takes"):
        op(x, w, 2.0, 2.0)
    weight = torch.nn.Parameter(w)
    with torch.no_grad():
        op(x, weight, 2.0)
    with pytest.raises(ValueError, match="b needs a gradient"):
        op(x, weight, 2.0)


def calling(function):
    return lambda a, b: function(a, b)


def test_tracers_and_transforms_see_a_known_call():
    op, a, b = vectune.op("y = a - 2 * b"), normal(4, 8), normal(4, 8)
    for function in [op, op._custom_op.plain]:
        for pre_dispatch in [False, True]:
            op(a, b)
            traced = make_fx(calling(function), pre_dispatch=pre_dispatch)(a, b)
            assert op._custom_op.plain in [node.target for node in traced.graph.nodes]
        op(a[0], b[0])
        for _ in range(2):
            assert_close(torch.vmap(function)(a, b), a - 2 * b)


def test_a_guard_follows_the_calls_out_of_inference_mode():
    op, x = vectune.op("y = 5 * x"), normal(8)
    with torch.inference_mode():
        op(normal(8))
    assert not last_route(op).guard(x)
    assert_close(op(x), 5 * x)
    assert last_route(op).guard(x)


def test_a_dtensor_is_refused_by_name(tmp_path):
    from torch.distributed import tensor

    torch.distributed.init_process_group("gloo", f"file://{tmp_path}/s", rank=0, world_size=1)
    x = normal(4, 8)
    mesh = tensor.DeviceMesh(x.device.type, [0])
    sharded = tensor.DTensor.from_local(x, mesh, [tensor.Shard(0)])
    with pytest.raises(ValueError, match="x is a DTensor"):
        vectune.op("softmax")(sharded)
    torch.distributed.destroy_process_group()


def test_an_op_in_a_module_can_be_copied():
    op = vectune.op("softmax")
    assert copy.deepcopy(op) is op and pickle.loads(pickle.dumps(op)) is op


def test_a_kernel_is_compiled_once_for_all_processes(monkeypatch):
    op, x = vectune.op("y = 3 * x"), normal(8)
    folder = Path(os.environ["XDG_CACHE_HOME"], "vectune", "torch")
    before = set(folder.glob("*"))

    def call_as_a_new_process():
        memories = sys.modules["vectune._tuning"]
        memories.forget(memories.call_memories + memories.result_memories)
        assert_close(op(x), 3 * x)
        (file,) = set(folder.glob("*")) - before
        return file, file.stat().st_ino

    file, inode = call_as_a_new_process()
    assert call_as_a_new_process() == (file, inode)
    whole = file.read_bytes()
    file.write_bytes(whole[:100])
    assert call_as_a_new_process()[0].read_bytes() == whole


def test_tuning_finds_each_op_and_shape_and_changes_no_tensor():
    norm, add = vectune.op("rmsnorm", cache="cold"), vectune.op("x += b", cache="cold")
    x, w = normal(2, 2, 256), normal(256)
    norm(x, w, 0.1)  # A call that is known already is found too.
    default = last_route(norm).export
    with pytest.raises(vectune.NoResult):
        vectune.query((4, 256), op="rmsnorm", dtype=F32)
    with vectune.tuning():
        right = norm(x, w, 0.1)
        norm(x[0], w, 0.1)
        add(w, right)
        kept = right.clone()
    assert torch.equal(right, kept)
    for shape, flags in [
        ((4, 256), {"op": "rmsnorm"}),
        ((2, 256), {"op": "rmsnorm"}),
        ((4, 256), {"expr": "x += b[col]"}),
    ]:
        assert vectune.query(shape, dtype=F32, **flags)["results"][0]["match"] == "exact"
    assert_close(norm(x, w, 0.1) + w, kept)
    assert last_route(norm).export is not default


def test_tune_does_not_run_the_op_and_a_failed_block_tunes_nothing():
    op, p = vectune.op("p *= 3", cache="cold"), torch.ones(1000)
    with pytest.raises(KeyError), vectune.tuning():
        op(p)
        raise KeyError
    with pytest.raises(TypeError, match="tuning takes no cache"), vectune.tuning(cache="warm"):
        op(p)
    (report,) = op.tune(p=torch.nn.Parameter(p), budget="3s")
    assert report["results"][0]["warnings"] == []
    assert [each["status"] for each in report["results"]] == ["tuned"] and p[0] == 3
