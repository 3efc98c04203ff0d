#!/usr/bin/env python3
"""Tunes shapes of row-wise ops from nothing, and races the winners against the shipped results.

The row counts lie between the shipped ones. It needs a GPU that has shipped results, nvcc and
torch. It writes JSON and prints Markdown.
"""

import sys
import tempfile
from pathlib import Path

import torch
from harness.arguments import race_parser
from harness.fresh_run import tune
from harness.native import Builder
from harness.row_cases import ROW_CASES
from harness.row_race import exported, race
from harness.row_tables import row_tuning_report
from harness.tool import Vectune
from harness.track import Track, gpu_arch, race_record

SECONDS = 0.3
SHAPES = [
    ("rmsnorm", 700, 4096),
    ("rmsnorm", 1500, 4096),
    ("rmsnorm", 10000, 768),
    ("add_rmsnorm", 40, 4096),
    ("rmsnorm_fp8", 2500, 5120),
    ("softmax", 300, 2048),
    ("softmax", 100, 128256),
    ("silu_mul", 150, 14336),
]


def main() -> int:
    parser = race_parser(__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    arguments = parser.parse_args()
    binary = arguments.vectune.resolve()
    with tempfile.TemporaryDirectory() as name, torch.no_grad():
        folder, seconds = Path(name), []
        # First, while this process holds no context, which a tuner would notice.
        for i, (op, rows, cols) in enumerate(SHAPES):
            flags = "--op", op, "--dtype", ROW_CASES[op].dtype, "--shapes", f"{rows}x{cols}"
            seconds.append(tune(binary, folder, *flags, db=folder / f"{i}.db")["wall_seconds"])

        record = race_record(arguments.out, "row_tuning", binary)
        builder = Builder(folder, gpu_arch())
        track = Track(builder.helper("stopwatch"), builder.helper("passes"), record.fail)
        for i, (op, *shape) in enumerate(SHAPES):
            case, text = ROW_CASES[op], "x".join(map(str, shape))
            with record.step(f"{op} {text}"):
                field = {
                    key: exported(Vectune(binary, db, case.flags), folder, case, None, "-n", text)
                    for key, db in {"nearest": arguments.db, "tuned": folder / f"{i}.db"}.items()
                }
                for state in ["cold", "stream"]:
                    cell = {"op": op, "shape": shape, "state": state, "seconds": seconds[i]}
                    cell |= race(track, field, case, shape, state, arguments.effort * SECONDS)
                    record.data["cells"].append(cell)
    print(row_tuning_report(record.data))
    return 1 if record.data["errors"] else 0


if __name__ == "__main__":
    sys.exit(main())
