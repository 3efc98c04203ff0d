"""Each approximate function keeps its documented bound, over the whole range of its type."""

import numpy as np
from ops.dtypes import LARGEST_EXPONENT, REAL
from ops.expression import Expression, Trial
from ops.expression_catalog import side_by_side
from ops.operations import APPROXIMATE, ARITY, EXACT
from ops.worker import for_each

COUNT = 12_000
UNARY = [name for name in APPROXIMATE if ARITY[name] == 1]
WAYS = [
    ("precise", "f32", "native"),
    ("precise", "f64", "native"),
    ("precise", "f32", "fast_math"),
    ("fast", "f32", "native"),
    ("fast", "f32", "no_arch"),
]
SUBJECTS = [
    Expression(name=f"{way}{i}", dtype=dtype, build=build, formula=formula, fast_math=way == "fast")
    for way, dtype, build in WAYS
    for i, formula in enumerate(
        [*side_by_side(UNARY, 7), *side_by_side(["pow"] + ["/", "sqrt"] * (way == "fast"), 3)]
    )
]


def arguments(dtype, random):
    """Every binade, subnormals too, and more where functions bend, have roots or overflow."""
    top = LARGEST_EXPONENT[dtype]
    near = 2.0 ** random.uniform(-24, -1, COUNT) * random.choice([-1, 1], COUNT)
    sizes = [
        2.0 ** random.uniform(-top - 20, top + 0.99, COUNT),
        2.0 ** random.uniform(-12, 12, COUNT),
        random.uniform(0, 20, COUNT),
        random.uniform(0, 110, COUNT),
        random.choice([1, np.pi / 2, np.pi, 2 * np.pi], COUNT) + near,
        np.arange(COUNT) % 12,
    ]
    return (np.concatenate(sizes) * random.choice([-1, 1], 6 * COUNT)).astype(REAL[dtype])


@np.errstate(all="ignore")
def worst_share(expected, got, true):
    """The largest error as a share of what its bound allows, and where it is."""
    allowed = np.where(got < true, expected.low, expected.high) - true
    share = np.where(expected.unspecified | ~np.isfinite(true + got), 0, (got - true) / allowed)
    worst = np.nanargmax(share)
    return share[worst], worst


@for_each(SUBJECTS)
def test_sweep(subject):
    random = np.random.default_rng(1)
    inputs = {name: arguments(subject.dtype, random) for name in subject.formula.inputs}
    if subject.build == "fast_math":  # It takes subnormal arguments for zero, as documented.
        for values in inputs.values():
            values[abs(values) < np.finfo(values.dtype).tiny] = 0
    if "b" in inputs:
        random.shuffle(inputs["b"])
    trial = Trial(subject, inputs)
    arrays = trial.place(trial.period)
    trial.call("the sweep", arrays, trial.period)

    faults, errors = [], []
    for name, (operation, *operands) in subject.formula.assignments():
        got, expected = arrays[name].read(operation), trial.expected[name]
        assert np.mean(expected.unspecified) < 0.6, f"{operation} has too few bounds"
        with np.errstate(all="ignore"):
            true = (EXACT | APPROXIMATE)[operation](*(inputs[x].astype("f8") for x in operands))
        share, place = worst_share(expected, got, true)
        errors.append(f"{operation} {share:.2f}")
        if fault := expected.faults(got, inputs):
            faults.append(f"{operation}, at worst at a={inputs['a'][place]!s}: {fault}")
    summary = f"worst error / bound: {', '.join(errors)}"
    assert not faults, "\n".join([*faults, summary])
    return summary
