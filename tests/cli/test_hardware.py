"""Cards unlike those that were measured: what their drivers and NVML say of them."""

import json
from pathlib import Path

import pytest
from sandbox import GPU, N
from toolkit import run

EARLY, LATE = 8192, 7680  # One B200's bus, under two drivers.
# Takes the place of the CUDA runtime, and prints which model each bus width is taken for.
FIND_MODEL = """
#include <atomic>
#include <cstdio>
#include <initializer_list>
using cudaError_t = int;
constexpr int cudaSuccess = 0;
struct cudaDeviceProp { char name[256]; int major, minor, multiProcessorCount, memoryBusWidth; };
int cudaGetDevice(int*);
int cudaGetDeviceProperties(cudaDeviceProp*, int);
#include "models.cuh"
int main() {
  for (const int tuned : {8192, 7680, 192}) {
    for (const int bits : {8192, 7680, 7168, 192, 128})
      std::printf("%d", Model{"Z", 100, 148, tuned}.is({"Z", 10, 0, 148, bits}));
    std::printf(" ");
  }
}
"""


def card(box, **facts):
    box.script["gpus"] = [{"name": GPU, **facts}]


@pytest.mark.parametrize(("tuned", "asked"), [(EARLY, LATE), (LATE, EARLY)])
def test_results_outlive_a_driver_that_changes_the_bus_width(box, tuned, asked):
    card(box, bus_bits=tuned)
    box.tune(block=[64])
    card(box, bus_bits=asked)
    assert box.query()["config"]["block"] == 64
    assert GPU in box.run("export")
    assert box.winner(block=[64])["status"] == "already_tuned"
    box.tune(block=[64, 128])
    assert [run["bus_bits"] for run in box.records("run")] == [tuned, asked]
    card(box, bus_bits=7168)
    box.error("query", N, status=3)


@pytest.mark.parametrize(("first", "second"), [(EARLY, LATE), (LATE, EARLY)])
def test_results_under_both_bus_widths_are_one_models(box, first, second):
    card(box, bus_bits=first)
    box.rule(block=64, factor=0.5)
    box.tune("--db", "first.db", sizes=f"{N},{2 * N}", block=[64])
    card(box, bus_bits=second)
    box.rule(block=128, factor=0.25)
    box.tune("--db", "second.db", block=[128])
    box.run("db", "merge", "second.db", "first.db")
    box.remove_driver()
    assert [box.query(n)["config"]["block"] for n in (N, 2 * N)] == [128, 64]
    for name in ("z1", f"z1 {EARLY}", f"z1 {LATE}"):
        assert GPU in box.run("export", "--gpu", name)
    assert len(box.json("db", "list")["workloads"]) == 1
    box.run("report", "--no-shipped", "-o", "page.html")

    dump = box.run("db", "dump")
    box.run("db", "import", "-", "--db", "copy.db", stdin=dump)
    assert box.run("db", "dump", "--db", "copy.db") == dump
    assert {json.loads(line).get("bus_bits") for line in dump.splitlines()} == {None, EARLY, LATE}


def test_cards_that_differ_only_in_a_narrow_bus_stay_apart(box):
    card(box, bus_bits=192)
    box.tune(block=[64])
    card(box, bus_bits=128)
    box.error("query", N, status=3)


def test_a_header_knows_a_card_under_either_bus_width(box):
    (box.folder / "main.cpp").write_text(FIND_MODEL)
    run(box, "c++", "-I", Path(__file__).parents[2] / "templates" / "launch", "main.cpp")
    assert run(box, "./a.out") == "11000 11000 00010 "


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"graphics_mib": [4, 300]}, "graphics program"),
        ({"mig": True}, "MIG instance"),
        ({"mps_clients": 2}, "another process"),
        ({"power_limit_w": 350}, "350 of 700 W"),
        ({"clock_events": 0x4}, "raise its power limit"),
        ({"clock_events": 0x24}, "let it cool"),
    ],
)
def test_what_nvml_sees_is_warned_of(box, facts, words):
    card(box, **facts)
    (warning,) = box.winner(block=[256])["warnings"]
    assert words in warning
    assert box.stderr.count(words) == 1


def test_a_process_in_our_own_mig_instance_counts(box):
    card(box, mig=True)
    box.script["other_processes"] = 1
    assert "another process" in box.winner(block=[256])["warnings"][-1]


def test_an_idle_x_server_and_a_trimmed_power_limit_are_healthy(box):
    card(box, graphics_mib=[4], power_limit_w=650, clock_events=0x1, mps_clients=1)
    assert box.winner(block=[256])["warnings"] == []


def test_bench_warns_of_the_cards_setup(box):
    box.tune(block=[256])
    card(box, power_limit_w=350)
    box.run("bench", "--op", "add", "-n", N)
    assert box.stderr.count("350 of 700 W") == 1


def test_an_integrated_gpu_has_no_dram_peak(box):
    card(box, integrated=True)
    assert box.json("devices")["devices"][0]["dram_peak_gbps"] is None
    assert " - " in box.run("devices")
    box.tune(block=[256])
    assert box.json("bench", "--op", "add", "-n", N)["results"][0]["dram_peak_gbps"] is None


def test_a_size_that_would_spill_to_the_host_does_not_fit(box):
    card(box, spills=True)
    box.script["taken_bytes"] = (1 << 30) - (64 << 20)
    box.run("tune", box.job(block=[256]), "--sizes", "2^24", status=2)
    assert "does not fit the GPU" in box.stderr
    assert box.launches("launch", "graph") == []
