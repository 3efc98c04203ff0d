"""`inspect` for targets with a suffix, and for architectures that were never measured."""

import pytest
from small_jobs import SMALL
from toolkit import NVCC, run

HOPPER_ONLY = '__global__ void fence() { asm volatile("wgmma.fence.sync.aligned;"); }\n'


def targets(box, *arguments):
    return [kernel["target"] for kernel in box.json("inspect", *arguments)["kernels"]]


@pytest.mark.parametrize(
    "flag", ["--arch=sm_90a", "--flags=-arch=sm_80 -gencode arch=compute_90a,code=[sm_90a,sm_90]"]
)
def test_inspect_compiles_for_the_suffix(box, flag):
    (box.folder / "fence.cu").write_text(HOPPER_ONLY)
    assert "fence for sm_90a" in box.run("inspect", "fence.cu", flag)
    assert "does not compile" in box.error("inspect", "fence.cu", "--arch", "sm_90")


def test_inspect_tells_targets_that_differ_only_in_the_suffix(box):
    (box.folder / "small.cu").write_text(SMALL)
    text = box.run("inspect", "small.cu", "--flags=-arch=sm_90", "--against=-arch=sm_90a")
    assert "target: sm_90 -> sm_90a" in text


@pytest.mark.parametrize("kind", ["cubin", "ptx", "fatbin"])
def test_built_code_with_a_suffix_runs_on_no_later_gpu(box, kind):
    (box.folder / "small.cu").write_text(SMALL)
    run(box, NVCC, f"-{kind}", "-gencode=arch=compute_90a,code=sm_90a", "small.cu", "-o", "built")
    assert targets(box, "built") == ["sm_90a"]
    assert "_90a" in box.error("inspect", "built", "--arch", "sm_100")


def needs_target(box, name):
    if name not in run(box, NVCC, "--list-gpu-code").split():
        pytest.skip(f"the toolkit lacks {name}")
    (box.folder / "small.cu").write_text(SMALL)


def test_built_code_for_a_family_runs_in_that_family(box):
    needs_target(box, "sm_103")
    codes = [f"-gencode=arch=compute_{each},code=sm_{each}" for each in ("100f", "100a")]
    run(box, NVCC, "-fatbin", *codes, "small.cu", "-o", "built")
    for asked, found in {"sm_100": "sm_100a", "sm_100f": "sm_100f", "sm_103": "sm_100f"}.items():
        assert targets(box, "built", "--arch", asked) == [found]
    run(box, NVCC, "-ptx", "-arch=compute_100f", "small.cu", "-o", "built")
    assert targets(box, "built", "--arch", "sm_103") == ["sm_103f"]
    assert "compute_100f" in box.error("inspect", "built", "--arch", "sm_120")
    assert targets(box, "small.cu", "--arch", "sm_120f") == ["sm_120f"]


def occupancy_on(box, arch, block):
    """Of an sm_80 cubin that is relabelled, so that the toolkit need not know the architecture."""
    cubin = bytearray((box.folder / "small.cubin").read_bytes())
    cubin[48 if cubin[8] < 8 else 49] = arch  # In e_flags, where the ABI's version has it.
    (box.folder / "other.cubin").write_bytes(cubin)
    return box.json("inspect", "other.cubin", "--block", block)["kernels"][0]["occupancy"]


def test_occupancy_is_right_or_not_known(box):
    (box.folder / "small.cu").write_text(SMALL)
    run(box, NVCC, "-cubin", "-arch=sm_80", "small.cu")
    limits = {87: (16, 6), 101: (24, 6), 103: (32, 8), 110: (24, 6), 121: (24, 6)}
    for arch, expected in limits.items():
        found = tuple(occupancy_on(box, arch, block)["blocks_per_sm"] for block in (32, 256))
        assert found == expected, arch
    assert occupancy_on(box, 130, 256) is None
    assert "not known" in box.run("inspect", "other.cubin")
