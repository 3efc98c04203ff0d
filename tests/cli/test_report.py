"""`vectune report`: its data, and the page as a browser draws it."""

import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import pytest
from jobs import DEFAULT, edited_templates
from sandbox import N

DATE = "2026-01-01T12:00:00.000Z"
AWKWARD = "a\"b' </script><img src=x> <!--<script> */ = &amp;\n@data\nz"
CHROMIUM = shutil.which("chromium")
needs_browser = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not installed")


def config(**changes):
    return ",".join(f"{name}={value}" for name, value in (DEFAULT | changes).items())


def timed(time_us, **changes):
    return [config(**changes), "ok", "", [time_us] * 4]


def standing(time_us, ratio, **changes):
    spread = 0 if ratio == 1 else 0.125
    times = [time_us, time_us - 0.5, time_us + 0.5]
    return [config(**changes), times, [ratio, ratio - spread, ratio + spread], 8]


def race(kind, trials=(), standings=(), **fields):
    usual = {"op": "add", "dtype": "f16", "cache": "cold", "n": N, "source": "old", "scope": ""}
    return usual | {"kind": kind, "trials": trials, "standings": standings, "warnings": []} | fields


def verdict(**fields):
    return race("verdict", standings=[standing(2, 1, block=512), standing(3, 1.5)], **fields)


def store(box, *races, gpu="Acme Z1"):
    """Imports the races as one run, on a GPU with a DRAM peak of 1000 GB/s."""
    run = gpu.encode().hex()[:16].ljust(16, "0")
    device = {"gpu": gpu, "arch": 80, "sm_count": 108, "bus_bits": 4000, "driver": "580"}
    device |= {"memory_bytes": 2**35, "l2_bytes": 2**20}
    device |= {"sm_clock_mhz": 1400, "memory_clock_mhz": 1000}
    tools = {"compiler": "NVRTC 13.0", "method": "events", "version": "0.1.0"}
    lines = [
        {"format": "vectune-dump", "version": 2},
        {"type": "run", "id": run, "date": DATE} | device | tools,
        *(
            {"type": "race", "run": run, "sequence": i, "date": DATE} | r
            for i, r in enumerate(races)
        ),
        {"type": "end", "runs": 1, "races": len(races)},
    ]
    box.run("db", "import", "-", stdin="".join(json.dumps(line) + "\n" for line in lines))


def report(box, *flags):
    return box.json("report", "--no-shipped", *flags)


def only_winner(data):
    (workload,) = data["workloads"]
    (result,) = workload["results"]
    (winner,) = result["winners"]
    return winner


def todays_source(box):
    box.tune()
    source = box.records("race")[0]["source"]
    shutil.rmtree(box.db.parent)
    return source


class Dom(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, dict(attrs))
        if tag in ("meta", "img"):
            self.tree.end(tag)

    def handle_endtag(self, tag):
        self.tree.end(tag)

    def handle_data(self, data):
        self.tree.data(data)


def drawn(box, *flags, address="", probe="", browser=()):
    """The report's document, once the browser has run its script."""
    page = box.folder / "report.html"
    assert box.run("report", "-o", page, *flags) == ""
    page.write_text(page.read_text() + probe)
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    # The browser's sandbox does not start as root, as in a container.
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--enable-logging=stderr"]
    profile = f"--user-data-dir={box.folder / 'browser'}"
    command = [CHROMIUM, *options, *browser, *offline, profile]
    command += ["--dump-dom", page.as_uri() + address]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    assert [line for line in done.stderr.splitlines() if ":CONSOLE" in line] == []
    dom = Dom()
    dom.feed(done.stdout)
    root = dom.tree.close()
    numbers = [value for node in root.find(".//main").iter() for value in node.attrib.values()]
    assert not re.search("NaN|Infinity|undefined", " ".join(numbers) + text(root.find(".//main")))
    return root


def text(node):
    return "".join(node.itertext())


def section(page, name):
    return page.find(f".//section[@id='{name}']")


def marked(node, kind):
    return [each for each in node.iter() if kind in each.get("class", "").split()]


def rows(node):
    return [[text(cell) for cell in row] for row in node.findall(".//tbody/tr")]


def test_a_winner_has_its_work_its_gain_and_its_devices_limits(box):
    store(box, verdict())
    data = report(box)
    winner = only_winner(data)
    assert (winner["bytes"], winner["footprint_bytes"], winner["flops"]) == (6 * N, 6 * N, N)
    assert winner["gain_over_default"] == {"value": 1.5, "low": 1.375, "high": 1.625}
    assert (winner["changes"], winner["parameters"]) == ("block=512", None)
    assert [(gpu["dram_peak_gbps"], gpu["l2_bytes"]) for gpu in data["gpus"]] == [(1000, 2**20)]


@needs_browser
def test_shapes_with_one_product_are_drawn_apart(box):
    shapes = [[N // 4, 4], [4, N // 4]]
    store(box, *(verdict(op="kernel k in my.cu", shape=shape) for shape in shapes))
    table = rows(section(drawn(box, "--no-shipped"), "winners"))
    assert [row[0] for row in table] == [f"{a} × {b}" for a, b in shapes]


def test_a_tuned_result_has_trials_and_goes_stale_with_its_template(box):
    box.tune(block=[128, 256])
    winner = only_winner(report(box))
    assert [parameter["name"] for parameter in winner["parameters"]] == ["block"]
    assert not winner["stale"]
    edited = edited_templates(box.folder / "edited", "constexpr int edit = 1;")
    assert only_winner(report(box, "--templates", edited))["stale"]


def test_effects_are_free_of_drift_between_races_and_of_other_sources(box):
    store(
        box,
        race("search", [timed(10), timed(5, block=512)]),
        race("search", [timed(30, block=64), timed(20)]),
        race("search", [timed(10), timed(1, block=128)], source="older"),
        verdict(),
    )
    (block,) = only_winner(report(box))["parameters"]
    ratios = [(each["value"], each["ratio"]) for each in block["values"]]
    assert ratios == [("512", 1), ("256", 2), ("64", 3)]


def test_failures_count_each_config_once_and_need_no_winner(box):
    crashes = [[config(block=32 * i), "crashed", "a trap", []] for i in range(1, 8)]
    wrong = [config(unroll=2), "wrong_output", "element 3", []]
    store(box, race("search", [*crashes, wrong, timed(1)]), race("search", crashes, n=2 * N))
    data = report(box)
    assert data["workloads"] == []
    counts = {each["cause"]: (each["configs"], len(each["examples"])) for each in data["failures"]}
    assert counts == {"crashed": (7, 5), "wrong_output": (1, 1)}


def test_the_database_is_not_overwritten(box):
    store(box, verdict())
    before = box.db.read_bytes()
    assert "is the database itself" in box.error("report", "-o", box.db)
    assert box.db.read_bytes() == before


def test_no_results_is_an_error_that_leaves_no_file(box):
    assert "no results yet" in box.error("report", "--no-shipped", "-o", "page.html", status=3)
    assert not (box.folder / "page.html").exists()


def test_the_page_on_standard_output_holds_the_data(box):
    store(box, verdict(op=AWKWARD), gpu=AWKWARD)
    page = box.run("report", "--no-shipped")
    embedded = re.search('type="application/json">(.*?)</script>', page, re.DOTALL)[1]
    assert {"version": 1} | json.loads(embedded) == report(box)


@needs_browser
def test_a_browser_draws_the_shipped_results(box):
    page = drawn(box, address="#op=add&dtype=f32&cache=warm")
    bandwidth = section(page, "bandwidth")
    assert [len(marked(bandwidth, kind)) for kind in ("point", "peak", "l2")] == [2 * 19, 2, 2]
    assert "DRAM peak 3,352" in text(bandwidth)
    assert "Warm arrays" in text(bandwidth)
    assert len(marked(section(page, "gain"), "interval")) == 2 * 19
    assert len(marked(section(page, "roofline"), "roof")) == 2
    assert len(rows(section(page, "comparison"))) == 2 * 19
    assert marked(page, "doubtful") == []
    for name in ("parameters", "failures"):
        assert "No trials for NVIDIA H100" in text(section(page, name))


# Headless chromium has no window as narrow as a phone, so the body is narrowed.
LOOKS = """<style>body { max-width: %dpx }</style><script type="module">
for (const each of document.querySelectorAll("details")) each.open = true;
const sticksOut = (node) => node.scrollWidth > node.clientWidth + 1;
const ink = (node) => getComputedStyle(node).color;
document.body.dataset.looks = JSON.stringify({
  clipped: [...document.querySelectorAll("body, section, .scroll, td")].filter(sticksOut).length,
  paper: getComputedStyle(document.body).backgroundColor,
  inks: [...new Set([...document.querySelectorAll("h2, td, .note, .key")].map(ink))],
});
</script>"""


def luminance(colour):
    channels = [((int(each) / 255 + 0.055) / 1.055) ** 2.4 for each in re.findall(r"\d+", colour)]
    return 0.2126 * channels[0] + 0.7152 * channels[1] + 0.0722 * channels[2]


@needs_browser
@pytest.mark.parametrize(("width", "dark"), [(360, True), (1100, False)])
def test_the_page_fits_its_screen_and_has_contrast(box, width, dark):
    options = [
        f"--window-size={width},800",
        f"--blink-settings=preferredColorScheme={int(not dark)}",
    ]
    page = drawn(box, probe=LOOKS % width, browser=options)
    looks = json.loads(page.find("body").get("data-looks"))
    assert looks["clipped"] == 0
    paper = luminance(looks["paper"])
    assert (paper < 0.1) == dark
    for ink in map(luminance, looks["inks"]):
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5


@needs_browser
def test_a_browser_draws_costs_effects_failures_and_staleness(box):
    today = todays_source(box)
    trials = [timed(2, block=512), timed(3), timed(4, load="cs"), timed(5, load="cg")]
    trials += [timed(20, block=128), [config(block=64), "crashed", "a trap", []]]
    store(box, race("search", trials, source=today), verdict(source=today), gpu="A")
    store(box, race("verdict", standings=[standing(4, 1)]), gpu="B")
    page = drawn(box, "--no-shipped")
    a = ["● 2¹²", "2.000 ± 0.500", "12.29", "+50.00% ± 12.50", "block=512"]
    b = ["■ 2¹²", "4.000 ± 0.500", "6.144", "not raced", "default stale"]
    assert rows(section(page, "comparison")) == [a, b]
    assert len(marked(section(page, "bandwidth"), "doubtful")) == 1
    assert "1 of 2 results stale" in text(section(page, "overview"))
    assert rows(section(page, "parameters")) == [["block", "50.0"], ["load", "(125)"]]
    assert re.search("Crashed: 1 config.*block=64.*a trap", text(section(page, "failures")))


@needs_browser
def test_names_stay_text_and_an_unknown_op_is_drawn_by_time(box):
    failure = [config(block=64), "compile_error", AWKWARD, []]
    store(box, race("search", [failure], op=AWKWARD), verdict(op=AWKWARD), gpu=AWKWARD)
    store(box, verdict(op=AWKWARD), gpu="B")
    page = drawn(box, "--no-shipped")
    assert (len(page.findall(".//script")), page.find(".//img")) == (2, None)
    assert text(page.find(".//select[@name='op']")) == AWKWARD
    assert AWKWARD in map(text, marked(section(page, "overview"), "key"))
    assert text(section(page, "failures").find(".//pre")) == AWKWARD
    assert text(section(page, "bandwidth")).startswith("Time")
    assert len(marked(section(page, "bandwidth"), "point")) == 2
    assert marked(page, "doubtful") == marked(page, "peak") == []
