"""An expression as a function of tensors."""

import functools
import hashlib
from typing import Any

import torch
from torch.compiler import is_compiling

from ._calls import (
    _FORWARD,
    _check_scalar,
    _CustomOp,
    _Given,
    _is_direct,
    _is_traced,
    _remember,
    _tensor_fault,
    _traits,
)
from ._exports import export_of
from ._layout import Array, Layout, common_dtype, whole_shape
from ._program import BadInput, Json, flags_of, run
from ._route import Route, Routes
from ._tuning import Call, Kernel, call_memories, effort_flags, recordings, tune_calls


def array_of(described: Json) -> Array:
    dtype = described["dtype"] and getattr(torch, described["dtype"].removeprefix("torch."))
    return Array(**described | {"dtype": dtype})


def narrow_spans(flags: tuple[str, ...]) -> list[str]:
    """Those that the user gave, less `x=both`: each call's tensors say that."""
    lists = [each.removeprefix("--spans=") for each in flags if each.startswith("--spans=")]
    return [item for each in lists for item in each.split(",") if not item.strip().endswith("both")]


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
        self._count, self._first_written = len(self._names), read + len(self._scalars)
        if not any(each.is_full and each.read for each in arrays):
            raise BadInput("no tensor tells the shape: read one that has no subscript")

        # A named op takes no --spans, so its expression stands for it.
        own = {"expr": described["text"], "scalar": self._scalars, "spans": narrow_spans(flags)}
        others = [f for f in flags if not f.startswith(("--scalar=", "--types=", "--spans="))]
        self._flags = (*flags_of(own), *others)
        self._title = expr.lower() if expr.isidentifier() else "op"
        self._routes = Routes()
        # Apart, or a tensor subclass that has been through the dispatcher would skip it next time.
        self._dispatched: dict[object, Route] = {}
        call_memories.extend([self._routes, self._dispatched])

        def run_op(*arguments: Any) -> Any:
            arguments = arguments[:read] + arguments[len(given) :] + arguments[read : len(given)]
            known = self._routes.known if _is_direct(*self._split(arguments)) else self._dispatched
            return returned(self._route(known, arguments).run(arguments)[len(arguments) :])

        def fake(*arguments: Any) -> Any:
            tensors, new = arguments[: len(given)], self._arrays[len(given) :]
            if _FORWARD._current_level < 0:  # Else `__call__` has, where tangents can be seen.
                self._check(tensors, (0,) * len(self._scalars))
            whole = whole_shape(self._arrays, tensors, self._has_rows)
            dtype = common_dtype(self._arrays, tensors, self._has_rows)
            made = [tensors[0].new_empty(a.shape(whole), dtype=a.dtype or dtype) for a in new]
            return returned(tuple(made))

        digest = hashlib.sha256(repr((self._recipe, described)).encode()).hexdigest()
        self._results = len(arrays) - len(given)
        takes = given, read, self._scalars
        self._custom_op = _CustomOp(f"op_{digest[:16]}", run_op, *takes, 0, self._results, fake)
        if read == len(given):
            shorten_known_calls(self._custom_op.plain, self._routes)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        route = None if keywords or _is_traced() else self._routes.find(arguments)
        if route is None:
            if keywords or len(arguments) != self._count:
                arguments = self._in_order(arguments, keywords)
            if is_compiling() and _FORWARD._current_level < 0:
                # What is traced becomes a guard of every call, so the custom op does the checks.
                return self._dispatch(arguments)
            if not _is_direct(*self._split(arguments)):
                self._check(*self._split(arguments))
                return self._dispatch(arguments)
            route = self._routes.last = self._route(self._routes.known, arguments)
        written = route.run(arguments)[self._first_written :]
        if self._count > self._first_written:
            torch._C._increment_version(arguments[self._first_written :])
        return written[0] if len(written) == 1 else written

    def tune(self, *arguments: Any, **flags: object) -> list[Json]:
        """Tunes for these shapes and dtypes, on other data. Other keywords are `tuning`'s."""
        named = {name: flags.pop(name) for name in self._names[len(arguments) :] if name in flags}
        with torch.no_grad():
            call, _ = self._call_for(*self._split(self._in_order(arguments, named)))
        return tune_calls([call], effort_flags(flags))

    def __repr__(self) -> str:
        return f"<vectune.op {self._recipe[0]!r} of ({', '.join(self._names)})>"

    def __reduce__(self) -> tuple[Any, ...]:
        return op_for, self._recipe

    def _dispatch(self, arguments: _Given) -> Any:
        if self._count == self._read:
            return self._custom_op.plain(*arguments)
        tensors, scalars = self._split(arguments)
        for name, scalar in zip(self._scalars, scalars, strict=True):
            _check_scalar(self._title, name, scalar)
        new = self._custom_op(tensors, scalars)
        if self._count == self._first_written:
            return new
        updated = arguments[self._first_written :]
        return returned(updated + ((new,) if self._results == 1 else new or ()))

    def _in_order(self, arguments: _Given, keywords: dict[str, Any]) -> _Given:
        rest = self._names[len(arguments) :]
        if len(arguments) > self._count or sorted(keywords) != sorted(rest):
            raise TypeError(f"{self._title} takes ({', '.join(self._names)})")
        return arguments + tuple([keywords[name] for name in rest])

    def _split(self, arguments: _Given) -> tuple[_Given, _Given]:
        end = self._first_written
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

    def _route(self, known: dict[object, Route], arguments: _Given) -> Route:
        key = _traits(arguments)
        if route := known.get(key):
            return route
        call, layout = self._call_for(*self._split(arguments))
        route = Route(export_of(call[0], self._title), layout, arguments)
        for recording in recordings:
            recording.append(call)
        return _remember(known, key, route)


def shorten_known_calls(custom_op: Any, routes: Routes) -> None:
    """Those of compiled code then find their route by its guard."""
    dispatch = custom_op._op

    def call(*arguments: Any, **keywords: Any) -> Any:
        route = None if keywords or _is_traced() else routes.find(arguments)
        if route is None:
            return dispatch(*arguments, **keywords)
        new = route.run(arguments)[len(arguments) :]
        return new[0] if len(new) == 1 else new

    custom_op._op = call


def returned(tensors: _Given) -> Any:
    return tensors[0] if len(tensors) == 1 else tensors or None


@functools.cache
def op_for(expr: str, flags: tuple[str, ...]) -> Op:
    return Op(expr, flags)
