"""The build, installed and moved. A test module that imports the fixtures runs that program."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["TEST_BINARY"]).parent


def run(*command, ok=True):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert (done.returncode == 0) == ok, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved tree")


@pytest.fixture(autouse=True)
def installed_program(prefix, monkeypatch):
    monkeypatch.setenv("TEST_BINARY", str(prefix / "bin/vectune"))
    monkeypatch.setenv("PATH", f"{prefix / 'bin'}:{os.environ['PATH']}")
