"""The results that come with the program."""

import json

import pytest
from jobs import DTYPES, ROOT

MODELS = ["H100", "H200"]
BETWEEN_NEIGHBOURS = {"H100": ["f16", "bf16", "f32"], "H200": ["f16"]}
ROW_JOBS = {
    "norms": ["rmsnorm", "add_rmsnorm", "rmsnorm_fp8", "layernorm"],
    "softmax": ["softmax"],
    "activations": ["silu_mul", "silu_mul_fp8", "bias_gelu"],
}


@pytest.fixture(autouse=True)
def with_shipped(box):
    box.shipped = True


def shipped_for(box, model):
    return [entry for entry in box.json("db", "list")["workloads"] if model in entry["gpu"]]


def workload(entry):
    return entry["op"], entry["dtype"], entry["cache"]


def problems_of(box, *job):
    problems = box.json("tune", *job, "--dry-run")["problems"]
    return {(*workload(each), str(each.get("shape") or each["n"])) for each in problems}


@pytest.mark.parametrize("model", MODELS)
def test_they_hold_the_problems_of_the_jobs_and_no_others(box, model):
    jobs = sorted((ROOT / "configs").glob("*.toml"))
    wanted = {job.name: problems_of(box, job) for job in jobs}
    dtypes = ",".join(BETWEEN_NEIGHBOURS[model])
    wanted["more"] = problems_of(box, ROOT / "configs" / "neighbours.toml", "--dtype", dtypes)
    for job, ops in ROW_JOBS.items() if model == "H100" else []:
        for op in ops:
            wanted[op] = problems_of(box, ROOT / "configs" / "rows" / f"{job}.toml", "--op", op)
    held = {
        (*workload(entry), str(extents))
        for entry in shipped_for(box, model)
        for extents in entry.get("shapes") or entry["sizes"]
    }
    assert held
    assert {name: problems - held for name, problems in wanted.items() if problems - held} == {}
    assert held.difference(*wanted.values()) == set()


@pytest.mark.parametrize("model", MODELS)
def test_none_is_stale(box, model):
    for entry in shipped_for(box, model):
        assert (entry["local"], entry["shipped"], entry["stale"]) == (0, len(entry["sizes"]), 0)
    assert not box.query("1e7", "--gpu", model)["stale"]
    assert box.stderr == ""


@pytest.mark.parametrize("model", MODELS)
def test_every_size_of_the_add_and_every_shape_has_an_all_rounder(box, model):
    entries = shipped_for(box, model)
    counts = {workload(entry): entry["all_rounders"] for entry in entries}
    wanted = {("add", dtype, "cold"): 19 for dtype in BETWEEN_NEIGHBOURS[model]}
    on_rows = [entry for entry in entries if any(entry["op"] in ops for ops in ROW_JOBS.values())]
    wanted |= {workload(entry): len(entry["shapes"]) for entry in on_rows}
    assert {key: count for key, count in counts.items() if count} == wanted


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
    command = ["export", "--gpu", model.lower(), "--dtype", ",".join(DTYPES), "--cache", cache]
    header = box.run(*command)
    assert model in header and "shipped" in header
    assert all(f"vectune::add_{dtype}(" in header for dtype in DTYPES)
    assert len(box.run(*command, "--tolerance", "5%")) < len(header)
    assert "shipped" in box.error(*command, "--strict", status=3)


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
