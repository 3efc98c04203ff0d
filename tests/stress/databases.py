"""Checks a database from outside, and makes large ones."""

import json
import sqlite3
from contextlib import closing

BLOCKS = [64, 128, 256, 512]


def trial_count(path):
    """Also checks the file."""
    if not path.exists():
        return 0
    with closing(sqlite3.connect(path, timeout=60)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'trials'").fetchall():
            return 0
        return database.execute("SELECT count(*) FROM trials").fetchone()[0]


def multiplied(box, copies):
    """A dump with so many copies of each of the database's runs."""
    header, *records, _ = map(json.loads, box.run("db", "dump").splitlines())
    lines = [header]
    for kind, key in (("run", "id"), ("race", "run")):
        for copy in range(copies):
            chosen = (each for each in records if each["type"] == kind)
            lines += [each | {key: f"{copy:04x}{each[key][4:]}"} for each in chosen]
    counts = {
        f"{kind}s": sum(each.get("type") == kind for each in lines) for kind in ("run", "race")
    }
    path = box.folder / f"{copies}.jsonl"
    path.write_text(
        "".join(json.dumps(each) + "\n" for each in [*lines, {"type": "end", **counts}])
    )
    return path
