import pytest

from tests.graphs.support import GraphBench


@pytest.fixture
def bench(workspace):
    return GraphBench(workspace)
