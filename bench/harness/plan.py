"""The cells of the kernel benchmark."""

# The states that the all-rounder is chosen for, and all that an export can be tuned for.
ALL_ROUND_STATES = ["cold", "clean", "stream", "fed"]
STATES = [*ALL_ROUND_STATES, "warm"]
# Chains of torch kernels that no tuning sees.
HELD_OUT = ["matmul_norm", "tanh_sum", "residual"]

SCORED_SIZES = [2**18, 2**20, 2**22, 10**7, 2**24, 2**25, 2**26]
WARM_SIZES = [*(2**k for k in range(16, 29, 2)), 10**6, 10**7 + 1]
CEILING_N = 2**28
SIZES = sorted({*SCORED_SIZES, *WARM_SIZES})


def sizes_of(mode: str) -> list[int]:
    if mode == "warm":
        return WARM_SIZES
    return [*SCORED_SIZES, CEILING_N] if mode == "cold" else SCORED_SIZES


def seconds_for(mode: str, n: int) -> float:
    """GPU time goes where it is needed: small single calls scatter, and the largest are close."""
    if mode == "warm":
        return 1.0 if n >= 2**28 else 0.4 if n >= 2**26 else 0.2
    if mode in ["cold", "clean"]:
        return 0.8 if 2**24 < n < 2**28 else 1.5
    return 0.25 if mode in HELD_OUT else 0.4
