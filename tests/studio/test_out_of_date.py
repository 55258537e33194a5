"""The Studio's out-of-date marks, against what a fork really calls again."""

import copy
import json
import random
from collections import Counter

import pytest

from planboard.formats.planfile import read
from planboard.plan.check import check
from planboard.plan.problems import errors_in
from planboard.run.host.trial import try_step
from planboard.studio.exchange import PARTS
from planboard.studio.state import Studio
from planboard.tools.loop import submit
from tests.run.random_plans import random_plan
from tests.run.support import Bench, outcome
from tests.servers.openai import OpenAIServer

ASKING = """
inputs: {task: Which tea, other: x}
steps:
  - {id: A, tool: math, args: "1 + 1", route: {2: B, "*": C}}
  - {id: B, tool: text, args: green, description: Look it up}
  - {id: C, tool: text, args: black}
  - {id: S, tool: solve}
  - {id: T, tool: text, args: "#S #other"}
"""
LOOP = """
inputs: {task: Count, n: 0}
steps:
  - {id: A, tool: calculator, args: "#n + 1", save_as: n}
  - {id: S, tool: solve, depends_on: A, route: [{when: {of: "#n", lt: 2}, to: A, repeat: 3}, {to: END}]}
"""


class Desk(Bench):
    """A plan's file, a run of it, and the Studio that shows both."""

    def begin(self, plan):
        self.save("plan", plan)
        self.studio = Studio(self.workspace)
        self.studio.open_plan("plan")
        self.original = self.run(self.studio.document, name="plan")
        self.studio.show_run(self.original.id)
        return self.original

    def save(self, name, plan):
        text = plan if isinstance(plan, str) else json.dumps(plan)
        (self.workspace.plans / f"{name}.yaml").write_text(text)

    def marks(self):
        self.studio.refresh()
        return PARTS["changes"].value(self.studio)

    def after(self, plan=None, **options):
        """The steps that are marked, and those whose tools a fork calls."""
        if plan:
            self.save("plan", plan)
            self.studio.open_plan("plan")
            self.studio.show_run(self.original.id)
        marks = self.marks()
        self.forked = self.fork(self.original, document=self.studio.document, **options)
        called = {each["id"] for each in self.forked.steps if each["calls"] and "reused" not in each["marks"]}
        assert marks["any"] or not marks["steps"]
        return set(marks["steps"]), called


@pytest.fixture
def model(workspace):
    with OpenAIServer() as server:
        (workspace.root / "planboard.toml").write_text(server.settings())
        (workspace.root / ".env").write_text(server.variables)
        yield server


@pytest.fixture
def desk(workspace, model):
    return Desk(workspace)


@pytest.mark.parametrize(
    ("old", "new", "affected"),
    [
        ("Look it up", "Search for it", {"S", "T"}),
        ("id: A,", "id: A, name: Sum,", {"S", "T"}),
        ("id: B,", "id: B, name: Behind the description,", set()),
        ("id: C,", "id: C, description: It was skipped,", set()),
        ("id: T,", "id: T, description: After the solver,", set()),
        ("id: S,", "id: S, description: The solver's own,", set()),
        ("tool: math", "tool: Calculator", set()),
        ('"1 + 1"', '{expression: "1 + 1"}', set()),
        ('{2: B, "*": C}', '[{when: {equals: "2"}, to: [B]}, {to: C}]', set()),
        ("steps:", "layout: {A: [9, 9]}\nname: Tea\nsteps:", set()),
    ],
)
def test_words_matter_only_if_a_solver_read_them(desk, model, old, new, affected):
    desk.begin(ASKING)
    assert desk.after(ASKING.replace(old, new)) == (affected, affected)
    assert desk.marks()["any"] == bool(affected)
    desk.run(desk.studio.document)
    assert (model.requests[-1].prompt != model.requests[0].prompt) == bool(affected)


def test_a_solver_reads_the_input_task_and_no_other(desk):
    desk.begin(ASKING)
    by_input = desk.marks()["by_input"]
    assert by_input == {"task": ["S", "T"], "other": ["T"]}
    for name, steps in by_input.items():
        assert desk.after(inputs={name: "new"})[1] == set(steps)


def test_a_changed_file_marks_the_parents_at_any_depth(desk):
    leaf = "steps: [{id: L, tool: text, args: one}]"
    desk.save("leaf", leaf)
    desk.save("middle", "steps: [{id: M, tool: plan, args: leaf}]")
    desk.begin(
        "steps: [{id: P, tool: plan, args: middle}, {id: A, tool: text, args: a}, {id: B, tool: text, args: '#P'}]"
    )
    assert not desk.marks()["any"]
    desk.save("leaf", f"layout: {{L: [5, 5]}}\n{leaf.replace('id: L,', 'id: L, name: Leaf,')}")
    assert desk.after() == (set(), set())
    desk.save("leaf", leaf.replace("one", "three"))
    assert desk.after() == ({"P", "B"}, {"P", "B"}) and desk.forked.result == "three"
    (desk.workspace.plans / "leaf.yaml").unlink()
    assert desk.marks()["steps"] == ["B", "P"]


def test_the_order_of_last_steps_matters_only_for_a_result_that_is_not_named(desk):
    steps = [{"id": each, "tool": "text", "args": each} for each in "AB"]
    for rest in ({}, {"result": "#A"}):
        before = desk.begin({"steps": steps, **rest}).result
        assert desk.after({"steps": steps[::-1], **rest}) == (set(), set())
        assert desk.marks()["any"] == (desk.forked.result != before) == (not rest)


def test_a_solver_records_what_it_read_in_each_lap_and_a_try_reads_that_again(desk, model):
    run = desk.begin(LOOP)
    assert [run.records["S", lap]["gathered"] for lap in (1, 2)] == [[["A", 1]], [["A", 2]]]
    assert run.records["A", 1]["gathered"] == []
    tried = submit(try_step(desk.runner.toolbox, run, read(LOOP).document, "S", 1)).result()
    first, second, again = (request.prompt for request in model.requests)
    assert tried["gathered"] == [("A", 1)] and first == again != second


def respell(rng, step):
    step["tool"], step["output"] = rng.choice([step["tool"], step["tool"].upper()]), "Some words"
    if step["tool"].lower() == "note":
        step["args"] = rng.choice([step["args"], [step["args"]], {"value": step["args"]}])
    if isinstance(step.get("depends_on"), list):
        step["depends_on"].reverse()
    for rule in step["route"] if isinstance(step.get("route"), list) else ():
        if isinstance(rule, dict):
            rule["to"] = rule["to"][::-1] if isinstance(rule["to"], list) else [rule["to"]]


def test_marks_cover_what_a_fork_calls_and_are_empty_if_nothing_can_differ(desk):
    seen, catalog = Counter(), desk.runner.toolbox.catalog()
    for seed in range(40):
        rng, plan = random.Random(seed), random_plan(seed, catalog)
        plan["steps"] = [step | {"tool": "note"} for step in plan["steps"]]
        solver = {"id": "S", "tool": "solve", "args": "Sum up", "depends_on": [rng.choice(plan["steps"])["id"]]}
        plan["steps"] += [
            solver if seed % 2 else {**solver, "depends_on": []},
            {"id": "T", "tool": "text", "args": "#S"},
        ]
        if errors_in(check(plan, catalog)) or desk.begin(plan).status != "done":
            continue
        run = desk.original
        for kind in ("respell", "describe", "args", "drop a key"):
            edited = copy.deepcopy(plan)
            step = rng.choice(edited["steps"][:-2])
            if kind == "respell":
                for each in edited["steps"]:
                    respell(rng, each)
            elif kind == "describe":
                step["description"] = "Other words"
            elif kind == "args":
                step["args"] += "!"
            elif keys := sorted(step.keys() - {"id", "tool", "args"}):
                del step[rng.choice(keys)]
            if errors_in(check(edited, catalog)):
                continue
            marked, called = desk.after(edited)
            before, after = outcome(run)[2], outcome(desk.forked)[2]
            assert called | {each for each in before if before[each] != after[each]} <= marked, (seed, kind)
            if kind == "respell":
                assert not desk.marks()["any"], seed
            elif kind == "describe":
                is_read = step["id"] in dict(run.latest["S"]["gathered"])
                assert marked == called == ({"S", "T"} if is_read else set()), seed
            elif kind == "args" and any(each["id"] == step["id"] and each["calls"] for each in run.steps):
                assert step["id"] in called, seed
            seen[kind, bool(called)] += 1
    assert len(seen) == 7, seen
