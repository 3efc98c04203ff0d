"""Which result answers, and in what form."""

import pytest
from jobs import DEFAULT, edited_templates
from sandbox import GPU, N

SMALL, LARGE = "Acme Z2-SXM-40GB", "Acme Z2-SXM-80GB"


@pytest.fixture(scope="module")
def tuned(module_box):
    module_box.rule(block=128, n=1024, factor=0.8)
    module_box.rule(block=512, n=16384, factor=0.8)
    module_box.rule(block=64, factor=0.9)
    module_box.tune(sizes="1024,16384", block=[64, 128, 256, 512])
    return module_box


@pytest.fixture
def two_models(box):
    box.script["gpus"] = [{"name": SMALL}, {"name": LARGE}]
    for device, block in enumerate([128, 512]):
        box.script["rules"] = [{"block": block, "factor": 0.9}]
        assert box.winner("--device", device, block=[128, 512])["status"] == "tuned"
    return box


def blocks_by_gpu(box, *flags):
    results = box.json("query", N, *flags)["results"]
    return {result["gpu"]: result["config"]["block"] for result in results}


def test_json_has_the_documented_keys(tuned):
    document = tuned.json("query", "2e4")
    assert document["version"] == 1
    (result,) = document["results"]
    expected = {
        "gpu": GPU,
        "op": "add",
        "dtype": "f16",
        "cache": "cold",
        "n": 20000,
        "match": "nearest",
        "config": DEFAULT | {"block": 512},
        "grid": 5,
        "source": "local",
        "stale": False,
    }
    assert {key: result[key] for key in expected} == expected
    assert result["measured"].keys() >= {"n", "time_us", "interval_us", "gbps"}
    assert result["measured"]["n"] == 16384


@pytest.mark.parametrize(
    ("n", "nearest", "far"),
    [
        (511, 1024, True),
        (512, 1024, False),
        (1024, 1024, False),
        (2048, 1024, False),
        (2049, 1024, True),
        (4095, 1024, True),
        (4097, 16384, True),
        (8192, 16384, False),
        (2**33, 16384, True),
    ],
)
def test_nearest_size_is_by_ratio_and_a_far_one_is_warned_of(tuned, n, nearest, far):
    result = tuned.query(n)
    assert result["measured"]["n"] == nearest
    assert result["match"] == ("exact" if n == nearest else "nearest")
    assert ("factor of two" in tuned.stderr) == far


def test_top_lists_the_runners_up_in_order(tuned):
    top = tuned.query(1024, "--top", 2)["top"]
    assert [entry["config"]["block"] for entry in top] == [128, 64]
    assert not top[1]["tie"]
    assert top[1]["ratio"] == pytest.approx(0.9 / 0.8, rel=0.005)
    assert len(tuned.query(1024, "--top", 99)["top"]) == 4
    assert "block=64" in tuned.run("query", 1024, "--top", 2)
    assert "block=64" not in tuned.run("query", 1024)


def test_tune_f32_and_query_f16_gives_no_result(box):
    box.tune("--dtype", "f32")
    assert "tune --dtype f16" in box.error("query", N, "--dtype", "f16", status=3)
    box.error("query", N, "--dtype", "f32", "--cache", "warm", status=3)
    assert box.query(N, "--dtype", "Float")["dtype"] == "f32"


def test_changed_source_is_answered_as_stale(tuned):
    edit = edited_templates(tuned.folder / "edit", "struct Edited {};")
    result = tuned.query(1024, "--templates", edit)
    assert (result["stale"], result["config"]["block"]) == (True, 128)
    assert "stale" in tuned.stderr
    assert tuned.json("db", "list", "--templates", edit)["workloads"][0]["stale"] == 2


def test_models_with_nearly_the_same_name_never_share(two_models):
    assert blocks_by_gpu(two_models) == {SMALL: 128}
    two_models.script["gpus"].reverse()
    assert blocks_by_gpu(two_models) == {LARGE: 512}


@pytest.mark.parametrize("difference", [{"sm_count": 5}, {"bus_bits": 2048}, {"arch": 89}])
def test_models_with_the_same_name_but_other_hardware_never_share(box, difference):
    box.tune()
    box.script["gpus"][0] |= difference
    assert "--gpu" in box.error("query", N, status=3)
    box.error("export", status=3)


def test_gpu_flag_matches_whole_words_in_any_case(two_models):
    assert blocks_by_gpu(two_models, "--gpu", "z2") == {SMALL: 128, LARGE: 512}
    assert blocks_by_gpu(two_models, "--gpu", "80gb Z2") == {LARGE: 512}
    assert SMALL in two_models.error("query", N, "--gpu", "z", status=3)
    message = two_models.error("export", "--gpu", "z2")
    assert SMALL in message and LARGE in message
    assert LARGE in two_models.run("export", "--gpu", "z2 80gb")


def test_without_a_driver_every_model_answers(two_models):
    two_models.remove_driver()
    assert blocks_by_gpu(two_models) == {SMALL: 128, LARGE: 512}
    assert "--gpu" in two_models.error("export")
