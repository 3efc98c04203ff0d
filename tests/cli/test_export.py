"""What an export holds. test_nvcc.py compiles them."""

import re

import pytest
from jobs import blocks_by_config, edited_templates
from sandbox import GPU, N

WINNERS = {1000: 128, 3000: 128, 10_000: 512, 50_000: 128, 70_000: 1024}


@pytest.fixture(scope="module")
def tuned(module_box):
    """Block 64 wins nowhere, and costs 3% everywhere but at the last size, where it costs 8%."""
    module_box.rule(block=64, factor=0.8 * 1.03)
    module_box.rule(block=64, n=70_000, factor=1.08 / 1.03)
    for n, block in WINNERS.items():
        module_box.rule(block=block, n=n, factor=0.8)
    sizes = ",".join(map(str, WINNERS))
    job = module_box.job(block=[64, 128, 256, 512, 1024])
    module_box.closing_text = module_box.run("tune", job, "--sizes", sizes)
    return module_box


def ranges(header):
    """(last n or None, block) for each branch of the dispatch."""
    blocks = blocks_by_config(header)
    branches = re.findall(r"(?:if \(v\.n <= (\d+)\) )?return launch<(\w+Config\d+)>", header)
    return [(int(last) if last else None, blocks[name]) for last, name in branches]


def blocks(header):
    return [block for _, block in ranges(header)]


def test_neighbouring_sizes_that_share_a_config_are_merged(tuned):
    header = tuned.run("export")
    assert blocks(header) == [128, 512, 128, 1024]
    assert len(re.findall(r"struct AddF16Config", header)) == 3


def test_dispatch_agrees_with_query_on_both_sides_of_each_boundary(tuned):
    found = ranges(tuned.run("export"))
    assert len(found) == 4
    for (last, below), (_, above) in zip(found, found[1:], strict=False):
        assert tuned.query(last)["config"]["block"] == below
        assert tuned.query(last + 1)["config"]["block"] == above


def test_export_is_byte_reproducible(tuned):
    header = tuned.run("export")
    assert tuned.run("export", "-o", "add.cuh") == ""
    assert (tuned.folder / "add.cuh").read_text() == header
    assert tuned.json("export")["source"] == header
    tuned.run("db", "import", "-", "--db", "copy.db", stdin=tuned.run("db", "dump"))
    assert tuned.run("export", "--db", "copy.db") == header


def test_header_says_where_its_numbers_came_from(tuned):
    introduction = tuned.run("export").split("#ifndef")[0]
    time_us = tuned.query(1000)["measured"]["time_us"]
    for fact in (GPU, "cold cache", "999.12.34", "NVRTC", f"{time_us:.3f}"):
        assert fact in introduction


def test_one_size_or_a_given_config(tuned):
    assert ranges(tuned.run("export", "-n", "9000")) == [(None, 512)]
    given = tuned.run("export", "--config", "block=96,unroll=2")
    assert ranges(given) == [(None, 96)]
    assert "block = 96, unroll = 2;" in given
    assert GPU not in given


@pytest.mark.parametrize(
    ("tolerance", "expected"), [("1%", [128, 512, 128, 1024]), ("5%", [64, 1024]), ("10%", [64])]
)
def test_tolerance_takes_the_fewest_configs_within_the_measured_cost(tuned, tolerance, expected):
    assert blocks(tuned.run("export", "--tolerance", tolerance)) == expected


def test_tune_closes_with_the_cost_of_one_config_for_all_sizes(tuned):
    pattern = (
        r"One config for all sizes costs (\S+)% ± \S+ where it does worst \(at (\S+)\): block=64\n"
    )
    cost, size = re.search(pattern, tuned.closing_text).groups()
    assert (float(cost), size) == (pytest.approx(8, abs=0.3), "70000")
    assert (
        "3 would do: vectune export --dtype f16 --cache cold --tolerance 1%" in tuned.closing_text
    )


def test_finalists_of_each_size_are_timed_at_the_others(box):
    box.rule(block=128, factor=0.8)
    box.rule(block=512, n=N, factor=0.8 * 1.02)
    box.rule(block=512, n=2 * N, factor=0.7)
    box.tune(sizes=N, block=128)
    box.tune(sizes=2 * N, block=512)
    box.tune(sizes=f"{N},{2 * N}", block=256)
    assert blocks(box.run("export")) == [128, 512]
    assert blocks(box.run("export", "--tolerance", "3%")) == [512]


def test_stale_result_gets_todays_source_without_its_time_and_strict_refuses_it(tuned):
    edit = edited_templates(tuned.folder / "edit", "struct Edited {};")
    time_us = f"{tuned.query(1000)['measured']['time_us']:.3f}"
    header = tuned.run("export", "--templates", edit)
    assert "stale" in tuned.stderr
    assert "struct Edited" in header and "stale" in header and time_us not in header
    assert "stale" in tuned.error("export", "--strict", "--templates", edit, "-o", "no", status=3)
    assert not (tuned.folder / "no").exists()
    assert tuned.run("export", "--strict") == tuned.run("export")


def test_bare_kernel_comes_with_the_launch_that_query_gives(tuned):
    export = tuned.json("export", "--format", "kernel", "-n", 12_345, "--name", "mine")
    assert export["launch"]["entry"] == "mine"
    assert export["launch"]["block"] == 512
    assert export["launch"]["grid"] == tuned.query(12_345)["grid"] == 4
    assert 'extern "C" __global__' in export["source"] and "#include" not in export["source"]
    assert "-n or --config" in tuned.error("export", "--format", "kernel")


@pytest.mark.parametrize("form", ["cuda", "kernel"])
def test_odd_gpu_name_stays_a_comment(box, form):
    box.script["gpus"] = [{"name": 'Odd */ {} "é"\n#error Odd\rOdd ??/ \\'}]
    box.tune()
    lines = box.run("export", "--format", form).splitlines()
    mentions = [line for line in lines if "Odd" in line]
    assert mentions
    assert all(line.startswith("//") and not line.endswith("\\") for line in mentions)


def test_whole_name_picks_a_gpu_whose_name_is_part_of_another(box):
    for name in ("Acme H1", "Acme H1 NVL"):
        box.script["gpus"] = [{"name": name}]
        box.tune()
    assert "several" in box.error("export", "--gpu", "h1")
    assert "NVL" not in box.run("export", "--gpu", "acme h1")
    assert "NVL" in box.run("export", "--gpu", "nvl")
