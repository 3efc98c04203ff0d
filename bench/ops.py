#!/usr/bin/env python3
"""Races vectune's expressions and sums against eager torch, torch.compile and CUB, with a cold L2.

Cases:
  fused   c += a + b, f32, at 10^6 and 2^26
  rows    the sum of 5 f16 rows, at 5*10^4, 10^6 and 10^7
  silu    out = silu(g) * u, bf16, at 2^20 and 2^26
  sum     the sum of 52,428,800 f32
  export  the torch export of f16 add: the time to its first result, and host time for a call

It needs a GPU with stored results for these, nvcc, torch and Triton. It writes JSON and prints
Markdown.
"""

import sys
import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path

import torch
from harness import torch_export
from harness.arguments import add_choices, race_parser
from harness.markdown import size_name
from harness.native import Builder
from harness.op_cases import OPS, Function, Op, result_of
from harness.op_entrants import OpEntrants
from harness.op_tables import op_report
from harness.operands import allocations
from harness.record import Record
from harness.tool import ORIGIN_KEYS, Json, Vectune
from harness.track import gpu_arch, race_record

SECONDS = 1.0


def errors_of(field: dict[str, Function], op: Op, n: int, record: Record) -> Json:
    """Against f64. Contenders that fail or are wrong are reported and left out."""
    inputs = op.random_inputs(n)
    truth = result_of(op.eager, [array.double() for array in inputs])
    # Results are kept, or the next contender's empty output could hold the right answer already.
    results, errors = {}, {}
    for name, function in field.items():
        with record.step(f"{name}, {op.title}, n = {n}"):
            results[name] = result_of(function, [array.clone() for array in inputs])
            errors[name] = op.error(results[name], truth)
    return errors


def race_cell(entrants: OpEntrants, record: Record, key: str, n: int, effort: float) -> Json:
    op = OPS[key]
    field = entrants.field(key, op, n)
    errors = errors_of(field, op, n, record)
    sets = allocations(partial(op.random_inputs, n), op.moved_bytes(n))
    lineups = [{name: partial(field[name], *inputs) for name in errors} for inputs in sets]
    with torch.compiler.set_stance("fail_on_recompile"):
        result = entrants.track.time(lineups, op.moved_bytes(n), "cold", effort * SECONDS)
    if not all(inputs[-1].isfinite().all() for inputs in sets):
        raise RuntimeError("the data did not stay finite")

    cell: Json = {"op": key, "title": op.title, "dtype": op.dtype, "n": n, "errors": errors}
    with record.step(f"querying {key} {size_name(n)}"):
        winner = entrants.winners[key, n].result()
        cell |= {name: winner[name] for name in ORIGIN_KEYS}
    return cell | asdict(result)


def race_ops(
    vectune: Vectune, folder: Path, record: Record, keys: list[str], effort: float
) -> None:
    ops = {key: OPS[key] for key in keys}
    entrants = OpEntrants(vectune, Builder(folder, gpu_arch()), record, ops)
    record.progress("built")
    for key, op in ops.items():
        for n in op.sizes:
            with record.step(f"{key} {size_name(n)}"):
                record.data["cells"].append(race_cell(entrants, record, key, n, effort))
            record.progress(f"{key} {size_name(n)}")


def main() -> int:
    parser = race_parser(__doc__)
    add_choices(parser, "--cases", [*OPS, "export"])
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    arguments = parser.parse_args()
    vectune = Vectune(arguments.vectune.resolve(), arguments.db)
    record = race_record(arguments.out, "ops", vectune.binary)
    with record.step("noting versions"):
        record.data["versions"] |= {"torch": str(torch.__version__), "triton": version("triton")}

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        module, first_call = folder / "exported_add.py", None
        if "export" in arguments.cases:
            with record.step("exporting for torch"):
                vectune.write(module, "torch", torch_export.DTYPE)
                first_call = stack.enter_context(torch_export.first_call(module))
        if keys := [key for key in arguments.cases if key in OPS]:
            with record.step("setting up"):
                race_ops(vectune, folder, record, keys, arguments.effort)
        if first_call:
            with record.step("the torch export's first call"):
                record.data["first_call_s"] = first_call()
            with record.step("host time for a call"):
                record.data["host"] = torch_export.host_times(module, record, arguments.effort)
            record.progress("the torch export")
    print(op_report(record.data))
    return 1 if record.data["errors"] else 0


if __name__ == "__main__":
    sys.exit(main())
