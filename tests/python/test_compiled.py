"""`vectune.op` under torch.compile, in CUDA graphs and in a public model."""

import pytest
import torch
import vectune
from torch.autograd import forward_ad
from torch.testing import assert_close

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a GPU")


@pytest.fixture
def block():
    add_norm, gate = vectune.op("add_rmsnorm"), vectune.op("y = silu(g) * u")

    def run(x, r, w):
        y, h = add_norm(gate(*x.chunk(2, -1)), r, w, 1e-6)
        return y + h

    return run


def inputs(*rows):
    return torch.randn(*rows, 128), torch.randn(*rows, 64), torch.randn(64)


def compiled_graphs(function, **options):
    graphs = []

    def backend(graph, examples):
        graphs.append(graph)
        return lookup(graph, examples)

    lookup = torch._dynamo.lookup_backend("inductor")
    return torch.compile(function, fullgraph=True, backend=backend, **options), graphs


def test_dynamic_shapes_take_one_graph_and_no_copy(block):
    compiled, graphs = compiled_graphs(block, dynamic=True)
    for rows in [(2, 3), (5, 7), (4, 9)]:
        given = inputs(*rows)
        assert_close(compiled(*given), block(*given))
    assert len(graphs) == 1
    routes = vectune.op("y = silu(g) * u")._routes.known.values()
    assert {tuple(route.plan.words[1:-2:2]) for route in routes} == {(128, 128, 64)}


@pytest.mark.skipif(torch.__version__ < "2.8", reason="this torch takes each float for a constant")
def test_a_changing_scalar_is_not_compiled_again():
    step = vectune.op("p -= lr * g", scalars=["lr"])
    compiled, graphs = compiled_graphs(lambda g, lr, p: step(g, lr, p))
    g, p = torch.ones(100), torch.zeros(100)
    for i in range(1, 13):
        compiled(g, i / 8, p)
    assert len(graphs) <= 2  # torch takes a float for a constant until it changes.
    compiled(g, torch.tensor(0.25), p)
    assert_close(p, torch.full_like(p, -10))


def test_a_gradient_is_refused_when_compiled(block):
    x, r, w = inputs(2, 3)
    with pytest.raises(Exception, match="w needs a gradient"):
        torch.compile(block)(x, r, w.requires_grad_())
    with torch.no_grad():
        assert_close(torch.compile(block, fullgraph=True)(x, r, w), block(x, r, w))


def test_wrong_arguments_are_refused_when_compiled():
    op, x = vectune.op("y = a - k * b", scalars="k"), torch.randn(4, 8)

    def with_tangent(a, b, k):
        with forward_ad.dual_level():
            return op(a, forward_ad.make_dual(b, a), k)

    for function, cause, b, k in [
        (op, "do not broadcast", torch.randn(7), 1.0),
        (op, "must be on|device", x.to("meta"), 1.0),
        (op, "k must be", x, 1j),
        (op, "b is negated lazily", x.cfloat().conj().imag, 1.0),
        (with_tangent, "has a tangent|exception", x.clone(), 1.0),
    ]:
        torch.compiler.reset()
        compiled = torch.compile(lambda *given, f=function: f(*given), fullgraph=function is not op)
        with pytest.raises(Exception, match=cause):
            compiled(x, b, k)


@pytest.mark.parametrize("fault", ["scalar", "tangent"])
def test_after_a_refusal_the_launch_is_still_not_traced(monkeypatch, fault):
    op, x = vectune.op("y = a - k * b", scalars="k"), torch.ones(2)
    compiled = torch.compile(lambda a, b, k: op(a, b, k) + 0, backend="aot_eager")
    op(x, x.clone(), 2.0)
    with pytest.raises(Exception, match="k must be|tangent"):
        if fault == "scalar":
            compiled(x, x.clone(), None)
        else:
            with forward_ad.dual_level():
                compiled(x, forward_ad.make_dual(x.clone(), x), 2.0)
    traced, trace = set(), torch._dynamo.convert_frame._compile

    def watched(code, *arguments, **keywords):
        traced.add(code.co_name)
        return trace(code, *arguments, **keywords)

    monkeypatch.setattr(torch._dynamo.convert_frame, "_compile", watched)
    for y in [x, torch.ones(5)]:
        assert_close(compiled(y, y.clone(), 2.0), -y)
    assert traced and not traced & {"find", "run", "run_op", "_route"}


def test_a_traced_graph_does_not_hide_an_update():
    double, p = vectune.op("p *= 2"), torch.ones(8)
    torch.compile(lambda p: double(p), fullgraph=True, backend="eager")(p)
    assert p._version > 0


def test_a_traced_graph_drops_no_derivative():
    gate, p = vectune.op("y = silu(g) * u"), torch.ones(8)

    class Gate(torch.nn.Module):
        def forward(self, g, u):
            return gate(g, u)

    exported = torch.export.export(Gate(), (p, p.clone())).module()
    with pytest.raises(Exception, match="u needs a gradient"):
        torch.compile(exported, fullgraph=True)(p, p.clone().requires_grad_())
    with pytest.raises(ValueError, match="u needs a gradient"):
        torch.func.grad(lambda u: exported(p, u).sum())(p)
    with pytest.raises(ValueError, match="u has a tangent"):
        torch.func.jvp(lambda u: exported(p, u), (p,), (p,))
    for graph in [exported, torch.compile(Gate(), fullgraph=True)]:
        assert_close(graph(p, p.clone()), gate(p, p))
        with forward_ad.dual_level(), pytest.raises(Exception, match="tangent"):
            graph(p, forward_ad.make_dual(p.clone(), p))


def test_compiled_code_stays_off_the_dispatcher(monkeypatch):
    step, g, p = vectune.op("p -= lr * g", scalars=["lr"]), torch.ones(8), torch.zeros(8)
    compiled = torch.compile(lambda g, p: step(g, 0.5, p), fullgraph=True)
    compiled(g, p)
    monkeypatch.delattr(torch._C, "_AutoDispatchBelowAutograd")  # Which a trip through it needs.
    compiled(g, p)
    assert_close(p, -g)


def test_a_compiler_keeps_the_layout_that_a_call_had():
    step, a = vectune.op("p += g"), torch.randn(8, 16)
    compiled = torch.compile(lambda a: step(a.T, (a.T * 2).contiguous()), fullgraph=True)
    assert_close(compiled(a), 3 * a.T)


def test_opcheck():
    x, r, w = inputs(2, 3)
    for op, arguments in [
        (vectune.op("add_rmsnorm"), (x[..., :64], r, w, 0.5)),
        (vectune.op("y = silu(g) * u"), (r, w)),
        (vectune.op("p -= lr * g", scalars=["lr"]), (w, r, 0.5)),
    ]:
        assert set(torch.library.opcheck(op._custom_op.plain, arguments).values()) == {"SUCCESS"}


def test_tuning_sees_into_a_compiled_function():
    softmax = vectune.op("softmax", cache="cold")
    compiled, x = torch.compile(lambda x: softmax(x + 1), fullgraph=True), torch.randn(3, 96)
    compiled(x)
    with vectune.tuning(budget="3s"):
        compiled(x)
    assert vectune.query((3, 96), op="softmax", dtype="f32")["results"][0]["match"] == "exact"
    assert_close(compiled(x), x.softmax(-1))


@needs_gpu
def test_a_cuda_graph_captures_even_the_first_call(block):
    given, graph = inputs(11), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = block(*given)
    given[0].normal_()
    graph.replay()
    assert torch.equal(captured, block(*given))


def test_a_language_model_gives_the_same_logits(monkeypatch):
    llama = pytest.importorskip("transformers.models.llama.modeling_llama")
    sizes = {"hidden_size": 256, "intermediate_size": 688, "num_hidden_layers": 2}
    config = llama.LlamaConfig(vocab_size=1000, num_attention_heads=4, **sizes)
    model, tokens = llama.LlamaForCausalLM(config).bfloat16(), torch.randint(1000, (2, 17))
    with torch.no_grad():
        before = model(tokens).logits.double()
        norm, gate = vectune.op("rmsnorm"), vectune.op("silu_mul")
        with monkeypatch.context() as patch:
            patch.setattr(
                llama.LlamaRMSNorm, "forward", lambda m, x: norm(x, m.weight, m.variance_epsilon)
            )
            patch.setattr(
                llama.LlamaMLP,
                "forward",
                lambda m, x: m.down_proj(gate(m.gate_proj(x), m.up_proj(x))),
            )
            after = model(tokens).logits.double()
        truth = model.double()(tokens).logits
    assert not torch.equal(after, before)
    assert (after - truth).norm() <= 1.1 * (before - truth).norm()
