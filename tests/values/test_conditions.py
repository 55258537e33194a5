"""Empty values, keys of routes, a model's untidy replies, what a verdict records, and slow tests."""

import re
import threading

import pytest

from planboard.cases.batches import Batches
from planboard.cases.model import read_cases
from planboard.export.report.document import Report
from planboard.plan import json_schema, patterns
from planboard.plan.edits.labels import label_of, parse_label
from planboard.plan.errors import StepError
from planboard.runtime.verdicts import with_words
from tests.run.support import until
from tests.values.support import either, given, held, mended, problems


@pytest.mark.parametrize(
    ("when", "value", "holds"),
    [
        *[({"empty": True}, each, True) for each in (None, " \n\u3000", [], {}, "[]", "```json\n{}\n```")],
        *[({"empty": False}, each, True) for each in (0, False, "null", [None])],
        *[({"of": "#a.x.y[0]", "empty": True}, each, True) for each in ({}, {"x": None}, {"x": {"y": []}})],
        ({"of": "#a.x", "gt": 1, "empty": False}, {}, False),
        ({"of": "#a.x", "any": [{"empty": True}, {"lt": 1}]}, {}, True),
        ({"of": "#a.x-ray", "empty": True}, {"x": 1}, True),
        ({"equals": ""}, None, True),
        ({"equals": None}, " ", True),
        ({"equals": "null"}, None, False),
        ({"contains": "ul"}, None, False),
        ({"matches": r"\w"}, None, False),
        ({"of": "#a.text", "contains": "#a.word"}, {"text": "any", "word": None}, False),
        ({"equals": "5000"}, "5E3", False),
        ({"equals": "0e1"}, "0e2", False),
        ({"lt": 1e-6}, 1e-7, True),
        ({"contains": 1}, "[10, 21]", False),
        ({"contains": "thé"}, '["Th\\u00e9"]', True),
        ({"contains": "late"}, '[{"note": "too late"}]', True),
        ({"equals": [1, 2]}, "```\n[1,2]\n```", True),
        ({"schema": {"required": ["n"]}}, '{"m": 1}', False),
        ({"schema": {"type": "array"}}, "[1]", True),
        ({"schema": {"type": "string"}}, "[1]", True),
        ({"equals": "yes"}, "Yes.", False),
    ],
)
def test_a_condition_on_a_tools_output(bench, when, value, holds):
    assert held(bench.run({"steps": [given(value, route=either(when))]})) == holds


@pytest.mark.parametrize(
    ("when", "value", "message"),
    [
        ({"of": "#a.error", "empty": True}, "Sorry, I cannot", '#a has no "error"'),
        ({"of": "#a.x", "not": "y"}, {}, 'test it with "empty" first'),
        ({"gt": 1}, "7E2", "is not a number"),
    ],
)
def test_a_condition_that_cannot_be_tested_stops_the_run(bench, when, value, message):
    assert message in bench.run({"steps": [given(value, route=either(when))]}).error


@pytest.mark.parametrize(("value", "taken"), [("3.20", 1), ("3.2", 0), (3.2, 0), ("3.200", 0), ("x", 2)])
def test_the_exact_key_wins(bench, value, taken):
    run = bench.run({"steps": [given(value, route={"3.2": "END", "3.20": "END", "*": "END"})]})
    assert run.latest["a"]["rule"] == taken


KEYS = ["no", "No", "true", "c", "a", "5", "是", "1.1", "1.10", "*"]
ASKS = {"steps": [{"id": "a", "tool": "llm", "args": "Which?", "route": dict.fromkeys(KEYS, "END")}]}


def test_equals_forgives_a_models_reply(bench, model):
    replies = {"**NO.**": "no", "No": "No", "True": "true", "`C`!": "c", "## A": "a", "「是」。": "是", "5.": "5"}
    replies |= {"```text\nno\n```": "no", '- "no"': "no", "**1.10**": "1.10"}
    replies |= dict.fromkeys(["C++", "C#", "A*", "A-", "-5", "> 5", ".5", "5%", "no idea", "..."], "*")
    for reply, key in replies.items():
        model.script(reply)
        assert KEYS[bench.run(ASKS).latest["a"]["rule"]] == key, reply


def test_a_pin_a_breakpoint_and_a_case_forgive_it_too(bench, model):
    assert bench.run(ASKS, pins={"a": "NO!"}).latest["a"]["rule"] == 0
    stop = {"step": "a", "at": "after", "when": "no"}
    assert bench.run(ASKS, pins={"a": "NO!"}, breakpoints=[stop]).status == "paused"
    cases = [{"pins": {"a": reply}, "expect": {"result": "no"}} for reply in ("**No.**", "Not sure")]
    batch = Batches(bench.runner, "plan").start(ASKS, read_cases(cases, ASKS, bench.runner.toolbox.catalog()))
    assert batch.settles(within=60)
    assert [bool(each.reasons) for each in batch.outcomes] == [False, True]


@pytest.mark.parametrize(
    ("route", "labels"),
    [
        ({"sales": "END", "*": "END"}, ["Sales", "Legal"]),
        (either("sale"), "Sales, Legal"),
        (either({"any": [{"equals": "SALES"}]}), ["Sales", "Legal"]),
        ({"Sales": "END", "*": "END"}, ["Tax", "Other"]),
    ],
)
def test_a_key_that_is_no_label_is_an_error_with_a_fix(bench, model, route, labels):
    plan = {"steps": [{"id": "a", "tool": "classify", "args": ["A quote, please", labels], "route": route}]}
    assert [(each.code, each.severity) for each in problems(bench, plan)] == [("unknown-label", "error")]
    model.script("Sales")
    assert held(bench.run(mended(bench, plan, "unknown-label")))


@pytest.mark.parametrize(
    ("label", "when"),
    [
        ("is empty", {"empty": True}),
        ("#a.rows[0] is not empty", {"of": "#a.rows[0]", "empty": False}),
        ("empty", {"equals": "empty"}),
        ('"is empty"', {"equals": "is empty"}),
        ("!= 12E3", {"not": {"equals": "12E3"}}),
    ],
)
def test_labels(label, when):
    assert (parse_label(label), label_of(when)) == (when, label)


def test_a_verdict_holds_the_value_that_was_tested(bench):
    run = bench.run("""
inputs: {n: 2, most: 8}
steps:
  - id: a
    tool: calculator
    args: "#n * 2"
    save_as: n
    route: [{when: {of: "#n", lt: "#most"}, to: a, repeat: 5}, {to: END}]
""")
    first, last = (run.records["a", lap]["rules"][0] for lap in (1, 2))
    assert (first["tested"], first["reason"]) == ("4", "#n is less than 8")
    assert (last["tested"], last["held"], last["words"]) == ("8", False, '#n is less than "#most"')
    assert last["miss"] == {"sentence": "It is exactly 8, which this rule leaves out."}


@pytest.mark.parametrize("left_out", ["who", "a"])
def test_a_report_does_not_tell_a_left_out_value_through_a_verdict(bench, left_out):
    name = "#who" if left_out == "who" else "#a.name"
    rules = [{"when": {"of": name, "equals": "x"}, "to": "END"}, {"when": {"not": {"contains": name}}, "to": "END"}]
    steps = [given({"name": "Quill Marrow"}), given("hello", "b", route=rules)]
    run = bench.run({"inputs": {"who": None}, "steps": steps[left_out == "who" :]}, {"who": "Thistle Vane"})
    value = "Thistle" if left_out == "who" else "Quill"
    assert value in run.latest["b"]["rules"][0]["tested"] and value in run.latest["b"]["rules"][1]["reason"]
    assert value not in Report(bench.runner, run.id, [left_out]).html()


def test_a_route_for_the_text_null_says_why_null_missed_it(bench):
    miss = bench.run({"steps": [given(None, route={"null": "END", "*": "END"})]}).latest["a"]["rules"][0]["miss"]
    assert held(bench.run({"steps": [given(None, route=either(miss["fix"]["when"]))]}))


def test_a_verdict_that_was_stored_without_words_gets_them():
    [verdict] = with_words({"rules": [{"when": {"gt": "#n"}, "filled": {"gt": 3}, "to": "b", "held": True}]})["rules"]
    assert (verdict["words"], verdict["reason"]) == ('is more than "#n"', "What it gave is more than 3")


@pytest.mark.parametrize("when", [{"matches": "x"}, {"schema": {"pattern": "x"}}])
def test_a_slow_test_does_not_hold_up_another_run(bench, monkeypatch, when):
    began, may_end = threading.Event(), threading.Event()

    def search(*arguments, **options):
        began.set()
        return may_end.wait(60)

    monkeypatch.setattr(patterns.regex, "search", search)
    slow = bench.start({"steps": [given("x", route=either(when))]})
    try:
        until(began.is_set)
        assert bench.run({"steps": [{"id": "a", "tool": "wait", "args": [0, "free"], "timeout": 20}]}).result == "free"
        until(lambda: bench.runner.load(slow).status == "running")  # its first events gather before they are stored
    finally:
        may_end.set()
    assert held(bench.runner.wait(slow))


def test_a_pattern_is_not_charged_for_other_threads_time(monkeypatch):
    timeouts = []

    def search(pattern, text, timeout, concurrent):
        timeouts.append(timeout)
        if len(timeouts) == 1:
            raise TimeoutError  # the process has used the time, and this thread none of it
        return True

    monkeypatch.setattr(patterns.regex, "search", search)
    assert patterns.is_found("x", "x") and timeouts[1] > timeouts[0]


def test_patterns_of_a_schema_work_with_no_patch_of_jsonschema():
    import jsonschema._keywords

    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "properties": {"inner": {"$ref": "#"}, "n_1": {"minimum": 1}, "word": {"pattern": r"^\w+$"}},
        "patternProperties": {"^n_": {"type": "integer"}},
        "unevaluatedProperties": False,
    }
    assert json_schema.misfit(schema, {"n_1": 1, "word": "天气", "inner": {"n_2": 2}}) is None
    for wrong in ({"n_1": 0}, {"n_1": 1.5}, {"inner": {"n_2": "x"}}, {"m": 1}, {"inner": {"word": "a b"}}):
        assert json_schema.misfit(schema, wrong), wrong
    assert jsonschema._keywords.re is re


def test_a_schema_that_would_never_end_is_given_up(monkeypatch):
    monkeypatch.setattr(json_schema, "SCHEMA_SECONDS", 0.05)
    doubling = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": {}}
    with pytest.raises(StepError, match="took over"):
        json_schema.misfit({"$defs": doubling, "$ref": "#/$defs/d0"}, 1)
