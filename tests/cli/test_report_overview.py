"""The overview that the report opens with, as a browser draws it."""

from urllib.parse import parse_qs

from reports import (
    AWKWARD,
    config,
    drawn,
    headings,
    needs_browser,
    race,
    rows,
    section,
    store,
    text,
    todays_source,
    verdict,
)
from sandbox import N

pytestmark = needs_browser


def overview(box):
    return section(drawn(box, "--no-shipped"), "overview")


def test_a_gain_is_a_geometric_mean_within_one_state(box):
    today = {"source": todays_source(box)}
    cold = [verdict(2, 1.25, **today), verdict(8, 3.2, n=2**20, **today)]
    others = [verdict(1, 1.1, cache="warm", n=2**20, **today)]
    for state, gain in {"cold": 1, "clean": 1, "stream": 2, "fed": 8}.items():
        others.append(verdict(4, gain, kind="all_round", cache=state, **today))
    store(box, *cold, *others, verdict(4, 1.5, cache="warm", n=2**20, dtype="f32"))
    page = overview(box)
    assert headings(page)[2:5] == ["all-rounder", "cold", "warm"]
    # 6 x 2^20 bytes in 8 us are 786 GB/s, and 12 x 2^20 in 4 us are 3146.
    assert rows(page) == [
        ["add f16", "2", "+100.0% 1 of 2", "+100.0%", "tie 1 of 2", "78.6% cold, 2²⁰", ""],
        ["add f32", "1", "", "", "+50.0%", "(L2) 314.6% warm, 2²⁰", "1 stale"],
    ]
    _, _, _, cold, warm, *_ = page.find(".//tbody/tr")
    assert cold.get("data-tip").splitlines() == [
        "cold, over 2 sizes: +100.00% ± 10.77",
        "least +25.00% ± 12.50 at 2¹²",
        "most +220.00% ± 12.50 at 2²⁰",
    ]
    link = parse_qs(warm.find("a").get("href")[1:])
    assert link == {"op": ["add"], "dtype": ["f16"], "cache": ["warm"], "gpu": ["Acme Z1"]}


def test_a_winner_that_has_failed_is_named_and_counts_in_no_figure(box):
    today = {"source": todays_source(box)}
    wrong = race("search", [[config(block=512), "wrong_output", "", []]], n=2**20, **today)
    later = wrong | {"date": "2026-01-02T12:00:00.000Z"}
    hot = verdict(2, 1.5, warnings=["it was throttled"], **today)
    store(box, hot, verdict(8, 9, n=2**20, **today), later)
    troubles = "1 failed since, 1 with a warning, 1 failed config"
    page = overview(box)
    assert rows(page) == [["add f16", "2", "+50.0% 1 of 2", "1.2% cold, 2¹²", troubles]]
    assert text(page.find(".//summary")) == f"Acme Z1 sm_80, 2 results, local. {troubles}"


def test_ops_with_no_winner_or_no_job_have_a_row_but_no_figures(box):
    crash = race("search", [[config(), "crashed", "a trap", []]], n=N)
    store(box, crash, verdict(op=AWKWARD))
    page = drawn(box, "--no-shipped")
    assert rows(section(page, "overview")) == [
        [f"{AWKWARD} f16", "1", "–", "", "job not stored"],
        ["add f16", "0", "", "", "1 failed config no winner"],
    ]
    assert (len(page.findall(".//script")), page.find(".//img")) == (2, None)
    assert "Crashed: 1 config" in text(section(page, "failures"))


def test_ones_own_gpu_comes_before_the_shipped_ones(box):
    store(box, verdict(), gpu="Zeta")
    tables = section(drawn(box), "overview").findall("details")
    names = [text(each.find("summary/b")) for each in tables]
    assert names == ["Zeta", "NVIDIA H100 80GB HBM3", "NVIDIA H200"]
    for table in tables[1:]:
        folded = sum("hidden" in row.attrib for row in table.iter("tr"))
        assert len(rows(table)) - folded == 8
        assert text(table.find("button")) == f"Show {folded} more shipped ops"
