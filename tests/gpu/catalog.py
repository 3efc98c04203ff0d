"""The exports under test."""

from dataclasses import dataclass

DTYPES = ["f16", "bf16", "f32", "f64", "i32"]
CACHES = ["cold", "warm"]

# Between them: every kernel family, hint and dependent mode, each family with and without
# striding, odd blocks and unrolls, prefetching, capped residency and both orders. The compute_80
# build runs what sm_80 has in place of the copy engine.
# The program finds the kernels that use shared memory by the words bulk, async and strided.
CONFIGS = {
    "usual": {"kernel": "plain"},
    "narrow": {"vec_bytes": 4, "unroll": 8, "block": 96, "load": "cg", "store": "cs"},
    "strided": {"vec_bytes": 8, "unroll": 2, "block": 768, "waves": 1, "load": "cs", "store": "wt"},
    "capped": {"block": 192, "load": "nc", "store": "na", "prefetch_kib": 1024, "resident": 768},
    "odd": {"unroll": 3, "block": 1024, "waves": 2, "load": "na256", "prefetch_kib": 512},
    "wait": {"vec_bytes": 8, "load": "na", "prefetch_kib": 512, "dependent": "wait"},
    "early": {"unroll": 2, "block": 128, "dependent": "early"},
    "backward": {"order": "backward", "load1": "cs", "prefetch_kib": 512},
    "backward_odd": {"order": "backward", "vec_bytes": 8, "unroll": 3, "block": 96, "load2": "na"},
    "backward_strided": {
        "order": "backward",
        "block": 192,
        "unroll": 2,
        "waves": 1,
        "load": "cs",
        "load1": "default",
        "prefetch_kib": 1,
        "dependent": "early",
    },
    "async_backward": {"kernel": "async", "order": "backward", "unroll": 2, "prefetch_kib": 512},
    "bulk_backward": {"kernel": "bulk", "order": "backward", "block": 192, "prefetch_kib": 1024},
    "bulk_out_backward_strided": {
        "kernel": "bulk",
        "order": "backward",
        "store": "bulk",
        "block": 96,
        "waves": 1,
    },
    "async": {"kernel": "async", "unroll": 2, "block": 384, "store": "cs", "prefetch_kib": 512},
    "async_strided": {
        "kernel": "async",
        "block": 64,
        "waves": 1,
        "resident": 512,
        "dependent": "early",
    },
    "bulk": {"kernel": "bulk", "unroll": 4, "prefetch_kib": 1024, "dependent": "wait"},
    "bulk_out": {"kernel": "bulk", "store": "bulk", "unroll": 2, "dependent": "early"},
    "bulk_out_strided": {"kernel": "bulk", "store": "bulk", "block": 192, "waves": 1},
    "bulk_strided": {
        "kernel": "bulk",
        "block": 96,
        "waves": 1,
        "store": "wt",
        "resident": 384,
        "dependent": "early",
    },
}


@dataclass(frozen=True)
class Export:
    dtype: str
    label: str  # A key of CONFIGS, or a cache state for the tuned export.

    @property
    def name(self):
        return f"{self.dtype}_{self.label}"

    @property
    def tuned(self):
        return self.label in CACHES

    @property
    def config(self):
        config = dict(CONFIGS[self.label])
        if self.dtype == "f64" and config.get("vec_bytes") == 4:
            config["vec_bytes"] = 8
        return config

    def arguments(self):
        common = ["export", "--dtype", self.dtype, "--name", self.name]
        if self.tuned:
            return [*common, "--cache", self.label]
        cache = "warm" if "dependent" in self.config else "cold"
        text = ",".join(f"{key}={value}" for key, value in self.config.items())
        return [*common, "--cache", cache, "--config", text]


EXPORTS = [Export(dtype, label) for dtype in DTYPES for label in [*CACHES, *CONFIGS]]
