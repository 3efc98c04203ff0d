"""The expressions under test."""

import itertools
import random
from dataclasses import replace

from ops.expression import Expression
from ops.formula import Formula
from ops.generator import Generator
from ops.operations import APPROXIMATE, ARITY, EXACT, FOR_INTEGERS

# Any number of inputs fits these. Their count is prime, so they meet every dtype and shape.
CONFIGS = [
    "default",
    "kernel=async,unroll=2,block=128,store=cs,prefetch_kib=512",
    "kernel=skewed,block=96,store=wt",
    "kernel=bulk,unroll=2,block=128,prefetch_kib=1024,dependent=wait",
    "vec_bytes=8,unroll=4,block=192,load=cg,store=na",
    "kernel=bulk,store=bulk,block=192,waves=1",
    "kernel=skewed,block=128,prefetch_kib=512,resident=768,dependent=early",
    "vec_bytes=8,unroll=2,block=768,waves=1,load=nc,store=cs",
    "kernel=async,block=64,waves=1,resident=512,dependent=early",
    "kernel=bulk,store=bulk,unroll=3,block=64,dependent=early",
    "unroll=3,block=128,load=na256,prefetch_kib=512,dependent=wait",
    "vec_bytes=4,unroll=8,block=96,load=cs",
    "kernel=skewed,block=1024,store=na,dependent=wait",
]
# How many read-only, updated and written arrays, scalars and temporaries.
SHAPES = [
    (2, 0, 1, 0, 0),
    (1, 1, 0, 1, 1),
    (3, 0, 2, 2, 1),
    (0, 0, 2, 2, 0),
    (7, 1, 0, 0, 2),
    (2, 2, 1, 3, 0),
    (1, 0, 7, 0, 0),
    (5, 0, 1, 8, 1),
    (4, 2, 2, 1, 2),
    (0, 1, 0, 0, 0),
    (7, 0, 1, 0, 0),
]
FLOATS = ["f16", "bf16", "f32", "f64"]


def suits(config, dtype, formula):
    inputs, outputs = len(formula.inputs), len(formula.outputs)
    is_staged = "async" in config or "bulk" in config
    return not (
        (is_staged and inputs == 0)
        or ("store=bulk" in config and outputs > inputs)
        or ("vec_bytes=4" in config and dtype == "f64")
    )


def generated():
    source = random.Random(1)
    exact = Generator(source, EXACT)
    integer = Generator(source, FOR_INTEGERS, integers=True)
    approximate = Generator(source, [*APPROXIMATE, *APPROXIMATE, *EXACT])
    plan = [(exact, dtype, "fast_math", False) for dtype in FLOATS * 3]
    plan += [(integer, "i32", "fast_math", False)] * 5
    plan += [(approximate, dtype, "native", False) for dtype in FLOATS * 2 + ["f32", "f64"]]
    plan += [(approximate, dtype, "native", True) for dtype in FLOATS[:3] * 2 + ["f32"]]
    plan += [
        (approximate, dtype, b, False) for dtype in FLOATS[1:] for b in ("no_arch", "fast_math")
    ]
    configs, shapes = itertools.cycle(CONFIGS), itertools.cycle(SHAPES)
    for i, (generator, dtype, build, fast_math) in enumerate(plan):
        formula = generator.formula(*next(shapes))
        config = next(each for each in configs if suits(each, dtype, formula))
        yield Expression(
            name=f"generated{i}",
            dtype=dtype,
            config=config,
            build=build,
            formula=formula,
            fast_math=fast_math,
        )


def side_by_side(operations, most):
    """Formulas with an output for each operation, which is applied straight to the inputs."""
    trees = [(operation, *"abc"[: ARITY[operation]]) for operation in operations]
    for start in range(0, len(trees), most):
        yield Formula([(f"y{i}", "=", tree) for i, tree in enumerate(trees[start : start + most])])


def single_operations():
    groups = {"f32": EXACT, "f64": EXACT, "i32": FOR_INTEGERS}
    groups |= dict.fromkeys(["f16", "bf16"], ["/", "sqrt", "min", "<", "fma"])
    for dtype, operations in groups.items():
        for i, formula in enumerate(side_by_side(operations, 5)):
            yield Expression(name=f"alone{i}", dtype=dtype, build="fast_math", formula=formula)
    for dtype, (name, sign) in itertools.product(FLOATS[:2], {"minus": "-", "times": "*"}.items()):
        formula = Formula([("c", "=", (sign, "a", "b"))])
        yield Expression(name=name, dtype=dtype, build="fast_math", formula=formula)


def named():
    product = ("*", "alpha", "x")
    for name, dtype, statement in [
        ("copy", "f16", ("b", "=", "a")),
        ("mul", "i32", ("c", "=", ("*", "a", "b"))),
        ("scale", "bf16", ("y", "=", product)),
        ("triad", "f64", ("a", "=", ("+", "b", product))),
        ("axpy", "f32", ("y", "=", ("+", product, "y"))),
    ]:
        formula = Formula([statement], ("alpha",))
        yield Expression(name=name, dtype=dtype, build="fast_math", formula=formula, named=True)


GENERATED = list(generated())
NAMED = list(named())
ALONE = list(single_operations())
WITH_NO_ARCH = [
    replace(subject, build="no_arch")
    for subject in GENERATED + NAMED + ALONE
    if subject.is_exact() and subject.build == "fast_math"
]
