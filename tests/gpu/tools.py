"""The programs that the tests run, and the GPU that they run on."""

import json
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
EXAMPLES = ROOT / "configs" / "examples"
VECTUNE = Path(os.environ.get("VECTUNE", ROOT / "build" / "vectune")).resolve()
NO_RESULT = 3
NO_GPU = 4


def run(*command, timeout=120, env=None):
    """A command that runs out of time gives status -9 and what it had printed."""
    words = [str(word) for word in command]
    try:
        return subprocess.run(words, capture_output=True, text=True, timeout=timeout, env=env)
    except subprocess.TimeoutExpired as late:
        printed = (late.stdout or b"").decode(errors="replace")
        return subprocess.CompletedProcess(words, -9, printed, f"stopped after {timeout} s")


def transcript(done):
    output = (done.stdout + done.stderr)[:4000]
    return f"{Path(done.args[0]).name} ended with status {done.returncode}:\n{output}"


def output_of(done):
    assert done.returncode == 0, transcript(done)
    return done.stdout


def gpu_arch():
    """90 for an sm_90 GPU, or None without a GPU."""
    done = run(VECTUNE, "devices", "--json")
    return None if done.returncode == NO_GPU else json.loads(output_of(done))["devices"][0]["arch"]


def on_job(command, job, db, *flags):
    """With a database of its own, and no shipped results."""
    return run(VECTUNE, command, job, *flags, "--db", db, "--no-shipped")


def trials_in(db):
    """Each one's config, status and detail."""
    records = map(json.loads, output_of(run(VECTUNE, "db", "dump", "--db", db)).splitlines())
    return [trial[:3] for record in records for trial in record.get("trials", [])]


def failures_in(db):
    return {config: (status, detail) for config, status, detail in trials_in(db) if status != "ok"}
