"""An expression as a function of tensors."""

import functools
import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from ._calls import _check_scalar, _CustomOp, _Given, _is_direct, _tensor_fault, _traits
from ._exports import Export, export_of
from ._layout import Array, Fit, Layout, common_dtype, whole_shape
from ._program import BadInput, Json, flags_of, run
from ._tuning import Call, Kernel, Shape, call_memories, effort_flags, recordings, tune_calls

MOST_ROUTES = 4096


class Route(NamedTuple):
    """What calls have in common whose tensors differ in their addresses only."""

    export: Export
    plan: Any
    copies: list[tuple[int, Fit]]  # Any other tensor starts where its view does.
    makers: list[Callable[[_Given], Any]]  # Each allocates a result, given the tensors.


def maker_of(shape: Shape, dtype: Any, tensors: _Given) -> Callable[[_Given], Any]:
    like = tensors[0]
    packed = torch.empty(shape, device="meta").stride()
    if (like.shape, like.stride(), like.dtype) == (shape, packed, dtype):
        return lambda given: torch.empty_like(given[0])  # It takes less of the host's time.
    return lambda given: given[0].new_empty(shape, dtype=dtype)


def array_of(described: Json) -> Array:
    dtype = described["dtype"] and getattr(torch, described["dtype"].removeprefix("torch."))
    return Array(**described | {"dtype": dtype})


class Op:
    """It takes the tensors that are only read, the scalars, and the tensors that are updated.

    It returns the updated tensors and then the new ones, or just the one. torch.compile traces
    `__call__`, up to the custom op.
    """

    def __init__(self, expr: str, flags: tuple[str, ...]) -> None:
        self._recipe = expr, flags
        asked = [f"--op={expr}" if expr.isidentifier() else f"--expr={expr}", *flags]
        fixed = ["--format=torch", "--config=default", "--dtype=f32"]
        described = run("export", [*asked, *fixed])["expression"]
        if described is None:
            raise BadInput(f"{expr} is no expression: use export(op={expr!r}, format='torch')")
        parameters = described["parameters"]
        arrays = [array_of(each) for each in parameters if "columns" in each]
        self._arrays = sorted(arrays, key=lambda each: (not each.read, each.written))
        self._scalars = [each["name"] for each in parameters if "columns" not in each]
        self._has_rows = len(described["axes"]) > 1
        given = [each.name for each in self._arrays if each.read]
        self._read = read = sum(not each.written for each in arrays)
        self._names = given[:read] + self._scalars + given[read:]
        if not any(each.is_full and each.read for each in arrays):
            raise BadInput("no tensor tells the shape: read one that has no subscript")

        # A named op takes no --spans, so its expression stands for it.
        others = [each for each in flags if not each.startswith(("--scalar=", "--types="))]
        self._flags = (*flags_of({"expr": described["text"], "scalar": self._scalars}), *others)
        self._title = expr.lower() if expr.isidentifier() else "op"
        self._routes: dict[object, Route] = {}
        call_memories.append(self._routes)

        def run_op(*arguments: Any) -> Any:
            return returned(self._run(arguments[: len(given)], arguments[len(given) :]))

        def fake(*arguments: Any) -> Any:
            tensors, new = arguments[: len(given)], self._arrays[len(given) :]
            whole = whole_shape(self._arrays, tensors, self._has_rows)
            dtype = common_dtype(self._arrays, tensors, self._has_rows)
            like = tensors[0]
            return returned([like.new_empty(a.shape(whole), dtype=a.dtype or dtype) for a in new])

        digest = hashlib.sha256(repr((self._recipe, described)).encode()).hexdigest()
        self._results = len(arrays) - len(given)
        counts = read, len(given) - read, len(self._scalars)
        self._custom_op = _CustomOp(f"op_{digest[:16]}", run_op, *counts, 0, self._results, fake)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        tensors, scalars = self._split(arguments, keywords)
        updated = tensors[self._read :]
        if _is_direct(tensors, scalars):
            new = self._run(tensors, scalars)
            if updated:
                torch._C._increment_version(updated)
        else:
            self._check(tensors, scalars)
            results = self._custom_op(tensors, scalars)
            new = [results] if self._results == 1 else results or []
        return returned([*updated, *new])

    def tune(self, *arguments: Any, **flags: object) -> list[Json]:
        """Tunes for these shapes and dtypes, on other data. Other keywords are `tuning`'s."""
        named = {name: flags.pop(name) for name in self._names[len(arguments) :] if name in flags}
        with torch.no_grad():
            call, _ = self._call_for(*self._split(arguments, named))
        return tune_calls([call], effort_flags(flags))

    def __repr__(self) -> str:
        return f"<vectune.op {self._recipe[0]!r} of ({', '.join(self._names)})>"

    def __reduce__(self) -> tuple[Any, ...]:
        return op_for, self._recipe

    def _split(self, arguments: _Given, keywords: dict[str, Any]) -> tuple[_Given, _Given]:
        if keywords or len(arguments) != len(self._names):
            rest = self._names[len(arguments) :]
            if len(arguments) > len(self._names) or sorted(keywords) != sorted(rest):
                raise TypeError(f"{self._title} takes ({', '.join(self._names)})")
            arguments += tuple([keywords[name] for name in rest])
        end = self._read + len(self._scalars)
        return arguments[: self._read] + arguments[end:], arguments[self._read : end]

    def _check(self, tensors: _Given, scalars: _Given) -> None:
        for array, tensor in zip(self._arrays[: len(tensors)], tensors, strict=True):
            if not isinstance(tensor, torch.Tensor):
                kind = type(tensor)
                raise TypeError(f"{self._title}: {array.name} must be a tensor, not {kind}")
            fault = _tensor_fault(tensor, tensors[0].device, strided=True)
            if fault is not None:
                raise ValueError(f"{self._title}: {array.name} {fault}")
        for name, scalar in zip(self._scalars, scalars, strict=True):
            _check_scalar(self._title, name, scalar)

    def _call_for(self, tensors: _Given, scalars: _Given) -> tuple[Call, Layout]:
        self._check(tensors, scalars)
        layout = Layout(self._arrays, tensors, self._has_rows)
        kernel = Kernel((*self._flags, *flags_of(layout.flags)), tensors[0].get_device())
        return (kernel, layout.shape), layout

    def _route(self, tensors: _Given, scalars: _Given) -> Route:
        call, layout = self._call_for(tensors, scalars)
        export = export_of(call[0], self._title)
        views = [fit.applied(tensor) for fit, tensor in zip(layout.fits, tensors, strict=True)]
        makers = [maker_of(shape, dtype, tensors) for shape, dtype in layout.results]
        views += [make(tensors) for make in makers]
        views[self._read : self._read] = scalars
        plan = export.runtime.plan(*export.ordered(views))
        for recording in recordings:
            recording.append(call)
        copies = [(i, fit) for i, fit in enumerate(layout.fits) if fit.is_copied]
        return Route(export, plan, copies, makers)

    def _run(self, tensors: _Given, scalars: _Given) -> list[Any]:
        """Returns the new tensors."""
        key = _traits(tensors, scalars)
        route = self._routes.get(key)
        if route is None:
            if len(self._routes) >= MOST_ROUTES:
                self._routes.clear()
            route = self._routes[key] = self._route(tensors, scalars)
        new = [make(tensors) for make in route.makers]
        arguments = [*tensors[: self._read], *scalars, *tensors[self._read :], *new]
        for place, fit in route.copies:
            arguments[place] = fit.applied(arguments[place])
        route.plan.run(*route.export.ordered(arguments))
        return new


def returned(tensors: list[Any]) -> Any:
    return tensors[0] if len(tensors) == 1 else tuple(tensors) or None


@functools.cache
def op_for(expr: str, flags: tuple[str, ...]) -> Op:
    return Op(expr, flags)
