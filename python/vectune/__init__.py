"""Tuned CUDA kernels, from Python. Only `op` needs torch."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ._commands import export, query, tune
from ._program import BadInput, Error, NoGpu, NoResult, ResultWarning, flags_of, require_among
from ._tuning import tuning

if TYPE_CHECKING:
    from ._op import Op

__all__ = [
    "BadInput",
    "Error",
    "NoGpu",
    "NoResult",
    "ResultWarning",
    "export",
    "op",
    "query",
    "tune",
    "tuning",
]


def op(expr: str, scalars: str | Iterable[str] = (), **flags: object) -> "Op":
    """A function of tensors, from an expression or a name such as "rmsnorm".

    It runs the stored winner for the tensors' GPU, or else the default config. The keywords are
    flags of the program, such as `types`, `fast_math`, `cache` and `db`.
    """
    from ._op import op_for  # It imports torch.

    require_among("types, spans, fast_math, cache, db, no_shipped, templates", flags, "op")
    return op_for(expr, tuple(flags_of({"scalar": scalars, **flags})))
