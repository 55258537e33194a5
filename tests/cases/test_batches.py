import subprocess
import sys
import threading
import time

import pytest

from planboard import examples
from planboard.cases.batches import Batches
from planboard.cases.changes import compare_batches, first_difference
from planboard.cases.file import CaseFile
from planboard.cases.samples import run_sample, sample_case
from planboard.formats.yaml.tree import load
from planboard.plan.errors import InputError
from planboard.plan.read import read_plan
from tests.servers import OpenAIServer, Reply, configure

ASKS_A_MODEL = "{inputs: {text: hello}, steps: [{id: E1, tool: llm, args: '#text'}]}"
DIVIDES = """
inputs: {by: 1}
steps:
  - {id: E1, tool: calculator, args: "12 / #by", route: [{when: {gt: 5}, to: E2}, {to: END}]}
  - {id: E2, name: Large, tool: text, args: "large: #E1"}
"""


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def tickets(*texts):
    return [{"inputs": {"ticket": text}} for text in texts]


@pytest.mark.parametrize("name", examples.EXAMPLES)
def test_each_example_passes_its_cases_with_no_key_and_takes_every_route(workspace, runner, run_batch, name):
    plan, document = examples.install(workspace, name), load(examples.EXAMPLES[name].text)
    batch = run_batch(document, CaseFile(workspace, plan).read().cases)
    assert [(each.name, each.reasons) for each in batch.outcomes if each.status != "passed"] == []
    assert batch.outcomes and batch.coverage.missed == []

    needs_a_key = bool(runner.toolbox.missing_setup(read_plan(document)[0]))
    assert needs_a_key == bool(sample_case(workspace, plan, document, runner.toolbox.catalog()))
    assert all(each.sample == needs_a_key for each in batch.outcomes)
    if needs_a_key:
        run = runner.wait(run_sample(runner, plan, document))
        assert run.status == "done"
        assert {mark for _, record in run.walk() for mark in record["marks"]} == {"sample"}


def test_each_way_to_fail_is_named_and_stops_no_other_case(run_batch):
    expected = {
        "{inputs: {by: 4}, expect: {result: 3, skipped: E2}}": None,
        "{inputs: {by: '2'}, expect: {result: {of: '#E1', ge: '#by'}, ran: [E1, E2]}}": None,
        "{inputs: {by: 0}, expect: {error: {contains: zero}, failed: [E1]}}": None,
        "{inputs: {by: 3}, expect: {result: 'lambda v: v == 4'}}": None,
        "{inputs: {by: 0}}": "E1 failed",
        "{inputs: {by: 4}, expect: {result: {gt: 3}}}": "is 3, but the case expects one that is more than 3.",
        "{expect: {result: {of: '#E1', equals: 2}}}": "#E1 is 12, but",
        "{expect: {result: {gt: 3}}}": "The result could not be tested.",
        "{expect: {error: {contains: zero}}}": 'should fail, but gave "large: 12"',
        "{inputs: {by: 4}, expect: {ran: [E2]}}": "Large (E2) should run, but was skipped.",
        "{expect: {skipped: [E2]}}": "Large (E2) should be skipped, but ran.",
        "{expect: {failed: [E2]}}": "Large (E2) should fail, but was done.",
        "{expect: {skipped: [E9]}}": '"skipped" names "E9", but the plan has no such step.',
        "{expect: {result: {of: '#E9', equals: 1}}}": "E9",
        "{inputs: {bye: 4}}": 'no input "bye". Did you mean "by"?',
        "{inputs: {by: four}}": "must be a number",
        "{pins: {E1@x: 4}}": "names no lap",
    }
    batch = run_batch(DIVIDES, [load(text) for text in expected])
    for outcome, (text, reason) in zip(batch.outcomes, expected.items(), strict=True):
        assert outcome.status == ("failed" if reason else "passed"), (text, outcome.reasons)
        assert (reason or "") in " ".join(outcome.reasons), text
    assert (batch.status, batch.tally) == ("done", (17, 4, 13))


def test_a_long_result_is_quoted_where_it_differs(run_batch):
    rows = [{"who": f"Person {number}", "total": number} for number in range(300)]
    other = [*rows[:245], rows[245] | {"total": 9}, *rows[246:]]
    cases = [{"inputs": {"rows": rows}, "expect": {"result": {"equals": each}}} for each in (other, rows[:-1])]
    changed, longer = run_batch("{inputs: {rows: []}, steps: [{id: a, tool: text, args: '#rows'}]}", cases).outcomes
    assert list(changed.reasons) == ["The result has 245 at [245].total, where the case expects 9."]
    assert "Person 299" in longer.reasons[0]


def test_a_missing_answer_fails_the_case_even_where_on_error_carries_the_run_on(workspace, run_batch):
    refund = examples.install(workspace, "refund-approval")
    plan = {
        "steps": [
            {"id": "A", "tool": "ask", "args": "Which order?"},
            {"id": "B", "tool": "plan", "args": {"file": refund, "order": "#A"}},
        ]
    }
    cases = "[{}, {answers: {A: '007'}}, {answers: {A: '007', E3: true}, expect: {result: {contains: order 007}}}]"
    assert [each.reasons for each in run_batch(plan, cases).outcomes] == [
        ['A waits for a person, and the case has no answer. Under "answers", give A an answer.'],
        ['B/E3 waits for a person, and the case has no answer. Under "answers", give B/E3 true or false.'],
        [],
    ]


def test_coverage_counts_choices_and_error_routes_once_for_each_case(run_batch):
    plan = """
    inputs: {upto: 3, n: 0}
    steps:
      - {id: start, tool: text, args: go, route: count}
      - id: count
        tool: calculator
        args: "#n + 1"
        save_as: n
        route: [{when: {lt: "#upto"}, to: count, repeat: 9}, {when: {gt: 99}, to: END}, {to: last}]
      - {id: last, tool: text, args: "#count", on_error: END}
    """
    coverage = run_batch(plan, "[{inputs: {upto: 4}}, {inputs: {upto: 1}}]").coverage
    assert coverage.counts == {"count": {"0": 1, "1": 0, "2": 2}, "last": {"error": 0}}
    assert (coverage.taken, coverage.total) == (2, 4)
    assert [(route.step, route.label) for route in coverage.missed] == [("count", "> 99"), ("last", "on error")]


def test_a_comparison_names_the_cases_that_changed_and_where(runner, run_batch, triage):
    before = run_batch(triage, tickets("an invoice", "an error", "urgent", "hello", "gone"))
    rules = triage["steps"][0]["route"]
    rules.insert(0, {"when": {"contains": "invoice"}, "to": "E3"})  # every other rule gets a new number
    triage["steps"][3]["args"] = "Try again."
    renamed = {"name": "Renamed", "inputs": {"ticket": "urgent"}}
    after = run_batch(triage, [*tickets("new", "hello", "an error", "an invoice"), renamed])

    changes = compare_batches(Batches(runner, "plan").before(after), after)
    catalog = runner.toolbox.catalog()
    assert changes.against.id == before.id and not before.ran(triage, catalog)
    assert after.ran(triage | {"layout": {}}, catalog)
    assert changes.headline == "1 case changed route. 1 case gave another result by the same route."
    said = {change.after.name: first_difference(runner, change) for change in changes.changed}
    assert said["an invoice"] == "Read the ticket (E1) led to Front desk (E5), and now leads to Billing (E3)."
    assert said["an error"].startswith("E4 gave") and len(said) == 2
    assert [[each.name for each in side] for side in (changes.added, changes.dropped)] == [["new"], ["gone"]]

    Batches(runner, "plan").delete(before)
    assert [batch.id for batch in Batches(runner, "plan").all()] == [after.id]
    assert {run.batch for run in runner.runs()} == {after.id}


def test_a_batch_is_bounded_shows_its_cost_so_far_and_stops(workspace, runner, start_batch):
    with OpenAIServer() as model:
        configure(workspace.root, model)
        gate = threading.Event()
        model.respond = lambda request: "done" if "quick" in request.prompt else Reply("a b", hold=gate, hold_after=1)
        batch = start_batch(ASKS_A_MODEL, [{"inputs": {"text": "quick"}}] * 2 + [{}] * 8, at_once=3)
        until(lambda: len(model.requests) == 5)
        seen = Batches(runner, "plan").all()[0]  # as another process would find it
        assert (seen.status, seen.tally, seen.usage["input_tokens"]) == ("running", (10, 2, 0), 20)
        with pytest.raises(InputError, match="Stop it"):
            Batches(runner, "plan").delete(seen)
        seen.stop()
        assert batch.settles(within=120)
        gate.set()
    assert (batch.status, batch.tally.not_run, len(model.requests)) == ("stopped", 8, 5)
    assert [each.status for each in batch.outcomes] == ["passed"] * 2 + ["stopped"] * 3
    assert len({each.name for each in batch.outcomes}) == 5


def test_a_batch_of_another_process_is_followed_and_outlasts_its_death(workspace, runner):
    (workspace.plans / "slow.yaml").write_text("{inputs: {s: 0}, steps: [{id: E1, tool: wait, args: ['#s', ok]}]}")
    (workspace.plans / "slow.cases.yaml").write_text("[{name: quick}, {name: slow, inputs: {s: 100}}]")
    command = [sys.executable, "-m", "planboard", "test", workspace.plans / "slow.yaml", "-w", workspace.root]
    batches = Batches(runner, "slow")
    with subprocess.Popen(command) as process:
        try:
            until(lambda: any(batch.outcomes for batch in batches.all()))
            assert batches.all()[0].status == "running"
        finally:
            process.kill()
    [batch] = batches.all()
    assert (batch.status, batch.tally, batch.error) == ("interrupted", (2, 1, 0), "Its process ended before it did.")


def test_a_batch_knows_which_inner_plans_and_tools_have_changed_since(workspace, runner, run_batch):
    inner, tool = workspace.plans / "inner.yaml", workspace.tools / "loud.py"
    inner.write_text("steps: [{id: a, tool: shout, args: hi}]\n")
    tool.write_text("def shout(text):\n    return text.upper()\n")
    outer = load("{inputs: {which: inner}, steps: [{id: g, steps: [{id: a, tool: plan, args: {file: '#which'}}]}]}")
    used = run_batch(outer, [{}, {"inputs": {"which": "later"}}]).used
    inner.write_text("name: Only a title\n" + inner.read_text())
    assert used.changed(runner.toolbox) == []
    inner.write_text(inner.read_text().replace("hi", "ho"))
    (workspace.plans / "later.yaml").write_text(inner.read_text())
    tool.write_text(tool.read_text().replace("upper()", "upper() + '!'"))
    assert sorted(used.changed(runner.toolbox)) == ["the inner plan inner", "the inner plan later", "the tool shout"]
