"""A job whose kernel the stand-in plays: its rules say what each config writes."""

import struct

N = 4099
CODES = {
    **{"i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I", "i8": "q", "u8": "Q"},
    **{"b1": "?", "f2": "e", "f4": "f", "f8": "d"},
}
REFERENCE = 'reference = { config = "default" }'


def packed(values, descr="<f4"):
    return struct.pack(f"{descr[0].replace('|', '<')}{len(values)}{CODES[descr[1:]]}", *values)


def npy(values, descr="<f4", shape=None, fortran=False, version=1, data=None):
    fields = {"descr": descr, "fortran_order": fortran, "shape": shape or (len(values),)}
    header = f"{fields}\n".encode()
    start = b"\x93NUMPY" + bytes([version, 0])
    length = len(header).to_bytes(2 if version == 1 else 4, "little")
    return start + length + header + (packed(values, descr) if data is None else data)


def write_job(box, *arrays, right=REFERENCE, configs=1, top=""):
    """The block of config k is 32 * (k + 1). Config 0 is the reference."""
    parameters = ", ".join(f"void* p{k}" for k in range(len(arrays)))
    (box.folder / "my.cu").write_text(f"__global__ void run({parameters}) {{}}\n")
    tables = ", ".join(f"{{ {array} }}" for array in arrays)
    (box.folder / "job.toml").write_text(f"""
        source = "my.cu"
        kernel = "run"
        dtype = "f32"
        sizes = {N}
        cache = "cold"
        arguments = [{tables}]
        block = "threads"
        grid = 1
        {right}
        {top}
        [space]
        threads = {[32 * (k + 1) for k in range(configs)]}""")


def plant(box, argument, *outputs, descr="<f4"):
    """Config k writes `outputs[k]` to the argument."""
    for k, values in enumerate(outputs):
        path = box.folder / f"output{k}.bin"
        path.write_bytes(packed(values, descr))
        box.rule(block=32 * (k + 1), writes=[{"argument": argument, "file": str(path)}])


def faults(box):
    """Tunes the job. For each config, what was wrong, or an empty text."""
    box.run("tune", "job.toml", "--exhaustive")
    trials = {trial.config["threads"]: trial for trial in box.trials()}
    assert {trial.status for trial in trials.values()} <= {"ok", "wrong_output"}
    return [trials[block].detail for block in sorted(trials)]


def watch(box, *descrs, elements=N):
    """Returns a function that gives, for each of the first arguments, all that launches saw."""
    sizes = [elements * int(descr[2]) for descr in descrs]
    paths = [box.folder / f"seen{k}.bin" for k in range(len(descrs))]
    saves = [{"argument": k, "file": str(paths[k]), "bytes": sizes[k]} for k in range(len(paths))]
    box.rule(entry="run", saves=saves)

    def states(path, size, descr):
        data = path.read_bytes()
        distinct = {data[at : at + size] for at in range(0, len(data), size)}
        return [list(struct.unpack(f"{elements}{CODES[descr[1:]]}", each)) for each in distinct]

    return lambda: list(map(states, paths, sizes, descrs))
