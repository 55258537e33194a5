"""Ways of writing that people bring from other tools: each gives what was meant, or stops and says why."""

import gc
import json
import time

import pytest

import planboard
from planboard.tools.services.passages import with_sources
from planboard.tools.services.queries import fill_query


@pytest.fixture
def parse(workspace):
    return lambda text: planboard.parse(text, workspace=workspace.root)


def routed(route, value="#v"):
    ends = "{id: y, tool: text, args: taken}, {id: n, tool: text, args: passed}"
    return (
        f"{{inputs: {{v: null, flag: true}}, steps: [{{id: c, tool: text, args: '{value}', route: {route}}}, {ends}]}}"
    )


@pytest.mark.parametrize(
    "route",
    [
        "[{when: '#c.score > 5', to: y}, {to: n}]",
        "[{when: '#c.score > 5 and #c.score < 9', to: y}, {to: n}]",
        "[{when: '#c.refund', to: y}, {to: n}]",
        "[{when: contains refund, to: y}, {to: n}]",
        "{'> 5': y, '*': n}",
    ],
)
def test_a_test_that_is_written_as_text_is_refused(parse, route):
    assert [each.code for each in parse(routed(route)).problems] == ["expression"]


@pytest.mark.parametrize("key", ["<none>", "==END==", "a > b", "always", "empty", "containers"])
def test_a_key_that_only_looks_like_a_test_is_a_key(parse, key):
    assert parse(routed(f"{{'{key}': y, '*': n}}")).run({"v": key}).result == "taken"


@pytest.mark.parametrize(
    ("when", "value", "said"),
    [
        ("'#flag'", "anything", 'write {of: "#flag", equals: true}'),
        ("{contains: [refund, money]}", "I want a refund", 'write "any"'),
        ("{equals: [DE, FR]}", "DE", 'write "any"'),
    ],
)
def test_a_condition_that_cannot_mean_what_it_says_stops_the_run(parse, when, value, said):
    assert said in parse(routed(f"[{{when: {when}, to: y}}, {{to: n}}]")).run({"v": value}).error


def test_a_search_that_found_nothing_is_empty(parse, workspace):
    (workspace.docs / "kettle.md").write_text("The kettle boils water.")
    plan = routed("[{when: {empty: true}, to: y}, {to: n}]").replace("c, tool: text", "c, tool: retrieve")
    assert [parse(plan).run({"v": query}).result for query in ("zebra", "kettle")] == ["taken", "passed"]


@pytest.mark.parametrize(
    ("code", "a", "b", "result"),
    [
        ("a * b", "3", 20, 60),
        ("a + b", "3", "4.5", 7.5),
        ("a > b", "10", "9", True),
        ("a == 3", "3", 0, True),
        ("a + b", "3", " apples", "3 apples"),
        ("a + '-' + b", "3", "4", "3-4"),
        ("a * b", "007", 2, "007007"),
        ("int(a) * len(b)", "3", "2024", 12),
        ("len(a)", '```json\n["Oslo", "Bergen"]\n```', 0, 2),
        ("a['score'] + a.get('bonus', b)", '{"score": 8}', 1, 9),
        ("def main(a, b):\n    return [each * b for each in a]", "[1, 2]", 2, [2, 4]),
        ("lambda x, y: x[0] * y", "[5]", "2", 10),
        ("json.loads(a)['n'] + len(a)", '{"n": 1}', 0, 9),
        ("a.strip()[0]", " [1] ", 0, "["),
    ],
)
def test_python_gets_text_as_what_it_spells_only_where_the_code_asks_for_that(parse, code, a, b, result):
    step = {"id": "p", "tool": "python", "args": {"code": code, "a": a, "b": b}}
    assert parse(json.dumps({"steps": [step]})).run().result == result


def test_a_reference_inside_code_is_refused(parse):
    plan = '{inputs: {ticket: x}, steps: [{id: p, tool: python, args: {code: "CODE"}}]}'
    found = [parse(plan.replace("CODE", code)).problems for code in ("'a' in '#ticket'", "'see #ticket'", "'#tag'")]
    assert [[each.severity for each in problems] for problems in found] == [["error"], ["warning"], []]


@pytest.mark.parametrize("text", ["Net income: ($1,200)", "Der Preis beträgt 1.250 €."])
def test_the_calculator_refuses_an_amount_that_can_be_read_two_ways(parse, text):
    run = parse("{inputs: {v: null}, steps: [{id: c, tool: calculator, args: '#v * 2'}]}").run({"v": text})
    assert "cannot tell which number" in run.error


@pytest.mark.parametrize("args", ["#v", "#v + 1"])
@pytest.mark.parametrize("text", ["(1,200.00)", "($1,200.00)", "(45) EUR", "20.00-", "2026-03-01", "3/1/2026"])
def test_the_calculator_takes_no_loss_for_a_gain_and_no_date_for_a_sum(parse, text, args):
    plan = {"inputs": {"v": None}, "steps": [{"id": "c", "tool": "calculator", "args": args}]}
    error = parse(json.dumps(plan)).run({"v": text}).error
    assert ("reads as a date" if "2026" in text else "cannot tell which number") in error


@pytest.mark.parametrize(("cell", "result"), [("FALSE", "no"), (" False ", "no"), ("falsely", "other")])
def test_a_spreadsheets_false_is_false(parse, cell, result):
    plan = """
inputs: {v: null}
steps:
  - {id: a, tool: text, args: "#v", route: {false: b, "*": c}}
  - {id: b, tool: text, args: "no"}
  - {id: c, tool: text, args: other}
"""
    assert parse(plan).run({"v": cell}).result == result


def test_a_persons_answer_is_read_as_forgivingly_as_a_models(parse):
    plan = """
steps:
  - {id: a, tool: ask, args: "Approve?", route: {"yes": b, "*": END}}
  - {id: b, tool: text, args: paid}
"""
    assert [parse(plan).run().answer("a", each).result for each in ("Yes.", "Yes, but later")] == [
        "paid",
        "Yes, but later",
    ]


def test_a_shortened_query_leaves_out_the_top_of_a_page():
    page = (
        "Skip to main content. We use cookies. " * 10
        + "Brightwater Ceramics was founded by Ines Alder. "
        + "Buy. " * 70
    )
    evidence = with_sources([("About Brightwater Ceramics", "https://example.com/", page)] * 5, 800)
    query = fill_query(400, ["university of ", ""], [evidence])
    assert query.startswith("university of Brightwater Ceramics was founded by Ines Alder.")


@pytest.mark.parametrize(
    ("key", "reply", "result"),
    [
        ("yes", "Yes.\n\nThe customer says that production is down.", "taken"),
        ("yes", "**Yes**, production is down. No backup exists.", "taken"),
        ("是", "是的。生产环境已停机。", "taken"),
        ("yes", "Yes, but only on weekdays.", "passed"),
        ("yes", "Yes.\nOn second thoughts: no.", "passed"),
        ("no", "No doubt it is urgent.", "passed"),
    ],
)
def test_a_models_yes_or_no_counts_although_it_gives_a_reason(parse, key, reply, result):
    plan = parse(routed(f"{{'{key}': y, '*': n}}").replace("c, tool: text", "c, tool: llm"))
    assert plan.run({"v": "Is it urgent?"}, pins={"c": reply}).result == result


def test_python_steps_that_are_read_at_once_all_run(parse):
    step = {"id": "a", "tool": "python", "for_each": "#all", "args": {"code": "[x]" + " + [x * 2]" * 30, "x": "#item"}}
    plan = parse(json.dumps({"inputs": {"all": list(range(40))}, "steps": [step]}))
    thresholds = gc.get_threshold()
    gc.callbacks.append(switch := lambda *_: time.sleep(0))  # as a finalizer may, it lets another thread in
    gc.set_threshold(50, 1_000, 1_000)
    try:
        run = plan.run()
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(switch)
    assert (run.error, len(run.result)) == (None, 40)
