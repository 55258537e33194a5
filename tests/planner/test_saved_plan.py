"""A planned or pasted plan keeps its errors when it is saved, and a typed task outlasts its page."""

import json
import threading

import pytest
from tenacity import retry, stop_after_delay, wait_fixed

from planboard.plan.errors import InputError
from planboard.plan.problems import errors_in
from planboard.store.tasks import TaskStore, TypedTask
from planboard.studio.importing import import_text
from planboard.studio.opening import open_address
from planboard.studio.planning import is_writing, plan_task
from planboard.studio.state import Studio
from tests.servers import OpenAIServer, Reply, configure

SUM = "Plan: Multiply.\n#E1 = calculator[6 * 7]\nPlan: Halve it.\n#E2 = calculator[#E1 / 2]"
FIRST = {"id": "T1", "tool": "calculator", "args": {"expression": "6 * 7"}}


@pytest.fixture
def model(workspace):
    with OpenAIServer() as server:
        configure(workspace.root, server)
        yield server


@retry(stop=stop_after_delay(60), wait=wait_fixed(0.02), reraise=True)
def written(studio):
    studio.refresh()
    assert not is_writing(studio)
    return studio


def loaded(workspace, **address):
    studio = Studio(workspace)
    open_address(studio, address)
    return studio


def planned(workspace, model, reply, **options):
    model.respond = lambda request: reply
    plan_task(studio := Studio(workspace), "Half of 6 times 7?", tools=["calculator"], **options)
    return written(studio)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("#E1 = python[6 * 7]", '"python", which is not on offer'),
        (json.dumps([FIRST | {"accept": {"not": {"tool": "http"}}}]), '"http", which is not on offer'),
        (json.dumps([FIRST | {"route": [{"when": {"tool": "http"}, "to": "END"}]}]), '"http", which is not on offer'),
        (Reply(SUM, finish="length"), "reply was cut off"),
        (Reply(SUM[:-3], finish="length"), "reply was cut off"),
        (Reply(f'[{json.dumps(FIRST)}, {{"id": "T2", "tool": "calcu', finish="length"), "reply was cut off"),
        (Reply(f"[{json.dumps(FIRST)},", finish="length"), "reply was cut off"),
    ],
)
def test_a_planned_plan_is_refused_for_the_same_reason_after_a_reload(reply, said, workspace, model):
    studio = loaded(workspace, **planned(workspace, model, reply).address)
    [problem] = errors_in(studio.problems)
    assert said in problem.message
    with pytest.raises(InputError, match=said):
        studio.runnable()


def test_the_person_can_allow_the_tool_or_choose_another(workspace, model):
    studio = planned(workspace, model, "#E1 = text[6]\n#E2 = text[#E1 * 7]")
    studio.editing.apply(studio.problems[0].fix.edit)
    studio.editing.apply({"op": "set_step", "step": "E2", "key": "tool", "value": "calculator"})
    assert studio.problems == []
    assert "unfinished" not in studio.editing.text


def test_a_reply_that_is_cut_off_before_any_step_is_called_so(workspace, model):
    assert "cut off" in planned(workspace, model, Reply("Let me think about", finish="length")).planning.error


def test_a_pasted_call_that_is_never_closed_stays_cut_off(workspace):
    name = import_text(Studio(workspace).runner, SUM[:-3]).name
    assert "E2 is cut off" in loaded(workspace, plan=name).problems[0].message


def test_one_route_from_the_first_step_clears_the_errors_of_routed_json(workspace):
    steps = [{"id": at, "tool": "text", "args": f"step {at}"} for at in (1, 2, 3, 4)]
    steps[1]["route"], steps[2]["route"] = {"step 2": 3, "*": 4}, {"again": 2}
    studio = loaded(workspace, plan=import_text(Studio(workspace).runner, json.dumps({"steps": steps})).name)
    assert [(each.code, each.step) for each in errors_in(studio.problems)] == [("unreached", "T2")]
    studio.editing.apply({"op": "connect", "source": "T1", "port": "route", "target": "T2"})
    assert studio.runner.wait(studio.runner.start(studio.runnable(), {})).result == "step 3"
    assert "no route leads here" not in studio.editing.text


def test_a_reload_finds_the_planner_at_work_and_then_its_plan(workspace, model):
    model.script(Reply(SUM, hold=(go_on := threading.Event()), hold_after=1))
    plan_task(first := Studio(workspace), "Half of 6 times 7?")
    second = loaded(workspace, planning=first.planning.id)
    assert is_writing(second)
    go_on.set()
    assert written(second).name == loaded(workspace, planning=first.planning.id).name == "Half of 6 times 7"
    assert len(model.requests) == 1


def test_after_a_restart_the_task_is_there_for_its_author_only(workspace, model):
    assert planned(workspace, model, model.error(401), routed=True).planning.error
    job = loaded(workspace, planning="of-an-earlier-server").planning
    assert (job.task, job.error) == (TypedTask("Half of 6 times 7?", True, ["calculator"]), "Planning was interrupted.")
    assert TaskStore(workspace, "other@example.com").read() == TypedTask()


def test_the_rewoo_view_cannot_drop_the_refusal(workspace, model):
    studio = planned(workspace, model, "#E1 = text[6]\n#E2 = calculator[#E1 * 7]")
    with pytest.raises(InputError, match="ReWOO text cannot hold"):
        studio.editing.set_rewoo("#E1 = text[6]\n#E2 = calculator[#E1 * 8]")
    assert "not on offer" in studio.problems[0].message
