"""Made-up results for the report, and its page as a browser draws it."""

import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import pytest
from jobs import DEFAULT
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


def verdict(time_us=2, gain=1.5, kind="verdict", **fields):
    standings = [standing(time_us, 1, block=512), standing(time_us * gain, gain)]
    return race(kind, standings=standings, **fields)


def store(box, *races, gpu="Acme Z1", arch=80):
    """Imports the races as one run, on a GPU with a DRAM peak of 1000 GB/s."""
    run = gpu.encode().hex()[:16].ljust(16, "0")
    device = {"gpu": gpu, "arch": arch, "sm_count": 108, "bus_bits": 4000, "driver": "580"}
    device |= {"memory_bytes": 2**35, "l2_bytes": 2**20}
    device |= {"sm_clock_mhz": 1400, "memory_clock_mhz": 1000}
    tools = {"compiler": "NVRTC 13.0", "method": "events", "version": "0.1.0"}
    lines = [
        {"format": "vectune-dump", "version": 3},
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


def todays_source(box):
    box.tune()
    source = box.records("race")[0]["source"]
    shutil.rmtree(box.db.parent)
    return source


def store_rivals(box):
    """Five GPUs, whose winners meet in every way that a comparison tells apart."""
    source = {"source": todays_source(box)}
    store(box, verdict(**source), verdict(n=2 * N, **source), gpu="A")
    crash = race("search", [[config(block=512), "crashed", "a trap", []]], **source)
    store(box, crash, race("verdict", standings=[standing(4, 1)], **source), gpu="B")
    bulk = race("verdict", standings=[standing(1, 1, kernel="bulk")], **source)
    cross = bulk | {"kind": "cross", "standings": [*bulk["standings"], standing(2, 2)]}
    store(box, bulk, cross, gpu="C", arch=90)
    store(box, verdict(**source), gpu="D")
    store(box, verdict(), gpu="E")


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
    return [[text(cell).strip() for cell in row] for row in node.findall(".//tbody/tr")]


def headings(node):
    return [text(cell) for cell in node.findall(".//thead/tr")[-1]]
