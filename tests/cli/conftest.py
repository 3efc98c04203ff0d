import pytest

pytest.register_assert_rewrite("sandbox")

from sandbox import Sandbox, box  # noqa: E402, F401
from torch_fixtures import gpu, libraries, load  # noqa: E402, F401


@pytest.fixture(scope="module")
def module_box(tmp_path_factory):
    """For results that are tuned once and then only read."""
    return Sandbox(tmp_path_factory.mktemp("module"))
