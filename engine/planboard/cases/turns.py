"""A case with `turns`: several messages to a conversation, each of which is run and judged as a case is."""

from collections.abc import Iterator

from ..plan.problems import Problem, unknown_key
from ..plan.values import Json, as_text, quote

SAY = "say"
TURN_KEYS = (SAY, "inputs", "pins", "failures", "answers", "expect")
MOST_TURNS = 200
NEXT = "→ "
"""Stands before each later message, since a table draws a cell's lines as one."""
_LINE_BREAK = "⏎"


def turns_of(written: dict[str, Json]) -> list[dict[str, Json]]:
    """Each as a mapping. A turn may be written as its message alone."""
    turns = written.get("turns")
    return [each if isinstance(each, dict) else {SAY: each} for each in turns] if isinstance(turns, list) else []


def messages_of(written: dict[str, Json]) -> list[str]:
    return [as_text(turn[SAY]) for turn in turns_of(written) if turn.get(SAY) is not None]


def turn_problems(written: dict[str, Json]) -> Iterator[Problem]:
    turns = written.get("turns")
    if turns is not None and not (isinstance(turns, list) and 1 <= len(turns) <= MOST_TURNS):
        yield Problem(
            "type", f'"turns" is {quote(turns)}. Write a list of 1 to {MOST_TURNS} messages.', path=("turns",)
        )
    for at, turn in enumerate(turns_of(written)):
        for key in (key for key in turn if key not in TURN_KEYS):
            yield Problem("unknown-key", unknown_key(key, TURN_KEYS), path=("turns", at, key))


def as_cases(written: dict[str, Json], message_input: str) -> list[dict[str, Json]]:
    """The case's own inputs go to the first turn, its expectations to the last, and its pins and answers to all."""
    turns, cases = turns_of(written), []
    for at, turn in enumerate(turns):
        applies = {"inputs": at == 0, "expect": at == len(turns) - 1}
        said = {"inputs": {message_input: turn[SAY]}} if turn.get(SAY) is not None else {}
        case = {"sample": written.get("sample")}
        for key in TURN_KEYS[1:]:
            parts = [written.get(key) if applies.get(key, True) else None, turn.get(key), said.get(key)]
            merged = {name: value for each in parts if isinstance(each, dict) for name, value in each.items()}
            case[key] = merged if isinstance(turn.get(key), dict | None) else turn[key]
        cases.append(case)
    return cases


def as_cell(written: dict[str, Json]) -> str:
    """A message on each line."""
    return f"\n{NEXT}".join(message.replace("\n", _LINE_BREAK) for message in messages_of(written))


def from_cell(cell: Json, written: dict[str, Json]) -> list[Json]:
    """The turns that a table's cell spells. Each keeps its pins and expectations when it is moved or reworded."""
    if isinstance(cell, list):
        return cell
    messages = [
        line.strip().removeprefix(NEXT).replace(_LINE_BREAK, "\n")
        for line in as_text(cell).splitlines()
        if line.strip()
    ]
    old, turns = turns_of(written), []
    unused = [turn for turn in old if as_text(turn.get(SAY)) in messages]
    for at, message in enumerate(messages):
        if same := next((turn for turn in unused if as_text(turn.get(SAY)) == message), None):
            unused.remove(same)
        elif len(old) == len(messages) and as_text(old[at].get(SAY)) not in messages:
            same = old[at] | {SAY: message}
        turns.append(same if same and len(same) > 1 else message)
    return turns
