"""Runs the program that the package holds."""

import codecs
import json
import os
import pty
import re
import subprocess
import sys
import tempfile
import termios
import tty
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).with_name("bin") / "vectune"
REPEATED_FLAGS = {"gpu", "input", "expect"}

Json = dict[str, Any]


class Error(RuntimeError):
    """The program's message. `result` is what it had to show before it failed, if anything."""

    result: Json | None = None


class BadInput(Error, ValueError):
    """Status 2."""


class NoResult(Error, LookupError):
    """Status 3."""


class NoGpu(Error):
    """Status 4."""


class ResultWarning(UserWarning):
    """A warning of the program."""


def shape_text(shape: object) -> str:
    return "x".join(map(str, shape)) if isinstance(shape, tuple | list) else str(shape)


def items_of(key: str, value: object) -> list[str]:
    is_one_shape = isinstance(value, tuple) and all(isinstance(side, int) for side in value)
    if key == "n" or (key == "shapes" and is_one_shape):
        return [shape_text(value)]
    if isinstance(value, Mapping):
        return [f"{name}={each}" for name, each in value.items()]
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [str(value)]
    return [shape_text(each) if key == "shapes" else str(each) for each in value]


def flags_of(keywords: Mapping[str, object]) -> list[str]:
    """`no_shipped=True` is --no-shipped, and `dtype=["f16", "f32"]` is --dtype=f16,f32."""
    flags = []
    for key, value in keywords.items():
        flag = "--" + {"scalars": "scalar"}.get(key, key).replace("_", "-")
        if value is None or isinstance(value, bool):
            flags += [flag] if value else []
            continue
        items = items_of(key, value)
        if items and key not in REPEATED_FLAGS:
            items = [(" " if key == "flags" else ",").join(items)]
        flags += [f"-n{item}" if key == "n" else f"{flag}={item}" for item in items]
    return flags


def require_among(known: str, keywords: Iterable[str], taker: str) -> None:
    for key in keywords:
        if key not in known.split(", "):
            raise TypeError(f"{taker} takes no {key}, but only {known}")


def environment(device: int | None = None) -> dict[str, str]:
    """In it the program finds pip's NVRTC, and `device` is the only GPU."""
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    if device is not None:
        visible = variables.get("CUDA_VISIBLE_DEVICES")
        variables["CUDA_VISIBLE_DEVICES"] = visible.split(",")[device] if visible else str(device)
    return variables


def open_channel(shows_progress: bool) -> tuple[int, int]:
    """For the program's messages. It draws its progress bar only on a terminal."""
    if not shows_progress or not sys.stderr.isatty():
        return os.pipe()
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    if sys.version_info >= (3, 11):
        with suppress(OSError):
            termios.tcsetwinsize(theirs, os.get_terminal_size(sys.stderr.fileno())[::-1])
    return ours, theirs


def split_at_error(said: str) -> tuple[str, str]:
    """What came before the first error, and its message. A warning may quote a compiler's error."""
    start = re.search(r"(?:^|(?<=\x1b\[K))(?:GPU \d+: )?error: ", said, re.MULTILINE)
    return (said[: start.start()], said[start.end() :]) if start else (said, "")


def listen(channel: int, shows_progress: bool) -> str:
    said, decoder = "", codecs.getincrementaldecoder("utf-8")(errors="replace")
    with suppress(OSError):  # A terminal ends with an error.
        while chunk := os.read(channel, 1 << 16):
            start, said = len(said), said + decoder.decode(chunk)
            if shows_progress:
                print(split_at_error(said)[0][start:], end="", file=sys.stderr, flush=True)
    return said


def run(command: str, arguments: Iterable[str], device: int | None = None) -> Json:
    """The command's JSON. `tune` shows its progress and warnings, as it does in a shell."""
    shows_progress = command == "tune"
    ours, theirs = open_channel(shows_progress)
    with tempfile.TemporaryFile() as output, open(ours, "rb"):
        with open(theirs, "wb") as messages:
            child = subprocess.Popen(
                [PROGRAM, command, "--json", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=messages,
                env=environment(device),
            )
        try:
            said = listen(ours, shows_progress)
            child.wait()
        finally:
            # After Ctrl-C it stores its round and ends. A second SIGINT would kill it at once.
            child.terminate()
            child.wait()
        output.seek(0)
        printed = output.read()

    before, message = split_at_error(said)
    if not shows_progress:
        for warning in re.split(r"^warning: ", before, flags=re.MULTILINE)[1:]:
            warnings.warn(warning.strip(), ResultWarning, stacklevel=3)
    if child.returncode == 0:
        result: Json = json.loads(printed)
        return result
    if child.returncode == 130:
        raise KeyboardInterrupt(message.strip())
    kind = {2: BadInput, 3: NoResult, 4: NoGpu}.get(child.returncode, Error)
    error = kind(message.strip() or f"vectune ended with status {child.returncode}: {said[-500:]}")
    error.result = json.loads(printed) if printed and child.returncode > 0 else None
    raise error
