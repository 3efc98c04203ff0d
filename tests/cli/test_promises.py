"""What was written against a release keeps working, and stored results stay reachable.

fixtures/released/ records what releases gave. Add to it, but never change or remove an entry.
"""

import ast
import json
import re
import shlex
from itertools import product
from pathlib import Path

import pytest
import tomllib
from jobs import edited_templates
from sandbox import PATIENCE_S

RELEASED = Path(__file__).parent / "fixtures" / "released"
NO_RESULT, NO_GPU = 3, 4


def released(name):
    return tomllib.loads((RELEASED / f"{name}.toml").read_text())


def write_files(box):
    for name, text in released("files").items():
        (box.folder / name).write_text(text)


@pytest.fixture(scope="module")
def user(module_box):
    """Two GPUs with results and a failed config, so that every part of the JSON is there."""
    write_files(module_box)
    module_box.script["gpus"] = [{"name": "Acme Z1"}, {"name": "Acme Z2"}]
    module_box.rule(block=512, factor=0.8)
    module_box.rule(block=128, fault="zeros")
    job = module_box.job(block=[128, 256, 512])
    (module_box.folder / "small.toml").write_text(job.read_text())
    for device in (0, 1):
        module_box.run("tune", job, "--sizes", "1024,2048", "--device", device)
    module_box.run("db", "dump", "-o", "results.jsonl")
    module_box.run("db", "import", "results.jsonl", "--db", "other.db")
    return module_box


@pytest.fixture
def no_gpu(box):
    write_files(box)
    box.remove_driver()
    return box


@pytest.mark.parametrize("line", released("commands")["accepted"])
def test_a_command_line_is_still_accepted(no_gpu, line):
    edited_templates(no_gpu.folder / "mine", "")
    process = no_gpu.start(*shlex.split(line))
    _, stderr = process.communicate(timeout=PATIENCE_S)
    assert process.returncode in (0, NO_RESULT, NO_GPU), stderr


def objects_at(value, path):
    """Those that a dotted path leads to, through every item of each list on the way."""
    if isinstance(value, list):
        return [found for item in value for found in objects_at(item, path)]
    if not isinstance(value, dict):
        return []
    first, _, rest = path.partition(".")
    return objects_at(value.get(first), rest) if first else [value]


@pytest.mark.parametrize("case", released("commands")["json"], ids=lambda case: case["line"])
def test_json_keeps_its_keys(user, case):
    document = user.json(*shlex.split(case["line"]), status=case.get("status", 0))
    assert document["version"] == 1
    for path, keys in case["keys"].items():
        found = {key for each in objects_at(document, path) for key in each}
        assert set(keys.split()) <= found, path


@pytest.mark.parametrize(("name", "job"), released("problems").items(), ids=released("problems"))
def test_a_job_file_gives_the_same_problems(no_gpu, name, job):
    problems = no_gpu.json("tune", name, "--dry-run")["problems"]
    found = [(each["op"], each["dtype"], each["cache"], each["n"]) for each in problems]
    assert sorted(found) == sorted(product(job["op"], job["dtype"], job["cache"], job["n"]))


def cuda_functions(source):
    """As the code declares them, each on one line, and with unused parameters named too."""
    code = re.sub(r"/\*(\w+)\*/", r"\1", re.sub(r"//.*", "", source))
    code = " ".join(code.split()).replace("( ", "(")
    return re.findall(r"\b(?:cudaError_t|size_t) \w+\([^()]*\)", code)


def bare_kernels(source):
    """With each parameter's name alone, since the types' aliases are the export's own."""
    found = re.findall(r'extern "C" __global__ void[^{;]*?(\w+)\(([^()]*)\)\s*{', source)
    names = re.compile(r"(\w+)\s*(?:,|$)")
    return [f"{kernel}({', '.join(names.findall(parameters))})" for kernel, parameters in found]


def python_functions(source):
    functions = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    return [f"{function.name}({ast.unparse(function.args)})" for function in functions]


@pytest.mark.parametrize("flags", released("signatures"))
def test_exports_keep_their_signatures(no_gpu, flags):
    readers = {"cuda": cuda_functions, "kernel": bare_kernels, "torch": python_functions}
    for form, signatures in released("signatures")[flags].items():
        source = no_gpu.run("export", *shlex.split(flags), "--config", "default", "--format", form)
        assert set(signatures) <= set(readers[form](source)), form


def dump_of(keys):
    """A verdict under each key, whose N is the key's place from 1."""
    header, run, verdict = map(json.loads, released("keys")["dump"].splitlines())
    races = [verdict | {"op": key, "n": n, "sequence": n} for n, key in enumerate(keys, 1)]
    end = {"type": "end", "runs": 1, "races": len(races)}
    return "".join(json.dumps(line) + "\n" for line in (header, run, *races, end))


def test_stored_results_are_found_under_their_keys(no_gpu):
    keys = released("keys")["keys"]
    no_gpu.run("db", "import", "-", stdin=dump_of(keys.values()))
    for n, flags in enumerate(keys, 1):
        assert no_gpu.query(n, *shlex.split(flags), "--dtype", "f16")["match"] == "exact", flags
