"""Exports build without a warning. Each run of nvcc is slow, so each covers many headers."""

import re

import pytest
from jobs import DTYPES, parse_config
from toolkit import LIBRARIES, LOAD_INLINE, NVCC, STRICT, run

# Between them, every family and every feature that older GPUs lack.
CONFIGS = {
    "wide": "vec_bytes=32,unroll=2,load=na256,store=na,prefetch_kib=512,dependent=early,load1=cs",
    "staged": "kernel=async,unroll=2,waves=2,store=cs,order=backward",
    "bulky": "kernel=bulk,resident=1024,dependent=wait",
}
C_TYPES = ["__half", "__nv_bfloat16", "float", "double", "int"]

# These calls return before they would need a GPU.
MAIN = """
#include "tuned.cuh"
#include "tuned.cuh"
int families();
int same_export();
int other_export();
int main() {
  static __half x[16];
  if (vectune::add_f16(nullptr, nullptr, nullptr, 0) != cudaSuccess) return 1;
  if (vectune::add_f16(x, x, x + 1, 8) != cudaErrorInvalidValue) return 2;
  return families() + same_export() + other_export();
}
"""

OPS = {
    "step": ["--expr", "m = beta*m + g; p -= lr*gelu(m)", "--scalar", "beta,lr", "--dtype", "bf16"],
    "fast": ["--expr", "y = silu(x) / sqrt(x)", "--fast-math", "--dtype", "f32"],
    "rows": ["--op", "sum_rows", "--rows", 5, "--producers", "store", "--layout", "interleaved"],
    "total": ["--op", "sum", "--dtype", "f32,i32"],
}

# So do these.
OPS_MAIN = """
int main() {
  static __nv_bfloat16 b[24];
  alignas(32) static __half h[256];
  alignas(8) static float f[16];
  const cudaError_t refused = cudaErrorInvalidValue;
  if (vectune::step(b, 0.9f, 0.1f, b + 8, b + 16, 0) != cudaSuccess) return 1;
  if (vectune::step(b, 0.9f, 0.1f, b + 8, b + 8, 8) != refused) return 2;  // One output twice.
  if (vectune::fast(f, f + 1, 8) != refused) return 3;
  if (vectune::rows(h, 16, h + 128, 0, nullptr) != cudaSuccess) return 4;
  if (vectune::rows(h, 17, h + 128, 0, nullptr) != refused) return 5;
  if (vectune::rows(h, 2, h + 128, 16, nullptr) != refused) return 6;  // No workspace.
  if (vectune::rows_workspace_bytes(5, 80) != 5 * 2 * 128) return 7;   // Two groups a row.
  if (vectune::total(f, f + 8, 8, nullptr) != refused) return 8;
  return vectune::total(nullptr, static_cast<int*>(nullptr), 0, nullptr);
}
"""


def build(box, name, source, *flags):
    (box.folder / f"{name}.cu").write_text(source)
    run(box, NVCC, *STRICT, *flags, "-c", f"{name}.cu")
    return f"{name}.o"


def caller(function, header):
    call = "vectune::add_f16(nullptr, nullptr, nullptr, 0)"
    return f'#include "{header}"\nint {function}() {{ return {call}; }}\n'


def shared_symbols(box, path):
    lines = run(box, "nm", "--defined-only", "--extern-only", "--demangle", path).splitlines()
    return {line.split(" ", 2)[2] for line in lines if "vectune" in line}


@pytest.fixture(scope="module")
def families(module_box):
    """Source that calls every family with every dtype."""
    for name, config in CONFIGS.items():
        flags = ["--dtype", ",".join(DTYPES), "--cache", "warm", "--config", config]
        module_box.run("export", *flags, "--name", name, "-o", f"{name}.cuh")
    includes = "".join(f'#include "{name}.cuh"\n' for name in CONFIGS)
    calls = " +\n".join(
        f"int{{vectune::{name}(nullptr, nullptr, static_cast<{c_type}*>(nullptr), 0)}}"
        for name in CONFIGS
        for c_type in C_TYPES
    )
    return f"{includes}int families() {{ return {calls}; }}\n"


def test_every_family_and_dtype_builds_for_every_architecture(module_box, families):
    known = run(module_box, NVCC, "--list-gpu-code").split()
    targets = [arch for arch in (75, 80, 86, 89, 90, 100, 120) if f"sm_{arch}" in known]
    assert len(targets) >= 5
    flags = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in targets]
    build(module_box, "everywhere", families, *flags)


def test_exports_link_into_one_program_under_the_flags_of_load_inline(module_box, families):
    box = module_box
    box.rule(block=128, n=1024, factor=0.9)
    box.rule(block=512, n=4096, factor=0.9)
    box.tune(sizes="1024,4096", block=[128, 512])
    box.run("export", "-o", "tuned.cuh")
    box.run("export", "--config", "unroll=4", "-o", "other.cuh")

    flags = [*LOAD_INLINE, "-arch=sm_90"]
    main = build(box, "main", MAIN, *flags)
    same = build(box, "same", families + caller("same_export", "tuned.cuh"), *flags)
    other = build(box, "other", caller("other_export", "other.cuh"), *flags)
    # The linker would keep only one copy of a symbol that both define.
    assert not shared_symbols(box, main) & shared_symbols(box, other)

    run(box, NVCC, "-arch=sm_90", f"-L{LIBRARIES}", main, same, other, "-o", "program")
    run(box, "./program")


def test_expressions_and_sums_build_into_one_program_that_checks_its_arguments(box):
    for name, flags in OPS.items():
        box.run("export", *flags, "--config", "default", "--name", name, "-o", f"{name}.cuh")
    source = "".join(f'#include "{name}.cuh"\n' for name in OPS) + OPS_MAIN
    main = build(box, "ops", source, *LOAD_INLINE, "-arch=sm_90")
    run(box, NVCC, "-arch=sm_90", f"-L{LIBRARIES}", main, "-o", "program")
    run(box, "./program")


def test_tables_of_configs_build_for_other_expressions_and_old_and_new_targets(box):
    ops = {
        "step": OPS["step"],
        "sums": ["--expr", "y = a + b + c + d + e", "--dtype", "f64"],
        "ones": ["--expr", "y = 1", "--dtype", "i32"],
        "times": ["--op", "mul"],
    }
    configs = [
        "block=64,load=na256,store=na,dependent=early",
        "block=96,vec_bytes=8,load1=cs,order=backward,waves=1",
        "block=128,unroll=2,load=na,load3=cs",
        "block=160,kernel=async",
        "block=192,kernel=bulk,store=bulk",
        "block=224,kernel=bulk,dependent=wait",
    ]
    box.rule(block=256, factor=2)
    for name, flags in ops.items():
        for i, config in enumerate(configs):
            # With no input there is nothing to stage.
            settings = parse_config(re.sub(",kernel.*", "", config) if name == "ones" else config)
            box.tune(*flags, sizes=4096 * (i + 1), **settings)
        box.run("export", *flags, "--name", name, "-o", f"{name}.cuh")
        assert "Row<" in (box.folder / f"{name}.cuh").read_text()
    targets = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in (75, 80, 90)]
    build(box, "tables", "".join(f'#include "{name}.cuh"\n' for name in ops), *targets)


def test_bare_kernels_build_side_by_side(box):
    flags = ["--format", "kernel", "--cache", "warm"]
    source = "".join(
        box.run("export", *flags, "--config", config, "--name", name)
        for name, config in CONFIGS.items()
    )
    symbols = run(box, "nm", build(box, "bare", source, "-arch=sm_90")).split()
    assert set(CONFIGS) <= set(symbols)


def test_bare_kernels_are_found_by_their_plain_names(box):
    exports = {
        "add_f16": [],
        "plain": [],  # The source has a use of its own for this name.
        "total": ["--op", "sum"],  # Two launches.
        "rms": ["--op", "rmsnorm", "-n", "16x4096"],
    }
    bare = ["export", "--format", "kernel", "--config", "default"]
    source = "".join(box.run(*bare, "--name", name, *flags) for name, flags in exports.items())
    names = [*exports, "total_2"]
    source += "".join(f"void* address_of_{name}() {{ return (void*){name}; }}\n" for name in names)
    assert set(names) <= set(run(box, "nm", build(box, "named", source, "-arch=sm_90")).split())
