"""Two GPU models: `compare`, and one header for both."""

import shlex

import pytest
from sandbox import GPU, N
from toolkit import NVCC, run

OTHER = 'Acme "Z2" */ \\\n= </script>'
BLOCKS = [64, 128, 256]

# Takes the place of the CUDA runtime, and prints the block of each launch.
PROGRAM = r"""
#include <cuda_runtime.h>
#include <cstdio>
#include <cstring>
int current = 0, queries = 0;
cudaError_t describe(cudaDeviceProp* card, int device) {
  ++queries;
  std::strcpy(card->name, device == 1 ? "Acme \"Z2\" */ \\\n= </script>" : "Acme Z1");
  card->major = 9, card->minor = 0, card->multiProcessorCount = 10;
  card->memoryBusWidth = device == 2 ? 5120 : 4096;
  return cudaSuccess;
}
#undef cudaGetDeviceProperties
#define cudaGetDeviceProperties describe
#define cudaGetDevice(device) (*(device) = current, cudaSuccess)
#define cudaFuncGetAttributes(built, kernel) ((void)(built), (void)(kernel), cudaSuccess)
#define cudaDeviceGetAttribute(value, what, device) (*(value) = 100000, cudaSuccess)
#define cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, ...) (*(blocks) = 1, cudaSuccess)
#define cudaLaunchKernelEx(config, ...) (std::printf("%u ", (config)->blockDim.x), cudaSuccess)
#include "both.cuh"
int main() {
  alignas(256) static __half a[3][4096];
  for (const int device : {0, 1, 2, 1, 0, 2}) {
    current = device;
    if (vectune::add_f16(a[0], a[1], a[2], 4096)) return 1;
  }
  std::printf("%d", queries);
}
"""


def tune_on(box, name, factors, **card):
    box.script["gpus"] = [{"name": name, **card}]
    box.script["rules"] = [{"block": block, "factor": factor} for block, factor in factors.items()]
    box.tune(block=BLOCKS)


FIRST = (GPU, {64: 0.8, 128: 0.88})
SECOND = (OTHER, {64: 1.35, 128: 0.9})


def sides(box):
    (result,) = box.json("compare", "z1", "z2")["results"]
    return result["sides"]


def test_each_winner_is_priced_on_the_other_gpu(box):
    for card in (FIRST, SECOND, FIRST):
        tune_on(box, *card)
    first, second = sides(box)
    assert [side["winner"]["config"]["block"] for side in (first, second)] == [64, 128]
    assert first["other_ratio"] == pytest.approx(0.88 / 0.8, rel=0.01)
    assert second["other_ratio"] == pytest.approx(1.35 / 0.9, rel=0.01)


def test_missing_samples_are_named_and_tune_takes_them(box):
    box.tune(block=[64])
    box.script["gpus"] = [{"name": OTHER}]
    box.rule(block=512, factor=0.5)
    box.tune(block=[512])
    assert [side["basis"] for side in sides(box)] == ["not_raced", "raced"]
    job = box.job(block=[64])
    text = box.run("compare", "z1", "z2", job)
    assert "no samples" in text

    box.script["gpus"] = [{"name": GPU}]
    box.script["rules"] = [{"block": 512, "factor": 2}]
    _, *advice = shlex.split(text.splitlines()[-1])
    assert advice[:2] == ["tune", str(job)] and "--no-search" in advice
    box.run(*advice)
    assert sides(box)[0]["other_ratio"] == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize(("cache", "table"), [("cold", "results"), (None, "all_rounders")])
def test_a_merge_of_later_races_keeps_the_cost(box, cache, table):
    def cell():
        side = box.json("compare", "z1", "z2", "--sizes", N)[table][0]["sides"][0]
        return side["basis"], side["other_ratio"], side["other_ratio_interval"]

    box.script["gpus"] = [{"name": OTHER}]
    box.script["rules"] = [{"block": 512, "factor": 0.5}]
    box.tune(block=[512], cache=cache)
    box.script["gpus"] = [{"name": GPU}]
    box.script["rules"] = [{"block": 512, "factor": 2}, {"block": 64, "factor": 0.8}]
    box.tune(block=[64], cache=cache)
    basis, ratio, interval = cell()
    assert (basis, ratio) == ("raced", pytest.approx(2 / 0.8, rel=0.2))

    box.tune("--db", "later.db", sizes="2048,4096", block=[64], cache=cache)
    box.run("db", "merge", "later.db")
    assert cell() == (basis, pytest.approx(ratio, rel=0.02), pytest.approx(interval, rel=0.02))


def test_no_search_times_only_winners_and_needs_one(box):
    tune_on(box, *FIRST)
    tune_on(box, *SECOND)
    box.run("db", "dump", "--winners", "-o", "winners.jsonl")
    box.run("db", "import", "winners.jsonl", "--db", "bare.db")
    answer = box.json("tune", "--no-search", "--sizes", "2048,4096", "--db", "bare.db", status=3)
    assert [(each["n"], each["status"]) for each in answer["untuned"]] == [(2048, "not_searched")]
    assert [each["config"]["block"] for each in answer["results"]] == [128]
    assert "leave out --no-search" in box.stderr
    assert {launch.block for launch in box.launches()} <= set(BLOCKS)


def test_advice_for_sizes_that_read_like_one_number_runs(box):
    box.tune(sizes="64, 128")
    box.script["gpus"] = [{"name": OTHER}]
    box.tune()
    _, *advice = shlex.split(box.run("compare", "z1", "z2").splitlines()[-1])
    assert [each["n"] for each in box.json(*advice, "--dry-run")["problems"]] == [64, 128]


def test_a_winner_that_fails_on_the_other_gpu_is_said_to(box):
    tune_on(box, *FIRST)
    box.script["gpus"] = [{"name": OTHER}]
    box.script["rules"] = [{"block": 64, "fault": "skip_tail"}]
    box.tune(block=[128])
    side = sides(box)[1]
    assert (side["basis"], side["other_failure"]) == ("failed", "wrong_output")
    text = box.run("compare", "z1", "z2")
    assert "failed: wrong_output" in text and "To time A's winners" not in text


def test_a_winner_that_needs_a_newer_gpu_is_said_to(box):
    box.script["gpus"] = [{"name": OTHER, "arch": 80}]
    box.tune(block=[256])
    box.script["gpus"] = [{"name": GPU}]
    box.rule(block=128, factor=0.5)
    box.tune(block=[128], kernel=["bulk"], load=["default"], store=["default"])
    assert sides(box)[1]["basis"] == "cannot_run"


def test_the_shipped_gpus_compare_with_no_driver(box):
    box.shipped = True
    box.remove_driver()
    (result,) = box.json("compare", "h100", "h200", "--sizes", "2^28")["results"]
    h100, h200 = (side["winner"]["measured"]["gbps"] for side in result["sides"])
    assert h200 > 1.2 * h100
    assert "at 10000000. The tuned sizes are 2^10," in box.error(
        "compare", "h100", "h200", "--sizes", "1e7", status=3
    )
    assert len(box.json("compare", "h100", "h200", "--sizes", "4096,1e7")["results"]) == 1
    assert "warning: neither GPU is tuned" in box.stderr
    assert "both names" in box.error("compare", "h100", "80gb")
    assert "several GPUs" in box.error("compare", "nvidia", "h200")
    assert "no result" in box.error("compare", "h100", "h200", "--op", "mul", status=3)


def test_one_header_picks_by_device_and_asks_each_once(box):
    for card in (FIRST, SECOND):
        tune_on(box, *card)
    both = ["export", "--gpu", "z1", "--gpu", "z2"]
    box.run(*both, "-o", "both.cuh")
    (box.folder / "main.cu").write_text(PROGRAM)
    run(box, NVCC, "main.cu", "-o", "main")
    assert run(box, "./main") == "64 128 256 128 64 256 3"
    assert "cuda" in box.error(*both, "--format", "torch", "-n", N)
    assert "twice" in box.error("export", "--gpu", "z1", "--gpu", "acme z1")
