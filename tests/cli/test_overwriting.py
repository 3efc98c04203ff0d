"""No command writes over a file that it reads."""

import shutil

import pytest
from jobs import EXAMPLES, edited_templates


@pytest.mark.parametrize("name", ["stencil.toml", "stencil.cu", "stencil_taps.cuh", "link.cuh"])
def test_an_export_spares_its_job_its_source_and_its_headers(box, name):
    for file in EXAMPLES.glob("stencil*"):
        shutil.copy(file, box.folder)
    (box.folder / "link.cuh").symlink_to("stencil.cu")
    before = (box.folder / name).read_bytes()
    command = ["export", "stencil.toml", "--config", "default", "-o"]
    assert "this command reads" in box.error(*command, f"./{name}")
    assert (box.folder / name).read_bytes() == before
    for _ in range(2):
        box.run(*command, "tuned.cuh")


@pytest.mark.parametrize("command", [["export", "--config", "default"], ["report"]])
def test_a_template_in_use_is_spared(box, command):
    template = edited_templates(box.folder / "mine", "") / "plain.cuh"
    before = template.read_bytes()
    assert "this command reads" in box.error(*command, "--templates", "mine", "-o", template)
    assert template.read_bytes() == before
