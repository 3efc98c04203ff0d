"""What the named ops mean, written apart from their expressions and from the tuner's reference."""

import math

EPS = 0.75  # A first scalar's value in a self-test.


def normalized(x):
    scale = 1 / math.sqrt(math.fsum(v * v for v in x) / len(x) + EPS)
    return [v * scale for v in x]


def times(x, w):
    return [a * b for a, b in zip(x, w, strict=True)]


def swiglu(g, u):
    return times([v / (1 + math.exp(min(-v, 700))) for v in g], u)


def quantized(t, group=None):
    chunks = [t[i : i + (group or len(t))] for i in range(0, len(t), group or len(t))]
    scales = [max(max(map(abs, chunk)), 1e-10) / 448 for chunk in chunks]
    return {
        "q": [v / k for chunk, k in zip(chunks, scales, strict=True) for v in chunk],
        "s": scales,
    }


def add_rmsnorm(x, r, w):
    h = [a + b for a, b in zip(x, r, strict=True)]
    return {"h": h, "y": times(normalized(h), w)}


def layernorm(x, w, b):
    mean = math.fsum(x) / len(x)
    return {
        "y": [v + c for v, c in zip(times(normalized([v - mean for v in x]), w), b, strict=True)]
    }


def softmax(x):
    top = max(x)
    total = math.fsum(math.exp(v - top) for v in x)
    return {"y": [math.exp(v - top) / total for v in x]}


def bias_gelu(x, b):
    return {
        "y": [(v + c) * math.erfc(-(v + c) / math.sqrt(2)) / 2 for v, c in zip(x, b, strict=True)]
    }


def rope(x, c, s):
    y = []
    for head in (x[i : i + 16] for i in range(0, len(x), 16)):
        turned = [-v for v in head[8:]] + head[:8]
        y += [a + b for a, b in zip(times(head, c), times(turned, s), strict=True)]
    return {"y": y}


# Each with the rows of hard data that it has a finite answer for: 1 is zeros, 2 lies around 1,000,
# 3 holds -inf, and 4 is of +-10^4.
MEANINGS = [
    (lambda x, w: {"y": times(normalized(x), w)}, [0, 1, 2, 4]),
    (add_rmsnorm, [0, 1, 2, 4]),
    (layernorm, [0, 1, 2, 4]),
    (softmax, [0, 1, 2, 3, 4]),
    (lambda g, u: {"y": swiglu(g, u)}, [0, 1, 2, 4]),
    (bias_gelu, [0, 1, 2, 4]),
    (lambda x, w: quantized(times(normalized(x), w)), [0, 1, 2, 4]),
    (lambda g, u: quantized(swiglu(g, u)), [0, 1, 2, 4]),
    (rope, [0, 1]),
    (lambda x: quantized(x, 128), [0, 2, 4]),
]
