import pytest

from tests.run.support import Bench


@pytest.fixture
def bench(workspace):
    return Bench(workspace)
