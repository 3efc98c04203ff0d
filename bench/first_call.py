"""Prints the seconds from importing a torch export of f16 add to its first result.

bench/ops.py runs it as `first_call.py MODULE.py`. It gets ready, and starts when its stdin closes.
"""

import sys
import time
from pathlib import Path

import torch
from harness.tool import import_file


def main() -> None:
    a, b = (torch.randn(2**20, dtype=torch.float16, device="cuda") for _ in range(2))
    torch.cuda.synchronize()
    sys.stdin.read()
    start = time.perf_counter()
    result = import_file(Path(sys.argv[1])).add(a, b)
    torch.cuda.synchronize()
    seconds = time.perf_counter() - start
    if not torch.equal(result, a + b):
        sys.exit("its output is wrong")
    print(seconds)


if __name__ == "__main__":
    main()
