"""The expressions under test and their reference can tell a wrong answer from a right one."""

from dataclasses import replace

import numpy as np
import pytest
from ops.dtypes import decode, encode
from ops.expression import Trial
from ops.expression_catalog import GENERATED
from ops.formula import Formula
from ops.operations import ARITY

# Each operation is planted with the one that is most like it.
LOOKALIKES = [
    "+ - * /",
    "< <= != == >= >",
    "&& ||",
    "min max leaky_relu",
    "neg abs relu !",
    "floor trunc ceil rint",
    "where fma ?: clamp",
    "exp exp2 expm1",
    "log log2 log10 log1p",
    "sqrt rsqrt",
    "sin tan atan tanh erf cos",
    "gelu gelu_tanh silu mish elu softplus sigmoid",
]
SWAPS = {"pow": "*", "**": "*"}
for group in map(str.split, LOOKALIKES):
    SWAPS |= zip(group, group[1:] + group[:1], strict=True)


def swapped(tree, operation):
    if isinstance(tree, str):
        return SWAPS[operation] if tree == operation else tree
    return tuple(swapped(part, operation) for part in tree)


def is_caught(subject, operation):
    trial, formula = Trial(subject), subject.formula
    statements = [(name, "=", swapped(tree, operation)) for name, tree in formula.assignments()]
    wrong = Trial(replace(subject, formula=Formula(statements, formula.scalar_names)), trial.inputs)
    for name, right in trial.expected.items():
        planted = wrong.expected[name]
        if right.faults(np.where(planted.unspecified, right.low, planted.low)):
            return True
    return False


@pytest.mark.parametrize("operation", ARITY)
def test_a_swapped_operation_is_caught(operation):
    users = [subject for subject in GENERATED if operation in subject.formula.words()]
    assert any(is_caught(subject, operation) for subject in users)


@pytest.mark.parametrize("subject", GENERATED, ids=str)
def test_most_elements_have_narrow_bounds(subject):
    """An exact result may not be off by one unit in the last place, nor another by 2%."""
    for name, expected in Trial(subject).expected.items():
        assert not expected.faults(expected.low)
        if subject.is_exact():
            stored = encode(subject.dtype, expected.low)
            planted = decode(
                subject.dtype, (stored.view(f"u{stored.itemsize}") ^ 1).view(stored.dtype)
            )
        else:
            with np.errstate(all="ignore"):
                planted = expected.low - (abs(expected.low) + 0.01) / 50
        share = expected.wrong_places(planted).size / planted.size
        assert share > 0.6, f"{name} of {subject.formula}: only {share:.0%} are caught"
