"""`db delete`."""

import os
import pty
import shutil

import pytest
from jobs import edited_templates
from old_databases import FIXTURES, execute
from sandbox import GPU, PATIENCE_S, N, wait_until

OTHER = "Acme Z2"
EXPRESSION = "out = u * silu(g)"
SHOWN = "c = silu(a) * b"
ADD, ADD_F32, ADD_WARM, SILU, OTHER_ADD = EVERYTHING = [
    (GPU, "add", "f16", "cold"),
    (GPU, "add", "f32", "cold"),
    (GPU, "add", "f16", "warm"),
    (GPU, SHOWN, "f16", "cold"),
    (OTHER, "add", "f16", "cold"),
]
OWN_SOURCE = """__global__ void twice(const float* a, float* b, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) b[i] = a[i] + a[i];
}
"""
OWN_JOB = """source = "my.cu"
kernel = "twice"
sizes = 4096
cache = "cold"
check = "b = a + a"
arguments = [{name = "a", in = "n"}, {name = "b", out = "n"}, {name = "n", value = "n"}]
block = "threads"
grid = "cdiv(n, threads)"
[space]
threads = [256, 128]
"""


@pytest.fixture(scope="module")
def original(module_box):
    module_box.tune("--dtype", "f16,f32")
    module_box.tune(cache="warm")
    module_box.tune("--expr", EXPRESSION)
    module_box.script["gpus"] = [{"name": OTHER}]
    module_box.tune()
    return module_box.db


@pytest.fixture
def full(box, original):
    box.db.parent.mkdir(parents=True)
    shutil.copy(original, box.db)
    return box


def workloads(document):
    return {(w["gpu"], w["op"], w["dtype"], w["cache"]) for w in document["workloads"]}


def listed(box):
    return workloads(box.json("db", "list"))


def delete(box, *filters):
    return box.json("db", "delete", *filters, "--yes")


def run_ids(box):
    return [run["id"] for run in box.json("db", "list", "--runs")["by_run"]]


@pytest.mark.parametrize(
    ("filters", "gone"),
    [
        (["--gpu", "z2"], {OTHER_ADD}),
        (["--op", "add"], {ADD, ADD_F32, ADD_WARM, OTHER_ADD}),
        (["--expr", "y = silu(p) * q"], {SILU}),
        (["--op", SHOWN], {SILU}),
        (["--dtype", "float"], {ADD_F32}),
        (["--cache", "warm"], {ADD_WARM}),
        (["--gpu", "z1", "--op", "add", "--dtype", "f16"], {ADD, ADD_WARM}),
    ],
)
def test_what_matches_every_filter_goes_and_is_counted(full, filters, gone):
    def counts():
        return [len(full.records("run")), len(full.records("race")), len(full.trials())]

    before = counts()
    answer = delete(full, *filters)
    assert (answer["deleted"], workloads(answer)) == (True, gone)
    assert listed(full) == set(EVERYTHING) - gone
    assert [answer[key] for key in ("runs", "races", "trials")] == [
        a - b for a, b in zip(before, counts(), strict=True)
    ]


def test_a_job_stands_for_its_op_dtype_and_state(full):
    assert workloads(delete(full, full.job())) == {ADD, OTHER_ADD}


@pytest.mark.parametrize(
    ("filters", "status", "words"),
    [
        ([], 2, "say what to delete"),
        (["--fast-math"], 2, "--op or --expr"),
        (["--gpu", "acme"], 2, "several GPUs"),
        (["--gpu", ""], 2, "empty"),
        (["--run", ""], 2, "empty"),
        (["--op", "add' OR 1 --"], 2, "unknown op"),
        (["--gpu", "z3"], 3, "no results for a GPU"),
        (["--run", "%"], 3, "db list --runs"),
        (["--gpu", "z2", "--dtype", "f32"], 3, "nothing was deleted"),
    ],
)
def test_a_refusal_changes_nothing(full, original, filters, status, words):
    assert words in full.error("db", "delete", *filters, "--yes", status=status)
    assert full.db.read_bytes() == original.read_bytes()


def test_without_a_terminal_it_shows_and_needs_yes(full, original):
    full.run("db", "delete", "--gpu", "z2", status=2, stdin="y\n")
    assert OTHER in full.stderr and "add --yes" in full.stderr
    shown = full.run("db", "delete", "--gpu", "z2", "--dry-run", "--yes")
    assert shown.splitlines()[2].split()[:4] == ["add", "f16", "cold", "2^12"]
    assert "would delete 1 whole run, " in shown
    assert full.json("db", "delete", "--gpu", "z2", "--dry-run")["deleted"] is False
    assert full.db.read_bytes() == original.read_bytes()


def answer_question(box, filters, answer, meanwhile=lambda: None):
    """Returns what was shown before the answer, and the exit status."""
    ours, theirs = pty.openpty()
    process = box.start("db", "delete", *filters, stdin=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    while b"[y/N]" not in shown:
        shown += os.read(ours, 4096)
    meanwhile()
    os.write(ours, answer.encode())
    status = process.wait(PATIENCE_S)
    os.close(ours)
    return shown.decode(), status


@pytest.mark.parametrize(
    ("answer", "status"), [("y\n", 0), ("Yes\n", 0), ("\n", 1), ("no\n", 1), ("\x04", 1)]
)
def test_on_a_terminal_it_shows_and_asks(full, answer, status):
    shown, ended = answer_question(full, ["--gpu", "z2"], answer)
    assert OTHER in shown and GPU not in shown
    assert (ended, OTHER_ADD in listed(full)) == (status, status != 0)


def test_only_what_was_shown_goes(full):
    answer_question(
        full, ["--dtype", "f32"], "y\n", lambda: full.tune("--dtype", "f32", sizes=1024)
    )
    assert [w["sizes"] for w in full.json("db", "list")["workloads"] if w["dtype"] == "f32"] == [
        [1024]
    ]


def test_a_failure_half_way_deletes_nothing(full):
    execute(
        full.db, "CREATE TRIGGER last BEFORE DELETE ON gpus BEGIN SELECT RAISE(FAIL, 'no'); END"
    )
    before = full.run("db", "dump")
    full.error("db", "delete", "--gpu", "z2", "--yes", status=1)
    assert full.run("db", "dump") == before


def test_shipped_results_stay_and_no_database_is_made(box):
    assert "shipped results cannot be deleted" in box.error(
        "db", "delete", "--gpu", "h100", "--yes", status=3
    )
    assert not box.db.exists()


def test_the_rest_dumps_and_merges_and_a_merge_brings_results_back(full, original):
    before = full.run("db", "dump")
    delete(full, "--op", "add", "--dtype", "f16")
    rest = full.run("db", "dump")
    full.run("db", "import", "-", "--db", "imported.db", stdin=rest)
    full.run("db", "merge", full.db, "--db", "merged.db")
    assert [full.run("db", "dump", "--db", db) for db in ("imported.db", "merged.db")] == [rest] * 2
    full.run("db", "merge", original)
    assert full.run("db", "dump") == before


def test_a_deleted_problem_is_tuned_again(full):
    delete(full, "--dtype", "f32")
    results = full.tune("--dtype", "f16,f32")["results"]
    assert [each["status"] for each in results] == ["already_tuned", "tuned"]


def test_deleting_a_run_brings_the_earlier_winner_back(box):
    box.rule(block=128, factor=0.5)
    box.tune(block=[64, 128])
    before = box.run("db", "dump")
    box.script["rules"] = [{"block": 64, "factor": 0.5}]
    assert box.winner("--force", block=[64, 128])["config"]["block"] == 64
    first, second = run_ids(box)
    assert second in box.run("db", "list", "--runs").splitlines()[3]
    delete(box, "--run", second[:10])
    assert (run_ids(box), box.query()["config"]["block"]) == ([first], 128)
    assert box.run("db", "dump") == before


def test_the_start_of_several_ids_is_refused(box):
    dump = (FIXTURES / "v4.jsonl").read_text().splitlines()
    box.run("db", "import", FIXTURES / "v4.jsonl")
    name = run_ids(box)[0]
    runs = [next(line for line in dump if name in line).replace(name, new) for new in ("zb", "zbc")]
    box.run(
        "db", "import", "-", stdin="\n".join([dump[0], *runs, '{"type":"end","runs":2,"races":0}'])
    )
    assert "2 runs" in box.error("db", "delete", "--run", "z", "--yes")
    assert delete(box, "--run", "zb")["runs"] == 1
    assert {"zb", "zbc"} & set(run_ids(box)) == {"zbc"}


def test_an_all_rounder_goes_whole_and_is_chosen_again(box):
    box.tune(cache=None)
    delete(box, "--cache", "fed")
    assert "all-rounders go whole" in box.stderr
    assert "all_round" not in {race["kind"] for race in box.records("race")}
    assert box.query()["states"] is None
    assert box.winner(cache=None)["status"] == "already_tuned"
    assert len(box.query()["states"]) == 4


def test_stale_results_go_and_current_ones_stay(box):
    edit = ["--templates", edited_templates(box.folder / "edit", "struct Edited {};")]
    box.tune(*edit, sizes="1024,4096")
    box.tune()
    current = run_ids(box)[1]
    kept = [race for race in box.records("race") if race["run"] == current]
    assert delete(box, "--stale")["workloads"][0]["shapes"] == [[1024], [N]]
    assert box.records("race") == kept
    assert delete(box, "--stale")["deleted"] is False


def test_own_kernels_are_judged_by_their_job_or_named_as_listed(box):
    source, job = box.folder / "my.cu", box.folder / "my.toml"
    source.write_text(OWN_SOURCE)
    job.write_text(OWN_JOB)
    box.rule(block=128, factor=0.5)
    box.run("tune", job)
    assert delete(box, job, "--stale")["deleted"] is False
    job.write_text('constraints = ["threads > 128"]\n' + OWN_JOB)
    assert delete(box, job, "--stale")["runs"] == 1

    box.run("tune", job)
    source.write_text(OWN_SOURCE.replace("i < n", "n > i"))
    assert delete(box, "--stale")["deleted"] is False
    assert "name its job" in box.stderr
    assert box.json("db", "delete", job, "--stale", "--dry-run")["runs"] == 1
    job.unlink()
    assert delete(box, "--op", "kernel twice in my.cu")["runs"] == 1
    assert listed(box) == set()


def test_an_older_database_is_migrated_only_to_delete(box):
    execute(box.db, (FIXTURES / "v1.sql").read_text())
    before = box.db.read_bytes()
    box.run("db", "delete", "--gpu", "fixture a", "--dry-run")
    assert box.db.read_bytes() == before
    others = [run for run in box.records("run") if run["gpu"] != "Fixture A"]
    delete(box, "--gpu", "fixture a")
    assert box.records("run") == others


def test_a_running_tune_outlives_the_deletion_of_its_run(box):
    box.rule(block=128, n=N, fault="hang")
    job = box.job(block=[128, 256])
    tuning = box.start("tune", job, "--sizes", f"1024,{N}", "--timeout", "2s")
    wait_until(lambda: ["hang"] in box.calls())
    assert delete(box, "--gpu", "z1")["runs"] == 1
    errors = tuning.communicate(timeout=PATIENCE_S)[1]
    assert tuning.returncode == 0, errors
