"""The search on a recorded space."""

import pytest


@pytest.fixture
def space(box):
    box.remove_driver()
    rows = ["vec,load,samples_us"]
    for vec in range(1, 41):
        for load, extra in (("nc", 0), ("cs", 5)):
            time_us = 20 + abs(vec - 16) + extra
            rows.append(f"{vec},{load},{time_us - 0.1} {time_us} {time_us + 0.1}")
    (box.folder / "space.csv").write_text("\n".join(rows) + "\n")
    return "space.csv"


def test_finds_the_best_row_within_its_limits(box, space):
    command = ["replay", space, "--candidates", 50, "--launches", 400, "--seed", 3]
    result = box.json(*command)
    assert result.keys() == {"version", "config", "candidates", "launches"}
    assert result["config"] == {"vec": 16, "load": "nc"}
    assert 0 < result["candidates"] <= 50
    assert result["candidates"] <= result["launches"] <= 400
    assert box.json(*command) == result
    assert box.run(*command).startswith("vec=16,load=nc\n")


def test_bad_input_is_named(box, space):
    limits = ["--candidates", 5, "--launches", 5]
    assert "--launches" in box.error("replay", space, *limits[:2])
    assert "missing.csv" in box.error("replay", "missing.csv", *limits)
    (box.folder / space).write_text("vec,time\n1,2\n")
    message = box.error("replay", space, *limits)
    assert space in message and "samples_us" in message
