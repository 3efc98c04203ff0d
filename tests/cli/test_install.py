"""The installed tree: the program and its CMake function.

The packages and the conda environment are checked by scripts/check-install.sh.
"""

# ruff: noqa: F811

import re
import shutil
from pathlib import Path

import pytest
from installed import installed_program, prefix, run  # noqa: F401
from sandbox import GPU, N
from toolkit import NVCC


def test_moved_program_tunes_queries_and_exports(box):
    box.rule(block=128, factor=0.5)
    box.tune(block=[128, 256])
    assert box.query()["config"]["block"] == 128
    assert "add_f16" in box.run("export", "--strict")


def test_installed_jobs_find_their_sources(box, prefix):
    jobs = list((prefix / "share/vectune/configs").rglob("*.toml"))
    assert "saxpy.toml" in [job.name for job in jobs]
    for job in jobs:
        box.run("tune", job, "--dry-run")


def test_installed_docs_link_to_docs_jobs_and_templates(prefix):
    docs = prefix / "share/doc/vectune"
    links = [
        page.parent / link
        for page in [docs / "README.md", *docs.glob("docs/*.md")]
        for link in re.findall(
            r"\]\(((?:docs/|\.\./configs|\.\./templates)[^)#]*)", page.read_text()
        )
    ]
    assert len(links) > 10
    assert [link for link in links if not link.exists()] == []


class Project:
    """A user's CMake project, whose target `app` links the header's target `tuned`."""

    def __init__(self, box, generator="Ninja"):
        self.source = box.folder / "my project"
        self.source.mkdir()
        self.build_folder = box.folder / "my build"
        self.header = self.build_folder / "vectune/tuned/include/add.cuh"
        self.generator = generator

    def configure(self, arguments, *options, rest="", ok=True):
        (self.source / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\n"
            "project(app NONE)\n"
            "find_package(vectune REQUIRED)\n"
            f"vectune_add_header(tuned {arguments})\n{rest}\n"
        )
        folders = ["-S", self.source, "-B", self.build_folder]
        return " ".join(run("cmake", *folders, "-G", self.generator, *options, ok=ok).split())

    def build(self, *options, ok=True):
        return run("cmake", "--build", self.build_folder, *options, ok=ok)


def test_header_is_exported_before_its_user_compiles(box):
    box.tune()
    project = Project(box)
    (project.source / "app.cu").write_text(
        '#include "add.cuh"\n'
        "cudaError_t twice(__half* x) { return vectune::add_f16(x, x, x, 8, nullptr); }\n"
    )
    project.configure(
        f"HEADER add.cuh DATABASE {box.db} GPU z1",
        f"-DCMAKE_CUDA_COMPILER={NVCC}",
        "-DCMAKE_CUDA_ARCHITECTURES=90-virtual",
        # Spares CMake's own trial link, which does not find the libraries of every toolkit.
        "-DCMAKE_CUDA_COMPILER_WORKS=ON",
        f"-DCMAKE_CUDA_FLAGS=-L{Path(NVCC).parents[1] / 'lib'}",
        rest="enable_language(CUDA)\nadd_library(app app.cu)\ntarget_link_libraries(app tuned)",
    )
    project.build("--target", "app")
    assert b"twice" in (project.build_folder / "libapp.a").read_bytes()


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.parametrize("from_dump", [False, True])
def test_header_follows_the_database(box, generator, from_dump):
    if generator != "Ninja" and not shutil.which("make"):
        pytest.skip("needs make")
    project = Project(box, generator)

    def tune(fastest):
        box.script["rules"] = [{"block": fastest, "factor": 0.5}]
        box.tune("--force", block=[128, 256, 512])
        box.run("db", "dump", "--winners", "-o", project.source / "tuned.jsonl")

    tune(128)
    database = "tuned.jsonl" if from_dump else box.db
    project.configure(f'HEADER add.cuh DATABASE {database} GPU "{GPU}"')
    assert "Exporting" in project.build()
    first = project.header.read_text()
    assert first == box.run("export")
    assert "Exporting" not in project.build()

    tune(512)
    project.build()
    assert project.header.read_text() == box.run("export") != first


def test_header_serves_several_gpus(box):
    box.script["gpus"].append({"name": "Acme Z2"})
    box.tune("--device", "all")
    project = Project(box)
    project.configure(f"HEADER add.cuh DATABASE {box.db} GPU z1 z2")
    project.build()
    assert project.header.read_text() == box.run("export", "--gpu", "z1", "--gpu", "z2")


def test_header_takes_options_as_they_are(box):
    what = ["--expr", "s = a + b; d = a - b", "--dtype", "f32"]
    box.tune(*what)
    project = Project(box)
    options = " ".join(f'"{word}"' for word in what)
    project.configure(f"HEADER add.cuh DATABASE {box.db} GPU z1 OPTIONS {options} --name both")
    project.build()
    assert project.header.read_text() == box.run("export", *what, "--name", "both")


def test_edited_kernel_fails_the_build_until_it_is_tuned_again(box, prefix):
    project = Project(box)
    examples = prefix / "share/vectune/configs/examples"
    job, kernel = (project.source / name for name in ("saxpy.toml", "saxpy.cu"))
    shutil.copy(examples / kernel.name, kernel)
    job.write_text((examples / job.name).read_text().replace("1, 2, 4, 8", "1"))
    box.run("tune", job, "--sizes", N)
    project.configure(f"HEADER add.cuh DATABASE {box.db} GPU z1 JOB saxpy.toml DEPENDS saxpy.cu")
    project.build()

    kernel.write_text(kernel.read_text().replace("alpha", "factor"))
    for _ in range(2):
        assert "--strict" in project.build(ok=False).split("error: ")[1]
    box.run("tune", job, "--sizes", N)
    project.build()
    assert "factor" in project.header.read_text()


def test_shipped_results_do_not_stand_in_for_the_database(box):
    box.tune()
    project = Project(box)
    project.configure(f"HEADER add.cuh DATABASE {box.db} GPU h100")
    assert "h100" in project.build(ok=False).split("error: ")[1]
    assert not project.header.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("DATABASE x.db", "give HEADER a value"),
        ("HEADER add.cuh", "give DATABASE a value"),
        ("HEADER add.cuh DATABASE x.db GPU", "give GPU a value"),
        ("HEADER /add.cuh DATABASE x.db", "not a full path"),
        ("HEADER add.cuh --dtype f32 DATABASE x.db", "unknown argument '--dtype'"),
    ],
)
def test_wrong_call_of_the_function(box, arguments, message):
    assert message in Project(box).configure(arguments, ok=False)
