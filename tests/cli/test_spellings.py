"""What people type from habit is understood, or gets a message that helps."""

import re
import shlex

import pytest


def problem(box, *flags):
    return box.json("tune", "--dry-run", "--cache", "cold", *flags)["problems"][0]


@pytest.mark.parametrize(
    ("text", "n"),
    [
        ("0x100000", 2**20),
        ("0xFF+1", 256),
        ("1<<20", 2**20),
        ("3 << 4", 48),
        ("1.024k", 1024),
        ("1.500e3", 1500),
        ("1000.000", 1000),
        ("10x10", 100),
    ],
)
def test_sizes_as_c_has_them(box, text, n):
    assert problem(box, "--sizes", text)["n"] == n


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("10.000", "decimal point, or group digits"),
        ("1.048.576", "decimal point, or group digits"),
        ("1<<20+1", "+ and - come before <<"),
        ("1<<41", "over the limit"),
        ("0x" + "f" * 20, "over the limit"),
        ("0x", "not a size"),
    ],
)
def test_ambiguous_sizes(box, text, cause):
    assert cause in box.error("tune", "--dry-run", "--sizes", text)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("x * M_SQRT1_2", "x * 0.7071067811865476"),
        ("min(x, FLT_MAX)", "min(x, 3.4028234663852886e38)"),
        ("x > 0 ? true : False", "x > 0 ? 1 : 0"),
        ("torch.sigmoid(x)", "sigmoid(x)"),
        ("torch.nn.functional.silu(x) * math.pi", "silu(x) * pi"),
        ("std::exp(x) + np.e", "exp(x) + 2.718281828459045"),
        ("-x.pow(2)", "-(x ** 2)"),
        ("(x + z).relu().clamp(0, 6)", "clamp(relu(x + z), 0, 6)"),
        ("F * np", "x * z"),
    ],
)
def test_expressions_as_torch_and_c_have_them(box, typed, plain):
    assert problem(box, "--expr", f"y = {typed}") == problem(box, "--expr", f"y = {plain}")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("x.max()", "max takes 2 arguments"),
        ("x.where(x > 0, 1)", "write where(condition, x, y)"),
        ("x.T", "expected a function"),
        ("torch.x", "no function or number"),
    ],
)
def test_what_torch_means_otherwise_is_refused(box, typed, cause):
    assert cause in box.error("tune", "--dry-run", "--expr", f"y = {typed}")


def test_an_array_that_looks_like_an_index_or_a_size_is_warned_of(box):
    problem(box, "--expr", "y = x / n")
    assert "n is an array here" in box.stderr
    problem(box, "--expr", "y = x / n", "--scalar", "n")
    assert box.stderr == ""


def test_dtypes_and_near_misses(box):
    assert problem(box, "--dtype", "np.float32")["dtype"] == "f32"
    assert "Did you mean" not in box.error("tune", "--dry-run", "--dtype", "fp8")
    assert "Did you mean" not in box.error("tune", "--dry-run", "--expr", "y = cbrt(x)")
    assert "Did you mean 'sqrt'" in box.error("tune", "--dry-run", "--expr", "y = sqtr(x)")


def test_a_macro_cannot_name_a_function(box):
    for name in ("assert", "errno", "NULL"):
        assert "headers have taken it" in box.error("export", "--config", "default", "--name", name)
    box.run("export", "--config", "default", "--name", "FLT_MAX")
    assert "may be a macro" in box.stderr


@pytest.mark.parametrize(
    ("file", "format", "warns"),
    [("x.py", "cuda", True), ("x.cuh", "torch", True), ("x.py", "torch", False)],
)
def test_a_file_named_for_another_language(box, file, format, warns):
    box.run("export", "--config", "default", "--format", format, "-o", file)
    assert ("--format" in box.stderr) == warns


@pytest.mark.parametrize("words", [[], ["tune"], ["db", "dump"]])
def test_help_is_a_command(box, words):
    assert box.run("help", *words) == box.run(*words, "--help")


def test_a_printed_command_finds_the_same_database(box):
    db = ["--db", "my results.db"]
    said = box.run("tune", box.job(block=[128, 256]), "--sizes", "2^20,2^21", *db)
    command = re.search(r"vectune (export .*)", said)[1]
    assert "add_f16" in box.run(*shlex.split(command))
    said = box.error("query", "2^20", "--op", "mul", *db, status=3)
    assert "--db 'my results.db'" in re.search(r"`vectune tune.*`", said)[0]
