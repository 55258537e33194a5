"""The `chat` key of a document."""

from collections.abc import Collection

from .chat import HISTORY, USUAL_CHARACTERS, USUAL_TURNS, Chat
from .problems import Problem, unknown_key
from .values import Json, as_list, as_text, quote

CHAT_KEYS = ("input", "keep", "turns", "characters")
MOST = {"turns": 500, "characters": 1_000_000}


def read_chat(written: Json, inputs: Collection[str], steps: Json, problems: list[Problem]) -> Chat | None:
    """`steps` are as written. A name that cannot be kept is left out, and the check says why."""
    if written is None or written is False:
        return None

    def report(code: str, message: str, *path: str) -> None:
        problems.append(Problem(code, message, None, ("chat", *path)))

    raw = written if isinstance(written, dict) else {"input": written}
    for key in raw.keys() - CHAT_KEYS:
        report("unknown-key", unknown_key(key, CHAT_KEYS), key)
    name = raw.get("input")
    if not isinstance(name, str) or not name:
        example = next(iter(inputs), "question")
        report("shape", f'"chat" must name the input that takes each message, as in "chat: {example}".')
    counts = {"turns": USUAL_TURNS, "characters": USUAL_CHARACTERS}
    for key, value in ((key, raw[key]) for key in counts if raw.get(key) is not None):
        if type(value) is int and 1 <= value <= MOST[key]:
            counts[key] = value
        else:
            report("shape", f'"{key}" is {quote(value)}. Write a whole number from 1 to {MOST[key]:,}.', key)
    if not all(isinstance(each, str) for each in as_list(raw.get("keep"))):
        report("shape", f'"keep" is {quote(raw["keep"])}. Write a list of names, with no # before them.', "keep")
    keep = tuple(dict.fromkeys(bare(each) for each in as_list(raw.get("keep")) if isinstance(each, str)))
    listed = [step for step in steps if isinstance(step, dict)] if isinstance(steps, list) else []
    ids, saved = ({as_text(step.get(key)) for step in listed} for key in ("id", "save_as"))
    wanted = dict.fromkeys([HISTORY, *(each for each in keep if each in saved)])
    supplied = tuple(each for each in wanted if each not in inputs and each not in ids)
    return Chat(bare(name) if isinstance(name, str) else "", keep, counts["turns"], counts["characters"], supplied)


def bare(name: str) -> str:
    return name.strip().removeprefix("#")


def with_supplied(inputs: dict[str, Json], chat: Chat | None) -> dict[str, Json]:
    """The inputs of a conversation: its own, and those that earlier turns supply. `history` is never required."""
    if chat is None:
        return inputs
    return inputs | chat.first_values() | ({HISTORY: []} if inputs.get(HISTORY, []) is None else {})


def with_renamed(written: Json, name: str, to: str) -> Json:
    """A `chat` key as written, after one of the plan's names has changed."""
    if isinstance(written, dict):
        return {key: with_renamed(each, name, to) for key, each in written.items()}
    if isinstance(written, list):
        return [with_renamed(each, name, to) for each in written]
    return to if isinstance(written, str) and bare(written) == name else written
