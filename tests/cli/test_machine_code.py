"""Each format of export builds to the machine code that was timed, and is short enough to read."""

import ast
import re

import pytest
from jobs import parse_config
from toolkit import NVCC, STRICT, machine_code, nvrtc, run

# Between them, every kernel, hint, order and kind of launch.
CONFIGS = [
    "block=256",
    "vec_bytes=4,unroll=3,block=96,load=cg,store=cs,order=backward",
    "vec_bytes=8,load=na256,load1=cs,store=wt,prefetch_kib=512,resident=1024,order=backward",
    "unroll=2,waves=2,load2=na,store=na,dependent=early,order=backward",
    "unroll=4,load=na256,load2=cs,store=cs,prefetch_kib=512,dependent=wait,order=backward",
    "unroll=4,waves=2,load=na256,prefetch_kib=512",
    "vec_bytes=8,unroll=2,load=cs",
    "kernel=async,store=cs",
    "kernel=async,unroll=2,waves=1,prefetch_kib=512,dependent=wait",
    "kernel=bulk,block=192,store=na,prefetch_kib=1024,resident=768",
    "kernel=bulk,unroll=2,store=bulk,waves=2,order=backward",
]
# The winners of 19 sizes, as varied as all-rounders are.
WINNERS = [
    "block=192,load=na256,store=cs,dependent=early",
    "vec_bytes=8,block=128,load=cs,store=wt,dependent=wait",
    *(f"block={block},load=cg,store=na,dependent=early" for block in (64, 128, 192, 384, 512)),
    *(f"block={block},unroll=4,load1=cs,load2=na,order=backward" for block in (64, 128, 256, 512)),
    "unroll=2,waves=2,load=na256,load1=cs,store=na,dependent=early,order=backward",
    "unroll=2,waves=4,dependent=wait",
    "vec_bytes=4,block=1024,load=na,store=wt,prefetch_kib=2048",
    "block=128,prefetch_kib=1024,resident=640,order=backward,dependent=early",
    "kernel=async,unroll=2,prefetch_kib=512,dependent=wait",
    "kernel=async,block=128,store=cs,order=backward",
    "kernel=bulk,block=192,store=wt,prefetch_kib=1024,resident=768,order=backward,dependent=early",
    "kernel=bulk,block=192,store=na,prefetch_kib=1024,resident=768",
]
CASES = [([], config) for config in CONFIGS] + [
    (["--op", "mul", "--dtype", "f64"], "unroll=2,load1=cs,prefetch_kib=512"),
]
HEADER_LINES = 500
EXTRAS = "prefetch_kib=512,resident=1024,order=backward"
# With the most lines that each one's bare kernel may have.
LONGEST = {
    f"load=na,load1=cs,store=na,{EXTRAS}": 120,
    f"kernel=bulk,store=na,{EXTRAS}": 120,
    f"kernel=bulk,unroll=2,store=bulk,waves=2,dependent=early,{EXTRAS}": 145,
    f"unroll=2,waves=2,load=na256,load1=cs,store=na,dependent=early,{EXTRAS}": 120,
    f"unroll=4,load=na256,load1=cs,store=na,dependent=early,{EXTRAS}": 120,
}


def timed_code(box, flags, config):
    box.use_own_compile_cache()
    box.tune(*flags, sizes=4096, **parse_config(config))
    return set().union(*map(machine_code, box.modules()))


def between(text, start, end):
    return text[text.index(start) + len(start) : text.index(end)]


def device_code(header):
    """What a header holds before its host code."""
    pattern = r"namespace vectune \{(.*?)// The (memory of one|arrays exist)"
    return re.search(pattern, header, re.S)[1]


@pytest.mark.parametrize(("flags", "config"), CASES)
def test_each_format_builds_to_the_timed_machine_code(box, flags, config):
    timed = timed_code(box, flags, config)

    def export(form, *more):
        return box.run("export", *flags, "--config", config, "--format", form, *more)

    def holds_timed(source):
        return bool(machine_code(nvrtc(source)) & timed)

    # The bare kernel's test of alignment is its one addition.
    bare, tests = re.subn(
        r"if \((\(size_t\(.*|is_aligned.*)\) return", "if (true) return", export("kernel")
    )
    assert tests == 1 and holds_timed(bare)

    (source,) = re.findall(r'_SOURCE = (b""".*?""")\n\n', export("torch"), re.S)
    macros = "#define VECTUNE_OP Op1\n#define VECTUNE_STEP Step1\n"
    assert holds_timed(macros + ast.literal_eval(source).decode())

    # NVRTC takes no host code. nvcc does, but computes addresses in shared memory its own way.
    header = export("cuda")
    device = device_code(header)
    structs = "struct Defaults" + between(header, "struct Defaults", "static inline cudaError_t")
    op, step = re.search(
        r"dispatch\(const Arrays<(\w+)>.*\n  return launch<(\w+)>", header, re.S
    ).groups()
    entry = (
        f"__global__ void __launch_bounds__({step}::block) k(Arrays<{op}> v) {{ {step}::run(v); }}"
    )
    assert holds_timed(device + structs + entry + "}")

    if not flags and "dependent" not in config:
        text = export("gpumode", "--target", "H100")
        kernels = between(text, '"cuLaunchKernel"));', "// The board has one device")
        assert holds_timed(kernels + "__device__ auto used = &kernel<true>;")


@pytest.mark.parametrize(
    ("flags", "kernels"),
    [
        ("--op sum_rows --rows 3 --producers atomic", 2),
        ("--op sum_rows --rows 3 --producers store --layout interleaved", 2),
        ("--op sum", 2),
        ("--expr y=1 --dtype f32", 1),
        ("--expr v=i+b;z=i*b", 1),
    ],
)
def test_what_is_left_of_the_templates_builds(box, flags, kernels):
    source = box.run("export", *flags.split(), "--config", "default", "--format", "kernel")
    assert len(machine_code(nvrtc(source, arch=75))) == kernels


def assert_short(text, most):
    lines = text.splitlines()
    assert len(lines) <= most
    # A row of the table of results is as wide as its config.
    assert not [line for line in lines if len(line) > 100 and not line.startswith(("//", "# "))]


def test_the_shipped_add_is_short(box):
    box.shipped = True
    assert_short(box.run("export", "--gpu", "h100"), HEADER_LINES)
    for power in range(10, 29):
        assert_short(box.run("export", "--gpu", "h100", "--format", "kernel", "-n", 2**power), 120)


@pytest.mark.parametrize("last", [WINNERS[-1], "kernel=bulk,unroll=2,store=bulk"])
def test_a_table_of_configs_is_short_and_builds_to_the_timed_machine_code(box, last):
    box.use_own_compile_cache()
    winners = [*WINNERS[:-1], last]
    box.rule(entry="plain_b256_v16_u1_lddefault_default", factor=2)  # The default never wins.
    for i, config in enumerate(winners):
        box.tune(sizes=4096 * (i + 1), **parse_config(config))
    header = box.run("export")
    box.tune(kernel="skewed", prefetch_kib=1024)  # The kernel for views.
    timed = set().union(*map(machine_code, box.modules()))

    rows = re.findall(r"(Row<.*>)[,;]?$", header, re.M)
    source = device_code(header) + "enum {" + between(header, "enum {", "// What a launch has")
    source += between(header, "tuned, v);\n}", "static inline cudaError_t")
    for i, row in enumerate(rows):
        source += f"__device__ auto used{i} = &kernel<AddF16, {row}>;\n"
    built = machine_code(nvrtc(source + "}"))
    assert len(built) == len(winners) + 1 and built <= timed

    (box.folder / "table.cu").write_text(header)
    run(box, NVCC, *STRICT, "-arch=sm_90", "-c", "table.cu")
    assert_short(header, HEADER_LINES)


@pytest.mark.parametrize("config", LONGEST)
def test_the_longest_configs_are_short(box, config):
    assert_short(box.run("export", "--config", config), HEADER_LINES)
    assert_short(box.run("export", "--config", config, "--format", "kernel"), LONGEST[config])


def test_an_export_holds_nothing_of_what_its_configs_do_not_use(box):
    for form in ("cuda", "kernel", "torch"):
        text = box.run("export", "--config", "load=cs", "--format", form)
        assert "ld.global.cs" in text or '".cs"' in text
        for unused in (
            "griddepcontrol",
            "mbarrier",
            "cp.async.cg",
            "no_allocate",
            "mul.rn",
            ".v8.",
        ):
            assert unused not in text, form
