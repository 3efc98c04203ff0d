"""Databases as other programs and older releases leave them."""

import sqlite3
from contextlib import closing

from jobs import ROOT

FIXTURES = ROOT / "tests" / "db" / "fixtures"


def execute(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
