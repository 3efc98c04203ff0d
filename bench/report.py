#!/usr/bin/env python3
"""Prints the JSON files of the other scripts in bench/ as Markdown. It needs no GPU."""

import argparse
import json
import re
from pathlib import Path

from harness.board_tables import board_report
from harness.kernel_tables import kernel_report
from harness.op_tables import op_report
from harness.own_tables import own_tuning_report
from harness.row_tables import row_report, row_tuning_report
from harness.tuning_tables import tuning_report

REPORTS = {
    "kernels": kernel_report,
    "ops": op_report,
    "rows": row_report,
    "row_tuning": row_tuning_report,
    "board": board_report,
    "tuning": tuning_report,
    "own_tuning": own_tuning_report,
}


def rewritten(page: str, reports: dict[str, list[str]]) -> str:
    """Replaces what lies between `<!-- KIND -->` and `<!-- end -->`, for each kind of result."""

    def block(found: re.Match[str]) -> str:
        if found[1] not in reports:
            return found[0]
        return "\n\n".join([f"<!-- {found[1]} -->", *reports[found[1]], "<!-- end -->"])

    return re.sub(r"<!-- (\w+) -->.*?<!-- end -->", block, page, flags=re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--plot", type=Path, help="also draw the speed-ups, as .svg or .png")
    parser.add_argument("--into", type=Path, help="rewrite the marked parts of this page instead")
    arguments = parser.parse_args()
    records = []
    reports: dict[str, list[str]] = {}
    for path in arguments.results:
        try:
            records.append(json.loads(path.read_text()))
            kind = records[-1]["kind"]
            reports.setdefault(kind, []).append(REPORTS[kind](records[-1]))
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"{path} is not a benchmark's result: {error!r}")
    if arguments.into:
        arguments.into.write_text(rewritten(arguments.into.read_text(), reports))
    else:
        print("\n\n".join(report for own in reports.values() for report in own))
    if arguments.plot:
        from harness.plot import plot_speedups  # Only the plot needs matplotlib.

        if not (races := [record for record in records if record["kind"] == "kernels"]):
            parser.error("--plot needs a result of bench/kernels.py")
        plot_speedups(races, arguments.plot)


if __name__ == "__main__":
    main()
