import pytest

from tests.graphs.support import GraphBench


@pytest.fixture
def bench(workspace):
    bench = GraphBench(workspace)
    yield bench
    bench.runner.toolbox.close()
