import pytest

from planboard.store.workspace import Workspace
from planboard.tools.toolbox import Toolbox


@pytest.fixture(scope="session")
def catalog(tmp_path_factory):
    return Toolbox(Workspace.open(tmp_path_factory.mktemp("tools"))).catalog()
