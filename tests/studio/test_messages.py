"""What the browser sends is checked, and what it is sent has the types that it was promised."""

import json
from typing import Any, get_type_hints

import pytest
from pydantic import TypeAdapter

from planboard.plan.messages import fields_of
from planboard.studio.exchange import INTENTIONS, PARTS, Mailbox
from planboard.studio.messages import Update
from planboard.studio.state import Studio

PLAN = """
inputs: {who: Ann}
steps:
  - {id: a, tool: text, args: "#who", route: [{when: Ann, to: b}, {to: END}]}
  - {id: b, tool: plan, args: inner}
"""


@pytest.fixture
def mailbox(workspace):
    (workspace.plans / "one.yaml").write_text(PLAN)
    (workspace.plans / "inner.yaml").write_text("steps: [{id: c, tool: text, args: hi, approve: true}]")
    mailbox = Mailbox(Studio(workspace))
    mailbox.studio.open_plan("one")
    return mailbox


def mail(mailbox, *intentions):
    numbered = [{"seq": seq, "do": name, "with": fields} for seq, (name, fields) in enumerate(intentions, 1)]
    fixed = {"client": "tab", "tick": 1, "selected": ["a"], "is_poll": False, "have": {}, "run": None}
    return {"studio": mailbox.studio.token, "intentions": numbered, **fixed}


def require_type(shape, value):
    TypeAdapter(shape).validate_json(json.dumps(value), strict=True, extra="forbid")


def returned(function):
    return get_type_hints(function).get("return", Any)


@pytest.mark.parametrize(
    ("name", "fields", "words"),
    [
        ("explode", {}, 'knows no request "explode"'),
        ("rename", {"name": "a"}, '"rename" is malformed at "to"'),
        ("rename", {"name": "a", "to": 5}, 'at "to": Input should be a valid string'),
        ("run", {"inputs": {}, "pace": 0, "answers": {}}, 'malformed at "answers"'),
        ("export", {"form": "pdf"}, 'malformed at "form"'),
        ("go_on", {"command": {"do": "run_to"}}, 'malformed at "command".'),
        ("edit", {"edit": {"op": "move", "positions": {"a": [1]}}}, 'The edit "move" is malformed at "positions"'),
        ("edit", {"edit": {"op": "several", "edits": [{"op": "delete_steps", "ids": ["b"]}, {}]}}, "is not an edit"),
    ],
)
def test_a_malformed_intention_gets_a_sentence_and_the_next_is_carried_out(mailbox, caplog, name, fields, words):
    refused, downloaded = mailbox.answer(mail(mailbox, (name, fields), ("download", {})))["replies"]
    assert words in refused["error"]
    assert (downloaded["value"]["text"], mailbox.studio.run, caplog.text) == (PLAN, None, "")


def test_every_intention_checks_its_fields(mailbox, caplog):
    wrong = [(name, {"studio": 1}) for name in INTENTIONS]
    for name, handler in INTENTIONS.items():
        if fields := get_type_hints(fields_of(handler)):
            wrong.append((name, {field: [[None]] for field in fields}))
    replies = mailbox.answer(mail(mailbox, *wrong))["replies"]
    assert ["is malformed at" in reply.get("error", "") for reply in replies] == [True] * len(wrong)
    assert not caplog.text


@pytest.mark.parametrize(
    "damage", [{"selected": None}, {"have": []}, {"run": {"id": "x"}}, {"intentions": [{"do": "look"}]}, {"tick": "x"}]
)
def test_a_malformed_mail_is_refused_whole(mailbox, damage):
    sound = mail(mailbox, ("edit", {"edit": {"op": "duplicate", "ids": ["a"]}}))
    update = mailbox.answer(sound | damage)
    assert f'is malformed at "{next(iter(damage))}"' in update["refusal"]
    assert (update["replies"], len(update["parts"]["graph"]["cards"])) == ([], 2)
    update = mailbox.answer(sound)
    assert (update["refusal"], len(update["parts"]["graph"]["cards"])) == (None, 3)


@pytest.mark.parametrize("given", ["mail", [], {}, 0])
def test_what_is_no_mail_at_all_is_refused(mailbox, given):
    assert mailbox.answer(given)["refusal"].endswith(". Reload the page.")


def test_half_an_emoji_in_typed_text_gets_the_editors_own_sentence(mailbox, caplog):
    [reply] = mailbox.answer(mail(mailbox, ("set_text", {"text": "name: \ud83d"})))["replies"]
    assert "malformed" not in reply["error"] and not caplog.text


def test_every_reply_and_part_says_what_it_is():
    functions = INTENTIONS | {f"part {name}": part.value for name, part in PARTS.items()}
    assert [name for name, function in functions.items() if returned(function) is Any] == []


def test_an_update_has_the_types_that_the_browser_is_promised(mailbox):
    intentions = [
        ("edit", {"edit": {"op": "set_step", "step": "a", "key": "name", "value": "Greet"}}),
        ("set_breakpoint", {"step": "a", "at": "after", "condition": "Bob"}),
        ("versions", {"most": 5}),
        ("compare_version", {"number": 1}),
        ("run", {"inputs": {}, "pace": 0}),
        ("omission", {"omit": ["who"]}),
        ("edit", {"edit": {"op": "set_argument", "step": "a", "name": "value", "value": "#{whoo}"}}),
    ]
    mailbox.answer(sent := mail(mailbox, *intentions))
    mailbox.studio.runner.wait(mailbox.studio.run.id)
    update = mailbox.answer(sent)
    assert update["parts"]["waits"]["count"] == 1 and update["parts"]["problems"]
    require_type(Update, update)
    for (name, _), reply in zip(intentions, update["replies"], strict=True):
        require_type(returned(INTENTIONS[name]), reply["value"])
    for name, part in PARTS.items():
        require_type(returned(part.value), update["parts"][name])


@pytest.mark.parametrize(("stray", "usual"), [("\r\n", "\n"), ("\n", "\r\n")])
def test_typed_text_gets_the_files_usual_line_ending(mailbox, workspace, stray, usual):
    file = workspace.plans / "one.yaml"
    file.write_bytes(f"# mine{stray}{PLAN.replace(chr(10), usual)}".encode())
    mailbox.answer(mail(mailbox, ("set_text", {"text": PLAN})))
    assert file.read_bytes().decode() == PLAN.replace("\n", usual)
