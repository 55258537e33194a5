"""Tells the dialects that open as plans from each other, and from a plan file."""

import re

from ..plan.read import PLAN_KEYS
from ..plan.signature import Catalog
from . import rewoo
from .opened import Opened
from .written import blanked

_THINKING = re.compile(r"\s*+<think>.*?(?:</think>|\Z)", re.DOTALL)
_FIRST_LINE = re.compile(r"(?:\s++|[#%][^\n]*+|---)*+")
_PLAN_KEY = re.compile(rf"""["']?(?:{"|".join(PLAN_KEYS)})["']?[ \t]*+:|\{{""")
_YAML_STEP = re.compile(
    r"""^[ \t]*+(?:["']?\w++["']?:[ \t]*+\[|-)[ \t{]*+["']?id["']?[ \t]*+:|^steps:[\s\[]*+[-{][ \t{]*+[a-z_]++:""",
    re.MULTILINE,
)


def read_dialect(text: str, catalog: Catalog, *, task: str | None = None) -> Opened | None:
    """The plan that the text spells, with the problems of its spelling. None if it is a plan file, or no plan."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if thinking := _THINKING.match(text):
        text = blanked(thinking[0]) + text[thinking.end() :]
    if _is_plan_file(text):
        return None
    return rewoo.read(text, catalog, task)


def _is_plan_file(text: str) -> bool:
    first = _FIRST_LINE.match(text)
    return bool((first and _PLAN_KEY.match(text, first.end())) or _YAML_STEP.search(text))
