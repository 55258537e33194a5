"""An exported graph gives the engine's result or error, and each step gives the same in each lap."""

import json
from collections import Counter
from pathlib import Path

import pytest

from planboard import examples
from planboard.export.langgraph.project import project_files
from planboard.export.saving import save_folder
from planboard.formats.yaml import tree
from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace
from tests.export.branching_plans import branching_plan
from tests.export.support import assert_clean, engine_outcome, exported, graph_outcome, load_module
from tests.run.random_plans import random_plan
from tests.run.support import document
from tests.servers import MediaWikiServer, OpenAIServer, Raw, Reply, Server, TavilyServer, configure

CASES = Path(__file__).parents[3] / "shared" / "cases.yaml"
RUNNABLE = [each for each in tree.load(CASES.read_text()) if "invalid" not in each["expect"]] if CASES.exists() else []
EXAMPLE_RUNS = {
    "letter-case": [({"original": text}, None) for text in ("LangGraph", "LANGgRAPH", "AAaa", "AA11")],
    "support-triage": [({"ticket": text}, None) for text in ("URGENT", "A refund", "An error", "你好")],
    "refund-approval": [({"quantity": 1}, None), ({}, True), ({}, False)],
    "corrective-rag": [({}, None), ({"question": "Who won the cup?"}, None)],
    "ask-documents": [({"question": "When is it shut?", "documents": [("hours.txt", b"It is shut on Monday.")]}, None)],
}


def reply_to(request):
    if "You lead a reader" in request.prompt:
        return json.dumps({"next": "nobody" if "A reply" in request.prompt else "reckoner", "task": "Add."})
    if "Does the draft meet" in request.prompt:
        return json.dumps({"good": "Shorter" in request.prompt, "advice": "Shorter"})
    if "tools" in request.json and len(request.json["messages"]) < 3:
        first = {"name": request.json["tools"][0]["function"]["name"], "arguments": '{"order": "A-1042"}'}
        return Reply([{"tool_calls": [{"function": first}]}])
    if "Which of these labels" not in request.prompt:
        return f"A reply to {len(request.prompt)} characters"
    if "news" in request.prompt:
        return "news" if "safety" in request.prompt else "task"
    return "technical" if "technical" in request.prompt else "unrelated" if "cup?" in request.prompt else "relevant"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("served"))
    with OpenAIServer() as model, TavilyServer() as search, MediaWikiServer() as wiki, Server() as site:
        configure(workspace.root, model, search, wiki)
        with workspace.settings_file.open("a") as settings:
            settings.write(f'\n[http]\nallow = ["127.0.0.1:{site.port}"]\n')
        site.respond = lambda request: Raw(b"<h1>Kettles</h1><p>They boil.</p>", 200, {"Content-Type": "text/html"})
        yield workspace, model, EXAMPLE_RUNS | {"page-digest": [({"pages": [f"{site.url}/a"]}, None)]}


@pytest.mark.parametrize(
    "name", [name for name, each in examples.EXAMPLES.items() if "tool: planner" not in each.text and not each.graph]
)
def test_example(name, served, tmp_path):
    workspace, model, runs = served
    examples.install(workspace, name)
    plan, runner = document(examples.EXAMPLES[name].text), Runner.of(workspace)
    save_folder(project_files(plan, runner.toolbox), tmp_path)
    assert_clean(tmp_path)
    (tmp_path / ".env").write_text(workspace.env_file.read_text())
    module = load_module(tmp_path / "graph.py")
    assert module.graph.checkpointer is None
    for inputs, approves in runs.get(name, [({}, None)]):
        model.reset()
        model.respond = reply_to
        run = runner.wait(runner.start(plan, inputs, answers={"E3": approves} if approves is not None else None))
        sent = [request.json for request in model.requests]
        assert run.status == "done"
        assert graph_outcome(module, inputs, [] if approves is None else [approves]) == engine_outcome(run)
        # The items of a list ask at the same time, in any order.
        assert sorted(str(request.json) for request in model.requests) == sorted(map(str, sent * 2))


@pytest.mark.skipif(not RUNNABLE, reason="the worked examples in ../shared are not here")
@pytest.mark.parametrize("case", RUNNABLE or [{"name": "none"}], ids=lambda case: case["name"])
def test_worked_example(case, exports):
    run = exports.same(case["plan"])
    assert run.result == case["expect"].get("result")


@pytest.mark.parametrize("make", [random_plan, branching_plan])
def test_random_plans(make, exports):
    seen, catalog = Counter(), exports.runner.toolbox.catalog()
    for seed in range(40):
        plan = make(seed, catalog)
        run = exports.same(plan)
        seen.update({run.status, *(record["status"] for record in run.steps)})
        seen["looped"] += any(record["lap"] > 1 for record in run.steps)
    assert min(seen[kind] for kind in ("done", "failed", "skipped", "blocked", "looped")) >= 2, seen
    assert_clean(exports.folder)


@pytest.mark.parametrize(("given", "saved"), [("item", "error"), ("error", "item")])
def test_item_and_error_as_plain_names(given, saved, exports):
    run = exports.same(f"""
inputs: {{{given}: pen}}
steps:
  - {{id: a, tool: text, args: "#{given}!", save_as: {saved}}}
  - {{id: b, tool: text, args: "#{saved} #{given}"}}
""")
    assert run.result == "pen! pen"


def test_two_exports_in_one_process_each_call_their_own_tools(tmp_path):
    for place in ("north", "south"):
        workspace = Workspace.open(tmp_path / place)
        (workspace.tools / "mine.py").write_text(f"def where():\n    return {place!r}\n")
        _, module = exported("steps: [{id: a, tool: where}]", workspace)
        assert module.graph.invoke({}) == {"result": place}
