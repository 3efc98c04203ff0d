"""Seeded row-wise expressions, for the tests with a GPU and without."""

import random

FLOATS = ["f16", "bf16", "f32"]
STORAGE = [*FLOATS, "e4m3", "e5m2", "i8", "u8", "bool"]


def generated(seed):
    """The flags, and what every width must be a multiple of."""
    draw = random.Random(seed)
    by_rows = draw.random() < 0.7
    group = draw.choice([2, 8, 32, 128] if by_rows else [3, 16, 40, 96, 512])
    leaves = ["x", "x", "z", "w[col]", "r[row]", "k", "1.5"]
    reach = [""] if by_rows else []
    if not by_rows or draw.random() < 0.5:
        reach.append(f", {group}")
        leaves += [f"g[row, col / {group}]", f"p[col % {group}]"]
        leaves += [f"rotate_half(z, {group})"] if group % 2 == 0 else []
    else:
        group = 1

    def term(depth):
        if depth == 0:
            return draw.choice(leaves)
        a, b = term(depth - 1), term(draw.randrange(depth))
        reduced = f"{draw.choice(['sum', 'mean', 'amax', 'amin'])}({a}{draw.choice(reach)})"
        forms = [f"({a} + {b})", f"({a} * {b})", f"({b} - {reduced})", f"({b} * {reduced})"]
        forms += [f"({b} / (1 + abs({reduced})))", f"tanh({a})", f"({a} > 0 ? {b} : 0.5)"]
        return draw.choice(forms)

    text = f"t = x * {term(2)}; y[row, col] = t + {term(2)}"
    if draw.random() < 0.5:
        columns = draw.choice(reach)
        text += f"; s[row{columns.replace(',', ', col /')}] = amax(abs(t){columns})"
    flags = [f"--expr={text}"] + (["--scalar=k"] if "k" in text else [])
    types = [f"{name}={draw.choice(STORAGE)}" for name in "xy" if draw.random() < 0.4]
    types += [f"s={draw.choice(['f32', 'f64', 'i32'])}"] if "s[" in text else []
    return tuple(flags + [f"--types={each}" for each in types]), group


def reduces(flags):
    return any(word in flags[0] for word in ("sum(", "mean(", "amax(", "amin("))
