#!/usr/bin/env python3
"""Prints the JSON files of the other scripts in bench/ as Markdown. It needs no GPU."""

import argparse
import json
from pathlib import Path

from harness.board_tables import board_report
from harness.kernel_tables import kernel_report
from harness.op_tables import op_report
from harness.tuning_tables import tuning_report

REPORTS = {
    "kernels": kernel_report,
    "ops": op_report,
    "board": board_report,
    "tuning": tuning_report,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--plot", type=Path, help="also draw the speed-ups, as .svg or .png")
    arguments = parser.parse_args()
    records = []
    for path in arguments.results:
        try:
            records.append(json.loads(path.read_text()))
            print(REPORTS[records[-1]["kind"]](records[-1]), end="\n\n")
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"{path} is not a benchmark's result: {error!r}")
    if arguments.plot:
        from harness.plot import plot_speedups  # Only the plot needs matplotlib.

        if not (races := [record for record in records if record["kind"] == "kernels"]):
            parser.error("--plot needs a result of bench/kernels.py")
        plot_speedups(races, arguments.plot)


if __name__ == "__main__":
    main()
