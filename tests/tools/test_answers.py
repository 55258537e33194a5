"""One readable answer is read, and two different ones get a correction."""

import pytest

from planboard.tools.loop import submit

VALID = {"type": "object", "properties": {"valid": {"type": "boolean"}}, "required": ["valid"]}
WORDS = {"type": "array", "items": {"type": "string"}}
TRUE = {"valid": True}


@pytest.mark.parametrize(
    ("schema", "reply", "value"),
    [
        (VALID, '```json\r\n{"valid": true}\r\n```', TRUE),
        (VALID, '```{"valid": true}```', TRUE),
        (VALID, 'By the rules [1] {see above}, it is {"valid": true}. See [2].', TRUE),
        (VALID, '{"valid": true}{ "valid":true }', TRUE),
        (VALID, '{"answer": {"valid": true}}', TRUE),
        (VALID, '[{"valid": true}]', TRUE),
        (VALID, '"{\\"valid\\": true}"', TRUE),
        (VALID, 'The form is {"valid": <boolean>}, so:\n{"valid": true}', TRUE),
        (VALID, '{"valid": true, "why": "one\ntwo } ```py"}', TRUE | {"why": "one\ntwo } ```py"}),
        (VALID, '```json\n{"valid": true, "code": "a\n```\nb"}\n```', TRUE | {"code": "a\n```\nb"}),
        ({"properties": VALID["properties"]}, '{"result": {"valid": true}}', TRUE),
        ({"type": "boolean"}, "**True**", True),
        (WORDS, '{"fruits": ["pear"]}', ["pear"]),
        ({"type": "integer"}, "```\n42\n```\nAnswer: 42", 42),
        ({"type": "string"}, "See [1] and {x}.", "See [1] and {x}."),
        ({"type": "string"}, "42", "42"),
        ({"enum": ["low", "high"]}, "```\nlow\n```", "low"),
    ],
)
def test_one_value_is_read(model, call, schema, reply, value):
    model.script(reply)
    assert call("llm", prompt="x", schema=schema) == value
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "reply",
    [
        'The form:\n```json\n{"valid": false}\n```\nMine:\n```json\n{"valid": true}\n```',
        '{"valid": false}\n{"valid": true}',
        '{"valid": false, "valid": true}',
        '[{"valid": false}, {"valid": true}]',
        'Such as {"valid": false}. Mine: {"valid": "yes"}',
        'Such as {"valid": false}. Mine: {"valid": True}',
        '{"example": {"valid": false}, "mine": {"valid": ',
        '{"example": {"valid": false}}',
    ],
)
def test_a_doubtful_value_gets_a_correction(model, call, reply):
    model.script(reply, '{"valid": true}')
    assert call("llm", prompt="x", schema=VALID) == TRUE
    assert "turned down" in model.requests[1].prompt


@pytest.mark.parametrize(
    "reply",
    [
        "```text\nbilling\n```",
        "billing\nBilling.",
        "billing billing",
        '{"label": "billing", "reason": "Hardly a tech matter"}',
        'Here:\n```json\n{\n  "team": "Billing"\n}\n```',
        '["billing"]',
        "**Label:** billing",
        "<answer>billing</answer>",
        "- billing",
        "A double charge is about money.\n\nbilling",
        "billing\n\nIt is about a charge, not a tech fault.",
    ],
)
def test_one_label_is_read(model, call, reply):
    model.script(reply)
    assert call("classify", text="x", labels=["billing", "tech"]) == "billing"
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "reply",
    [
        "billing\ntech",
        "billing, tech",
        '["billing", "tech"]',
        "billing\n\nWait, on second thought it is tech.",
        "billing\n\nNo, tech.",
        '{"label": "billing"}\n{"label": "tech"}',
        '{"not": "billing"}',
        "Not the answer: billing",
    ],
)
def test_a_doubtful_label_gets_a_correction(model, call, reply):
    model.script(reply, "tech")
    assert call("classify", text="x", labels=["billing", "tech"]) == "tech"
    assert len(model.requests) == 2


def test_neither_a_citation_nor_a_part_of_a_label_is_taken_for_the_answer(model, call):
    model.script("See [3].", "7", "Like [1, 2]. Mine: [3]", "[3]", "billing\nWait, billing error.", "billing error")
    assert call("llm", prompt="x", schema={"type": "integer"}) == 7
    assert call("llm", prompt="x", schema={"type": "array"}) == [3]
    assert call("classify", text="x", labels=["billing", "billing error"]) == "billing error"


@pytest.mark.parametrize(
    ("reply", "requests"),
    [
        *[(each, 1) for each in ("```text\nno\n```", '{"answer": false}', "No\nNo", "It is curt.\n\n**Answer:** no")],
        *[(each, 1) for each in ("No, that is not true.", '```json\n{"verdict": "No", "why": "yes, rude"}\n```')],
        *[(each, 2) for each in ("Yes\nNo", "Yes. Wait, no.", "Yes/No", '{"rude": true}', "Yes and no")],
    ],
)
def test_a_judge_takes_one_verdict(model, toolbox, context, reply, requests):
    model.script(reply, "no")
    assert submit(toolbox.judge("It is polite", "Go away", context)).result() is False
    assert len(model.requests) == requests
