"""The command line that the benchmarks share."""

import argparse
from collections.abc import Collection
from pathlib import Path

from .tool import DEFAULT_VECTUNE


def base_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--vectune", type=Path, default=DEFAULT_VECTUNE, help="the binary")
    return parser


def race_parser(description: str | None) -> argparse.ArgumentParser:
    parser = base_parser(description)
    parser.add_argument("--db", type=Path, help="the results to export, if not the usual ones")
    parser.add_argument("--effort", type=float, default=1, help="scales the number of samples")
    return parser


def add_choices(
    parser: argparse.ArgumentParser, flag: str, known: Collection[str], default: str = ""
) -> None:
    """A flag that takes a list with commas, and has all of `known` unless given a default."""
    every = ",".join(known)

    def some(text: str) -> list[str]:
        chosen = list(dict.fromkeys(text.split(",")))
        if not all(word in known for word in chosen):
            raise argparse.ArgumentTypeError(f"takes some of {every}")
        return chosen

    said = f"some of {every}; default: {default or 'all'}"
    parser.add_argument(flag, type=some, default=default or every, help=said)
