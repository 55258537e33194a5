import shutil
from pathlib import Path

import pytest

import planboard
from planboard.formats.opening import open_text
from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace

TOOLS = """
def add(a: float, b: float):
    return a + b

def weather(city: str, days: int = 1):
    return f"{city}: sun for {days}"

def today():
    return "Monday"

def is_short(text):
    return len(text) < 40
"""


@pytest.fixture(scope="session")
def dialect_runner(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("dialects"))
    shutil.copy(Path(planboard.__file__).parent / "examples/tools/letter_case.py", workspace.tools)
    (workspace.tools / "mine.py").write_text(TOOLS)
    return Runner.of(workspace)


@pytest.fixture(scope="session")
def catalog(dialect_runner):
    return dialect_runner.toolbox.catalog()


@pytest.fixture(scope="session")
def opened(catalog):
    return lambda text, task=None: open_text(text, catalog, task=task)


@pytest.fixture(scope="session")
def errors(opened):
    return lambda text, task=None: [
        (each.code, each.step, each.line) for each in opened(text, task).problems if each.severity == "error"
    ]


@pytest.fixture(scope="session")
def calls(opened):
    return lambda text, task=None: [
        (step["id"], step.get("tool"), step.get("args")) for step in opened(text, task).document["steps"]
    ]


@pytest.fixture(scope="session")
def run(dialect_runner, opened, errors):
    def run(text, **inputs):
        assert errors(text) == []
        return dialect_runner.wait(dialect_runner.start(opened(text).document, inputs))

    return run
