"""The report's page of one workload, as a browser draws it."""

import json
import re

import pytest
from reports import (
    AWKWARD,
    config,
    drawn,
    headings,
    marked,
    needs_browser,
    race,
    rows,
    section,
    standing,
    store,
    store_rivals,
    text,
    timed,
    todays_source,
    verdict,
)
from sandbox import N

pytestmark = needs_browser
OWN = "kernel k in my.cu"


def plot(page, name, kind):
    (found,) = marked(section(page, name), kind)
    return found


def curves(node):
    """Of each line, the names of the points that follow it."""
    found = []
    for each in node.find("svg"):
        if "curve" in each.get("class", ""):
            found.append((each.get("d").count("L") + 1, []))
        elif each.get("data-tip") and found and len(found[-1][1]) < found[-1][0]:
            found[-1][1].append(each.get("data-tip").splitlines()[0])
    return [names for _, names in found]


def test_a_browser_draws_the_shipped_results(box):
    page = drawn(box, address="#op=add&dtype=f32&cache=warm")
    bandwidth = plot(page, "gpus", "bandwidth")
    assert [len(marked(bandwidth, kind)) for kind in ("point", "peak", "l2")] == [2 * 19, 2, 2]
    assert "DRAM peak 3,352" in text(bandwidth)
    assert "Warm arrays" in text(section(page, "gpus"))
    assert len(marked(plot(page, "gpus", "gain"), "interval")) == 2 * 19
    assert len(marked(plot(page, "states", "gain"), "point")) == 5 * 19
    assert len(rows(section(page, "all-rounders"))) == 19
    assert len(marked(section(page, "roofline"), "roof")) == 2
    assert len(rows(section(page, "comparison"))) == 2 * 19
    assert marked(page, "doubtful") == []
    for name in ("parameters", "failures"):
        assert "No trials for NVIDIA H100" in text(section(page, name))


def test_the_states_of_the_chosen_gpu_stand_side_by_side(box):
    today = {"source": todays_source(box)}
    store(box, verdict(9, **today), gpu="A")
    cold = [verdict(2, 1.5, **today), verdict(30, 1.1, n=2 * N, **today)]
    store(box, *cold, verdict(1, 2, cache="warm"), verdict(3, 1.25, cache="fed", **today), gpu="B")
    page = drawn(box, "--no-shipped", address="#op=add&gpu=B")
    states = section(page, "states")
    assert headings(states) == ["Size", "cold", "fed", "warm"]
    assert rows(states) == [
        ["2¹²", "2.000 +50.0%", "3.000 +25.0%", "1.000 +100.0% stale"],
        ["2¹³", "30.00 tie", "", ""],
    ]
    assert curves(plot(page, "states", "gain")) == [["cold at 2¹²", "cold at 2¹³"]]


def shaped(rows, cols, time_us=2, op=OWN, **fields):
    return verdict(time_us, op=op, n=rows * cols, shape=[rows, cols], **fields)


def test_no_line_joins_two_widths(box):
    store(box, shaped(4, 256, 2), shaped(64, 256, 3), shaped(4, 4096, 4), shaped(16, 4096, 5))
    store(box, shaped(4, 256), shaped(64, 256), shaped(4, 4096), gpu="B")
    page = drawn(box, "--no-shipped", address="#cache=cold&shapes=N × 256")
    assert curves(plot(page, "shapes", "time")) == [
        ["N × 256 at 4 × 256", "N × 256 at 64 × 256"],
        ["N × 4096 at 4 × 4096", "N × 4096 at 16 × 4096"],
    ]
    assert headings(section(page, "shapes")) == ["N", "N × 256", "N × 4096"]
    table = [["4", "2.000", "4.000"], ["16", "", "5.000"], ["64", "3.000", ""]]
    assert rows(section(page, "shapes")) == table
    by_gpu = [[f"{gpu} at 4 × 256", f"{gpu} at 64 × 256"] for gpu in ("Acme Z1", "B")]
    assert curves(plot(page, "gpus", "time")) == by_gpu
    sizes = [row[0] for row in rows(section(page, "winners"))]
    assert sizes[:4] == ["4 × 256", "64 × 256", "4 × 4096", "16 × 4096"]


def test_a_sweep_of_widths_is_drawn_along_the_columns(box):
    key = "c[row, col] = rsqrt(mean(a * a) + s1) * a * b[col]"
    store(box, *(shaped(16, cols, op=key, dtype="f32") for cols in (256, 512, 1024)))
    page = drawn(box, "--no-shipped", address="#op=rmsnorm&dtype=f32")
    chart = plot(page, "gpus", "bandwidth")
    assert curves(chart) == [[f"Acme Z1 at 16 × {cols}" for cols in (256, 512, 1024)]]
    assert chart.find("svg").get("aria-label").endswith("against cols")
    assert text(section(page, "gpus").find("form")) == "16 × cols"


@pytest.mark.parametrize(
    ("pair", "costs"),
    [
        ("AB", ["+50.00% ± 12.50", "failed", "–", "–"]),
        ("CB", ["+100.00% ± 12.50", "cannot run"]),
        ("DE", ["same config", "not raced"]),
    ],
)
def test_any_two_gpus_are_compared(box, pair, costs):
    store_rivals(box)
    page = drawn(box, "--no-shipped", address="#op=add&gpu={}&against={}".format(*pair))
    assert [row[3] or "–" for row in rows(section(page, "comparison"))] == costs


PICK = """<script type="module">
const select = document.querySelector("#about select");
select.selectedIndex = 12;
select.onchange();
dispatchEvent(new Event("hashchange"));
</script>"""


def test_of_many_gpus_the_chosen_one_is_among_those_drawn(box):
    names = list("ABCDEFGHIJKLM")
    for name in names:
        store(box, verdict(), gpu=name)
    about = section(drawn(box, "--no-shipped", address="#op=add", probe=PICK), "about")
    assert [text(each) for each in marked(about, "key")] == names[1:]
    assert "12 of 13 GPUs" in text(about)


# Headless chromium has no window as narrow as a phone, so the body is narrowed.
LOOKS = """<style>body { max-width: %dpx }</style><script type="module">
for (const each of document.querySelectorAll("details")) each.open = true;
for (const each of document.querySelectorAll("button")) each.click();
const sticksOut = (node) => node.scrollWidth > node.clientWidth + 1;
const ink = (node) => getComputedStyle(node).color;
document.body.dataset.looks = JSON.stringify({
  clipped: [...document.querySelectorAll("body, section, .scroll, td")].filter(sticksOut).length,
  paper: getComputedStyle(document.body).backgroundColor,
  inks: [...new Set([...document.querySelectorAll("h2, td, .note, .key, a")].map(ink))],
});
</script>"""


def luminance(colour):
    channels = [((int(each) / 255 + 0.055) / 1.055) ** 2.4 for each in re.findall(r"\d+", colour)]
    return 0.2126 * channels[0] + 0.7152 * channels[1] + 0.0722 * channels[2]


@pytest.mark.parametrize("address", ["", "#op=add"])
@pytest.mark.parametrize(("width", "dark"), [(360, True), (1100, False)])
def test_the_page_fits_its_screen_and_has_contrast(box, width, dark, address):
    options = [
        f"--window-size={width},800",
        f"--blink-settings=preferredColorScheme={int(not dark)}",
    ]
    page = drawn(box, address=address, probe=LOOKS % width, browser=options)
    looks = json.loads(page.find("body").get("data-looks"))
    assert looks["clipped"] == 0
    paper = luminance(looks["paper"])
    assert (paper < 0.1) == dark
    for ink in map(luminance, looks["inks"]):
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5


def test_a_browser_draws_costs_effects_failures_and_staleness(box):
    today = todays_source(box)
    trials = [timed(2, block=512), timed(3), timed(4, load="cs"), timed(5, load="cg")]
    trials += [timed(20, block=128), [config(block=64), "crashed", "a trap", []]]
    store(box, race("search", trials, source=today), verdict(source=today), gpu="A")
    store(box, race("verdict", standings=[standing(4, 1)]), gpu="B")
    page = drawn(box, "--no-shipped", address="#cache=cold")
    a = ["● 2¹²", "2.000 ± 0.500", "12.29", "+50.00% ± 12.50", "block=512"]
    b = ["■ 2¹²", "4.000 ± 0.500", "6.144", "not raced", "default stale"]
    assert rows(section(page, "comparison")) == [a, b]
    assert len(marked(plot(page, "gpus", "bandwidth"), "doubtful")) == 1
    assert "1 of 2 results stale" in text(section(page, "about"))
    assert rows(section(page, "parameters")) == [["block", "50.0"], ["load", "(125)"]]
    assert re.search("Crashed: 1 config.*block=64.*a trap", text(section(page, "failures")))


def test_names_stay_text_and_an_unknown_op_is_drawn_by_time(box):
    failure = [config(block=64), "compile_error", AWKWARD, []]
    store(box, race("search", [failure], op=AWKWARD), verdict(op=AWKWARD), gpu=AWKWARD)
    store(box, verdict(op=AWKWARD), gpu="B")
    page = drawn(box, "--no-shipped", address="#cache=cold")
    assert (len(page.findall(".//script")), page.find(".//img")) == (2, None)
    assert text(page.find(".//select[@name='op']")) == AWKWARD
    assert AWKWARD in map(text, marked(section(page, "about"), "key"))
    assert text(section(page, "failures").find(".//pre")) == AWKWARD
    assert len(marked(plot(page, "gpus", "time"), "point")) == 2
    assert marked(page, "doubtful") == marked(page, "peak") == []
