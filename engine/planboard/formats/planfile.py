"""Plan files: YAML 1.2 or JSON to a document, and back."""

from collections.abc import Iterator, Mapping

from ..plan.model import Document
from ..plan.problems import KeyPath, Problem
from ..plan.read import PLAN_KEYS, STEP_KEYS
from ..plan.values import Json
from . import yamlspell
from .opened import Opened
from .yamlerrors import YamlError
from .yamltree import Node, load, parse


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
    return Opened(load(text), [], lines=_Lines(root))


def write(document: Document, over: str = "") -> str:
    """The document as YAML."""
    arranged = _ordered(document, PLAN_KEYS)
    if isinstance(steps := arranged.get("steps"), list):
        arranged["steps"] = [_ordered(step, STEP_KEYS) if isinstance(step, dict) else step for step in steps]
    spread = {"steps": 2, "inputs": 1, "layout": 1}
    return "".join(yamlspell.entry(key, value, 0, spread=spread.get(key, 0)) + "\n" for key, value in arranged.items())


def _ordered(mapping: dict[str, Json], order: tuple[str, ...]) -> dict[str, Json]:
    return {key: mapping[key] for key in order if key in mapping} | mapping


class _Lines(Mapping[KeyPath, int]):
    """Looked up when asked, since few of a plan's parts have a problem."""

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
