"""Fits tensors, as a model has them, to the arrays that a kernel takes."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import torch

from ._tuning import Shape

REALS = (torch.float16, torch.bfloat16, torch.float32, torch.float64)


class Array(NamedTuple):
    """As the program describes it."""

    name: str
    read: bool
    written: bool
    dtype: Any  # If the op fixes it.
    has_rows: bool
    columns: str
    size: int

    @property
    def is_full(self) -> bool:
        return self.has_rows and self.columns == "each"

    def shape(self, whole: Shape) -> Shape:
        if self.is_full:
            return whole
        widths = {"each": whole[-1], "none": 1, "period": self.size}
        width = whole[-1] // self.size if self.columns == "groups" else widths[self.columns]
        return (*(whole[:-1] if self.has_rows else ()), width)


def whole_shape(arrays: Sequence[Array], tensors: Sequence[Any], has_rows: bool) -> Shape:
    """Of the arrays that span both axes, broadcast together."""
    full = {a.name: t.shape for a, t in zip(arrays, tensors, strict=False) if a.is_full}
    try:
        whole = tuple(torch.broadcast_shapes(*full.values()))
    except RuntimeError:
        shapes = ", ".join(f"{name} {tuple(shape)}" for name, shape in full.items())
        raise ValueError(f"these shapes do not broadcast: {shapes}") from None
    if has_rows and not whole:
        raise ValueError(f"{next(iter(full))} must have a dimension")
    return whole


def common_dtype(arrays: Sequence[Array], tensors: Sequence[Any], has_rows: bool) -> Any:
    """That of the results. Neither a 0-dim tensor nor a weight with a subscript widens them."""
    free = [(a, t) for a, t in zip(arrays, tensors, strict=False) if a.dtype is None]
    reals = [(array, tensor) for array, tensor in free if tensor.dtype in REALS]
    if reals:
        full = [(array, tensor) for array, tensor in reals if array.is_full and tensor.dim()]
        return reduce(torch.promote_types, [tensor.dtype for _, tensor in full or reals])
    is_plain = not has_rows and all(array.dtype is None for array in arrays)
    if is_plain and all(tensor.dtype == torch.int32 for tensor in tensors):
        return torch.int32
    for array in arrays[len(tensors) :]:
        if array.dtype is None:
            raise TypeError(f"the tensors do not tell the dtype of {array.name}: give it in types")
    return torch.float32


class Fit(NamedTuple):
    """How a tensor becomes an array."""

    span: str  # For --spans, if the array has a bare name.
    before: Shape  # What it is reshaped to,
    after: Shape  # and then expanded to.
    is_copied: bool = False

    def applied(self, tensor: Any) -> Any:
        view = tensor.reshape(self.before).expand(self.after)
        return view.contiguous() if self.is_copied else view


def has_even_rows(view: Any) -> bool:
    try:
        return bool(view.view(-1, view.shape[-1]).stride(1) == 1 or view.shape[-1] == 1)
    except RuntimeError:
        return False


def fit_of(array: Array, tensor: Any, whole: Shape, may_narrow: bool, may_stride: bool) -> Fit:
    shape = tuple(tensor.shape)
    if array.written and shape != whole:
        raise ValueError(f"{array.name} is updated, and must have shape {whole}, not {shape}")
    fit = Fit("both" if array.is_full else "", shape, array.shape(whole))
    if array.is_full and may_narrow and tensor.numel() != math.prod(whole):
        if shape[-1:] == whole[-1:] == (tensor.numel(),):
            fit = Fit("col", whole[-1:], whole[-1:])
        elif shape[-1:] in [(), (1,)]:
            fit = Fit("row", shape, (*whole[:-1], 1))
    elif array.columns == "none" and shape == whole[:-1]:
        fit = fit._replace(before=(*shape, 1))
    elif not array.has_rows and math.prod(shape[:-1]) == 1:
        fit = fit._replace(before=shape[-1:])
    try:
        view = fit.applied(tensor)
    except RuntimeError:
        raise ValueError(f"{array.name} must broadcast to {fit.after}, and is {shape}") from None

    has_stride = may_stride and fit.span != "row" and array.columns != "none"
    is_taken = view.is_contiguous() or (has_stride and has_even_rows(view))
    if array.written and not is_taken:
        raise ValueError(f"{array.name} is updated, and needs rows with no gaps, evenly apart")
    return fit._replace(is_copied=not is_taken)


class Layout:
    """One kind of call. `tensors` are those of the first arrays, which are read."""

    def __init__(self, arrays: Sequence[Array], tensors: Sequence[Any], has_rows: bool) -> None:
        whole, dtype = (
            whole_shape(arrays, tensors, has_rows),
            common_dtype(arrays, tensors, has_rows),
        )
        given = list(zip(arrays, tensors, strict=False))
        # The kernels that broadcast and stride compute in floating point.
        is_real = dtype != torch.int32
        # One array has to go on spanning both axes.
        widest = max((each for each in given if each[0].is_full), key=lambda each: each[1].numel())
        self.fits = [
            fit_of(array, tensor, whole, is_real and array is not widest[0], is_real)
            for array, tensor in given
        ]
        self.results = [(each.shape(whole), each.dtype or dtype) for each in arrays[len(given) :]]

        fitted = list(zip(given, self.fits, strict=True))
        has_rows = has_rows or any(
            fit.span != "both" or not (fit.is_copied or fit.applied(tensor).is_contiguous())
            for (_, tensor), fit in fitted
        )
        self.shape = (math.prod(whole[:-1]), whole[-1]) if has_rows else (math.prod(whole),)
        types = {array.name: array.dtype for array in arrays if array.dtype is not None}
        self.flags = {
            "dtype": dtype,
            "types": {a.name: t.dtype for a, t in given if t.dtype != dtype} | types,
            "spans": {a.name: fit.span for (a, _), fit in fitted if fit.span and has_rows},
        }
