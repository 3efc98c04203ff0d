"""Many processes on one database."""

from databases import BLOCKS, trial_count


def test_eight_writers_and_a_reader(box):
    job = box.job(block=BLOCKS)
    box.tune(sizes=64, block=BLOCKS)
    writers = [box.start("tune", job, "--sizes", f"{256 + i},{1024 + i}") for i in range(8)]
    while any(writer.poll() is None for writer in writers):
        assert box.query(64)["match"] == "exact"
    assert [writer.returncode for writer in writers] == [0] * 8
    assert len(box.json("db", "list")["workloads"][0]["sizes"]) == 17
    assert trial_count(box.db) > 0
