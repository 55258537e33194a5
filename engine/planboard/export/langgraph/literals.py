"""Plan text as Python source. Every value, docstring and name in generated code comes from here."""

import builtins
import keyword
import re
import subprocess
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from ruff import find_ruff_bin

from ...plan.errors import PlanboardError
from ...plan.values import Json
from ..lines import one_line, width

LINE_LENGTH = 120
_PIECE_WIDTH = 84
_DOC_WIDTH = 108
_WORD = re.compile(r"[!-~]{1,20} ?|.", re.DOTALL)


def literal(value: Json) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {literal(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, str) and width(repr(value)) > _PIECE_WIDTH + 10:
        pieces = [piece for line in value.splitlines(keepends=True) for piece in wrapped(line, _PIECE_WIDTH, repr)]
        for index in range(len(pieces) - 1, 0, -1):
            if pieces[index] == "\n":
                pieces[index - 1] += pieces.pop(index)
        return "(" + " ".join(map(repr, pieces)) + ")"
    return repr(value)


def docstring(paragraphs: Iterable[str], indent: str = "") -> str:
    """Empty if there is nothing to say."""
    cleaned = filter(None, (one_line(paragraph) for paragraph in paragraphs))
    text = "\n\n".join("\n".join(line.rstrip() for line in wrapped(each, _DOC_WIDTH, _escaped)) for each in cleaned)
    lines = [indent + line if line else "" for line in f'"""{_escaped(text)}'.split("\n")]
    return "\n".join(lines) + (f'\n{indent}"""\n' if len(lines) > 1 else '"""\n') if text else ""


def _escaped(text: str) -> str:
    return re.sub(r'"(?="|\Z)', r'\\"', text.replace("\\", "\\\\"))


def wrapped(text: str, columns: int, spell: Callable[[str], str] = str) -> Iterator[str]:
    """Pieces that add up to the text, and fit once they are spelled."""
    line = ""
    for word in _WORD.findall(text):
        if line and width(spell(line + word.rstrip())) > columns:
            yield line
            line = ""
        line += word
    yield line


def is_plain_name(name: str) -> bool:
    """Whether it can stand as it is in a class's body. Python would change a name such as "__a" or "ﬁ"."""
    is_stable = unicodedata.normalize("NFKC", name) == name and not name.startswith("__")
    return name.isidentifier() and is_stable and not keyword.iskeyword(name)


def snake_case(text: str) -> str:
    """A name made of the text's first words. It is empty if there are none that could start one."""
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", unicodedata.normalize("NFKC", text[:200]).lower()))
    name = "_".join(words[:6])[:40].rstrip("_")
    return name if is_plain_name(name + "_") else ""


class Namespace:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)

    @classmethod
    def of_module(cls, taken: Iterable[str]) -> "Namespace":
        return cls([*taken, *keyword.kwlist, *vars(builtins), "l"])

    def claim(self, *wanted: str) -> str:
        """The first of these that is free, else the last with a number."""
        numbered = (f"{wanted[-1].rstrip('_')}_{number}" for number in range(2, len(self._taken) + 3))
        name = next(each for each in chain(wanted, numbered) if each and each not in self._taken)
        self._taken.add(name)
        return name


def formatted(source: str) -> str:
    command = [find_ruff_bin(), "format", "--isolated", "--no-cache", f"--line-length={LINE_LENGTH}", "-"]
    done = subprocess.run(command, input=source, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise PlanboardError(f"The code cannot be formatted: {one_line(done.stderr)}")
    return done.stdout
