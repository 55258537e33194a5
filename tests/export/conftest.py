import os
from unittest import mock

import pytest

from planboard.store.workspace import Workspace
from tests.export.support import Exports
from tests.run.support import Bench

SAMPLE = """
steps:
  - {id: a, tool: text, args: 1}
  - {id: b, tool: wait, args: 0}
  - {id: c, tool: calculator, args: "1"}
  - {id: d, tool: python, args: "1"}
  - {id: e, tool: ask, args: Why?}
  - {id: f, tool: note, args: 1, accept: {python: "True"}}
"""


@pytest.fixture(scope="package")
def exports(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("exports") / "workspace")
    Bench(workspace)
    return Exports(workspace, SAMPLE)


@pytest.fixture(autouse=True)
def environment():
    """An export that has the workspace's tools puts its .env into the environment of this process."""
    with mock.patch.dict(os.environ):
        yield
