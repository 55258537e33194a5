"""Python folds `folding.json` as it says. `canvas/tests/folding.test.ts` holds the browser to the same file."""

import json
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

from planboard.run.model.events import Event, read_events
from planboard.run.model.records import Run

FIXTURE = json.loads(Path(__file__).with_name("folding.json").read_bytes())
SETUP = {"name": "plan", "plan": {"steps": []}, "inputs": {}, "planning": []}


def numbered(events):
    return read_events("r1", [{"seq": seq, "at": seq, **event} for seq, event in enumerate(events, 1)])


@pytest.mark.parametrize("case", FIXTURE["cases"], ids=lambda case: case["name"])
def test_events_fold_to_the_records_of_the_fixture(case):
    run, events = Run("r1", SETUP), numbered(case["events"])
    for event in events:
        run.apply(event)
    walked = [
        {"path": frame.key(record)[0], "latest": frame.latest[record["id"]] is record, "record": record}
        for frame, record in run.walk()
    ]
    assert json.loads(json.dumps(walked)) == [
        each | {"record": FIXTURE["blank_record"] | each["record"]} for each in case["walk"]
    ]
    assert run.state == FIXTURE["blank_state"] | case["state"]
    assert {plan_id: inner["name"] for plan_id, inner in run.plans.items()} == case["plans"]
    assert run.usage == case["usage"]
    assert events == numbered(case["events"])


def test_the_fixture_has_every_type_of_event():
    types = {get_args(get_type_hints(member)["type"])[0] for member in get_args(Event)}
    assert {event["type"] for case in FIXTURE["cases"] for event in case["events"]} == types
