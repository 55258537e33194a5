"""The manual's plans, and the JSON Schema that it offers to editors."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from planboard.formats.opening import open_text
from planboard.formats.planfile import read
from planboard.plan.conditions import KEYS
from planboard.plan.read import PLAN_KEYS, RULE_KEYS, STEP_KEYS
from planboard.plan.schema import plan_schema
from planboard.run.host.runner import Runner

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "plans.md").read_text(encoding="utf-8")
PLANS = re.findall(r"```yaml\n(.*?)```\n(?:\nThe result is `(.*?)`)?", MANUAL, re.DOTALL)
VALIDATOR = jsonschema.Draft7Validator(plan_schema())


@pytest.mark.parametrize(("text", "result"), PLANS, ids=range(len(PLANS)))
def test_each_plan_in_the_manual_is_sound_and_gives_the_result_that_it_says(catalog, workspace, text, result):
    opened = open_text(text, catalog)
    assert opened.problems == [] and VALIDATOR.is_valid(opened.document)
    runner = Runner.of(workspace)
    run = runner.wait(runner.start(opened.document, {}))
    assert (run.status, run.result) == ("done", json.loads(result))


def test_the_published_schema_is_current():
    published = json.loads((ROOT / "docs" / "plan.schema.json").read_text(encoding="utf-8"))
    assert published == plan_schema(), "run: python -m planboard.plan.schema > docs/plan.schema.json"


def test_the_schema_and_the_manual_have_every_key():
    schema = plan_schema()
    VALIDATOR.check_schema(schema)
    parts = [schema, *(schema["definitions"][name] for name in ("step", "rule", "condition"))]
    for part, keys in zip(parts, (PLAN_KEYS, STEP_KEYS, RULE_KEYS, KEYS), strict=True):
        assert tuple(part["properties"]) == keys
        assert [key for key in keys if f"`{key}`" not in MANUAL] == []


def test_the_schema_takes_the_examples():
    files = [file for file in (ROOT / "engine/planboard/examples/plans").glob("*.yaml") if ".cases" not in file.name]
    documents = [read(file.read_text(encoding="utf-8")).document for file in files]
    assert documents and all(VALIDATOR.is_valid(document) for document in documents)


@pytest.mark.parametrize(
    "fault",
    [
        {"id": "END"},
        {"id": "1a"},
        {"retry": 1},
        {"retries": -1},
        {"route": [{"when": 1}]},
        {"accept": {"not": {"x": 1}}},
    ],
)
def test_the_schema_refuses_a_misshapen_step(fault):
    step = {"id": "问题", "tool": "text"}
    assert VALIDATOR.is_valid({"steps": [step]}) and not VALIDATOR.is_valid({"steps": [step | fault]})
