import pytest

pytest.register_assert_rewrite("sandbox")

from sandbox import Sandbox  # noqa: E402


@pytest.fixture
def box(tmp_path):
    sandbox = Sandbox(tmp_path)
    yield sandbox
    sandbox.close()


@pytest.fixture(scope="module")
def module_box(tmp_path_factory):
    """For results that are tuned once and then only read."""
    return Sandbox(tmp_path_factory.mktemp("module"))
