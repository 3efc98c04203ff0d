"""Own kernels whose configs are not right everywhere, and results that mean nothing."""

import re

import pytest

# ITEMS > 1 has no tail. The stand-in tells the configs apart by their blocks.
SOURCE = """__global__ void twice(const float* x, float* y, int n) {
  const int i = (blockIdx.x * blockDim.x + threadIdx.x) * ITEMS;
  if (i < n) for (int k = 0; k < ITEMS; ++k) y[i + k] = 2 * x[i + k];
}
"""
JOB = """source = "my.cu"
kernel = "twice"
compiler = "nvrtc"
cache = "cold"
arguments = [{{ name = "x", in = "n" }}, {{ name = "y", out = "n" }}, {{ name = "m", value = "n" }}]
block = "64 * ITEMS"
grid = "cdiv(n, 64 * ITEMS * ITEMS)"
check = "y = 2*x"
constraints = {constraints}
[space]
ITEMS = {items}
"""
DIVIDES = ["n % ITEMS == 0"]


def prepare(box, constraints=(), items=(1, 2, 4)):
    (box.folder / "my.cu").write_text(SOURCE)
    text = JOB.format(constraints=list(constraints), items=list(items))
    (box.folder / "job.toml").write_text(text)
    box.rule(block=256, factor=0.8)
    box.rule(block=128, factor=0.9)


def tune(box, sizes, *flags):
    return box.json("tune", "job.toml", "--sizes", sizes, *flags)["results"]


def items_at(box, *sizes):
    return [box.query(n, "job.toml")["config"]["ITEMS"] for n in sizes]


def exported(box, *flags):
    """Each range's ITEMS and its bound, in the order in which the header tries them."""
    ranges = re.findall(r"  // ITEMS=(\d)\n(.*)", box.run("export", "job.toml", *flags))
    return [(int(items), "".join(re.findall(r"\bn [<=]= \d+", line))) for items, line in ranges]


def test_a_size_that_the_winner_does_not_suit_gets_a_finalist(box):
    prepare(box, DIVIDES)
    tune(box, 4096)
    assert items_at(box, 4100, 4098, 4099) == [4, 2, 1]
    assert exported(box) == [(4, ""), (2, ""), (1, "")]
    assert exported(box, "-n", 4099) == [(1, "")]
    assert [box.query(n, "job.toml")["fallback"] for n in (4100, 4099)] == [False, True]
    text = box.run("query", 4099, "job.toml")
    assert "a fallback" in text and "against the winner there" in text


def test_another_sizes_winner_comes_first_and_needless_fallbacks_are_left_out(box):
    prepare(box, DIVIDES)
    tune(box, "4096,100003")
    assert exported(box) == [(4, "n <= 20238"), (1, "")]
    answer = box.query(4099, "job.toml")
    assert (answer["config"], answer["measured"]["n"]) == ({"ITEMS": 1}, 100003)


def test_the_default_serves_a_lone_size_that_is_ruled_out(box):
    prepare(box, ["n != 5001 or ITEMS == 1"])
    tune(box, 4096)
    assert items_at(box, 5000, 5001) == [4, 1]


def test_a_default_that_fails_only_where_it_is_ruled_out_is_sound(box):
    prepare(box, DIVIDES, items=(4, 1))
    box.rule(block=256, n=10003, fault="skip_tail")
    tune(box, "4096,10003")
    assert "wrong_output" in [trial.status for trial in box.trials()]
    assert exported(box)[:2] == [(4, "n <= 6400"), (1, "")] and not box.stderr


@pytest.mark.parametrize("fault", ["skip_tail", "trap"])
def test_a_winner_that_fails_elsewhere_serves_only_its_own_size(box, fault):
    prepare(box)
    box.rule(block=256, n=10003, fault=fault)
    tune(box, "4096,10003")
    assert re.search("ITEMS=4 .* at 10003. It serves only", box.stderr)
    assert items_at(box, 4096, 4095, 4099, 10003) == [4, 2, 2, 2]
    for flags in ([], ["-n", 4096], ["--tolerance", "1%"], ["-n", 4096, "--rank", 1]):
        assert exported(box, *flags) == [(4, "n == 4096"), (2, "")]
        assert "It serves only" in box.stderr

    winners = box.run("db", "dump", "--winners")
    box.db.unlink()
    box.run("db", "import", "-", stdin=winners)
    assert items_at(box, 4096, 4099) == [4, 2]


def test_a_new_winner_is_checked_at_the_sizes_of_earlier_runs(box):
    prepare(box, ["ITEMS == 1"])
    tune(box, 10003)
    prepare(box)
    box.rule(block=256, n=10003, fault="skip_tail")
    tune(box, 4096)
    assert exported(box) == [(4, "n == 4096"), (1, "")]
    tune(box, 4096)
    assert not box.launches()


def test_tune_says_when_only_the_default_was_right(box):
    prepare(box)
    box.rule(block=256, fault="zeros")
    assert tune(box, 2048)[0]["warnings"] == []
    box.rule(block=128, fault="zeros")
    (warning,) = tune(box, 4096)[0]["warnings"]
    assert "2 of the 3" in warning and "nothing was tuned" in warning and "`scratch`" in warning
    assert warning in box.stderr
    assert warning in box.run("tune", "job.toml", "--sizes", 4096)
    box.run("export", "job.toml")
    assert warning in box.stderr


def test_a_rate_that_l2_cannot_explain_is_a_miscount(box):
    prepare(box, items=(1, 2))
    box.rule(block=128, factor=0.0001)
    size = ("--sizes", 4096)
    texts = [
        box.run(*words) for words in (("tune", "job.toml", *size), ("query", 4096, "job.toml"))
    ]
    texts.append(box.run("bench", "job.toml", *size))
    for text in texts:
        assert "bytes are miscounted" in text and "own-data.md" in text
        assert "(L2)" not in text and "nothing to win" not in text
    assert box.query(4096, "job.toml")["measured"]["miscounted"]
    (race,) = box.json("bench", "job.toml", *size)["results"]
    assert (race["diagnosis"]["limit"], race["diagnosis"]["nothing_left"]) == ("miscount", False)
    assert "(L2)" in box.run("tune", "job.toml", "--sizes", 4096, "--cache", "warm")
