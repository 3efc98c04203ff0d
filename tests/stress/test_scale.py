"""How time and memory grow with the database."""

from databases import BLOCKS, multiplied, trial_count


def cost_of(box, *command):
    """CPU seconds, and the peak of memory in MiB."""
    usage = box.folder / "usage"
    box.wrapper = ["/usr/bin/time", "-o", usage, "-f", "%U %S %M"]
    box.run(*command)
    box.wrapper = []
    user, system, kib = map(float, usage.read_text().split())
    return user + system, kib / 1024


def test_ten_times_the_database_costs_about_ten_times_as_much(box):
    box.tune(sizes="256..4096", block=BLOCKS)
    costs = {}
    for copies in (200, 2000):
        source, target = box.folder / f"{copies}.db", box.folder / f"merged-{copies}.db"
        box.run("db", "import", multiplied(box, copies), "--db", source)
        print(f"\n{trial_count(source)} trials")
        for name, command in {
            "merge": ["db", "merge", source, "--db", target],
            "dump": ["db", "dump", "--db", source, "-o", "out"],
            "report": ["report", "--db", source, "-o", "out"],
        }.items():
            costs[name, copies] = cost_of(box, *command)
            print("{}: {:.2f} s, {:.0f} MiB".format(name, *costs[name, copies]))
    for name in ("merge", "dump", "report"):
        for small, large in zip(costs[name, 200], costs[name, 2000], strict=True):
            assert large < 14 * small, name
