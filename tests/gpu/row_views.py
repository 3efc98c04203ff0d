"""Calls torch exports of row-wise ops on ragged views that end where their memory does.

Its arguments are each a file and a width. It is run under compute-sanitizer, with no caching
allocator.
"""

import random
import runpy
import sys

import torch

ROWS = 5


def view(array, dtype, cols, draw):
    rows, width = ROWS if array.has_rows else 1, array.width(cols)
    offset = draw.choice([0, 0, 1])
    stride = width + (0 if array.columns == "none" else draw.choice([0, 3, 32]))
    memory = torch.rand(offset + (rows - 1) * stride + width, device="cuda").to(
        array.dtype or dtype
    )
    whole = memory.as_strided((rows, width), (stride, 1), offset)
    return whole if array.has_rows else whole[0]


for path, width in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    op, draw = runpy.run_path(path)["_OP"], random.Random(width)
    (dtype,) = op.turns
    for cols in [int(width)] * 4 + [int(width) + max(op.divisors, default=1)]:
        op.run(tuple(view(each, dtype, cols, draw) for each in op.arrays), (0.5,) * len(op.scalars))
torch.cuda.synchronize()
print("PASSED")
