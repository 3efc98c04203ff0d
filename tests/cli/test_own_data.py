"""What a job's arrays hold: fills, .npy files, and the dtypes that only own kernels have."""

import os

import pytest
from own_data import N, faults, npy, packed, plant, watch, write_job
from toolkit import NVCC, STRICT, run

Y = 'name = "y", out = "n"'
FROM_FILE = 'name = "x", in = "n", file = "x.npy"'
COUNT = list(range(N))


def test_fills_give_what_they_say(box):
    fills = [
        ("i64", "<i8", '{ range = [-3, "n / 1000"] }'),
        ("u64", "<u8", "{ range = [9007199254740993, 9007199254740995] }"),
        ("f16", "<f2", "{ range = [1e-9, 1] }"),
        ("f16", "<f2", "{ range = [0.9986, 1] }"),
        ("u16", "<u2", '"permutation"'),
        ("f64", "<f8", '"iota"'),
        ("i8", "<i1", '"ones"'),
        ("f32", "<f4", '"zeros"'),
        ("bool", "<u1", None),
        ("i8", "<i1", None),
        ("u8", "<u1", None),
    ]
    arrays = [
        f'name = "x{k}", in = "n", type = "{dtype}"' + (f", fill = {fill}" if fill else "")
        for k, (dtype, _, fill) in enumerate(fills)
    ]
    write_job(box, *arrays, Y)
    seen = watch(box, *(descr for _, descr, _ in fills))
    assert faults(box) == [""]
    assert "warning" not in box.stderr
    small, large, unit, narrow, order, iota, ones, zeros, flags, signed, unsigned = (
        only for (only,) in seen()
    )
    assert set(small) == set(range(-3, 4))
    assert set(large) == {2**53 + 1, 2**53 + 2}
    assert 0 < min(unit) < 0.01 and 0.99 < max(unit) < 1
    assert set(narrow) == {1 - 2**-10, 1 - 2**-11}
    assert sorted(order) == COUNT == iota
    assert sum(abs(a - b) for a, b in zip(order, order[1:], strict=False)) > 0.3 * N * N
    assert (set(ones), set(zeros), set(flags)) == ({1}, {0}, {0, 1})
    assert (min(signed), max(signed), min(unsigned), max(unsigned)) == (0, 127, 0, 255)


def test_files_of_every_kind_give_the_same_numbers(box):
    files = [
        ("i32", "<i4", npy(COUNT, "<i8")),
        ("i32", "<i4", npy(COUNT, ">i4", version=2)),
        ("u16", "<u2", npy(COUNT, "<f8", version=3)),
        ("f32", "<f4", npy(COUNT, "<u2", shape=(1, N), fortran=True)),
        ("f32", "<f4", npy([i * (1 + 1e-12) for i in COUNT], ">f8")),
    ]
    for k, (_, _, data) in enumerate(files):
        (box.folder / f"{k}.npy").write_bytes(data)
    arrays = [
        f'name = "x{k}", in = "n", type = "{dtype}", file = "{k}.npy"'
        for k, (dtype, _, _) in enumerate(files)
    ]
    write_job(box, *arrays, Y)
    seen = watch(box, *(descr for _, descr, _ in files))
    assert faults(box) == [""]
    assert seen() == [[COUNT]] * len(files)


def test_every_state_times_the_jobs_data(box):
    (box.folder / "x.npy").write_bytes(npy([7, 5, 3, 1] * 2, "<i4"))
    index = 'name = "x", in = 8, type = "i32", file = "x.npy"'
    write_job(box, index, 'name = "y", inout = 8, fill = "zeros"', configs=2)
    seen = watch(box, "<i4", "<f4", elements=8)
    box.run("tune", "job.toml", "--cache", "cold,warm,clean,stream,fed")
    assert seen() == [[[7, 5, 3, 1] * 2], [[0] * 8]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no .npy file"),
        (b"PK\x03\x04", ".npz"),
        (npy(COUNT)[:30], "cut short in its header"),
        (npy(COUNT)[:-1], "is cut short: its shape takes 16396 bytes of data, and it has 16395"),
        (npy(COUNT) + b"\n", "trailing bytes"),
        (npy([1], "|b1", data=b"\x0b"), "neither 0 nor 1"),
        (npy(COUNT, version=4), "version"),
        (npy(COUNT).replace(b"'shape'", b"'shope'"), "header is damaged"),
        (npy(COUNT, shape=(-1,)), "header is damaged"),
        (npy(COUNT, shape=(2**31, 2**31, 4)), "more elements"),
        (npy(COUNT, shape=(10**30,)), "more elements"),
        (npy([0] * 6, shape=(2, 3), fortran=True), "Fortran order"),
        (npy(COUNT, "|O", data=b""), "Python objects"),
        (npy(COUNT, "<c8", data=b""), "'<c8'"),
        (npy(COUNT, [("a", "<f4")], data=b""), "records"),
        (npy(COUNT[1:]), "has 4098 elements, but at n = 4099, x has 4099"),
        (npy([*COUNT[1:], 1e300], "<f8"), "element 4098 is the f64 1e+300, which the array's f32"),
        (npy([2**24 + 1] * N, "<i8"), "element 0 is the i64 16777217"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(box, data, cause):
    (box.folder / "x.npy").write_bytes(data)
    write_job(box, FROM_FILE, Y)
    message = box.error("tune", "job.toml", "--dry-run")
    assert "x.npy" in message and cause in message


def test_a_missing_huge_or_endless_file_is_refused(box):
    write_job(box, FROM_FILE, Y)
    path = box.folder / "x.npy"
    assert "cannot read x.npy" in box.error("tune", "job.toml")
    os.mkfifo(path)
    assert "cannot read x.npy" in box.error("tune", "job.toml")
    path.unlink()
    with path.open("wb") as file:
        file.truncate(2**31 + 1)
    assert "over the limit of 2 GiB" in box.error("tune", "job.toml")
    path.unlink()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        ('in = "n", fill = "zero"', "Did you mean 'zeros'"),
        ('in = "n", fill = [0, 1]', "{ range = [low, high] }"),
        ('in = "n", fill = { range = [0, inf] }', "finite numbers"),
        ('in = "n", fill = { range = [0, "threads"] }', "threads"),
        ('in = "n", fill = { range = [1, 1] }', "no f32 is from 1 to below 1"),
        ('in = "n", type = "i32", fill = { range = [0, 0.5] }', "cannot end at 0.5"),
        ('in = "n", type = "u8", fill = { range = [0, 257] }', "must be from 0 to 255"),
        ('in = "n", type = "u32", fill = { range = [-1, 1] }', "must be from 0 to"),
        ('in = "n", type = "i8", fill = "iota"', "x cannot be filled"),
        ('in = "n", type = "f16", fill = "permutation"', "cannot hold each number up to 4098"),
        ('in = "n", type = "u8", file = "x.npy"', "element 256 is the i64 256"),
        ('in = "n", type = "bool", file = "x.npy"', "element 2 is the i64 2"),
        ('in = "n", fill = "ones", file = "x.npy"', "not both"),
        ('in = "n", expect = "x.npy"', "takes no expect"),
        ('out = "n", fill = "zeros"', "in or inout"),
        ('out = "n", floor = 0', "above 0"),
    ],
)
def test_data_that_cannot_be_is_refused(box, array, message):
    (box.folder / "x.npy").write_bytes(npy(COUNT, "<i8"))
    write_job(box, f'name = "x", {array}', Y)
    assert message in box.error("tune", "job.toml", "--dry-run")


@pytest.mark.parametrize(
    "op", [["--op", "add"], ["--op", "sum"], ["--op", "sum_rows", "--rows", 2]]
)
def test_built_in_ops_refuse_the_other_dtypes(box, op):
    assert "u8 is only for your own kernels" in box.error("tune", *op, "--dtype", "uint8")


def test_other_data_makes_results_stale(box):
    (box.folder / "x.npy").write_bytes(npy(COUNT))
    write_job(box, FROM_FILE, Y)
    box.run("tune", "job.toml")
    (box.folder / "x.npy").write_bytes(npy(COUNT))
    assert not box.query(N, "job.toml")["stale"]
    (box.folder / "x.npy").write_bytes(npy([1, *COUNT[1:]]))
    assert box.query(N, "job.toml")["stale"]


def test_a_file_that_changes_during_a_run_stops_it(box):
    """The kernel's launches append to the file, and a crash makes a new worker read it."""
    (box.folder / "x.npy").write_bytes(npy(COUNT))
    write_job(box, FROM_FILE, Y, configs=2)
    box.rule(block=64, fault="trap", saves=[{"file": str(box.folder / "x.npy"), "bytes": 4}])
    assert "x.npy has changed since the job was read" in box.error("tune", "job.toml")


def test_expected_results_stand_in_for_a_reference(box):
    right = [2**60 + i for i in COUNT]
    (box.folder / "y.npy").write_bytes(npy(right, "<i8"))
    write_job(box, f'{Y}, type = "i64", expect = "y.npy"', right="", configs=2)
    plant(box, 0, [*right[:-1], right[-1] + 1], right, descr="<i8")
    assert faults(box) == [
        f"wrong result at y[4098]: got {right[-1] + 1}, expected {right[-1]}",
        "",
    ]

    write_job(box, f'{Y}, type = "i64", expect = "y.npy"', configs=2)
    assert "the reference of" in box.error("tune", "job.toml")


def test_a_check_of_64_bit_integers_is_exact(box):
    x = [2**63 + 3 * i for i in COUNT]
    (box.folder / "x.npy").write_bytes(npy(x, "<u8"))
    arrays = [f'{FROM_FILE}, type = "u64"', f'{Y}, type = "u64"']
    write_job(box, *arrays, right='check = "y = max(x, 1) * 3 + 1"', configs=2)
    right = [(3 * each + 1) % 2**64 for each in x]
    plant(box, 1, right, [right[0] ^ 1, *right[1:]], descr="<u8")
    assert [fault.split(":")[0] for fault in faults(box)] == ["", "wrong result at y[0]"]


def test_the_last_of_64_arrays_is_checked(box):
    inputs = [f'name = "x{k}", in = 8' for k in range(62)]
    write_job(box, *inputs, 'name = "y", out = 2', 'name = "z", out = 2', configs=3)
    box.script["gpus"][0]["memory_bytes"] = 2**28
    for name, values in {"right": [1, 2], "wrong": [1, 3]}.items():
        (box.folder / name).write_bytes(packed(values))
    for block, files in {
        32: {63: "right"},
        64: {63: "wrong"},
        96: {63: "right", 61: "wrong"},
    }.items():
        writes = [{"argument": k, "file": name} for k, name in (files | {62: "right"}).items()]
        box.rule(block=block, writes=writes)
    assert faults(box) == ["", "wrong result at z[1]: got 3, expected 2", "input changed at x61[0]"]


def test_a_self_test_holds_the_jobs_data(box):
    (box.folder / "x.npy").write_bytes(npy([0x1234] * 12, "<i8"))
    (box.folder / "my.cu").write_text("""
        #include <cuda_fp16.h>
        __constant__ float weights[12];
        __global__ void run(const short* x, const long long* at, const bool* on, const float* p,
                            __half gain, float* partial, unsigned char* y, float* z) {
          z[0] += weights[x[at[*y = *on]]] * *p * __half2float(gain) + *partial;
        }""")
    job = """
        source = "my.cu"
        kernel = "run"
        dtype = "f32"
        axes = ["rows", "cols"]
        shapes = ["3x4"]
        arguments = [
          { name = "x", in = "rows * cols", type = "i16", file = "x.npy" },
          { name = "at", in = "rows", type = "i64", fill = { range = [-1, "cols"] } },
          { name = "on", in = 2, type = "bool", fill = "permutation" },
          { name = "p", in = "n", fill = { range = [0.01, 1] } },
          { name = "gain", value = 0.1, type = "f16" },
          { name = "partial", scratch = "rows" },
          { name = "y", out = 1, type = "u8" },
          { name = "z", inout = "n", fill = "zeros", expect = "x.npy", floor = 2 },
        ]
        constants = [{ name = "weights", fill = "ones" }]
        block = 32
        grid = 1
        reference = { config = "default" }"""
    (box.folder / "job.toml").write_text(job)
    export = ["export", "job.toml", "--config", "default", "--self-test"]
    box.run(*export, "-o", "tested.cuh")
    text = (box.folder / "tested.cuh").read_text()
    assert '"' + "3412" * 12 + '"' in text and packed([0x1234] * 12).hex() in text
    run(box, NVCC, *STRICT, "-x", "cu", "-c", "tested.cuh")
    assert "x.npy has 12 elements" in box.error(*export, "--shapes", "4x4")


def test_a_self_test_refuses_files_that_it_cannot_hold(box):
    count = 2**22 + 1
    (box.folder / "x.npy").write_bytes(npy([], shape=(count,), data=bytes(4 * count)))
    write_job(box, f'name = "x", in = {count}, file = "x.npy"', Y)
    message = box.error("export", "job.toml", "--config", "default", "--self-test")
    assert "x.npy takes them past 16 MiB" in message
