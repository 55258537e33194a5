import json
import re
import threading

import pytest

from planboard.formats.opening import open_text
from planboard.plan.check import check
from planboard.plan.errors import InputError, StepError
from planboard.plan.problems import errors_in
from planboard.planner import make_plan, usable_tools
from planboard.run.host.runner import Runner
from planboard.tools.loop import submit
from tests.servers import OpenAIServer, Reply, TavilyServer, configure

GOOD = "Plan: Multiply.\n#E1 = calculator[6 * 7]\nPlan: Halve it.\n#E2 = calculator[#E1 / 2]"
TOOLS = '''
def stock(item: str, shelves: int):
    """Count an item in the warehouse."""
    return 3
'''


@pytest.fixture(scope="module")
def servers():
    with OpenAIServer() as model, TavilyServer() as search:
        yield model, search


@pytest.fixture
def model(servers, workspace):
    servers[0].reset()
    configure(workspace.root, servers[0])
    return servers[0]


@pytest.fixture
def runner(workspace):
    return Runner.of(workspace)


@pytest.fixture
def plan(runner):
    return lambda task="What is half of 6 times 7?", **options: submit(
        make_plan(task, runner.toolbox, **options)
    ).result()


def messages(request, role):
    return [message["content"] for message in request.json["messages"] if message["role"] == role]


def test_a_task_becomes_a_plan_then_evidence_then_an_answer(servers, model, workspace, runner, plan):
    configure(workspace.root, *servers)
    servers[1].script(["Sinner won."], ["Sinner grew up in Sexten."])
    model.script("Plan: Who won?\n#E1 = Google[winner]\nPlan: From where?\n#E2 = Google[home of #E1]", "Sexten")
    task = "Where is the winner of #E7 from? #{x}"
    planned = plan(task)
    assert planned.problems == []
    run = runner.wait(runner.start(planned.document, {}, planning=planned.exchanges))
    assert (run.result, run.latest["solve"]["args"]) == ("Sexten", {"task": task})
    assert "grew up in Sexten" in model.requests[1].prompt
    assert run.usage["output_tokens"] == 10


def test_only_tools_that_would_work_are_offered(servers, model, workspace, runner):
    def names():
        return {tool.name for tool in usable_tools(runner.toolbox)}

    assert {"llm", "calculator"} <= names()
    assert not names() & {"search", "retrieve", "solve", "plan"}
    before = names()
    configure(workspace.root, *servers)
    (workspace.docs / "notes.md").write_text("Notes")
    (workspace.tools / "mine.py").write_text(TOOLS)
    assert names() - before == {"search", "retrieve", "stock"}


@pytest.mark.parametrize("routed", [False, True])
@pytest.mark.parametrize(
    "tools",
    [["calculator"], ["LLM", "classify"], ["llm"], ["Google"], ["search", "llm", "math"], ["stock"], ["python"]],
)
def test_the_examples_pass_the_check_and_use_only_the_tools_offered(
    tools, routed, servers, model, workspace, runner, plan
):
    configure(workspace.root, *servers)
    (workspace.tools / "mine.py").write_text(TOOLS)
    model.respond = lambda request: messages(request, "assistant")[0]
    assert plan(tools=tools, routed=routed).problems == []
    catalog = runner.toolbox.catalog()
    offered = {catalog.find(name).name for name in tools}
    [system] = messages(model.requests[0], "system")
    assert set(re.findall(r"^\w+", system.partition("these tools:")[2], re.MULTILINE)) == offered
    for example in messages(model.requests[0], "assistant"):
        opened = open_text(example, catalog)
        assert opened.problems == []
        assert {step["tool"] for step in opened.document["steps"]} <= offered


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ("#E1 = Abacus[6 * 7]", '"Abacus", which is not on offer. Use one of: calculator.'),
        ("#E1 = python[6 * 7]", '"python", which is not on offer'),
        ("#E1 = calculator[#E4 + 1]", "#E4"),
        ("#E1 = calculator[price * 2]", '"price" is no number'),
        ("It is 21.", "has no steps"),
        (Reply(GOOD, finish="length"), "cut off"),
    ],
)
def test_problems_are_fed_back(reply, told, model, plan):
    model.script(reply, GOOD)
    planned = plan(tools=["calculator"])
    assert (planned.problems, planned.text, len(planned.exchanges)) == ([], GOOD, 2)
    assert told in messages(model.requests[1], "user")[-1]


def test_a_bare_sum_goes_to_the_calculator(model, runner, plan):
    model.script("#E1 = calculator[6 * 7]\n#E2 = 50% * #E1", "21")
    planned = plan()
    assert (planned.problems, len(planned.exchanges)) == ([], 1)
    assert runner.wait(runner.start(planned.document, {})).latest["E2"]["output"] == 21


def test_after_two_corrections_the_best_plan_is_kept(model, plan):
    best = GOOD + "\n#E3 = Compare them"
    model.script("#E1 = a[1]\n#E2 = b[2]", best, "I give up.", GOOD)
    planned = plan()
    assert (planned.text, len(model.requests)) == (best, 3)
    assert [(each.code, each.step, each.line) for each in planned.problems] == [("no-call", "E3", 5)]


@pytest.mark.parametrize("text", [GOOD, GOOD[:-3], '[{"id": 1, "tool": "calculator", "args": "1"},'])
def test_a_cut_off_plan_is_never_passed_on_as_whole(text, model, runner, plan):
    model.respond = lambda request: Reply(text, finish="length")
    planned = plan()
    assert len(errors_in(planned.problems)) == 1
    assert errors_in(check(planned.document, runner.toolbox.catalog()))


def test_a_model_that_runs_on_to_another_task_has_finished(model, plan):
    model.script(Reply(GOOD + "\n\nTask: Another\nPlan: Add.\n#E1 = calcul", finish="length"))
    planned = plan()
    assert [step["id"] for step in planned.document["steps"]] == ["E1", "E2", "solve"]
    assert (errors_in(planned.problems), len(model.requests)) == ([], 1)


ROUTED = [
    {"id": "T1", "tool": "calculator", "args": {"expression": "6 * 7"}, "accept": {"gt": 0}, "route": {"42": "T2"}},
    {"id": "T2", "tool": "llm", "args": {"prompt": "#task It is #T1."}, "depends_on": ["T1"]},
]


@pytest.mark.parametrize("reply", [ROUTED, {"steps": ROUTED}])
def test_a_routed_plan_runs(reply, model, runner, plan):
    model.script(f"```json\n{json.dumps(reply)}\n```", "Yes")
    planned = plan("Is it 42?", routed=True)
    assert planned.problems == []
    assert runner.wait(runner.start(planned.document, {})).result == "Yes"
    assert messages(model.requests[1], "user") == ["Is it 42? It is 42."]


@pytest.mark.parametrize(("text", "routed"), [(GOOD, False), (json.dumps(ROUTED), True)])
def test_steps_appear_as_they_stream(text, routed, model, runner):
    drafts, seen, go_on = [], threading.Event(), threading.Event()
    model.script(Reply(text, hold=go_on, hold_after=len(text.split()) - 1))

    def on_draft(document):
        drafts.append(len(document["steps"]))
        seen.set()

    planning = submit(make_plan("A task", runner.toolbox, routed=routed, on_draft=on_draft))
    assert seen.wait(60)
    assert drafts == [1]
    go_on.set()
    planning.result()
    assert drafts == [1, 2]


def test_a_failed_request_is_one_sentence_unless_there_is_a_plan_to_keep(model, plan):
    model.script(model.error(401), "#E1 = nosuch[1]", model.error(401))
    with pytest.raises(StepError, match="key"):
        plan()
    planned = plan()
    assert planned.document["steps"][0]["tool"] == "nosuch"
    assert "key" in planned.exchanges[-1]["error"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"task": " "}, "task is empty"),
        ({"tools": ["calculater"]}, 'Did you mean "calculator"'),
        ({"tools": []}, "at least one"),
        ({"tools": ["search"]}, "TAVILY_API_KEY"),
        ({"model": "other"}, 'no model "other"'),
    ],
)
def test_bad_requests_are_refused_before_the_model_is_asked(options, said, model, plan):
    with pytest.raises(InputError, match=said):
        plan(**options)
    assert model.requests == []


def test_with_no_model_it_says_how_to_set_one_up(plan):
    with pytest.raises(InputError, match="No model is set up"):
        plan()
