import pytest
from click.testing import CliRunner

from planboard.cli import main
from tests.run.support import Bench


@pytest.fixture
def bench(workspace):
    return Bench(workspace)


@pytest.fixture
def cli(workspace):
    def invoke(*arguments):
        return CliRunner().invoke(main, [*map(str, arguments), "-w", str(workspace.root)], catch_exceptions=False)

    return invoke
