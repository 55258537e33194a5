"""What the check says of groups, and whether its fixes mend that."""

import json

import pytest

from planboard.formats import planfile
from planboard.formats.opening import open_text
from planboard.plan.edits import apply_edit
from planboard.plan.exposure import exposure_of

PLAN = """\
inputs: {topic: tea, notes: ""}
steps:
  - {id: first, tool: text, args: "#topic"}
  - id: outer
    steps:
      - {id: one, tool: text, args: "#first"}
      - id: inner
        steps:
          # The deepest.
          - {id: deep, tool: text, args: "#one #topic"}  # beside it
  - {id: last, tool: text, args: "#outer #notes"}
"""


def opened(catalog, old, new):
    assert old in PLAN
    return open_text(PLAN.replace(old, new), catalog)


@pytest.mark.parametrize(
    ("old", "new", "code", "step", "line"),
    [
        ("#one #topic", "#one #topik", "near-miss", "outer/inner/deep", 10),
        ("deep, tool: text", "deep, tool: txt", "unknown-tool", "outer/inner/deep", 10),
        ("one, tool: text, args", "one, tool: text, arguments", "unknown-key", "outer/one", 6),
        ("#outer #notes", "#inner", "inside-group", "last", 11),
        ("#outer #notes", "#one.x!", "inside-group", "last", 11),
        ("#outer #notes", "#outer/one", "inside-group", "last", 11),
        ("#outer #notes", "#{outer/one}", "inside-group", "last", 11),
        ('args: "#topic"}', 'args: "#topic", route: deep}', "inside-group", "first", 3),
        ('#notes"}', '#notes", depends_on: [outer/one]}', "inside-group", "last", 11),
        ("      - id: inner\n", "      - id: inner\n        save_as: notes\n", "saved-in-group", "outer/inner", 8),
        (
            "{id: deep,",
            "{id: last, tool: text, args: x}\n          - {id: deep, join: all, retries: 0, for_each: '#last',",
            "shadowed",
            "outer/inner/last",
            10,
        ),
        ("  - id: outer\n", "  - id: outer\n    for_each: '#first'\n", "whole-list", "outer", 6),
    ],
)
def test_a_problem_is_at_its_step_and_line_and_its_fix_mends_it(catalog, old, new, code, step, line):
    plan = opened(catalog, old, new)
    problem = plan.problems[0]
    assert (problem.code, problem.step, problem.line) == (code, step, line)
    text = planfile.write(apply_edit(plan.document, problem.fix.edit, catalog), over=PLAN.replace(old, new))
    assert open_text(text, catalog).problems == []
    assert "# The deepest." in text and "# beside it" in text


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('args: "#first"}', 'args: "#first", route: last}', "outside its group"),
        ('args: "#first"}', 'args: "#last"}', "wait for each other"),
        ("  - id: outer\n", "  - id: outer\n    tool: llm\n", 'takes no "tool"'),
        ("  - id: outer\n", "  - id: outer\n    result: '#{lost}'\n", "The result of outer refers to #{lost}"),
        ("  - id: outer\n", "  - id: outer\n    result: #one\n", "part of a comment"),
        ('{id: one, tool: text, args: "#first"}', "id: one\n        tool: text\n        args: On #first", "comment"),
        ("{id: first,", "{id: first, result: x,", 'has "result" and no "steps"'),
        ("{id: first, tool: text", "{id: first, tool: (group)", "has no tool"),
        ('tool: text, args: "#topic"', "steps: []", "The group first has no steps"),
        ('tool: text, args: "#topic"', "steps: 3", '"steps" must be a list'),
        ("inputs:", "(around): {a: 1}\ninputs:", "not a known key"),
        ('tool: text, args: "#topic"', "steps: [{id: g, " * 9 + "tool: text, args: x" + "}]" * 9, "more than 8 deep"),
    ],
)
def test_a_problem_says_why(catalog, old, new, says):
    assert any(says in each.message and each.severity == "error" for each in opened(catalog, old, new).problems)


def test_a_name_that_is_hidden_and_never_read_is_no_problem(catalog):
    assert opened(catalog, "id: deep", "id: last").problems == []


def test_what_a_group_sends_is_listed_by_its_step(catalog):
    plan = opened(catalog, 'text, args: "#one #topic"', 'http, args: "https://example.com/?q=#one"').structure.plan
    assert exposure_of(plan, catalog, lambda _: None).listed()["sends"] == [
        {"what": "example.com", "steps": ["outer/inner/deep"]}
    ]


@pytest.mark.parametrize("indent", [None, 2])
def test_json_with_groups_is_a_plan_file(catalog, indent):
    plan = {"steps": [{"id": "g", "steps": [{"id": "a", "tool": "text", "args": "x"}], "result": "#a"}]}
    read = open_text(json.dumps(plan, indent=indent), catalog)
    assert (read.document, read.problems) == (plan, [])
