#!/usr/bin/env python3
"""Races row-wise ops' exports against eager torch, torch.compile and Liger, cold and in a stream.

It tunes the shapes that have no result. It needs a GPU, nvcc, torch, Triton and liger-kernel.
It writes JSON and prints Markdown.
"""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import torch
from harness.arguments import add_choices, race_parser
from harness.native import Builder
from harness.row_cases import LIGER_MOST_COLS, ROW_CASES, RowCase
from harness.row_race import Field, exported, race
from harness.row_tables import LEAST_MEANS, row_report
from harness.tool import Vectune, config_text
from harness.track import Track, gpu_arch, race_record
from liger_kernel.transformers import functional as liger

SECONDS = 0.5
COMPILE_MODES = {"compile": "default", "autotune": "max-autotune-no-cudagraphs"}


def peers_of(case: RowCase, shape: Sequence[int]) -> Field:
    torch.compiler.reset()  # Else one function's shapes and modes would reach its limit of builds.
    field: Field = {"eager": case.eager}
    for name, mode in COMPILE_MODES.items():
        field[name] = torch.compile(case.eager, fullgraph=True, dynamic=False, mode=mode)
    if case.liger and shape[-1] <= LIGER_MOST_COLS:
        field["liger"] = getattr(liger, case.liger)
    return field


def exports_of(vectune: Vectune, folder: Path, case: RowCase, shape: str, state: str) -> Field:
    """`alone` is the winner with no dependent launch."""
    field = {"vectune": exported(vectune, folder, case, state, "-n", shape)}
    if state == "stream":
        winner = vectune.winner(torch.cuda.get_device_name(), case.dtype, state, shape)
        config = config_text(winner["config"] | {"dependent": "off"})
        field["alone"] = exported(vectune, folder, case, state, "-n", shape, "--config", config)
    return field


def main() -> int:
    parser = race_parser(__doc__)
    add_choices(parser, "--cases", ROW_CASES)
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    arguments = parser.parse_args()
    program = Vectune(arguments.vectune.resolve(), arguments.db)
    record = race_record(arguments.out, "rows", program.binary)
    with record.step("noting versions"):
        record.data["versions"] |= {name: version(name) for name in ["torch", "liger-kernel"]}

    with tempfile.TemporaryDirectory() as name, torch.no_grad():
        folder = Path(name)
        builder = Builder(folder, gpu_arch())
        track = Track(builder.helper("stopwatch"), builder.helper("passes"), record.fail)
        for key in arguments.cases:
            case = ROW_CASES[key]
            vectune = replace(program, op=case.flags)
            for shape in case.shapes:
                text = "x".join(map(str, shape))
                with record.step(f"{key} {text}"):
                    for state in LEAST_MEANS:
                        vectune.tune_if_new(record.data["gpu"], case.dtype, state, text)
                    peers = peers_of(case, shape)
                    for state in LEAST_MEANS:
                        field = peers | exports_of(vectune, folder, case, text, state)
                        cell = {"op": key, "shape": shape, "state": state}
                        cell |= race(track, field, case, shape, state, arguments.effort * SECONDS)
                        record.data["cells"].append(cell | {"is_scored": case.is_scored})
                record.progress(f"{key} {text}")
    print(row_report(record.data))
    return 1 if record.data["errors"] else 0


if __name__ == "__main__":
    sys.exit(main())
