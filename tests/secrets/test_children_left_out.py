"""A report carries child steps, and leaves out what flowed into them and out of them."""

import json
import re

import pytest

from planboard import InputError
from planboard.export.report.document import Report
from tests.secrets.test_leaving_out import text_of

INNER = """
name: Greeting
inputs: {who: null, mood: cheerful, spare: quince}
steps:
  - {id: flip, tool: python, args: {code: "x[::-1]", x: "#who"}, save_as: flipped}
  - {id: loud, tool: python, args: {code: "x.upper() + 'zz'", x: "#flip"}}
  - {id: aside, name: Tell the mood, tool: text, args: "feeling #mood"}
result: "#loud"
"""
OUTER = """
inputs: {patient: medlar, others: [damson, bullace]}
steps:
  - {id: one, tool: plan, args: {file: inner, who: "#patient", spare: given}}
  - {id: each, tool: plan, for_each: "#others", args: {file: inner, who: "#item", spare: given}}
  - {id: after, tool: python, args: {code: "x[1:]", x: "#one"}}
result: "#after"
"""


def save(bench, text=INNER, name="inner"):
    (bench.workspace.plans / f"{name}.yaml").write_text(text)


def made(bench, run, *omit):
    report = Report(bench.runner, run.id, omit)
    html = report.html()
    return report, text_of(html), json.loads(re.search(r'id="run">(.*?)</script>', html)[1])


@pytest.fixture
def run(bench):
    save(bench)
    return bench.run(OUTER)


def test_children_and_their_plans_are_in_the_replay_and_on_paper(bench, run):
    _, page, data = made(bench, run)
    assert {event["plan"] for event in data["events"] if event.get("plan")} == data["plans"].keys()
    assert {event["id"] for event in data["events"] if event["type"] == "plan"} == data["plans"].keys()
    assert [each["text"] for each in data["plans"]["plan1"]["inputs"]] == [None, "cheerful", None]
    assert [each["step"] for each in data["sources"]] == ["one", "one/flip", "one/loud", "after"]
    assert re.search(r"<h3>#each\.1/flip .*?<pre>ecallub</pre>", page)
    assert "quince" not in page


def test_an_input_is_followed_into_children_and_out_again(bench, run):
    report, page, _ = made(bench, run, "patient")
    assert re.findall("medlar|aldem", page) == []
    assert list(report.omission.further) == ["one", "one/who", "one/flip", "one/loud", "after"]
    assert re.search(r"<h3>#one/aside .*?<pre>feeling cheerful</pre>", page) and "nosmad" in page


@pytest.mark.parametrize("name", ["each", "others"])
def test_a_parent_or_its_list_takes_the_children_and_their_number_along(bench, run, name):
    _, page, data = made(bench, run, name)
    assert re.findall(r"damson|nosmad|bullace|each\.\d", page) == [] and "raldem" in page
    assert len(data["plans"]) == 1
    assert [event["seq"] for event in data["events"]] == list(range(1, len(data["events"]) + 1))


@pytest.mark.parametrize("name", ["each/flip", "#each.1/flip", "each/flipped"])
def test_a_child_is_left_out_by_name_in_every_item(bench, run, name):
    report, page, _ = made(bench, run, name)
    assert re.findall("nosmad|ecallub", page) == [] and "raldem" in page
    assert report.omission.further["each"] == "is made from #each/loud"
    assert re.search(r"<h3>#each\.1/aside .*?<pre>feeling cheerful</pre>", page)


def test_a_child_that_the_result_does_not_rest_on_leaves_the_result(bench):
    save(bench)
    report, page, _ = made(
        bench, bench.run("steps: [{id: one, tool: plan, args: {file: inner, who: fig}}]"), "one/aside"
    )
    assert (report.omission.result, report.omission.given, "feeling" in page) == (False, ["one/mood"], False)


def test_a_name_that_fits_no_child_is_refused(bench, run):
    for typed in ("one/flop", "flip"):
        with pytest.raises(InputError, match='Did you mean "one/flip"'):
            Report(bench.runner, run.id, [typed])


def test_an_inner_plans_own_text_is_searched(bench):
    inner = """
    name: Letters to Lindqvist
    inputs: {cc: Zoë Lindqvist}
    steps:
      - {id: a, description: Write to Ms Lindqvist, tool: text, args: hello}
      - {id: b, tool: python, args: {code: "'Lindqvist'[::-1]"}}
      - {id: c, tool: python, args: {code: "x[::-1]", x: "#cc"}}
      - {id: d, tool: python, args: {code: "1 / 0", password: hunter2-x9k7}, on_error: END}
    result: "#a"
    """
    save(bench, inner)
    save(bench, "steps: [{id: a, tool: text, args: hi}]", "lindqvist")
    steps = "[{id: one, tool: plan, args: inner}, {id: two, tool: plan, args: lindqvist}]"
    run = bench.run(f"{{inputs: {{who: Zoë Lindqvist}}, steps: {steps}}}")
    _, page, _ = made(bench, run, "who")
    assert re.findall("lindqv|vqdnil|hunter2", page) == [] and "<pre>hello</pre>" in page
    assert "hunter2" not in made(bench, run)[1]


def test_a_childs_error_and_an_attempt_that_was_given_up_are_followed_two_deep(bench):
    save(bench, "{inputs: {x: null}, steps: [{id: bad, tool: python, args: {code: 'int(x[::-1])', x: '#x'}}]}", "leaf")
    save(bench, "{inputs: {y: null}, steps: [{id: mid, tool: plan, args: {file: leaf, x: '#y'}}]}")
    run = bench.run("{inputs: {z: medlar}, steps: [{id: top, tool: plan, args: {file: inner, y: '#z'}, retries: 1}]}")
    assert "raldem" in run.error
    for name in ("z", "top/y", "top/mid", "top/mid/bad"):
        assert "raldem" not in made(bench, run, name)[1]


def test_the_children_that_a_fork_reused_are_masked_too(bench, run):
    fork = bench.fork(run)
    assert "nosmad" in made(bench, fork)[1]
    assert re.findall("nosmad|aldem", made(bench, fork, "each/flip", "patient")[1]) == []
