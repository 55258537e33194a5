import gc
import os
import signal

import pytest

from planboard.run.host.runner import Runner, toolbox_of
from planboard.store.workspace import Workspace

OUTSIDE_SETTINGS = ("OPENAI_", "DASHSCOPE_", "DEEPSEEK_", "OPENROUTER_", "TAVILY_", "LANGSMITH_", "LANGCHAIN_")


# A shell's background job ignores Ctrl-C, and the processes that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """Each full collection would go through every module that any test has imported."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True, scope="session")
def clean_environment(tmp_path_factory):
    """No test, nor any process that it starts, sees the developer's keys or workspace."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.endswith("_API_KEY") or name.startswith((*OUTSIDE_SETTINGS, "PLANBOARD_", "STREAMLIT_")):
                patch.delenv(name)
        patch.setenv("PLANBOARD_WORKSPACE", str(tmp_path_factory.mktemp("default-workspace")))
        yield


@pytest.fixture
def workspace(tmp_path):
    yield (workspace := Workspace.open(tmp_path / "workspace"))
    close(workspace)


@pytest.fixture(autouse=True, scope="module")
def other_workspaces():
    yield
    for runner in list(Runner._shared.values()):
        close(runner.workspace)


def close(workspace):
    """A process keeps each workspace's tool processes, their threads and its database open until it exits."""
    toolbox_of(workspace).close()
    Runner._shared.pop(workspace.root, None)


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import INITDB, Postgres

    if INITDB is None:
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as server:
        yield server
