"""The results that come with the program."""

import json
from collections import namedtuple

import pytest
from jobs import DTYPES, ROOT

Shipped = namedtuple("Shipped", "jobs stale")

# The jobs in configs/ that each model covers, and whether the kernel source has changed since.
# After scripts/record-shipped.sh, a model's line is Shipped("*.toml", stale=False).
MODELS = {
    "H100": Shipped("*.toml", stale=False),
    "H200": Shipped("shipped.toml", stale=True),
}


@pytest.fixture(autouse=True)
def with_shipped(box):
    box.shipped = True


def shipped_for(box, model):
    return [entry for entry in box.json("db", "list")["workloads"] if model in entry["gpu"]]


def workload(entry):
    return entry["op"], entry["dtype"], entry["cache"]


def problems_of(box, job):
    return {(*workload(each), each["n"]) for each in box.json("tune", job, "--dry-run")["problems"]}


@pytest.mark.parametrize("model", MODELS)
def test_they_hold_the_problems_of_the_jobs_and_no_others(box, model):
    jobs = sorted((ROOT / "configs").glob(MODELS[model].jobs))
    wanted = {job.name: problems_of(box, job) for job in jobs}
    held = {(*workload(entry), n) for entry in shipped_for(box, model) for n in entry["sizes"]}
    assert held
    assert {name: problems - held for name, problems in wanted.items() if problems - held} == {}
    assert held.difference(*wanted.values()) == set()


@pytest.mark.parametrize("model", MODELS)
def test_all_are_current_or_all_are_stale(box, model):
    for entry in shipped_for(box, model):
        count = len(entry["sizes"])
        stale = count if MODELS[model].stale else 0
        assert (entry["local"], entry["shipped"], entry["stale"]) == (0, count, stale), entry


@pytest.mark.parametrize("model", MODELS)
def test_query_says_whether_an_answer_is_stale(box, model):
    stale = MODELS[model].stale
    assert box.query("1e7", "--gpu", model)["stale"] == stale
    assert ("stale" in box.run("query", "1e7", "--gpu", model)) == stale
    assert f"{model} is stale" in box.stderr if stale else box.stderr == ""


def test_query_needs_no_driver(box):
    box.remove_driver()
    results = box.json("query", "1e7")["results"]
    assert all(any(model in result["gpu"] for result in results) for model in MODELS)
    assert {result["source"] for result in results} == {"shipped"}
    assert not box.db.exists()
    box.error("query", "1e7", "--no-shipped", status=3)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("cache", ["cold", "warm"])
def test_export_needs_no_driver_and_strict_refuses(box, model, cache):
    box.remove_driver()
    stale = MODELS[model].stale
    command = ["export", "--gpu", model.lower(), "--dtype", ",".join(DTYPES), "--cache", cache]
    header = box.run(*command)
    assert model in header and "shipped" in header
    assert all(f"vectune::add_{dtype}(" in header for dtype in DTYPES)
    # Stale times cannot vouch for a runner-up, so every winner stays.
    assert (len(box.run(*command, "--tolerance", "5%")) < len(header)) != stale
    assert ("stale" if stale else "shipped") in box.error(*command, "--strict", status=3)


def test_another_gpu_is_not_answered_from_them(box):
    assert "H100" in box.error("query", "1e7", status=3)


def test_own_results_win_at_equal_distance(box):
    shipped = shipped_for(box, "H100")[0]
    box.tune("--no-shipped", sizes="1024,4096")
    lines = [json.loads(line) for line in box.run("db", "dump", "--winners").splitlines()]
    for line in lines:
        if line.get("type") == "run":
            line |= {key: shipped[key] for key in ("gpu", "arch", "sm_count", "bus_bits")}
        if line.get("n") == 4096:
            line["n"] = 2**30
    box.db.unlink()
    box.run("db", "import", "-", stdin="".join(json.dumps(line) + "\n" for line in lines))

    sources = [box.query(n, "--gpu", "h100")["source"] for n in (1024, 2048, 2**29 - 1, 2**29)]
    assert sources == ["local", "shipped", "shipped", "local"]
