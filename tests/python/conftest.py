"""Tests of the installed package with a real torch. `scripts/check-install.sh wheel` runs them."""

import json
import os
import sys
from pathlib import Path

import pytest
import torch

if not torch.cuda.is_available():
    sys.path.append(str(Path(__file__).parents[1] / "cli"))
    import without_gpu


@pytest.fixture(scope="session", autouse=True)
def folders(tmp_path_factory):
    os.environ.pop("VECTUNE_DB", None)
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("data"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    if not torch.cuda.is_available():
        os.environ["LD_LIBRARY_PATH"] = os.environ["TEST_STANDIN"]
        os.environ["STANDIN_SCRIPT"] = json.dumps({"gpus": [{"name": "Z1"}], "other_processes": 1})
        without_gpu.install(tmp_path_factory.mktemp("driver"))


@pytest.fixture(autouse=True)
def fresh():
    torch.manual_seed(1)
    torch.compiler.reset()
    torch.set_default_device("cuda" if torch.cuda.is_available() else None)
