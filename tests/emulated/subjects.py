"""Which configs run, and on which arrays."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import tomllib

ROOT = Path(__file__).resolve().parents[2]
ELEMENT_BYTES = {"f16": 2, "f32": 4, "f64": 8}


@dataclass(frozen=True)
class Op:
    flags: tuple[str, ...]
    layout: str
    inputs: int
    outputs: int = 1
    multiple: int = 1  # N must be a multiple of this.


def rows(count, layout, producers="none", pieces=None):
    flags = ("--op=sum_rows", f"--rows={count}", f"--layout={layout}", f"--producers={producers}")
    flags += (f"--pieces={pieces}",) if pieces else ()
    return Op(flags, layout, count, multiple=1 if producers == "none" else 16)


# main.cpp expects the sum of the inputs, and in a second output their alternating sum.
COPY = Op(("--op=copy",), "separate", 1)
ADD = Op(("--op=add",), "separate", 2)
WIDE = Op(("--expr=x = a + b + c + d; y = a - b + c - d",), "separate", 4, 2)
SUM = Op(("--op=sum",), "total", 1)


@dataclass
class Subject:
    op: Op
    dtype: str
    arch: int  # That it is built for. What this lacks falls back to plainer code.
    config: dict
    edit: tuple[str, str, str] | None = None  # A template, its text, another.

    def settings(self):
        return ",".join(f"{name}={value}" for name, value in self.config.items()) or "default"

    def __str__(self):
        return f"{self.op.layout}{self.op.inputs}-{self.dtype}-sm_{self.arch}-{self.settings()}"


def traits(subject):
    """What a set of subjects should cover: each value, and the choices that meet in an index."""
    config, arch = subject.config, min(subject.arch, 90)
    kernel, strides, prefetches = config["kernel"], config["waves"] > 0, config["prefetch_kib"] > 0
    found = {*config.items(), ("vector", config["vec_bytes"], subject.arch > 90)}
    found |= {("tail", config["vec_bytes"], subject.dtype), ("views", subject.op, subject.dtype)}
    if arch < 90 and kernel == "bulk":
        return {"the bulk kernel's fallback"}
    bulk_store = config.get("store") == "bulk"
    return found | {
        (kernel, subject.dtype),
        (kernel, subject.op, bulk_store),
        (kernel, config["unroll"] > 1, bulk_store),
        (kernel, config["order"], strides, bulk_store),
        (kernel, arch, prefetches and config["order"]),
    }


def covering(space_file, ops, extra_values):
    """Few subjects that together have every trait, drawn from the space by its own rules."""
    space = tomllib.loads((ROOT / "templates" / space_file).read_text())
    values = {p["name"]: p["values"] + extra_values.get(p["name"], []) for p in space["parameters"]}
    rules = compile(" and ".join(f"({rule['holds']})" for rule in space["rules"]), "rules", "eval")
    draw = random.Random(1)

    def candidate():
        op, dtype = draw.choice(ops), draw.choice(list(ELEMENT_BYTES))
        facts = vars(op) | {"arch": 100, "element_bytes": ELEMENT_BYTES[dtype], "producers": "none"}
        config = {p["name"]: p["default"] for p in space["parameters"]}
        for name in config:
            changed = config | {name: draw.choice(values[name])}
            if eval(rules, facts | changed):
                config = changed
        subject = Subject(op, dtype, draw.choice([80, 90, 100]), config)
        return subject, traits(subject)

    candidates = [candidate() for _ in range(1500)]
    missing = set().union(*(found for _, found in candidates))
    assert missing >= {(name, value) for name in values for value in values[name]}
    chosen = []
    while missing:
        # Of equals, the one whose arrays are shortest.
        subject, found = max(candidates, key=lambda c: (len(c[1] & missing), -longest(c[0])))
        chosen.append(subject)
        missing -= found
    return chosen


def tile_bytes(config):
    return config.get("block", 256) * config.get("unroll", 1) * config.get("vec_bytes", 16)


def longest(subject):
    """Bytes at which each block of the emulated GPU strides, and some prefetch."""
    config = subject.config
    waves = 2 * config.get("waves", 0) * tile_bytes(config)
    return max(2 * waves, config.get("prefetch_kib", 0) * 1024) + 3 * tile_bytes(config)


def cases(subject):
    """Yields N, whether in place, and each array's offset in bytes."""
    op, size = subject.op, ELEMENT_BYTES[subject.dtype]
    draw = random.Random(str(subject))
    tile, vector = tile_bytes(subject.config) // size, subject.config.get("vec_bytes", 16) // size

    def case(n, step, in_place=False):
        offsets = [draw.randrange(0, 128, step) for _ in range(8)]
        if op.layout != "separate":
            offsets[2] -= offsets[2] % 8  # The workspace.
        return -(-n // op.multiple) * op.multiple, in_place and op.layout == "separate", offsets

    # Planar rows reach the tuned kernel only at a multiple of 32 bytes, and `sum` starts its
    # vectors at a cache line.
    unit = 32 // size if op.layout == "planar" else 1
    edges = [0, 1, vector - 1, vector, 33 * vector + 1, tile - vector, tile - 1, tile, tile + 1]
    for i, n in enumerate([*edges, tile + vector, 2 * tile - 1, 2 * tile + vector + 1]):
        yield case(n * unit if n == 1 else n // unit * unit, 128 if op == SUM else 32, i % 2 == 1)
    yield case(tile + unit, 32)
    # Around the first N at which a whole tile lies ahead.
    if lead := subject.config.get("prefetch_kib", 0) * 1024 // size:
        yield case((lead + tile - vector) // unit * unit, 128)
        yield case(lead + tile, 128)
    yield case((longest(subject) // size + vector - 1) // unit * unit, 32, in_place=True)

    # Around the ends of the head, the first vector and the block of the kernel for views.
    line, block = 128 // size, 256 * 16 // size
    for n in (1, 2, *draw.sample(range(3, 2 * line), 12), block - 1, block + line, 2 * block + 1):
        yield case(n, size, in_place=draw.random() < 0.5)


def fault(name, victim, file, old, new, message):
    return pytest.param(replace(victim, edit=(file, old, new)), message, id=name)
