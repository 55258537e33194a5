"""Cases name the steps in groups, and their routes count in coverage."""

from planboard.cases.batches import Batches
from planboard.cases.capture import case_from_run
from planboard.cases.changes import compare_batches
from planboard.cases.preview import Rerouted, preview_cases
from planboard.formats.yaml.tree import load
from tests.run.support import Bench

PLAN = """
inputs: {sums: [5, 900]}
steps:
  - id: each
    for_each: "#sums"
    steps:
      - {id: look, tool: text, args: "#item", on_error: END, route: [{when: {gt: 100}, to: pay}, {to: waive}]}
      - {id: pay, name: Pay, tool: text, args: "#look", approve: true}
      - {id: waive, tool: text, args: waived}
"""


def test_a_case_counts_once_for_each_route_that_its_items_take(run_batch):
    batch = run_batch(
        PLAN,
        """
        - {answers: {each/pay: true}, expect: {ran: [each.1/pay], skipped: [each.0/pay]}}
        - {inputs: {sums: [1, 2, 3]}, expect: {skipped: each/pay}}
        - {pins: {each/lok: 7}}
        """,
    )
    assert [each.status for each in batch.outcomes] == ["passed", "passed", "failed"]
    assert 'Did you mean "look"' in batch.outcomes[2].reasons[0]
    assert batch.coverage.counts == {"each/look": {"0": 1, "1": 2, "error": 0}}
    assert batch.coverage.routes[0].sentence == "each/look → Pay (each/pay)"


def test_a_run_becomes_a_case(workspace):
    bench = Bench(workspace)
    case = case_from_run(bench.runner, bench.run(PLAN, answers={"each/pay": True}).id)
    assert (case["answers"], case.get("pins")) == ({"each/pay": True}, None)
    assert case["expect"]["ran"] == ["each", "each/look", "each/pay", "each/waive"]


def test_one_item_that_goes_another_way_is_a_change_of_route(runner, run_batch):
    cases = "[{inputs: {sums: [5, 200, 900]}, answers: {each/pay: true}}]"
    run_batch(PLAN, cases)
    after = run_batch(PLAN.replace("gt: 100", "gt: 500"), cases)
    (parting,) = compare_batches(Batches(runner, "plan").before(after), after).partings
    assert parting == "each/look in each.1 led to pay, and now leads to waive."


def test_so_is_an_earlier_turn_that_does(run_batch):
    plan = """
    chat: message
    inputs: {message: ""}
    steps:
      - {id: hear, tool: text, args: "#message", route: [{when: {contains: WORD}, to: help}, {to: greet}]}
      - {id: help, tool: text, args: ok}
      - {id: greet, tool: text, args: ok}
    """
    cases = "[{turns: [help, help now, bye, help now]}]"
    before, after = (run_batch(plan.replace("WORD", word), cases) for word in ("help", "now"))
    assert list(compare_batches(before, after).partings) == ["hear led to help, and now leads to greet."]


def test_a_proposal_names_the_cases_that_it_reroutes_inside_a_group(runner):
    cases = [
        {"name": name, "inputs": {"sums": sums}, "answers": {"each/pay": True}}
        for name, sums in {"moved": [5, 200, 900], "same": [5, 900]}.items()
    ]
    cases.append({"name": "unanswered", "inputs": {"sums": [900]}})
    before, after = load(PLAN), load(PLAN.replace("gt: 100", "gt: 500"))
    preview = preview_cases(runner, cases, Batches(runner, "plan"), before, after)
    assert preview.rerouted == [Rerouted("moved", ["each/waive"], ["each/pay"], [])]
    assert (preview.same, preview.unknown) == (1, ["unanswered"])
