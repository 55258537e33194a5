from collections import Counter
from pathlib import Path

import pytest

import planboard
from planboard.formats import planfile
from planboard.formats.yaml import tree

CASES = Path(__file__).parents[3] / "shared" / "cases.yaml"


@pytest.mark.skipif(not CASES.exists(), reason="the worked examples in ../shared are not here")
@pytest.mark.parametrize(
    "case", tree.load(CASES.read_text()) if CASES.exists() else [{"name": "none"}], ids=lambda case: case["name"]
)
def test_worked_example(case, workspace):
    plan, expect = planboard.parse(planfile.write(case["plan"]), workspace=workspace.root), case["expect"]
    if "invalid" in expect:
        assert any(expect["invalid"] in each.message for each in plan.problems if each.severity == "error")
        with pytest.raises(planboard.InvalidPlan):
            plan.run()
        return
    run = plan.run()
    assert (run.status, run.result) == (expect.get("status", "done"), expect.get("result"))
    assert Counter(record["id"] for record in run.steps if record["status"] == "done") == expect["ran"]
