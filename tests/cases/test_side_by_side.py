"""The cases under two models or two versions of the plan."""

import json
import threading
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from planboard.cases.batches import Batches
from planboard.cases.model import read_cases
from planboard.cases.variants import Side, Variant
from planboard.cli import main
from planboard.formats.yaml.tree import load
from planboard.store.plans import PlanStore
from tests.servers import OpenAIServer, Reply

TRIAGE = """\
inputs: {ticket: null}
steps:
  - id: sort
    tool: classify
    args: {text: "#ticket", labels: [billing, tech], model: small}
    route: {billing: pay, "*": mend}
  - {id: pay, tool: text, args: Billing}
  - {id: mend, tool: text, args: Tech}
"""
CASES = """\
- {name: Refund, inputs: {ticket: Refund me}, expect: {ran: [pay]}}
- {name: Pinned, inputs: {ticket: It crashed}, pins: {sort: tech, mend: Mended}, expect: {result: Mended}}
"""
EVERYWHERE = """\
steps:
  - {id: plain, tool: llm, args: {prompt: Hello, model: small}, accept: {judge: It is polite.}}
  - id: each
    for_each: "#words"
    steps: [{id: say, tool: llm, args: "#item"}]
  - {id: inner, tool: plan, args: {file: inner.yaml}}
  - {id: act, tool: agent, args: {task: Add, tools: [calculator], model: small}}
  - {id: think, tool: planner, args: {task: Add, tools: [calculator], rounds: 1}}
  - {id: end, tool: solve, args: Sum up}
inputs: {words: [a, b]}
"""


@pytest.fixture
def server(workspace):
    with OpenAIServer(lambda request: "billing" if request.json["model"] == "large-1" else "tech") as server:
        prices = "input_price = 1000.0\noutput_price = 1000.0\n"
        workspace.settings_file.write_text(
            server.settings("small", "small-1") + server.settings("large", "large-1") + prices
        )
        workspace.env_file.write_text(server.variables)
        yield server


@pytest.fixture
def command(workspace, server):
    def run(*options, plan=TRIAGE, cases=CASES):
        file = workspace.plans / "triage.yaml"
        if not file.exists():
            PlanStore(workspace).create("triage", plan)
        (workspace.plans / "triage.cases.yaml").write_text(cases)
        arguments = ["test", file, "-w", workspace.root, *options]
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return run


def test_two_models_give_both_verdicts_routes_and_totals_and_the_plan_stays(command, workspace, tmp_path):
    result = command("--model", "small", "--model", "LARGE-1", "--json", "--junit", tmp_path / "report.xml")
    shown = json.loads(result.stdout)
    small, large = shown["sides"]
    assert (result.exit_code, shown["differ"]) == (1, ["Refund"])
    assert [(side["title"], side["passed"], side["cases"][0]["ran"]) for side in (small, large)] == [
        ("small", 1, ["sort", "mend"]),
        ("large", 2, ["sort", "pay"]),
    ]
    assert large["usage"] == {"input_tokens": 10, "output_tokens": 5, "cost": pytest.approx(0.015)}
    assert (workspace.plans / "triage.yaml").read_text() == TRIAGE
    report = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert [(each.get("name"), each.get("failures")) for each in report] == [
        ("triage (small)", "1"),
        ("triage (large)", "0"),
    ]
    assert json.loads(command("--json").stdout)["changes"] is None  # neither side is what a plain batch is held to


def test_a_pinned_model_step_is_named_and_can_be_called(command, server):
    said = command("--model", "small", "--model", "large").output
    assert "Pinned  [model not asked at sort]" in said
    assert "In 1 case, a pin stands in for the model at sort," in said
    assert "large was not asked where a case pins sort." in command("--model", "large").output
    shown = json.loads(command("--model", "small", "--model", "large", "--call-pinned", "--json").stdout)
    assert [side["cases"][1]["result"] for side in shown["sides"]] == ["Mended", "Billing"]
    assert shown["caveats"] == []
    only_pinned = command("--model", "small", "--model", "large", cases=CASES.splitlines()[1])
    assert "No model was asked" in only_pinned.output


def test_the_model_reaches_children_and_judges_and_forks_but_does_not_grade_itself(command, server, workspace, runner):
    def reply(request):
        return "yes" if "ReWOO" not in request.prompt and "#E1" not in request.prompt else next(rounds, "yes")

    rounds = iter(["Plan: add\n#E1 = calculator[1 + 1]"])
    server.respond = reply
    PlanStore(workspace).create("inner", "steps: [{id: ask, tool: llm, args: {prompt: Hi, model: small}}]\n")
    result = command("--model", "large", "--json", plan=EVERYWHERE, cases="- {expect: {result: {judge: It is fine.}}}")
    [case] = json.loads(result.stdout)["cases"]
    assert case["reasons"] == []
    assert len(server.requests) >= 9
    graded = server.requests[-1]
    assert "It is fine." in graded.prompt and graded.json["model"] == "small-1"
    runner.wait(runner.fork(case["run"], rerun=["plain"]))
    assert {each.json["model"] for each in server.requests if each is not graded} == {"large-1"}


def test_two_versions_by_number_or_by_file(command, workspace, tmp_path):
    store = PlanStore(workspace)
    stored = store.create("triage", TRIAGE)
    store.save("triage", TRIAGE.replace("model: small", "model: large"), stored.revision)
    (tmp_path / "old.yaml").write_text(TRIAGE)
    for old, title in (("1", "version 1"), (tmp_path / "old.yaml", str(tmp_path / "old.yaml"))):
        sides = json.loads(command("--plan-version", old, "--plan-version", "current", "--json").stdout)["sides"]
        assert [(each["title"], each["cases"][0]["result"]) for each in sides] == [
            (title, "Tech"),
            ("the current plan", "Billing"),
        ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--model", "small", "--model", "huge"), 'There is no model "huge"'),
        (("--model", "small", "--model", "small-1"), "The two sides are the same"),
        (("--model", "small") * 3, "At most two"),
        (("--plan-version", "7"), "version 7"),
    ],
)
def test_a_choice_that_cannot_be_compared_runs_nothing(command, server, options, words):
    result = command(*options)
    assert (result.exit_code, server.requests) == (2, [])
    assert words in result.output


def test_stopping_one_side_stops_both(runner, server):
    hold, plan = threading.Event(), load(TRIAGE)
    server.respond = lambda _: Reply("tech please", hold=hold)
    cases = read_cases(load(CASES)[:1], plan, runner.toolbox.catalog())
    both = Batches(runner, "triage").start_sides([Side(Variant(each), plan, cases) for each in ("small", "large")])
    both[0].stop()
    assert both[1].settles(within=100)
    hold.set()
    assert [each.status for each in both] == ["stopped", "stopped"]
    assert both[1].outcomes == []
