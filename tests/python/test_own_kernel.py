"""A user's kernel, tuned on arrays and tensors."""

from pathlib import Path

import numpy as np
import pytest
import torch
import vectune

EXAMPLES = Path(__file__).parents[2] / "configs" / "examples"
SAXPY = {"job": EXAMPLES / "saxpy.toml", "cache": "cold"}


def test_results_belong_to_their_data():
    x = np.asfortranarray(np.linspace(1, 2, 4096, dtype=np.float32).reshape(64, 64))
    y = torch.randn(4096, dtype=torch.bfloat16, requires_grad=True)
    (result,) = vectune.tune(**SAXPY, inputs={"x": x, "y": y}, sizes=4096, budget="20s")["results"]
    assert result["status"] == "tuned"
    same = {"x": torch.tensor(x), "y": y.float()}
    assert "__global__" in vectune.export(**SAXPY, inputs=same, strict=True)
    with pytest.warns(vectune.ResultWarning):
        assert vectune.query(4096, **SAXPY, inputs=same | {"x": x.T})["results"][0]["stale"]
    with pytest.raises(vectune.BadInput, match="4096"):
        vectune.tune(**SAXPY, inputs={"x": x[:1]}, sizes=4096)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a GPU")
def test_an_expected_output_decides():
    random = np.random.default_rng(1)
    table, index = random.random((500, 64), dtype=np.float32), random.integers(500, size=300)
    job = {"job": EXAMPLES / "gather.toml", "shapes": (300, 64, 500), "cache": "cold"}
    job["inputs"] = {"table": table, "index": index}
    assert vectune.tune(**job, expect={"y": table[index]}, budget="10s")["results"]
    with pytest.raises(vectune.Error, match="wrong|reference"):
        vectune.tune(**job, expect={"y": table[index] + 1}, budget="10s")
