"""Finding, loading and listing graphs as people have written them."""

import json
import textwrap

import pytest

from planboard import InputError
from planboard.formats.opening import open_file
from planboard.store.plans import PlanStore
from planboard.studio.graphs import open_graph
from planboard.tools.graphs.places import split_entry
from tests.graphs.support import routes
from tests.support.command import in_process_json

GRAPH = """
from typing import TypedDict
from langgraph.graph import START, StateGraph

class State(TypedDict):
    text: str
    times: int
    out: str

def shout(state):
    return {"out": state["text"].upper() * state.get("times", 1) + MARK}

def build():
    return StateGraph(State).add_node(shout).add_edge(START, "shout")
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")
    return folder


def plan_of(bench, opened):
    return open_file(PlanStore(bench.workspace).path(opened.plan), bench.runner.toolbox.catalog())


def test_a_graph_of_the_current_folder_can_be_named():
    assert [split_entry(each) for each in (".:agent", "C:graph.py")] == [(".", "agent"), ("C:graph.py", "")]


def test_a_project_is_listed_and_runs_with_its_dependencies_env_and_factory(bench, tmp_path, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    config = {"dependencies": [".", "../shared"], "env": ".env", "graphs": {"agent": "./src/desk/graph.py:make"}}
    config["graphs"]["Second One"] = {"path": "desk.graph:build"}
    factory = """
from contextlib import asynccontextmanager
from .marks import MARK

@asynccontextmanager
async def make(config):
    yield build().compile()
"""
    marks = """
        import os
        from langsmith.utils import tracing_is_enabled
        from common import STOP
        MARK = f"{os.environ['DESK_MARK']}{STOP}{tracing_is_enabled()} {open('here.txt').read()}"
    """
    files = {
        "langgraph.json": json.dumps(config),
        ".env": "DESK_MARK=!",
        "here.txt": "here",
        "src/desk/__init__.py": "",
    }
    files |= {"src/desk/graph.py": GRAPH + factory, "src/desk/marks.py": marks, "../shared/common.py": "STOP = '.'"}
    project = write(tmp_path / "help desk", files)
    opened = open_graph(bench.runner.toolbox, str(project))
    assert opened.graphs == {
        "help_desk": "../help desk/langgraph.json:agent",
        "Second_One": "../help desk/langgraph.json:Second One",
    }
    plan = plan_of(bench, opened)
    assert (plan.problems, plan.document["inputs"]) == ([], {"text": None, "times": "", "out": ""})
    assert plan.document["form"] == {"times": {"type": "number"}}
    assert bench.run(plan.document, {"text": "a"}).result == {"text": "a", "out": "A!.False here"}
    assert not list(project.rglob("__pycache__"))
    other = plan_of(bench, open_graph(bench.runner.toolbox, f"{project}:Second One"))
    assert bench.run(other.document, {"text": "a", "times": 2}).result["out"].startswith("AA!")


def test_a_script_is_not_run_to_its_end_and_is_loaded_again_when_a_neighbour_changes(bench, tmp_path):
    script = f"from marks import MARK\n{GRAPH}\napp = build().compile()\nprint(app.invoke({{'text': input()}}))\n1 / 0"
    folder = write(tmp_path / "shouting", {"main.py": script, "marks.py": "MARK = '!'"})
    code, listed = in_process_json(bench.workspace, "open", folder / "main.py")
    assert (code, listed) == (
        0,
        {"graphs": {"shouting": "../shouting/main.py:app"}, "graph": "shouting", "plan": "shouting"},
    )
    opened = open_graph(bench.runner.toolbox, f"{folder / 'main.py'}:app")
    assert PlanStore(bench.workspace).names() == ["shouting"]
    plan = plan_of(bench, opened).document
    run = bench.run(plan, {"text": "a"})
    assert (run.result["out"], routes(run)) == ("A!", {"shout": []})
    write(folder, {"marks.py": "import os\nimport no_such_package\n"})
    (problem,) = plan_of(bench, opened).problems
    assert problem.message.startswith(
        "The graph shouting cannot be loaded. It imports no_such_package (marks.py, line 2), which is not installed"
    )
    write(folder, {"marks.py": "MARK = '?'"})
    assert bench.run(plan, {"text": "a"}).result["out"] == "A?"


@pytest.mark.parametrize(
    ("files", "typed", "message"),
    [
        ({}, "graph.py", "There is no file"),
        ({"graph.py": ""}, "", "has no langgraph.json"),
        ({"langgraph.json": '{"graphs": {},\n}'}, "", r"not valid JSON.*line 2"),
        ({"langgraph.json": '{"graphs": {"a": "./a.ts:graph"}}'}, "", "only graphs in Python"),
        ({"langgraph.json": '{"graphs": {"a": "./a.py:graph"}}'}, "", "no such file"),
        ({"a.ipynb": "{}"}, "a.ipynb", "Export the notebook"),
        ({"graph.py": "x = 1\ndef f(:\n"}, "graph.py", r"SyntaxError: .* \(graph.py, line 2\)"),
        ({"graph.py": GRAPH}, "graph.py:built", 'has no "built". Did you mean "build"'),
    ],
)
def test_what_cannot_be_opened_says_why_and_lists_nothing(bench, tmp_path, files, typed, message):
    (tmp_path / "mine").mkdir()
    with pytest.raises(InputError, match=message):
        open_graph(bench.runner.toolbox, str(write(tmp_path / "mine", files) / typed))
    assert bench.runner.toolbox.settings.tables.graphs == {} and PlanStore(bench.workspace).names() == []
