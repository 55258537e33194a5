"""Cases name the steps in groups, and their routes count in coverage."""

from planboard.cases.capture import case_from_run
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
