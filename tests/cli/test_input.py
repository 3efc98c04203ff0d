"""Flags and job files: what is accepted, and that each refusal names its cause."""

import shlex

import pytest
from jobs import ROOT


@pytest.fixture(autouse=True)
def no_driver(box):
    box.remove_driver()


def problems(box, *flags):
    return box.json("tune", "--dry-run", *flags)["problems"]


def test_dry_run_prints_the_default_job(box):
    workload = {"op": "add", "dtype": "f16", "cache": "cold"}
    expected = [workload | {"n": 2**k, "shape": [2**k]} for k in range(10, 29)]
    assert box.json("tune", "--dry-run") == {"version": 1, "problems": expected}
    assert len(box.run("tune", "--dry-run").splitlines()) == 19


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("1000000,1_000_000,1e6,1M", [10**6]),
        ("2^20,2**20,1Mi,1024x1024", [2**20]),
        ("1000..5000", [1000, 2000, 4000, 5000]),
    ],
)
def test_ways_to_write_sizes(box, text, sizes):
    assert [problem["n"] for problem in problems(box, "--sizes", text)] == sizes


def test_flags_override_the_job_file(box):
    (box.folder / "job.toml").write_text('dtype = ["half", "BF16"]\nsizes = 7\ncache = "warm"\n')
    found = [tuple(problem.values()) for problem in problems(box, "job.toml", "--sizes", 9)]
    assert found == [("add", "f16", "warm", 9, [9]), ("add", "bf16", "warm", 9, [9])]


def test_job_file_may_have_a_byte_order_mark_and_crlf(box):
    (box.folder / "job.toml").write_bytes(b'\xef\xbb\xbfdtype = "f32"\r\nsizes = [5, "1e1"]\r\n')
    found = [(problem["dtype"], problem["n"]) for problem in problems(box, "job.toml")]
    assert found == [("f32", 5), ("f32", 10)]


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.toml")), ids=lambda p: p.name)
def test_example_jobs_are_valid(box, path):
    assert problems(box, path)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", ["tune", "query"]),
        ("tnue", ["tnue", "tune"]),
        ("db", ["list", "dump"]),
        ("tune --bugdet 1s", ["--bugdet"]),
        ("tune --dtype f17", ["f17", "f16"]),
        ("tune --dtype ''", ["--dtype", "empty"]),
        ("tune --db= --dry-run", ["--db", "empty"]),
        ("export --output= --strict", ["--output", "empty"]),
        ("tune --seed= 1", ["--seed"]),
        ("tune --op sub", ["sub", "add"]),
        ("tune --cache hot", ["hot", "warm"]),
        ("tune --sizes 0", ["0", "nothing to time"]),
        ("tune --sizes=-5", ["-5"]),
        ("tune --sizes 1.5", ["1.5"]),
        ("tune --sizes 2^99", ["2^99"]),
        ("tune --sizes 2^20..2^10", ["2^20..2^10"]),
        ("tune --budget soon", ["soon", "60s"]),
        ("tune --budget 0s", ["above zero"]),
        ("tune --timeout nan", ["nan"]),
        ("tune --seed x", ["--seed"]),
        ("tune --device=-1", ["--device"]),
        ("tune --sizes 1e6 1e7", ["1e7", "job file", "commas"]),
        ("tune --sizes 2^10-2^12", ["2^10..2^12"]),
        ("export add.cuh", ["job file", "-o"]),
        ("tune missing.toml", ["missing.toml"]),
        ("tune --templates missing", ["missing", "no template"]),
        ("query", ["required"]),
        ("query lots", ["lots"]),
        ("query 5 --top 0", ["--top"]),
        ("query 5 --db .", ["folder"]),
        ("export --format ptx", ["ptx", "kernel"]),
        ("export --config blok=64", ["blok", "block"]),
        ("export --config block=33", ["multiple of 32"]),
        ("export --config vec_bytes=4 --dtype f64", ["at least one element"]),
        ("export --config block=64 --name 2fast", ["2fast"]),
        ("export --config block=64 --name int", ["int", "reserves"]),
        ("export --tolerance 1", ["1%"]),
        ("export --tolerance 1% -n 5", ["--tolerance", "-n"]),
        ("export --cache cold,warm", ["one cache state"]),
        ("db import missing.jsonl", ["missing.jsonl"]),
    ],
)
def test_bad_command_line(box, line, words):
    message = box.error(*shlex.split(line))
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b'op = "add"\ndtpye = "f16"', ["job.toml:2", "dtpye", "dtype"]),
        (b'dtype = "f17"', ["job.toml:1", "f17"]),
        (b"dtype = f16", ["job.toml:1", "quotes"]),
        (b"dtype = true", ["dtype", "true"]),
        (b"dtype = {}", ["dtype", "string"]),
        (b"sizes = []", ["sizes", "empty"]),
        (b"sizes = [-4]", ["-4"]),
        (b"[space]\nblok = 64", ["job.toml:2", "blok", "block"]),
        (b"[space]\nblock = []", ["block"]),
        (b"[space]\nblock = [64, 2048]", ["2048", "1024"]),
        (b'[space]\nload = "fast"', ["fast", "nc"]),
        (b'[space]\ndtype = "f16"', ["above the [space]"]),
        (b'constraints = ["blok > 1"]', ["blok"]),
        (b'constraints = ["block >"]', ["block >"]),
        (b'constraints = ["block > 4096"]', ["no config"]),
        ('dtype = "f16"'.encode("utf-16"), ["UTF-8"]),
        # Unguarded, toml++ asserts on these, or runs into undefined behaviour.
        (b"[=]", ["job.toml:1", "not valid TOML"]),
        (b'dtype = "f16"\n\nsizes = [1, }\ncache = "warm"\n', ["job.toml:3", "malformed"]),
        ("dtype = é".encode(), ["job.toml:1", "quotes"]),
        ('op = """\\\n  é"""'.encode(), ["unknown op 'é'"]),
        pytest.param(b"\n" + b"a." * 30000 + b"a = 1", ["job.toml:2", "4096 dots"], id="deep"),
    ],
)
def test_bad_job_file(box, text, words):
    (box.folder / "job.toml").write_bytes(text)
    message = box.error("tune", "job.toml", "--dry-run")
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize("command", ["tune", "query", "export", "devices", "replay", "db"])
def test_help(box, command):
    assert command in box.run("--help")
    assert "Usage:" in box.run(command, "--help")
