"""Telling a dialect from a plan file, and standing up to any text."""

import json
import random

import pytest

from planboard.formats import rewoo
from planboard.formats.dialects import read_dialect
from planboard.plan import limits

STEP = {"id": "E1", "tool": "llm", "args": {"context": "#E1 = x[y]", "plan_id": [{"id": 1}], "dependes_on": 1}}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Just some words, and a #tag.",
        "1. Buy milk\n2. Go home (soon)",
        "[1, 2]",
        'steps:\n  - id: E1\n    tool: text\n    args: "#E1 = x[y]"',
        "# Plan: old\n#E1 = search[x]\n---\nname: A\nsteps: []",
        "stpes:\n  - id: E1\n    args: |\n      #E1 = x[y]\n      1. search(x)",
        "stpes:\n  - tool: text\n    args: '#E1 = x[y]'",
        "title: A\nsteps:\n- tool: text\n  args: '#E1 = x[y]",
        "- {id: E1, tool: text, args: '#E1 = x[y]'}",
        "context: {a: 1}\nsteps: [{id: E1, tool: text, args: '#E2 = x[y]'}]",
        'description: |\n  ```json\n  [{"id": 1, "tool": "text"}]\n  ```',
        json.dumps({"steps": [STEP]}),
        json.dumps({"steps": [STEP]}, indent=1)[:-8],
        json.dumps({"stepz": [STEP]}),
        "{steps: [{id: E1, tool: text, args: two words}]} #E1 = x[y]",
    ],
)
def test_what_is_no_dialect(text, catalog):
    assert read_dialect(text, catalog) is None


@pytest.mark.parametrize(
    "text",
    [
        '#E1 = weather[{"context": 1, "steps": [{"id": 1}]}]',
        "Steps:\n- Plan: a\n  #E1 = search[x]",
        '#E1 = weather[\n{"name": "x"}\n]',
        'Plan: a\n- Tool: weather\n- Input: [{"name": "x"}]\n- Output: #E1',
    ],
)
def test_what_is_rewoo_all_the_same(text, catalog):
    assert read_dialect(text, catalog).dialect == "rewoo"


def test_a_plan_file_in_a_chat_reply(errors, run):
    text = "Try this:\n\n```yaml\nsteps:\n  - {id: E1, tool: text, args: hi}\n```\nGood luck!"
    assert run(text).result == "hi"
    assert errors(text.replace("text", "txet")) == [("unknown-tool", "E1", 5)]


def test_a_json_plan_file_in_a_chat_reply_keeps_its_meaning(opened):
    document = {"inputs": {"a": 1}, "steps": [{"id": "E1", "tool": "text", "args": ["a"], "route": {"b": "END"}}]}
    assert opened(f"Try:\n```json\n{json.dumps(document)}\n```").document == document


SEEDS = [
    'Task: Why?\nPlan: a\n#E1 = search["b"]\n- Tool: llm\n- Input: c #E1\n- Output: #E2\n#E3 = python[f("#E1")]',
    'Question: q\n1. add(1, b=2)\nThought: t\n2. math("half of", ["$1"])\n3. join()<END_OF_PLAN>',
    '[{"plan": "a", "evidence": {"placeholder": "#E1", "tool": "llm", "tool_input": {"prompt": "b"}}}]',
    'p = {"plan_id": f(), "context": {"a": 1}, "steps": [{"id": 1, "tool": lambda a: a, "args": ["a"], '
    '"save_as": "a", "route": {"x": 2, "*": 1}}, {"id": 2, "name": "n", "output": "o", "accept": "ok", '
    '"dependes_on": [1], "route": [{"when": {"gt": 1}, "to": 1}]}]}',
]
PIECES = [
    *"[](){}\"'#$:,=\\\n*`-.1²\0\ud800【】＃",
    *(
        "#E1",
        "#E2 = ",
        "Plan:",
        "Task:",
        "null",
        "[]",
        "{}",
        "1e999",
        "lambda",
        '"id": ',
        '"""',
        "\\N{",
        "\\ud83d",
        "9" * 5000,
    ),
]


@pytest.mark.parametrize("tries", [750, pytest.param(3000, marks=pytest.mark.long)])
def test_no_text_raises_and_every_document_is_json(opened, catalog, tries):
    chance = random.Random(4)
    for _ in range(tries):
        text = chance.choice(SEEDS)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(PIECES) + text[at + chance.choice([0, 0, 1, 3, 8, 999]) :]
        if read_dialect(text, catalog):
            plan = opened(text)
            assert json.loads(json.dumps(plan.document, allow_nan=False)) == plan.document, text
            assert all(1 <= each.line <= text.count("\n") + 1 for each in plan.problems), text
            rewoo.write(plan.document, catalog)


@pytest.mark.parametrize("seed", SEEDS[2:])
def test_a_literal_that_is_cut_off_anywhere_is_refused(seed, errors):
    assert all(errors(seed[:end]) for end in range(len(seed)))


@pytest.mark.parametrize("line", ["#E{0} = text[a]\n", "{0}. text(1)\n", '{{"id": {0}, "tool": "today"}},'])
def test_too_many_steps_are_refused(line, errors):
    text = "".join(line.format(number) for number in range(limits.STEPS + 1))
    assert errors(f"[{text}]" if line.endswith(",") else text) == [("limit", None, 1)]
