"""What a cut wire leaves in a step's arguments: nothing in prose or a plain sum, and elsewhere a hole."""

import re
from collections.abc import Collection

from ..model import ITEM, Step
from ..references import Names
from ..signature import ToolSpec
from ..spelling import as_number
from ..structure import Structure
from ..values import Json, as_text, map_text
from .arguments import ADDRESSES, is_first_taker, with_argument
from .draft import RawStep, put
from .rewriting import HOLE, Rewrite, in_arguments

_JSON = re.compile(r"""\s*(?:\{\s*["']|\[.*\]\s*$)""", re.DOTALL)
_IN_ADDRESS = re.compile(r"://\S*$")


def hole_for(structure: Structure, step: Step, source: str) -> str | None:
    """The hole that the source itself left, so that wires may be drawn again in any order, or else the first."""
    written = [step.for_each, structure.catalog.fillable(step.tool, step.args)]
    holes = [each.name for each in structure.names.references(written) if each.name.startswith(HOLE)]
    return HOLE + source if HOLE + source in holes else next(iter(holes), None)


def without_references(step: RawStep, tool: ToolSpec | None, known: Names, names: Collection[str]) -> RawStep:
    holed = Rewrite(known, known, {name: HOLE + name for name in names})
    for name, value in (tool.name_arguments(step.get("args")) if tool else {}).items():
        is_cut = isinstance(value, str) and any(each.name in names for each in known.references(value))
        if (
            tool
            and is_cut
            and name not in tool.unfilled
            and (rest := _rest(step, tool, name, known, names)) is not None
        ):
            step = with_argument(step, tool, name, rest or None)
    step = in_arguments(step, tool, holed)
    if (each := step.get("for_each")) and (cut := map_text(each, holed)) != each:
        reads_item = any(reference.name == ITEM for reference in known.references(step.get("args")))
        step = put(step, "for_each", cut if reads_item else None)
    return step


def _rest(step: RawStep, tool: ToolSpec, name: str, known: Names, names: Collection[str]) -> str | None:
    """The argument without the references, if what is left still says what it said."""
    others = dict(tool.name_arguments(step.get("args")))
    text: str = others.pop(name)
    found = list(known.references(text))
    cut = [each for each in found if each.name in names]
    rest = Rewrite(known, known, dropped=names)(text)
    if known.sole(text):
        return "" if _may_go(tool, name, others, known) else None
    ends = {at for each in found if each not in cut for at in (each.start, each.end)}
    if step.get("join") == "any" and all({each.start, each.end} & ends for each in cut):
        return rest  # one side of a choice, beside the other
    if tool.is_built_in("calculator"):
        terms = [(term.strip(), known.sole(term.strip())) for term in text.split("+")]
        is_sum = all(reference or as_number(term) is not None for term, reference in terms)
        return (
            " + ".join(term for term, reference in terms if not reference or reference.name not in names)
            if is_sum
            else None
        )
    takes_prose = tool.origin == "built-in" and (tool.reaches in ("model", "search", "person") or tool.name == "text")
    is_shaped = name in ADDRESSES or _JSON.match(text) or any(_IN_ADDRESS.search(text, 0, each.start) for each in cut)
    return rest if takes_prose and not is_shaped else None


def _may_go(tool: ToolSpec, name: str, others: dict[str, Json], known: Names) -> bool:
    """Whether an argument is a variable that no code uses, or the one that the next wire is sure to fill."""
    if tool.unfilled and tool.takes_others:
        code = " ".join(as_text(value) for key, value in others.items() if key in tool.unfilled)
        return name not in re.findall(r"\w+", code)
    return is_first_taker(tool, name) and not any(known.references(others))
