"""Axes, several launches, scratch, constants and cooperative grids in a user's job."""

import shutil
from pathlib import Path

import pytest
from jobs import CASE_JOBS
from toolkit import LIBRARIES, NVCC, STRICT, run

HERE = Path(__file__).parent
SMS = 10


@pytest.fixture
def box(box):
    for suffix in ("cu", "toml"):
        shutil.copy(HERE / "fixtures" / f"stages.{suffix}", box.folder)
    return box


def edit(box, *edits):
    job = box.folder / "stages.toml"
    text = job.read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    job.write_text(text)


def test_a_call_zeroes_its_scratch_and_launches_each_kernel_with_its_arguments(box):
    box.script["logs_arguments"] = True
    box.run("tune", "stages.toml")
    calls = [words for words in box.calls() if words[0] in ("zero", "cooperative", "plain")]
    starts = [i for i, words in enumerate(calls) if "spread" in words[1]]
    seen = set()
    for i in starts:
        zero, spread, gather = calls[i - 1 : i + 2]
        _, bias, partial, tickets, rows, cols, scale = map(int, spread[2:])
        first, second, _, blocks, flip = map(int, gather[2:])
        assert zero == ["zero", str(tickets), str(8 * 4)]
        assert (spread[0], gather[0]) == ("cooperative", "plain")
        assert (bias, rows, cols, scale, flip) == (0, 8, 512, 0x3FC0, 1)
        assert first == second == partial != 0
        seen.add(blocks)
    assert seen == {SMS, 4 * SMS}
    assert len(starts) > len(box.launches("check"))  # So also the timed calls.
    copies = [launch.kind for launch in box.launches() if launch.entry == "copy"]
    assert set(copies) == {"check"}, "a constant is copied, but never in a timed call"
    assert "__constant__" not in box.stderr


def test_configs_that_cannot_run_are_over_the_limit_and_size_no_scratch(box):
    # The two largest would need more scratch than the GPU has memory.
    edit(
        box,
        ('scratch = "per_sm * sms"', 'scratch = "max(1, (per_sm - 64) * 1000000) * sms"'),
        ('"32 * per_sm"', '"8 * per_sm"'),
        ("[1, 4]", "[1, 64, 127, 512]"),
    )
    box.run("tune", "stages.toml", "--exhaustive")
    details = {trial.config["per_sm"]: (trial.status, trial.detail) for trial in box.trials()}
    assert details[1][0] == "ok" and 127 not in details
    assert details[64] == (
        "over_limit",
        "a cooperative grid of 640 blocks, and this GPU holds 320 at once",
    )
    assert details[512] == ("over_limit", "block.x is 4096, and must be from 1 to 1024")


def test_a_reference_in_another_file_is_launched_and_counts_for_staleness(box):
    for name in ("other_file.toml", "other_file.cu", "other_file_reference.cu"):
        shutil.copy(CASE_JOBS / name, box.folder)
    box.run("tune", "other_file.toml", "--sizes", 4096)
    assert any("naive" in launch.entry for launch in box.launches("check"))
    assert not box.query(4096, "other_file.toml")["stale"]
    reference = box.folder / "other_file_reference.cu"
    reference.write_text(reference.read_text().replace("2 *", "3 *"))
    assert box.query(4096, "other_file.toml")["stale"]


def test_a_reference_may_have_launches_of_its_own(box):
    launch = '[[reference.launch]]\nkernel = "gather"\nblock = {}\ngrid = 1\n'
    launch += 'arguments = ["x", "x", "y", "blocks", "flip"]\n'
    edit(box, ('reference = { config = "default" }', launch.format(7) + launch.format(9)))
    box.run("tune", "stages.toml")
    blocks = [each.block for each in box.launches("check") if "gather" in each.entry]
    assert blocks[:2] == [7, 9]
    assert not {7, 9} & {each.block for each in box.launches("launch")}


def test_a_bare_parameter_is_a_condition(box):
    box.run("tune", CASE_JOBS / "truthy.toml", "--sizes", 4096, "--exhaustive")
    tried = {(trial.config["padded"], trial.config["threads"]) for trial in box.trials()}
    assert tried == {(0, 128), (0, 256), (1, 256)}


def test_a_parameter_named_sms_keeps_its_meaning(box):
    text = (CASE_JOBS / "other_file.toml").read_text().replace("threads", "sms")
    (box.folder / "old.toml").write_text(text.replace('"other_file', f'"{CASE_JOBS}/other_file'))
    header = box.run("export", "old.toml", "--config", "sms=128")
    assert "/*block=*/{128LL}" in header and "Number sms;" not in header


@pytest.mark.parametrize(
    "case, advice",
    [("partials", "write scratch = 'blocks'"), ("shape", 'axes = ["rows", "cols"]')],
)
def test_a_job_that_needs_a_newer_key_is_told_which(box, case, advice):
    assert advice in box.error("tune", CASE_JOBS / f"{case}.toml", "--dry-run")


@pytest.mark.parametrize(
    "case, mended, advice",
    [
        ("gridsync", "gridsync_cooperative", "cooperative = true"),
        ("constant", "constant_filled", 'constants = [{ name = "weights" }]'),
    ],
)
def test_a_warning_names_the_key_that_ends_it(box, case, mended, advice):
    box.run("tune", CASE_JOBS / f"{case}.toml", "--dry-run")
    assert advice in box.stderr
    box.run("tune", CASE_JOBS / f"{mended}.toml", "--dry-run")
    assert "warning" not in box.stderr


def test_an_export_warns_of_a_whole_number_that_becomes_the_callers(box):
    header = box.run("export", CASE_JOBS / "fixed.toml", "--config", "default")
    assert "const float* x, int width, float* y, size_t n," in header
    for text in (box.stderr, header.split("#ifndef")[0]):
        assert "only width = 4096 was checked" in text and 'value = "4096"' in text


@pytest.mark.parametrize(
    "change, message",
    [
        (('"R", "cols"]', '"R", "R"]'), ":2: two axes are named R"),
        (('"R", "cols"]', '"R", "stream"]'), "'stream' cannot name an axis"),
        (('"R", "cols"]', '"R", "per_sm"]'), "both an axis and a parameter"),
        (('in = "R * cols"', 'in = "R * depth"'), "add it to axes"),
        (('in = "R * cols"', 'in = "sms"'), "only scratch may differ"),
        (('in = "R * cols"', 'in = ""'), "in is empty"),
        (('fill = "zeros"', 'fill = "ones"'), 'scratch takes only fill = "zeros"'),
        (('"blocks", "flip"]', '"blocks", "flop"]'), "unknown argument 'flop'"),
        (('"y", "blocks"', '"x", "blocks"'), "no launch takes the argument y"),
        (("cooperative = true", 'cooperative = "yes"'), "true or false"),
        (("cooperative = true", "tolerance = 0.1"), "tolerance belongs above the first [[launch]]"),
        (("axes =", "block = 256\naxes ="), "block belongs in each [[launch]]"),
        (("block = [32, 2]\n", ""), ":20: block is missing"),
        (('{ config = "default" }', '{ kernel = "gather" }'), "block is missing"),
        (('[{ name = "weights" }]', '["weights"]'), "constants is a list of tables"),
        (("axes =", 'compiler = "clang"\naxes ='), "unknown compiler 'clang'"),
    ],
)
def test_a_mistake_in_the_job_is_named(box, change, message):
    edit(box, change)
    assert message in box.error("tune", "stages.toml", "--dry-run")


def test_a_header_launches_as_the_job_says_and_falls_back(box):
    box.rule(block=128, factor=0.5)
    box.run("tune", "stages.toml")
    box.run("export", "stages.toml", "--name", "stages", "-o", "stages.cuh")
    shutil.copy(HERE / "fixtures" / "stages_main.cu", box.folder)
    run(box, NVCC, *STRICT, f"-L{LIBRARIES}", "-arch=sm_90", "stages_main.cu")
    assert run(box, "./a.out").splitlines() == [
        "unset: cudaErrorInvalidSymbol",
        "copy 32",
        "set: cudaSuccess",
        "workspace 768",
        "zero +512 32",
        "cooperative 80x1 of 32x2, 0 shared: x 0 +0 +512 8 256 1.5",
        "plain 8x1 of 128x1, 25600 shared: +0 +0 y 80 1",
        "tuned: cudaSuccess",
        "zero +256 12",
        "cooperative 20x1 of 32x2, 0 shared: x 0 +0 +256 3 7 1.5",
        "plain 3x1 of 32x1, 700 shared: +0 +0 y 20 1",
        "fallback: cudaSuccess",
        "empty: cudaSuccess",
        "overflow: cudaErrorInvalidValue",
        "second launch too large: cudaErrorInvalidValue",
        "no workspace: cudaErrorInvalidValue",
        "other device: cudaErrorInvalidSymbol",
    ]


def test_axes_may_multiply_to_more_than_any_array_holds(box):
    (box.folder / "my.cu").write_text("__global__ void pick(const float* x, float* y) { *y = *x; }")
    (box.folder / "job.toml").write_text("""
        source = "my.cu"
        kernel = "pick"
        axes = ["rows", "nonzeros"]
        shapes = ["2^20x2^22"]
        arguments = [{name = "x", in = "nonzeros"}, {name = "y", out = "rows"}]
        block = 32
        grid = 1
        reference = {config = "default"}""")
    box.run("tune", "job.toml")
    box.run("db", "dump", "-o", "all.jsonl")
    box.run("db", "import", "all.jsonl", "--db", "other.db")
    assert (
        box.json("query", "2^20x2^22", "job.toml", "--db", "other.db")["results"][0]["n"] == 2**42
    )
    assert f"<= {2**53}" in box.run("export", "job.toml", "--db", "other.db")
