"""The program's commands as functions. Their keywords are its flags."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ._program import Json, flags_of, run, shape_text

Job = str | os.PathLike[str] | None
Data = Mapping[str, Any] | None  # Arrays, tensors or the names of .npy files.


def saved(data: Any, path: Path) -> str | os.PathLike[str]:
    if isinstance(data, str | os.PathLike):
        return data
    import numpy

    if hasattr(data, "detach"):
        data = data.detach().cpu().resolve_neg()
        # NumPy has no bf16 or fp8.
        data = (data.float() if data.is_floating_point() and data.itemsize < 4 else data).numpy()
    numpy.save(path, numpy.ascontiguousarray(data), allow_pickle=False)
    return path


@contextmanager
def arguments_of(job: Job, inputs: Data, expect: Data, flags: Json) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory(prefix="vectune-") as folder:
        files = {
            flag: {
                name: saved(data, Path(folder, f"{flag}{i}.npy"))
                for i, (name, data) in enumerate((given or {}).items())
            }
            for flag, given in [("input", inputs), ("expect", expect)]
        }
        yield flags_of(flags | files) + ([] if job is None else [os.path.abspath(job)])


def tune(job: Job = None, *, inputs: Data = None, expect: Data = None, **flags: object) -> Json:
    """Tunes on the local GPU. `inputs` and `expect` give data to an own kernel's arrays."""
    with arguments_of(job, inputs, expect, flags) as arguments:
        return run("tune", arguments)


def query(
    n: int | str | tuple[int, ...],
    job: Job = None,
    *,
    inputs: Data = None,
    expect: Data = None,
    **flags: object,
) -> Json:
    """The best config for a size or a shape."""
    with arguments_of(job, inputs, expect, flags) as arguments:
        return run("query", [shape_text(n), *arguments])


def export(job: Job = None, *, inputs: Data = None, expect: Data = None, **flags: object) -> str:
    """The tuned kernels' source."""
    with arguments_of(job, inputs, expect, flags) as arguments:
        return str(run("export", arguments)["source"])
