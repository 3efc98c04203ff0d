"""A job of one small launch, and the code that is timed for it."""

from pathlib import Path

from toolkit import NVCC, machine_code, run

SMALL = "__global__ void scale(float* c) { c[threadIdx.x] *= 2; }\n"
TWICE = '{ name = "x", in = "n" }, { name = "y", out = "n" }, { name = "count", value = "n" }'


def write_job(box, source, kernel="k", arguments='{ name = "y", out = "n" }', more=""):
    (box.folder / "job.toml").write_text(
        f'source = "{source}"\nkernel = "{kernel}"\nsizes = 32\ncache = "cold"\nblock = 32\n'
        f'grid = 1\narguments = [{arguments}]\nreference = {{ config = "default" }}\n{more}'
    )


def save(box, name, text):
    (box.folder / name).parent.mkdir(parents=True, exist_ok=True)
    (box.folder / name).write_text(text)
    return name


def by_nvcc(box, name, *flags):
    run(box, NVCC, "-w", "-arch=sm_90", "-cubin", "-x", "cu", "-o", "built.cubin", *flags, name)
    return machine_code((box.folder / "built.cubin").read_bytes())


def last_module(box):
    (*_, last) = (words[1] for words in box.calls() if words[0] == "module")
    return Path(last).read_bytes()


def timed(box):
    """The kernels of the module that was timed last."""
    return machine_code(last_module(box))


def tune(box, *flags, job="job.toml"):
    box.script["keeps_modules"] = True
    (result,) = box.json("tune", job, *flags)["results"]
    return result
