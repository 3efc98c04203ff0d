"""Runs clang-tidy on every unit of a build folder. Usage: tidy.py BUILD_FOLDER

A unit is what the build compiles at once, mostly a whole module, so library headers are read once
for all of its sources. What has passed is skipped until its command or a file it reads changes.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONFIG = ROOT / ".clang-tidy"
TIDY = ["clang-tidy", "--quiet", f"--config-file={CONFIG}"]
# The flags are g++'s. Library templates that are never instantiated are left unparsed, which saves
# two fifths of the time.
CLANG_FLAGS = ["-Wno-error", "-Wno-unknown-warning-option", "-fdelayed-template-parsing"]

# This check ignores included files, so each source that it could object to gets a run of its own.
MAIN_FILE_CHECK = "misc-unused-using-decls"
USING_DECLARATION = re.compile(r"\busing\s+(?!namespace\b)[\w\s,]*::[^;]*;")


@dataclass
class Check:
    name: str
    command: list[str]
    compilation: list[str]  # Of the same file, to learn what it reads.
    size: int


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, errors="replace")


def sources_of(unit: Path) -> list[Path]:
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(name) for name in re.findall(r'^#include "(.+)"', unit.read_text(), re.MULTILINE)]


def unpublished_files() -> set[Path]:
    """To compile every source alone would take longer than the whole build."""
    changed = run(["git", "diff", "-z", "--name-only", "origin/main", "--"]).stdout
    new = run(["git", "ls-files", "-z", "--others", "--exclude-standard"]).stdout
    return {ROOT / name for name in (changed + new).split("\0") if name}


def checks_of(unit: Path, command: str, unpublished: set[Path]) -> list[Check]:
    compiler, *words = shlex.split(command)
    flags = words[: words.index("-o")]
    sources = sources_of(unit)

    def tidy(name: str, file: Path, size: int, *options: str) -> Check:
        command = [*TIDY, *options, str(file), "--", *flags, *CLANG_FLAGS]
        return Check(name, command, [compiler, *flags, str(file)], size)

    size = sum(source.stat().st_size for source in sources)
    checks = [tidy(os.path.relpath(unit, ROOT), unit, size)]
    for source in sources if sources != [unit] else []:
        name = os.path.relpath(source, ROOT)
        if USING_DECLARATION.search(source.read_text()):
            checks.append(tidy(name, source, 0, f"--checks=-*,{MAIN_FILE_CHECK}"))
        elif source.resolve() in unpublished:
            # In its unit, a source can lean on what an earlier one includes or defines.
            compilation = [compiler, *flags, str(source)]
            checks.append(Check(f"{name} alone", [*compilation, "-fsyntax-only"], compilation, 0))
    return checks


@cache
def digest(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def key_of(check: Check, settings: str) -> str | None:
    """A hash of all that decides the result, or None if the compiler cannot list the files."""
    rule = run([*check.compilation, "-M"])
    if rule.returncode != 0:
        return None
    words = re.findall(r"(?:\\ |\S)+", rule.stdout.replace("\\\n", " "))
    files = [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words[1:]]
    text = json.dumps([settings, check.command, [(file, digest(file)) for file in files]])
    return hashlib.sha256(text.encode()).hexdigest()


def passes(check: Check, settings: str, stamps: Path) -> bool:
    stamp = stamps / hashlib.sha256(check.name.encode()).hexdigest()
    key = key_of(check, settings)
    if stamp.exists() and stamp.read_text() == key:
        return True
    done = run(check.command)
    if done.returncode != 0:
        print(f"In {check.name}:\n{done.stdout}{done.stderr}", flush=True)
    elif key is not None:
        stamp.write_text(key)
    return done.returncode == 0


def main(build: Path) -> int:
    unpublished = unpublished_files()
    checks = [
        check
        for entry in json.loads((build / "compile_commands.json").read_text())
        if Path(entry["file"]).resolve().parent != build / "embedded"
        for check in checks_of(Path(entry["file"]), entry["command"], unpublished)
    ]
    # Largest first, so that no core is left alone with a slow unit at the end.
    checks.sort(key=lambda check: -check.size)
    settings = run([*TIDY, "--version"]).stdout + CONFIG.read_text()
    stamps = build / "tidy-stamps"
    stamps.mkdir(exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda check: passes(check, settings, stamps), checks))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
