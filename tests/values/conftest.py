import pytest

from planboard.store.workspace import Workspace
from tests.export.support import Exports
from tests.run.support import Bench
from tests.servers.openai import OpenAIServer

TOOLS = """
def book(room: str, nights: int = 1) -> str:
    return f"{room} for {nights}"


def pair(left: int, right: int) -> int:
    return left + right


def keys(record: dict, prefix: str = "") -> list:
    return [prefix + key for key in record]


def total(amounts: list[int]) -> int:
    return sum(amounts)
"""
SAMPLE = """
steps:
  - {id: a, tool: text, args: 1, accept: {gt: 0}}
  - {id: b, tool: llm, args: x}
  - {id: c, tool: book, args: x}
"""


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("values") / "workspace")
    (workspace.tools / "typed.py").write_text(TOOLS)
    return Bench(workspace)


@pytest.fixture
def model(bench):
    with OpenAIServer() as server:
        bench.workspace.settings_file.write_text(server.settings())
        bench.workspace.env_file.write_text(server.variables)
        yield server


@pytest.fixture
def exports(bench, model):
    exports = Exports(bench.workspace, SAMPLE)
    (exports.folder / ".env").write_text(model.variables)
    return exports
