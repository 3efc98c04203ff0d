"""What a call may be given, and how torch traces it. Every export holds all below the imports."""

import sys
import typing

import torch

if sys.version_info < (3, 10) or torch.__version__ < "2.5.0a0":  # noqa: UP036
    raise ImportError("vectune's kernels need Python 3.10 and torch 2.5, or later ones")

_Given = tuple[typing.Any, ...]  # Arguments of one kind, with None for each that was left out.

_Known = typing.TypeVar("_Known")

_IS_RECENT = not torch.__version__ < "2.8.0a0"
_C, _FORWARD = torch._C, torch.autograd.forward_ad
_PRE_DISPATCH = _C.DispatchKey.PreDispatch
_PLAIN_TENSORS = {torch.Tensor, torch.nn.Parameter, type(None)}
_PLAIN_NUMBERS = {float, int}
_INTEGERS = (int, torch.SymInt)
_REALS = (float, torch.SymFloat, *_INTEGERS)
_NEGATED = "is negated lazily: pass its resolve_neg()"


def _tensor_fault(tensor: torch.Tensor, device: torch.device, strided: bool = False) -> str | None:
    """Why no kernel can take it."""
    if type(tensor).__name__ == "DTensor":
        return "is a DTensor: pass its to_local()"
    if tensor.device != device:
        return f"must be on {device}, not {tensor.device}"
    if not tensor.is_cuda:
        return f"must be on a CUDA device, not {tensor.device}"
    if tensor.is_nested or tensor.layout != torch.strided:
        return "must be an ordinary dense tensor"
    if not strided and not tensor.is_contiguous():
        return "must be contiguous"
    # torch.compile does not trace the question.
    if not torch.compiler.is_compiling() and tensor.is_neg():
        return _NEGATED
    return _derivative_fault(tensor)


def _derivative_fault(tensor: torch.Tensor) -> str | None:
    if tensor.requires_grad and torch.is_grad_enabled():
        return "needs a gradient, and gets none: detach it, or call under torch.no_grad()"
    if _FORWARD._current_level >= 0 and _FORWARD.unpack_dual(tensor).tangent is not None:
        return "has a tangent, which would be lost: detach it"
    return None


def _check_scalar(op: str, name: str, scalar: object, is_whole: bool = False) -> None:
    if isinstance(scalar, torch.Tensor) and scalar.dim() == 0:
        fault = _derivative_fault(scalar)
        if fault is not None:
            raise ValueError(f"{op}: {name} {fault}")
    elif not isinstance(scalar, _INTEGERS if is_whole else _REALS):
        kind = "int" if is_whole else "float"
        raise TypeError(f"{op}: {name} must be a Python {kind} or 0-dim tensor, not {type(scalar)}")


def _is_traced() -> object:
    """Dynamo compiles this frame even where it has given up on the caller's, as it names torch."""
    return torch.compiler.is_dynamo_compiling()


def _is_watched() -> object:
    """Whether a tracer, a dispatch mode or a transform has to see the call."""
    return (
        torch.compiler.is_dynamo_compiling()
        or _C._len_torch_dispatch_stack()
        or _C._are_functorch_transforms_active()
        or _FORWARD._current_level >= 0
        or _C._dispatch_tls_is_dispatch_key_included(_PRE_DISPATCH)
    )


def _is_direct(tensors: _Given, scalars: _Given) -> bool:
    """Whether a call may stay off the dispatcher, and be checked only once for its `_traits`."""
    return (
        not _is_watched()
        and _PLAIN_TENSORS.issuperset(map(type, tensors))
        and (not scalars or _PLAIN_NUMBERS.issuperset(map(type, scalars)))
    )


def _traits(arguments: _Given) -> tuple[object, ...]:
    """All that the checks of a direct call and its plan may depend on."""
    key: list[object] = []
    for each in arguments:
        key.append(type(each))
        if not isinstance(each, torch.Tensor):
            continue
        try:
            key += (
                each.dtype,
                each.shape,
                each.stride(),
                each.device,
                each.is_neg(),
                each.requires_grad and torch.is_grad_enabled(),
            )
        except RuntimeError:  # It is nested or sparse, as the checks will say.
            key.append(object)
    return tuple(key)


def _remember(known: dict[typing.Any, _Known], key: object, value: _Known) -> _Known:
    if len(known) >= 4096:  # Shapes may never repeat.
        known.clear()
    known[key] = value
    return value


def _held(scalar: typing.Any) -> torch.Tensor | None:
    """torch.compile would compile again for each value of a float that a custom op takes."""
    if isinstance(scalar, torch.Tensor):
        return scalar
    if isinstance(scalar, _INTEGERS) or not (_IS_RECENT and torch.compiler.is_compiling()):
        return None
    if torch.fx.experimental.symbolic_shapes.has_static_value(scalar):
        return None
    return torch.ones((), dtype=torch.float64, device="cpu") * scalar


def _value(scalar: torch.Tensor) -> typing.Any:
    if scalar.is_cuda and torch.cuda.is_current_stream_capturing():
        raise ValueError("a CUDA graph cannot read a scalar on the GPU: pass a float")
    return scalar.item()


def _refuse_hidden(op: typing.Any, names: list[str]) -> None:
    """Refuses what a traced graph would drop in silence: a derivative, or a lazy negation."""
    dispatch = op._op

    def check(*arguments: typing.Any) -> typing.Any:
        for name, each in zip(names, arguments, strict=False):
            if isinstance(each, torch.Tensor):
                if fault := _NEGATED if each.is_neg() else _derivative_fault(each):
                    raise ValueError(f"{op.name()}: {name} {fault}")
        with _C._AutoDispatchBelowAutograd():
            return dispatch(*arguments)

    torch.library.impl(op.name(), "Autograd", torch._disable_dynamo(check))


def _bypass_dispatcher(op: typing.Any, run: typing.Callable[..., typing.Any]) -> None:
    """Compiled code has gradients off, and would go into C++ only to come back to Python, twice."""
    dispatch, plain = op._op, _PLAIN_TENSORS | _PLAIN_NUMBERS

    def call(*arguments: typing.Any, **keywords: typing.Any) -> typing.Any:
        is_special = keywords or torch.is_grad_enabled() or _is_watched()
        if is_special or not plain.issuperset(map(type, arguments)):
            return dispatch(*arguments, **keywords)
        return run(*arguments)

    op._op = call


class _CustomOp:
    """What tracers see of a call. Its name identifies what it runs, so a second import shares it.

    `run` and `fake` take the tensors, the scalars and any axes, and return so many new tensors.
    """

    def __init__(
        self,
        name: str,
        run: typing.Callable[..., typing.Any],
        tensors: list[str],
        read: int,  # So many of them, at the start, are only read.
        scalars: list[str],
        axes: int = 0,
        results: int = 0,
        fake: typing.Callable[..., typing.Any] = lambda *_: None,
    ) -> None:
        count, end, written = len(tensors), len(tensors + scalars), len(tensors) - read
        names = tensors + scalars + ["an axis"] * axes + scalars

        def run_plain(*arguments: typing.Any) -> typing.Any:
            results = run(*arguments)
            if written:
                torch._C._increment_version(arguments[read:count])
            return results

        def run_held(*arguments: typing.Any) -> typing.Any:
            pairs = zip(arguments[count:end], arguments[end + axes :], strict=True)
            numbers = [number if held is None else _value(held) for number, held in pairs]
            return run_plain(*arguments[:count], *numbers, *arguments[end : end + axes])

        def define(name: str, parameters: list[str], run: typing.Any, *more: object) -> typing.Any:
            tags = [torch.Tag.pt2_compliant_tag, *more]
            if not _IS_RECENT:  # Else Inductor keeps the strides unasked.
                tags.append(torch.Tag.needs_fixed_stride_order)
            if not hasattr(torch.ops.vectune, name):
                schema = f"({', '.join(parameters)}) -> ({', '.join(['Tensor'] * results)})"
                kernel = torch._disable_dynamo(run)  # Or it is traced after a graph break.
                torch.library.define(f"vectune::{name}", schema, tags=tags)
                torch.library.impl(f"vectune::{name}", "CompositeExplicitAutograd", kernel)
                torch.library.register_fake(f"vectune::{name}", fake)
                op = getattr(torch.ops.vectune, name).default
                _refuse_hidden(op, names)
                _bypass_dispatcher(op, run)
            return getattr(torch.ops.vectune, name).default

        parameters = [f"Tensor in{i}" for i in range(read)]
        parameters += [f"Tensor(a{i}!) out{i}" for i in range(written)]
        parameters += [f"Scalar scalar{i}" for i in range(len(scalars))]
        parameters += [f"SymInt axis{i}" for i in range(axes)]
        self.plain = define(name, parameters, run_plain)
        if scalars:
            parameters += [f"Tensor? held{i}" for i in range(len(scalars))]
            tags = [torch.Tag.cudagraph_unsafe] if _IS_RECENT else []
            self.holding = define(f"{name}_held", parameters, run_held, *tags)

    def __call__(self, tensors: _Given, scalars: _Given, axes: _Given = ()) -> typing.Any:
        held = [_held(each) for each in scalars]
        if [each for each in held if each is not None]:
            numbers = [scalars[i] if each is None else 0 for i, each in enumerate(held)]
            return self.holding(*tensors, *numbers, *axes, *held)
        return self.plain(*tensors, *scalars, *axes)
