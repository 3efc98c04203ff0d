"""The database file, and the db commands."""

import os
import pty
import termios

import pytest
from jobs import DEFAULT
from old_databases import FIXTURES, execute
from sandbox import GPU, PATIENCE_S, N


@pytest.fixture(scope="module")
def every_op(module_box):
    """A sandbox with an expression and both sums, and the flags that name each."""
    queries = [
        ["--expr", "y = k * tanh(x)", "--scalar", "k", "--fast-math"],
        ["--op", "sum_rows", "--rows", 3, "--layout", "interleaved", "--accumulate", "pairwise"],
        ["--op", "sum", "--dtype", "f32"],
    ]
    module_box.tune(*queries[0])
    module_box.tune(*queries[1])
    space = 'kernel = "single"\nvec_bytes = 16\nunroll = 1\nblock = 256\nload = "default"\n'
    (module_box.folder / "sum.toml").write_text("[space]\n" + space)
    module_box.run("tune", "sum.toml", "--sizes", N, *queries[2])
    return module_box, queries


def assert_refused_untouched(box, cause):
    before = box.db.read_bytes()
    for command in (
        ["tune", box.job(), "--sizes", N],
        ["query", N],
        ["export"],
        ["db", "list"],
        ["db", "dump"],
        ["db", "import", FIXTURES / "v1.jsonl"],
    ):
        message = box.error(*command)
        assert str(box.db) in message and cause in message
    assert box.db.read_bytes() == before
    assert list(box.db.parent.iterdir()) == [box.db]


@pytest.mark.parametrize("content", ["x", "Notes that matter.\n" * 100])
def test_file_that_is_no_database_is_refused_untouched(box, content):
    box.db.parent.mkdir(parents=True)
    box.db.write_text(content)
    assert_refused_untouched(box, "not a database")


def test_database_of_another_program_is_refused_untouched(box):
    execute(box.db, "CREATE TABLE notes (text)")
    assert_refused_untouched(box, "another program")


def test_database_from_a_newer_version_is_refused_untouched(box):
    box.tune()
    execute(box.db, "PRAGMA user_version = 999")
    assert_refused_untouched(box, "newer vectune")


def test_database_from_the_oldest_version_is_read_and_added_to(box):
    execute(box.db, (FIXTURES / "v1.sql").read_text())
    old = box.query(1024, "--gpu", "fixture a")
    # Its configs predate most parameters, which then take their defaults.
    assert (old["config"], old["stale"]) == (DEFAULT, True)
    assert "Fixture A" in box.run("export", "--gpu", "fixture a")
    box.tune()
    assert box.query()["gpu"] == GPU
    assert box.query(1024, "--gpu", "fixture a") == old


def test_reading_commands_never_create_the_database(box):
    box.error("query", N, status=3)
    box.error("export", status=3)
    box.error("db", "dump", status=3)
    box.run("export", "--config", "block=128")
    box.run("db", "list")
    box.run("devices")
    box.run("tune", "--dry-run")
    assert not (box.folder / "data").exists()


def test_flag_comes_before_variable_and_variable_before_the_xdg_folder(box):
    assert box.json("db", "list")["database"] == str(box.db)
    box.variables["VECTUNE_DB"] = "variable.db"
    box.tune("--db", "new folder/flag.db")
    box.error("query", N, status=3)
    box.tune()
    files = {str(path.relative_to(box.folder)) for path in box.folder.rglob("*.db")}
    assert files == {"new folder/flag.db", "variable.db"}


def test_run_records_driver_compiler_and_clocks(box):
    box.tune()
    (run,) = box.records("run")
    assert (run["gpu"], run["sm_clock_mhz"], run["memory_clock_mhz"]) == (GPU, 1500, 1000)
    assert "999.12.34" in run["driver"]
    assert run["compiler"].startswith("NVRTC 1")


def test_list_counts_what_is_tuned(box):
    box.tune(sizes="1024,4096")
    listed = box.json("db", "list")
    assert (listed["runs"], listed["trials"]) == (1, len(box.trials()))
    (entry,) = listed["workloads"]
    assert (entry["gpu"], entry["sizes"], entry["local"]) == (GPU, [1024, 4096], 2)
    assert "2^10..2^12" in box.run("db", "list")


def list_on_terminal(box, columns):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    assert box.start("db", "list", stdout=theirs).wait(PATIENCE_S) == 0
    text = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    return text.splitlines()


def test_list_fits_the_terminal_and_cuts_no_op_short(box):
    box.tune()
    box.tune("--expr", "y = " + " + ".join(f"tanh(x * {k})" for k in range(2, 9)))
    long = next(
        each["spelling"] for each in box.json("db", "list")["workloads"] if each["op"] != "add"
    )
    assert len(long) > 80
    for columns in (64, 80):
        lines = list_on_terminal(box, columns)[:-1]
        assert max(map(len, lines)) <= columns
        assert lines[0].startswith(GPU)
        assert lines[2].split()[:7] == ["add", "f16", "cold", "2^12", "1", "0", "0"]
        assert f"{long} f16 cold 2^12 1 0 0" in " ".join(" ".join(lines).split())
    assert list_on_terminal(box, 200)[3].startswith(f"{long}  f16")


def test_list_of_the_shipped_results_fits_80_columns(box):
    box.shipped = True
    assert max(map(len, box.run("db", "list").splitlines()[:-1])) <= 80


def test_dump_and_import_carry_everything_over_once(box):
    box.rule(block=128, fault="trap")
    box.tune(sizes="1024,4096", block=[128, 256, 512])
    box.run("db", "dump", "-o", "all.jsonl")
    first, second = (box.json("db", "import", "all.jsonl", "--db", "copy.db") for _ in range(2))
    assert (first["new_races"], second["new_races"]) == (len(box.records("race")), 0)
    assert box.run("db", "dump", "--db", "copy.db") == box.run("db", "dump")
    assert box.winner("--db", "copy.db", block=[128, 256, 512])["status"] == "already_tuned"


def test_dump_of_winners_answers_and_exports_alike(box):
    box.tune(sizes="1024,4096", block=[128, 256])
    winners = box.run("db", "dump", "--winners")
    assert len(winners) < len(box.run("db", "dump")) / 2
    box.run("db", "import", "-", "--db", "copy.db", stdin=winners)
    for command in (["query", N, "--top", 2], ["export", "--tolerance", "1%"]):
        assert box.run(*command, "--db", "copy.db") == box.run(*command)


@pytest.mark.parametrize("part", [[], ["--winners"]])
def test_dump_carries_every_kind_of_op_with_its_error(every_op, part):
    box, queries = every_op
    copy = ["--db", f"copy{len(part)}.db"]
    box.run("db", "import", "-", *copy, stdin=box.run("db", "dump", *part))
    answers = [box.query(N, *flags, *copy) for flags in queries]
    assert answers == [box.query(N, *flags) for flags in queries]
    fast, rows, _ = (answer["measured"] for answer in answers)
    assert min(fast["error"]["rms"], fast["error_without_fast_math"]["worst"]) > 0
    assert 0 < rows["error"]["rms"] < rows["error"]["worst"]
    for flags in queries:
        assert box.run("export", *flags, *copy) == box.run("export", *flags)


def test_truncated_dump_adds_nothing(box):
    lines = (FIXTURES / "v1.jsonl").read_text().splitlines(keepends=True)
    (box.folder / "cut.jsonl").write_text("".join(lines[:-1]))
    assert "cut.jsonl" in box.error("db", "import", "cut.jsonl")
    assert box.json("db", "list")["runs"] == 0


@pytest.mark.parametrize("command", [["export"], ["db", "dump"]])
def test_output_never_overwrites_the_database(box, command):
    box.tune()
    assert "the database itself" in box.error(*command, "-o", box.db)
    assert box.query()["n"] == N
