"""docs/limits.md states the limits that the code has, and input past each is refused."""

import json
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

from planboard.plan import limits
from planboard.plan.errors import StepError
from planboard.plan.json_schema import misfit
from tests.faults.past_limits import TRIES
from tests.run.support import until

ROOT = Path(__file__).parents[2]
ROW = re.compile(r"^\|[^|]+\| ([\d,]+)[^|]*\|[^|]+\| `([\w.]+)` \|$", re.MULTILINE)
STATED = {name: int(size.replace(",", "")) for size, name in ROW.findall((ROOT / "docs/limits.md").read_text("utf-8"))}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    line = [sys.executable, "-m", "tests.faults.past_limits", tmp_path_factory.mktemp("limits")]
    done = subprocess.run(line, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return {name: refusal for name, refusal, _ in map(json.loads, done.stdout.splitlines())}


def test_the_table_has_every_limit_at_its_value():
    assert {*TRIES, *(f"plan.limits.{name}" for name in vars(limits) if name.isupper())} <= STATED.keys()
    assert {name: pkgutil.resolve_name(f"planboard.{name}") for name in STATED} == STATED


@pytest.mark.parametrize("name", TRIES)
def test_input_past_a_limit_is_refused_within_the_caps(refusals, name):
    assert TRIES[name][1] in refusals[name] and len(refusals[name]) < 1_000


def test_items_past_the_limit_wait_their_turn(bench, monkeypatch):
    monkeypatch.setattr(limits, "ITEMS_AT_ONCE", 2)
    run_id = bench.start(
        "{inputs: {all: [p, q, r]}, steps: [{id: a, tool: gate, for_each: '#all', args: ['#item', '#item']}]}"
    )
    until(lambda: len(bench.calls()) >= 2)
    assert sorted(bench.calls()) == ["p", "q"]
    for name in "pqr":
        bench.open_gate(name)
    assert bench.runner.wait(run_id).result == ["p", "q", "r"]


def test_a_slow_pattern_for_a_schemas_keys_is_given_up():
    with pytest.raises(StepError, match="took over 1 s"):
        misfit({"patternProperties": {"^(a|aa)+$": {}}}, {"a" * 99 + "!": 1})
