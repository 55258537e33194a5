"""An edit never turns a branch into a step that always runs."""

import random

import pytest

from planboard.export.diagram.mermaid import write_mermaid
from planboard.plan.check import check
from planboard.plan.edits import apply_edit, copy_steps, notices
from planboard.plan.errors import InputError
from planboard.plan.problems import errors_in
from planboard.plan.structure import Structure
from planboard.plan.view import view_plan
from planboard.run.core.scheduler import Outcome, Scheduler
from tests.edits.random_edits import CATALOG, random_edit
from tests.edits.support import connect, edge, edited, plan, step, text
from tests.run.random_plans import random_plan
from tests.run.support import Bench, statuses

DESKS = plan(
    text("T1", "#word"),
    text("T2", "#T1", route={"a": "T3", "*": "T4"}, on_error="T6"),
    text("T3", "upper #word", save_as="reply"),
    text("T4", "lower #T1", save_as="reply"),
    text("T5", "after #T4 and #word"),
    text("T6", "sorry"),
    inputs={"word": "a"},
)
TO_T4 = edge("T2", "T4", "route", 1)
CUT = {"op": "disconnect", "edge": TO_T4}


def off(document):
    return {each["id"]: each["disabled"] for each in document["steps"] if "disabled" in each}


def switch(step_id, value):
    return {"op": "set_step", "step": step_id, "key": "disabled", "value": value}


def argument(step_id, value):
    return {"op": "set_argument", "step": step_id, "name": "value", "value": value}


@pytest.mark.parametrize(
    ("edit", "loose"),
    [
        (CUT, ["T4"]),
        ({"op": "reconnect", "edge": TO_T4, "target": "T3"}, ["T4"]),
        ({"op": "set_rules", "step": "T2", "rules": [{"to": "T4"}]}, ["T3"]),
        ({"op": "set_at", "path": ["steps", 1, "route", "*"], "value": "END"}, ["T4"]),
        ({"op": "set_step", "step": "T2", "key": "on_error", "value": []}, ["T6"]),
        ({"op": "delete_steps", "ids": ["T2"]}, ["T3", "T4", "T6"]),
        ({"op": "delete_steps", "ids": ["T4"]}, ["T5"]),
        ({"op": "disconnect", "edge": edge("T4", "T5", "data")}, ["T5"]),
        ({"op": "reconnect", "edge": edge("T4", "T5", "data"), "source": "word", "port": "output"}, ["T5"]),
        ({"op": "replace_reference", "step": "T5", "name": "T4", "to": "T1"}, ["T5"]),
        (argument("T5", "after #word"), ["T5"]),
        ({"op": "duplicate", "ids": ["T4", "T5"]}, ["T7"]),
        ({"op": "disconnect", "edge": edge("T1", "T4", "data")}, []),
        ({"op": "insert_step", "tool": "text", "edge": TO_T4}, []),
        ({"op": "insert_step", "tool": "text", "edge": edge("T4", "T5", "data")}, []),
        ({"op": "delete_steps", "ids": ["T1"]}, []),
        ({"op": "rename", "name": "T4", "to": "lower"}, []),
    ],
)
def test_a_branch_that_is_cut_loose_is_switched_off_and_named(edit, loose):
    after = edited(DESKS, edit)
    assert off(after) == dict.fromkeys(loose, "unconnected")
    said = notices(DESKS, after, CATALOG)
    assert ", ".join(loose) in said[0] if loose else said == []
    assert [each.step for each in check(after, CATALOG) if each.code == "unconnected"] == loose


def test_a_step_behind_a_rule_with_no_fallback_is_a_branch_too():
    gated = plan(text("A", route={"go": "B"}), text("B"))
    assert off(edited(gated, {"op": "disconnect", "edge": edge("A", "B", "route", 0)})) == {"B": "unconnected"}


@pytest.mark.parametrize("back", [connect("T2", "route", "T4"), connect("T3", "output", "T4"), argument("T4", "#T3")])
def test_connecting_switches_a_step_on_unless_a_person_switched_it_off(back):
    loose = edited(DESKS, CUT)
    assert off(edited(loose, back)) == {}
    assert notices(loose, edited(loose, back), CATALOG)[0] == "Switched on again: T4."
    assert off(edited(DESKS, switch("T4", True), CUT, back)) == {"T4": True}
    assert edited(DESKS, switch("T4", True), switch("T4", False)) == DESKS


@pytest.mark.parametrize("edit", [connect("word", "output", "T4"), argument("T4", "#T1 again"), argument("T4", "x")])
def test_what_is_no_branch_does_not_switch_a_step_on(edit):
    assert off(edited(DESKS, CUT, edit)) == {"T4": "unconnected"}


@pytest.mark.parametrize("ids", [["T2"], ["T4"], ["T4", "T5"], ["T2", "T3"]])
def test_a_cut_and_paste_leaves_nothing_off(ids):
    after = edited(DESKS, {"op": "delete_steps", "ids": ids}, {"op": "paste", "fragment": copy_steps(DESKS, ids)})
    assert off(after) == {}


def test_a_step_that_moves_to_another_branch_stays_on_and_is_named():
    after = edited(DESKS, argument("T5", "after #T3"))
    assert (off(after), notices(DESKS, after, CATALOG)) == ({}, ["Now runs in cases where it did not: T5."])


def test_a_fallback_that_takes_over_says_so():
    before = plan(text("A", route={"x": "B", "*": "C"}), text("B"), text("C"))
    after = edited(before, {"op": "set_rules", "step": "A", "rules": [{"to": "C"}]})
    assert notices(before, after, CATALOG)[1] == "Now runs every time: C."


def test_a_step_that_is_off_is_skipped_and_says_why(workspace):
    bench, moved = Bench(workspace), edited(DESKS, {"op": "reconnect", "edge": TO_T4, "target": "T3"})
    run = bench.run(moved, {"word": "b"})
    assert (run.result, statuses(run)["T4"]) == ("upper b", "skipped")
    assert run.latest["T4"]["why"] == "It is switched off until it is connected again."
    assert run.latest["T5"]["why"] == "It needs T4 (switched off)."
    assert "off until connected" in write_mermaid(view_plan(Structure.of(moved, CATALOG)))


def test_the_check_says_when_a_switch_leaves_no_result(workspace):
    chain = plan(text("A"), text("B", "#A", disabled=True), text("C", "#B"))
    assert [(each.code, each.severity) for each in check(chain, CATALOG)] == [("result-never-ready", "warning")]
    assert Bench(workspace).run(chain).status == "failed"
    assert [each.code for each in errors_in(check(plan(text("A", disabled="maybe")), CATALOG))] == ["shape"]


def started(structure, case):
    """The steps that run on one input. Whether a condition holds depends on nothing but the two."""
    scheduler, ran = Scheduler(structure), set()
    while decision := scheduler.next():
        if decision.verdict == "run":
            ran.add(decision.step)
            rules = structure.steps[decision.step].rules
            held = (
                at
                for at, rule in enumerate(rules)
                if not rule.repeat and (rule.when is None or random.Random(f"{case}{rule.when}").random() < 0.5)
            )
            scheduler.finish(decision.step, Outcome("done", next(held, None)))
    return ran


def connected_by(edit, before, after):
    """The steps that the edit drew an edge to, or whose route it gave another condition."""

    def routes(structure):
        return {(each.id, to) for each in structure.plan.steps for to in structure.route_targets(each)}

    found = {to for _, to in routes(after) - routes(before)}
    if edit["op"] in ("connect", "reconnect"):
        found.add(edit.get("target") or edit["edge"]["target"])
    if edit["op"] in ("connect", "reconnect", "relabel", "set_rules", "add_step"):
        chooser = edit.get("source") or edit.get("step") or (edit.get("edge") or edit.get("from") or {}).get("source")
        found.update(after.route_targets(after.steps[chooser]) if chooser in after.steps else ())
    return found


@pytest.mark.parametrize("seed", [*range(40), 204, 370, 467, 481, 550])
@pytest.mark.long
def test_no_sequence_of_edits_makes_a_step_run_on_new_inputs_unless_it_connected_it_or_said_so(seed):
    rng, document = random.Random(seed), random_plan(seed, CATALOG)
    for _ in range(25):
        edit = random_edit(rng, document)
        if rng.random() < 0.05 and document["steps"]:
            edit = switch(rng.choice(document["steps"])["id"], True)
        try:
            changed = apply_edit(document, edit, CATALOG)
        except InputError:
            continue
        if any(each.code not in ("arguments", "unknown-reference") for each in errors_in(check(changed, CATALOG))):
            continue
        before, after = Structure.of(document, CATALOG), Structure.of(changed, CATALOG)
        said = " ".join(notices(document, changed, CATALOG))
        excused = connected_by(edit, before, after) | {each for each in after.steps if each in said}
        excused |= after.steps.keys() - before.steps.keys()
        for case in range(8):
            newly = started(after, case) - started(before, case)
            causes = newly & excused
            unexplained = [each for each in newly - excused if not any(after.precedes(one, each) for one in causes)]
            assert not unexplained, (edit, document, said)
        assert all(not step(changed, each).get("disabled") for each in started(after, 0))
        document = changed
