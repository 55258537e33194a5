"""Plan files: YAML 1.2 or JSON to a document, and back."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ..plan.errors import InputError
from ..plan.model import Document
from ..plan.problems import KeyPath, Problem
from ..plan.read import PLAN_KEYS, RULE_KEYS, STEP_KEYS
from ..plan.values import Json
from .opened import Opened
from .yaml.cut_references import cut_references
from .yaml.errors import YamlError
from .yaml.source import usual_newline, with_line_feeds
from .yaml.tree import Node, load, parse
from .yaml.writing import afresh, rewritings

_COMMENTS = re.compile(r"(?>(?:\s++|[#%][^\n]*+|---)*)")
_PLAN_KEY = re.compile(rf"""["']?(?:{"|".join(PLAN_KEYS)})["']?[ \t]*+:""")


def past_comments(text: str) -> int:
    comments = _COMMENTS.match(text)
    return comments.end() if comments else 0


def starts_with_a_key(text: str) -> bool:
    """Whether the text begins as only a plan file does."""
    return bool(_PLAN_KEY.match(text, past_comments(text)))


def read(text: str) -> Opened:
    """The document, with the problems of the text alone. `opening.open_text` checks the plan too."""
    try:
        root = parse(text)
    except YamlError as error:
        return Opened({}, [Problem(error.code, error.sentence, line=error.line)])
    if root.value is None:
        return Opened({}, [])
    if not isinstance(root.value, dict):
        message = 'This is not a plan. A plan file is a mapping with a list of steps under "steps:".'
        return Opened({}, [Problem("not-a-plan", message, line=root.line)])
    return Opened(load(text), list(cut_references(text, root)), lines=_Lines(root))


def write(document: Document, over: str = "") -> str:
    """The document as YAML. Given the text that it replaces, only the lines of what changed differ from that.

    Raises InputError if no plan file could hold it.
    """
    arranged = _arranged(document, PLAN_KEYS)
    newline, old = usual_newline(over), with_line_feeds(over)
    wanted = _fingerprint(arranged)
    for text in rewritings(old, arranged, _PlanStyle()):
        with suppress(YamlError):
            if _fingerprint(parse(text).value) == wanted:
                return over if text == old else text.replace("\n", newline)
    try:
        parse(afresh(arranged, _PlanStyle()))
    except YamlError as error:
        raise InputError(f"The plan cannot be saved. {error.sentence}") from error
    raise InputError("The plan cannot be saved: it holds a value that JSON lacks, such as an infinite number.")


def _fingerprint(value: Json) -> str:
    return json.dumps(value, sort_keys=True)


class _PlanStyle:
    def key_order(self, path: KeyPath) -> tuple[str, ...] | None:
        match path := _in_its_group(path):
            case ():
                return PLAN_KEYS
            case ("steps", int()):
                return STEP_KEYS
            case ("steps", int(), "route", int()):
                return RULE_KEYS
        return () if path == ("layout",) else None

    def spread(self, path: KeyPath) -> int:
        path = _in_its_group(path)
        if path[:1] == ("steps",):
            return max(3 - len(path), 0)
        return int(path in (("inputs",), ("form",), ("layout",)))


def _in_its_group(path: KeyPath) -> KeyPath:
    """A group's steps and layout are written as the plan's are."""
    while path[:1] == ("steps",) and path[2:3] in (("steps",), ("layout",)):
        path = path[2:]
    return path


def _arranged(mapping: dict[str, Json], order: tuple[str, ...]) -> dict[str, Json]:
    arranged = {key: mapping[key] for key in order if key in mapping} | mapping
    if isinstance(steps := arranged.get("steps"), list):
        arranged["steps"] = [_arranged(step, STEP_KEYS) if isinstance(step, dict) else step for step in steps]
    return arranged


class _Lines(Mapping[KeyPath, int]):
    """The lines of a plan's parts. Each is looked up on demand, since few parts have a problem."""

    def __init__(self, root: Node) -> None:
        self._root = root

    def __getitem__(self, path: KeyPath) -> int:
        if node := self._root.find(path):
            return (node.key or node).line
        raise KeyError(path)

    def __iter__(self) -> Iterator[KeyPath]:
        return (path for path, _ in self._root.walk())

    def __len__(self) -> int:
        return sum(1 for _ in self)
