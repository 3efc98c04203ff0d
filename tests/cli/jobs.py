"""Small jobs and edited templates, made from whatever parameters the template has."""

import json
import re
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
CASE_JOBS = CASES / "jobs"
EXAMPLES = ROOT / "configs" / "examples"
TEMPLATES = ROOT / "templates" / "elementwise"
DEFAULT = {
    parameter["name"]: parameter["default"]
    for parameter in tomllib.loads((TEMPLATES / "space.toml").read_text())["parameters"]
}
DTYPES = ["f16", "bf16", "f32", "f64", "i32"]


def job_text(constraints=(), cache="cold", **space):
    """A job in which only the named parameters differ from the default."""
    lines = [f"cache = {json.dumps(cache)}"] if cache else []
    lines += [f"constraints = {json.dumps(list(constraints))}", "[space]"]
    lines += [f"{name} = {json.dumps(values)}" for name, values in (DEFAULT | space).items()]
    return "\n".join(lines) + "\n"


def edited_templates(folder, addition):
    """A folder for --templates, in which the plain kernel's file has `addition` at its end."""
    folder.mkdir()
    (folder / "plain.cuh").write_text((TEMPLATES / "plain.cuh").read_text() + addition + "\n")
    return folder


def blocks_by_config(header):
    """The block size of each config's struct in an export."""
    structs = re.findall(r"struct (\w+) : \w+<\1> \{(?:\n.* int block = (\d+))?", header)
    return {name: int(block or DEFAULT["block"]) for name, block in structs}


def parse_config(text):
    settings = (setting.split("=") for setting in text.split(","))
    return {name: int(value) if value.isdigit() else value for name, value in settings}
