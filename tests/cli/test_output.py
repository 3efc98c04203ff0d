"""What `tune` shows while it runs and when it ends."""

import json
import os
import pty
import re
from contextlib import suppress

import pytest
from sandbox import GPU, PATIENCE_S


def test_closing_table(box):
    box.rule(block=512, factor=0.8)
    title, head, row = box.run("tune", box.job(block=[256, 512]), "--sizes", "2^18").splitlines()
    assert GPU in title
    cells = dict(zip(*(re.split(r"\s{2,}", line.strip()) for line in (head, row)), strict=True))

    def number(column):
        return float(re.match(r"[+\d.]+", cells[column]).group())

    true_us = 0.8 * (2 + 6 * 2**18 / 800_000)
    gbps = 6 * 2**18 / true_us / 1000
    assert list(cells.values())[:2] == ["2^18", "block=512"]
    assert "±" in cells["time (µs)"]
    assert number("time (µs)") == pytest.approx(true_us, rel=0.005)
    assert number("GB/s") == pytest.approx(gbps, rel=0.005)
    assert number("of DRAM peak") == pytest.approx(100 * gbps / 1024, rel=0.005)
    assert number("gain over default") == pytest.approx(25, abs=0.5)


def test_progress_bar_with_time_left_on_a_terminal(box):
    screen, terminal = pty.openpty()
    process = box.start("tune", box.job(), "--sizes", "2^10..2^12", "--json", stderr=terminal)
    os.close(terminal)
    shown = b""
    # Linux reports the closing of the other end as an error.
    with open(screen, "rb", buffering=0) as reader, suppress(OSError):
        while chunk := reader.read(4096):
            shown += chunk
    stdout, _ = process.communicate(timeout=PATIENCE_S)

    assert len(json.loads(stdout)["results"]) == 3
    assert re.search(rb"\r\[#+ *\] +\d+% +\d+ (s|min) left", shown)
    percents = [int(percent) for percent in re.findall(rb"(\d+)%", shown)]
    assert percents == sorted(percents) and percents[-1] <= 100
    assert shown.endswith(b"\r\x1b[K")


def test_plain_lines_on_a_pipe(box):
    box.tune(sizes="1024,2048")
    expected = ["add f16 cold at 2^10", "add f16 cold at 2^11", "comparing sizes"]
    assert box.stderr.splitlines() == expected


def test_full_disk_is_an_error(box):
    with open("/dev/full", "w") as full:
        process = box.start("export", "--config", "block=64", stdout=full)
    _, stderr = process.communicate(timeout=PATIENCE_S)
    assert process.returncode == 1
    assert "cannot write" in stderr
