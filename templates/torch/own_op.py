"""The arguments of a call of a user's kernel. An export holds this after own_runtime.py."""

import typing

import torch
from calls import (
    _INTEGERS,
    _check_scalar,
    _CustomOp,
    _Given,
    _is_direct,
    _remember,
    _tensor_fault,
    _traits,
)
from driver import _gpu
from own_runtime import _Array, _module, _Plan, _shape, _Variant


def _solved(array: _Array, known: list[typing.Any], axis: int, length: int) -> int | None:
    """The one value of the axis that gives the array this length, if it is found on a line."""

    def at(value: int) -> typing.Any:
        return array.length(*[value if i == axis else each for i, each in enumerate(known)])

    slope = at(2) - at(1)
    if slope <= 0:
        return None
    value: int = 1 + (length - at(1)) // slope
    if value < 0 or at(value) != length or at(value + 1) == length:
        return None
    return None if value > 1 and at(value - 1) == length else value


class _OwnOp:
    """torch.compile traces `call`, and all that it calls but `run`."""

    def __init__(
        self,
        name: str,
        fingerprint: str,
        axes: list[str],
        optional: list[int],  # The arrays that a caller may leave out.
        variants: list[_Variant],
    ) -> None:
        self.name, self.axes, self.optional, self.variants = name, axes, optional, variants
        self.read = read = variants[0].read
        self.plans: dict[tuple[object, ...], _Plan] = {}
        self.filled: set[tuple[int, str, int]] = set()  # A variant, its constant, and a device.
        arrays, scalars = [each.name for each in variants[0].arrays], list(variants[0].scalars)

        def run(*arguments: typing.Any) -> None:
            count, end = len(arrays), len(arrays) + len(scalars)
            self.run(arguments[:count], arguments[count:end], arguments[end:])

        # Each import has constants of its own, and so cannot share another's op.
        unique = f"{name}_{fingerprint}" + (f"_{id(self):x}" if variants[0].constants else "")
        self.custom_op = _CustomOp(unique, run, arrays, read, scalars, len(axes))

    def call(self, tensors: _Given, scalars: _Given, axes: _Given) -> _Given:
        """The tensors, with those that were left out."""
        if _is_direct(tensors, scalars):
            tensors = self.run(tensors, scalars, axes)
            torch._C._increment_version(tensors[self.read :])
        else:
            number, extents = self.check(tensors, scalars, axes)
            variant = self.variants[number]
            shapes = [_shape(array, extents) for array in variant.arrays]
            tensors = self.completed(variant, tensors, shapes)
            self.custom_op(tensors, scalars, tuple(extents))
        return tensors

    def run(self, tensors: _Given, scalars: _Given, axes: _Given) -> _Given:
        key = (*axes, *_traits(tensors + axes + scalars))
        plan = self.plans.get(key)
        if plan is None:
            number, extents = self.check(tensors, scalars, axes)
            device = next(each for each in tensors if each is not None).get_device()
            for constant in self.variants[number].constants:
                if (number, constant.name, device) not in self.filled:
                    setter = f"{self.name}_set_{constant.name}"
                    raise RuntimeError(f"{self.name}: call {setter} first, on device {device}")
            named = dict(zip(self.axes, extents, strict=True))
            plan = _remember(
                self.plans, key, _Plan(self.name, self.variants[number], named, device)
            )
        tensors = self.completed(plan.variant, tensors, plan.shapes)
        plan.run(tensors, scalars)
        return tensors

    def completed(self, variant: _Variant, tensors: _Given, shapes: list[typing.Any]) -> _Given:
        given = [each for each in tensors if each is not None]
        return tuple(
            [
                given[0].new_empty(shape, dtype=array.dtype) if tensor is None else tensor
                for array, tensor, shape in zip(variant.arrays, tensors, shapes, strict=True)
            ]
        )

    def check(self, tensors: _Given, scalars: _Given, axes: _Given) -> tuple[int, list[int]]:
        """The variant and the axes."""
        number = self.variant_for(tensors)
        variant = self.variants[number]
        given = [each for each in zip(variant.arrays, tensors, strict=True) if each[1] is not None]
        for array, tensor in given:
            fault = _tensor_fault(tensor, given[0][1].device)
            if fault is not None:
                raise ValueError(f"{self.name}: {array.name} {fault}")
        for (name, dtype), scalar in zip(variant.scalars.items(), scalars, strict=True):
            _check_scalar(self.name, name, scalar, is_whole="f" not in dtype)
        extents = self.extents(given, list(axes))
        for array, tensor in given:
            if tensor.numel() != array.length(*extents):
                wanted = f"{array.length(*extents)} elements, not {tensor.numel()}"
                raise ValueError(f"{self.name}: {array.name} must have {wanted}")
        return number, extents

    def variant_for(self, tensors: _Given) -> int:
        left = list(range(len(self.variants)))
        for place, tensor in enumerate(tensors):
            name = self.variants[0].arrays[place].name
            if tensor is None and place in self.optional:
                continue
            if not isinstance(tensor, torch.Tensor):
                raise TypeError(f"{self.name}: {name} must be a tensor, not {type(tensor)}")
            known = [self.variants[i].arrays[place].dtype for i in left]
            left = [i for i, dtype in zip(left, known, strict=True) if dtype == tensor.dtype]
            if not left:
                raise TypeError(f"{self.name}: {name} is {tensor.dtype}, but it takes {known}")
        if len(left) > 1:
            raise TypeError(f"{self.name}: the tensors do not tell the dtype. Give the outputs too")
        return left[0]

    def extents(
        self, given: list[tuple[_Array, torch.Tensor]], known: list[typing.Any]
    ) -> list[int]:
        """Lengths come before shapes, since they do not depend on how a job orders its factors."""
        for name, value in zip(self.axes, known, strict=True):
            if value is not None and (not isinstance(value, _INTEGERS) or value < 0):
                raise ValueError(f"{self.name}: {name} must be a whole number from 0, not {value}")
        for trusts_shapes in [False] * len(known) + [True] * len(known):
            for array, tensor in given:
                unknown = [i for i in array.axes if known[i] is None]
                if len(unknown) == 1:
                    known[unknown[0]] = _solved(array, known, unknown[0], tensor.numel())
                if trusts_shapes and array.shape == array.axes and tensor.dim() == len(array.shape):
                    for axis, size in zip(array.shape, tensor.shape, strict=True):
                        known[axis] = size if known[axis] is None else known[axis]
        for name, value in zip(self.axes, known, strict=True):
            if value is None:
                raise ValueError(f"{self.name}: the tensors do not tell {name}. Give {name}=...")
        return known

    def fill(self, place: int, data: torch.Tensor) -> None:
        """Gives a constant to all the code that takes it as this dtype, on the data's device."""
        name = self.variants[0].constants[place].name
        if not isinstance(data, torch.Tensor):
            raise TypeError(f"{self.name}: {name} must be a tensor, not {type(data)}")
        known = [variant.constants[place].dtype for variant in self.variants]
        if data.dtype not in known:
            raise TypeError(f"{self.name}: {name} is {data.dtype}, but it takes {known}")
        length = self.variants[known.index(data.dtype)].constants[place].length()
        fault = _tensor_fault(data, data.device)
        if fault is None and data.numel() != length:
            fault = f"must have {length} elements, not {data.numel()}"
        if fault is not None:
            raise ValueError(f"{self.name}: {name} {fault}")
        for number, variant in enumerate(self.variants):
            if known[number] == data.dtype:
                for code in {each.code for each in variant.ranges}:
                    _module(_gpu(data.get_device()), code).fill(code.variables[place], data)
                self.filled.add((number, name, data.get_device()))
