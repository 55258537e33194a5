"""Breakpoints, edits, forks and waits inside a user's graph."""

import importlib
import json
import shutil
import sys

import pytest

from planboard import InputError
from planboard.tools.graphs.reach import code_reached
from tests.graphs.support import SAMPLES, GraphBench, nodes, routes
from tests.run.support import until
from tests.support.command import planboard_json, planboard_process
from tests.support.postgres import use_database


def test_a_condition_reads_the_state_and_an_edit_changes_it(bench):
    when = {"of": "#n", "equals": 1}
    run = bench.run(bench.graph("cycle"), breakpoints=[{"step": "g/add", "at": "before", "when": when}])
    assert nodes(run)["add@2"]["args"] == {"n": 1, "trail": ["add"]}
    run = bench.send(run, "set_args", step="g/add", args={"n": 40, "trail": ["typed"]})
    assert bench.send(run, "continue").result == {"n": 41, "trail": ["typed", "add", "finish"]}
    with pytest.raises(InputError, match='no step "ad"'):
        bench.start(bench.graph("cycle"), breakpoints=[{"step": "g/ad", "at": "before"}])


def test_an_edited_update_is_routed_again_and_a_route_can_be_forced(bench):
    run = bench.run(bench.graph("cycle"), breakpoints=[{"step": "g/add@1", "at": "after"}])
    assert nodes(run)["add"]["node"]["returned"] == ["add"]
    run = bench.send(run, "set_output", step="g/add", output={"m": 8})
    assert nodes(run)["add"]["error"].startswith('The state has no key "m"')
    run = bench.send(run, "set_output", step="g/add", output={"n": 8})
    assert nodes(run)["add"]["node"]["returned"] == ["finish up"]
    assert bench.send(run, "continue").result == {"n": 8, "trail": ["finish"]}
    assert bench.take_calls() == ["add", "router", "router", "finish"]

    run = bench.run(bench.graph("commands"), breakpoints=[{"step": "g/choose", "at": "after"}])
    run = bench.send(bench.send(run, "force", step="g/choose", rule=0), "continue")
    assert run.result["trail"] == ["choose", "big", "small"]
    assert "by a Command" in bench.run(bench.graph("commands"), pins={"g/choose": {"n": 1}}).error
    assert bench.fork(run, outputs={"g/choose": {"n": 1}}).result == {"n": 1, "trail": ["small"]}


def test_state_that_is_not_json_is_shown_and_never_resumed_from(bench):
    run = bench.run(bench.graph("rich"), {"n": 4}, run_to="g/use")
    shown = nodes(run)["use"]["args"]
    assert (shown["point"], shown["odd"]) == ({"x": 4}, "<shapes.Odd object>")
    bench.runner.toolbox.close()
    run = bench.send(run, "set_args", step="g/use", args=shown | {"point": {"x": 5}})
    assert bench.send(run, "continue").result["label"] == "5 2"

    first, second = (bench.run(bench.graph("locking"), run_to="g/use") for _ in range(2))
    assert bench.send(first, "continue").result["label"] == "False"
    bench.runner.toolbox.close()
    assert "a value that cannot be saved" in bench.send(second, "continue").error


def test_a_fork_calls_no_earlier_node_or_router_even_once_its_original_is_gone(bench):
    run = bench.run(bench.graph("nested"))
    bench.take_calls()
    fork = bench.fork(run, outputs={"g/wrapper/two@1": {"n": 100}})
    assert (fork.result["n"], bench.take_calls()) == (111, ["one", "two", "last"])
    bench.runner.delete(run.id)
    assert (bench.fork(fork, rerun=["g/last"]).result, bench.take_calls()) == (fork.result, ["last"])
    left = bench.runner.journal.database.query("SELECT DISTINCT run FROM run_saves")
    assert len(left) == 2 and {"run": run.id} not in left


def test_a_fork_keeps_what_followed_a_handled_failure_for_as_long_as_it_recurs(bench):
    run = bench.run(bench.graph("recovering"))
    bench.take_calls()
    assert (bench.fork(run, rerun=["g/last"]).result, bench.take_calls()) == (run.result, ["fragile", "last"])
    assert bench.fork(run, rerun=["g/fragile"]).result == run.result
    assert bench.take_calls() == ["fragile", "handle", "last"]
    bench.open_gate("mended")
    assert bench.fork(run, rerun=["g/last"]).result["trail"] == ["fragile", "last"]


def test_a_fork_runs_from_the_node_whose_code_has_changed(bench, tmp_path):
    plan, file = bench.graph("failing"), shutil.copy(SAMPLES / "shapes.py", tmp_path)
    bench.add("mine", f"{file}:failing")
    bench.open_gate("mended")
    run = bench.run(plan)
    assert bench.take_calls() and bench.fork(run).result == run.result and bench.calls() == []
    (tmp_path / "shapes.py").write_text((tmp_path / "shapes.py").read_text().replace('["fragile"]', '["changed"]'))
    assert (bench.fork(run).result["trail"], bench.calls()) == (["first", "changed"], ["fragile"])


HELPED = """
import rates
from langchain_core.tools import tool
from langgraph.prebuilt import ToolNode
from rates import fee as charge

SEEN = []

def direct(state):
    result = charge(1)  # a remark
    SEEN.append(result)

def dotted(state):
    return rates.PROMPT

def late(state):
    from rates import fee

@tool
def quote(n: int):
    "A price."
    return charge(n)

def make(word):
    return lambda state: word

class Desk:
    def __call__(self, state):
        return self.greet()

    def greet(self):
        return "Hello"

tools, made, desk = ToolNode([quote]), make("one"), Desk()
result = "unused"
"""
RATES = "PROMPT = 'Be brief'\nRATE = {}\nRATE['eu'] = 2\ndef fee(n):\n    return n * RATE['eu']\n"


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("= 2", "= 3", ["direct", "late", "tools"]),
        ("brief", "kind", ["dotted"]),
        ('"one"', '"two"', ["made"]),
        ("Hello", "Hi", ["desk"]),
        ("a remark", "another", []),
        ("unused", "other", []),
    ],
)
def test_a_nodes_code_is_what_it_reaches_in_the_users_files(tmp_path, monkeypatch, old, new, changed):
    def reached(folder, edit):
        folder.mkdir()
        for name, text in {"helped": HELPED, "rates": RATES}.items():
            (folder / f"{name}.py").write_text(edit(text))
        with monkeypatch.context() as patch:
            patch.syspath_prepend(folder)
            module = importlib.import_module("helped")
            found = {
                name: code_reached(getattr(module, name))
                for name in ("direct", "dotted", "late", "tools", "made", "desk")
            }
            module.direct({})
            assert code_reached(module.direct) == found["direct"]
        del sys.modules["helped"], sys.modules["rates"]
        return found

    before, after = reached(tmp_path / "a", str), reached(tmp_path / "b", lambda text: text.replace(old, new))
    assert [name for name in before if before[name] != after[name]] == changed


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_interrupts_are_answered_after_a_restart_and_the_users_checkpointer_is_untouched(workspace, request, kind):
    if kind == "postgres":
        use_database(workspace, request.getfixturevalue("postgres").url())
    bench = GraphBench(workspace, workspace.env_file.read_text() if workspace.env_file.exists() else "")
    run = bench.run(bench.graph("asking_inside"))
    assert [each.wait["question"] for each in bench.runner.waiting(run.id)] == ["Who are you?"]
    assert planboard_json(workspace, "resume", run.id, "--answer", "g/sub/ask=Ann")[0] == 3
    run = bench.answer(run, "g/sub/ask", answer="false")
    assert run.result["trail"] == ["first", "Ann", "False", "last"]
    assert bench.calls() == ["first", "ask", "ask", "ask", "last"]
    assert bench.fork(run, rerun=["g/sub/last"]).result == run.result


def test_each_sent_task_has_a_wait_of_its_own_and_cases_give_answers(bench):
    run = bench.run(bench.graph("asking_each"))
    assert [each.label for each in bench.runner.waiting(run.id)] == ["g@1/ask@1", "g@1/ask@2"]
    run = bench.answer(run, "g@1/ask@2", answer="second")
    assert bench.answer(run, "g/ask", answer="first").result["trail"] == ["first", "second"]
    assert bench.run(bench.graph("asking_each"), answers={"g/ask": "same"}).result["trail"] == ["same", "same"]
    assert "the answers hold none for ask" in bench.run(bench.graph("asking_each"), answers={}).error


def test_a_compiled_stop_asks_for_approval(bench):
    run = bench.run(bench.graph("stopping"))
    assert bench.calls() == ["draft"]
    assert bench.answer(run, "g/send", approve=True, args={"n": 5, "trail": ["draft"]}).result["n"] == 6
    assert "rejected" in bench.answer(bench.run(bench.graph("stopping")), "g/send", approve=False).error


def test_a_crash_repeats_only_the_node_that_was_running(bench, workspace):
    (path := workspace.plans / "slow.yaml").write_text(json.dumps(bench.graph("slow")))
    with planboard_process(workspace, "run", path):
        until(lambda: "held" in bench.calls())
    bench.open_gate("go")
    (summary,) = bench.runner.runs()
    run = bench.send(bench.runner.load(summary.run), "resume")
    assert run.result["trail"] == ["first", "held", "last"] and list(routes(run)) == ["first", "held", "last"]
    assert bench.calls() == ["first", "held", "held", "last"]
