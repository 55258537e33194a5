"""An export skips a step that is switched off, as a run does."""

import pytest

from planboard.plan.check import check
from planboard.plan.problems import errors_in
from tests.export.conftest import exports
from tests.export.support import engine_outcome, graph_outcome
from tests.run.random_plans import random_plan

__all__ = ["exports"]


@pytest.mark.parametrize("seed", range(0, 24, 2))
def test_random_plans_with_a_step_off(seed, exports, catalog):
    document = random_plan(seed, catalog)
    document["steps"][0]["disabled"] = True
    assert not errors_in(check(document, catalog))
    off, run = document["steps"][0]["id"], exports.runner.wait(exports.runner.start(document))
    assert run.latest[off]["status"] in ("skipped", "blocked")
    (status, ending), laps = engine_outcome(run)
    if status == "failed":  # only a run names the steps that are off
        ending = ending.removesuffix(f" Switched off: {off}.")
    assert graph_outcome(exports.load(document)) == ((status, ending), laps)
