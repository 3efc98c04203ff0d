"""Sums of rows and of a vector, from the command line to the stored result and the export."""

import re

import pytest
from jobs import ROOT, blocks_by_config
from sandbox import N

ROWS = ["--op", "sum_rows"]
SUM = ["--op", "sum", "--dtype", "f32"]
ATOMICS = ROOT / "configs" / "atomics.toml"
# Two ways to store the rows, and one of each kind of atomic.
WAYS = [*ROWS, *"--rows 5 --producers store,atomic,vector_atomic --accumulate f32,native".split()]
SUM_SPACE = '[space]\nvec_bytes = 16\nunroll = 1\nload = "default"\noverlap = "off"\n'


@pytest.fixture(scope="module")
def tuned(module_box):
    """Sums of 2 and 3 rows, which block=128 wins."""
    module_box.rule(block=128, factor=0.9)
    module_box.tune(*ROWS, "--rows", "2,3", block=[128, 256])
    return module_box


@pytest.fixture(scope="module")
def report(tuned):
    """Adds WAYS to `tuned`. It is what `tune` printed."""
    return tuned.run("tune", tuned.job(vec_bytes=[4, 16]), "--sizes", N, *WAYS)


def tune_sum(box, space):
    (box.folder / "sum.toml").write_text(SUM_SPACE + space)
    (result,) = box.json("tune", "sum.toml", *SUM, "--sizes", N)["results"]
    return result


def ops_of(box, *flags):
    return [each["op"] for each in box.json("tune", *flags, "--sizes", N, "--dry-run")["problems"]]


def ways_table(text):
    """The words of each line."""
    (table,) = re.findall(r"^Ways to sum 5 rows.*?\nproducers.*?\n(.*?)^\*:", text, re.M | re.S)
    return [line.split() for line in table.splitlines()]


def test_query_without_rows_gives_every_tuned_k_with_its_work(tuned):
    results = tuned.json("query", N, *ROWS)["results"]
    assert [
        (each["op"], each["measured"]["bytes"], each["measured"]["flops"]) for each in results
    ] == [
        (f"sum_rows rows={k} layout=planar accumulate=f32", (k + 1) * 2 * N, (k - 1) * N)
        for k in (2, 3)
    ]


@pytest.mark.parametrize(
    "other", ["--rows 4", "--rows 2 --layout interleaved", "--rows 2 --accumulate pairwise"]
)
def test_another_way_is_not_answered(tuned, other):
    message = tuned.error("query", N, *ROWS, *other.split(), status=3)
    assert other.split(" ", 2)[-1] in message


def test_the_export_takes_k_at_run_time_and_says_which_are_untuned(tuned):
    header = tuned.run("export", *ROWS)
    assert "const __half* rows, int k, __half* out, size_t n, cudaStream_t" in header
    assert re.findall(r"^// k = (\d+)\. Tuned", header, re.M) == ["2", "3"]
    assert "k = 1, 4 to 16: untuned" in header
    blocks = blocks_by_config(header)
    launched = re.findall(
        r"dispatch\(const Arrays<SumRowsF16x(\d+)>.*?\n  return launch<(\w+)>", header, re.S
    )
    assert {int(k): blocks[config] for k, config in launched} == {
        k: 128 if k in (2, 3) else 256 for k in range(1, 17)
    }


def test_query_warns_where_planar_rows_do_not_suit_the_nearest_winner(tuned):
    tuned.query(N + 16, *ROWS, "--rows", 2)
    assert tuned.stderr == ""
    tuned.query(N + 1, *ROWS, "--rows", 2)
    assert f"--sizes {N + 1}" in tuned.stderr


def test_ragged_rows_need_the_skewed_kernel_unless_they_are_interleaved(box):
    flags = [*ROWS, "--rows", 3, "--layout", "planar,interleaved"]
    results = box.tune(*flags, sizes=N + 1, kernel=["plain", "skewed"])["results"]
    assert results[0]["config"]["kernel"] == "skewed"
    assert [each["measured"]["bytes"] for each in results] == [4 * 2 * (N + 1)] * 2
    assert "skewed kernel" in box.error("tune", box.job(), *flags, "--sizes", N + 1)
    assert box.json("tune", box.job(), *flags[:-1], "interleaved", "--sizes", N + 1, "--dry-run")


def test_a_wrong_sum_of_rows_never_wins(box):
    box.rule(block=128, factor=0.5, fault="skip_tail")
    flags = [*ROWS, "--rows", 3, "--layout", "interleaved"]
    assert box.winner(*flags, block=[128, 256])["config"]["block"] == 256
    assert box.statuses()[128] == "wrong_output"


def test_tune_and_query_close_with_one_table_of_the_ways(tuned, report):
    table = ways_table(report)
    assert [line[:4] for line in table] == [
        ["store", "planar", "f32", "ordered"],
        ["store", "planar", "native", "ordered"],
        ["atomic", "-", "-", "ordered"],
        ["vector_atomic", "-", "-", "ordered"],
    ]
    assert ways_table(tuned.run("query", N, *WAYS)) == table
    for line, result in zip(table, tuned.json("query", N, *WAYS)["results"], strict=True):
        measured = result["measured"]
        shown = [float(word) for word in (line[4], *line[-2:])]
        stored = [measured["time_us"], measured["error"]["rms"], measured["error"]["worst"]]
        assert shown == pytest.approx(stored, rel=0.005)


def test_rounding_at_each_add_shows_in_the_error(report):
    f32, *others = (float(line[-2]) for line in ways_table(report))
    assert 0 < 1.3 * f32 < min(others)


def test_each_kind_of_atomic_gets_its_width(tuned, report):
    results = tuned.json("query", N, *WAYS)["results"]
    assert [result["config"]["vec_bytes"] for result in results[2:]] == [4, 16]


def test_an_export_is_one_way_and_only_stored_rows_need_a_workspace(tuned, report):
    assert "one way" in tuned.error("export", *WAYS)
    store, atomic = (tuned.run("export", *ROWS, "--producers", way) for way in ("store", "atomic"))
    assert "sum_rows_f16_workspace_bytes(int k, size_t n)" in store
    assert "workspace_bytes(" not in atomic and "add_rows<" in atomic


def test_a_job_is_every_combination_but_atomics_have_one_layout_and_precision(box):
    ops = ops_of(box, ATOMICS)
    assert len(set(ops)) == len(ops) == 2 * 3 * 2 + 2 * 2
    flags = ["--producers", "atomic", "--pieces", "scattered", "--rows", "1,16"]
    assert ops_of(box, ATOMICS, *flags) == [
        f"sum_rows rows={k} producers=atomic pieces=scattered" for k in (1, 16)
    ]


def test_a_layout_may_be_given_as_its_shape(box):
    flags = [*ROWS, "--rows", 2, "--layout"]
    assert ops_of(box, *flags, "[K][N],[N/32][K][32]") == ops_of(box, *flags, "planar,interleaved")


def test_sum_is_tuned_over_how_blocks_combine_and_exported_with_its_workspace(box):
    box.rule(block=128, factor=0.5)
    space = 'kernel = ["two_pass", "ticket", "single"]\nblock = 128\n'
    result = tune_sum(box, space)
    assert box.statuses("kernel") == dict.fromkeys(["two_pass", "ticket", "single"], "ok")
    assert (result["config"]["block"], result["measured"]["bytes"]) == (128, 4 * (N + 1))
    assert box.query(N, *SUM)["config"] == result["config"]
    header = box.run("export", *SUM)
    assert "const float* x, float* out, size_t n, void* workspace" in header
    assert "size_t vectune::sum_f32_workspace_bytes(" in header and "int block = 128" in header


@pytest.mark.parametrize("fault", ["skip_tail", "last_bit"])
def test_a_wrong_sum_never_wins(box, fault):
    box.rule(block=128, factor=0.5, fault=fault)
    assert tune_sum(box, 'kernel = "single"\nblock = [128, 256]\n')["config"]["block"] == 256
    assert box.statuses()[128] == "wrong_output"


def test_a_bare_sum_lists_both_launches(box):
    tune_sum(box, 'kernel = "two_pass"\nblock = 256\n')
    export = box.json("export", *SUM, "--format", "kernel", "-n", N)
    launches = [(each["entry"], each["grid"]) for each in export["launches"]]
    assert launches == [("sum_f32", N * 4 // (256 * 16)), ("sum_f32_2", 1)]
    assert all(f"\n{entry}(" in export["source"] for entry, _ in launches)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("tune --op sum_rows", "--rows 2,3,5"),
        ("tune --op sum_rows --rows 0", "from 1 to 16"),
        ("tune --op sum_rows --rows 2,17", "from 1 to 16"),
        ("tune --op sum_rows --rows 2 --layout interleave", "'interleaved'"),
        ("tune --op sum_rows --rows 2 --pieces scattered", "--pieces is for --producers"),
        ("tune --op sum_rows --rows 2 --producers atomic --dtype bf16", "is for f16"),
        ("tune --op sum_rows --rows 2 --producers store --sizes 1000", "multiple of 16"),
        ("tune --op sum --rows 2", "--rows is for --op sum_rows"),
        ("tune --op sum --fast-math", "--fast-math is for expressions"),
        ("export --op sum --config kernel=plain", "two_pass, ticket, single"),
        ("export --op sum_rows --config default --format kernel", "one K"),
    ],
)
def test_bad_input_is_refused_with_its_cause(box, flags, cause):
    assert cause in box.error(*flags.split())
    assert not box.db.exists()
