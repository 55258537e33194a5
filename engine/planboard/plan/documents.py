"""What a `read` or `retrieve` step may open, worked out without running it."""

import re
from collections.abc import Callable, Iterator

from .groups import every_step
from .keywords import ITEM
from .model import Plan, Step
from .values import Json, as_text

_ADDRESS = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_PATH = re.compile(r"[^#:]*(?:/|\Z)")
_SOLE = re.compile(r"\s*#(\w+|\{\w+\})(?:\.\d+|\[\d+\])?\s*")


def is_address(source: Json) -> bool:
    return isinstance(source, str) and _ADDRESS.match(source) is not None


def is_path(written: str) -> bool:
    """Whether no value of a reference in it can make it a URL."""
    return _PATH.match(written) is not None


def file_references(plan: Plan) -> Callable[[Step], frozenset[str]]:
    """The names that can hold nothing but files where a step reads them."""
    written = {name for _, each in every_step(plan) for name in (each.id, each.save_as)}
    names = frozenset(name for name, field in plan.form.items() if field.takes_files and name not in written)
    # Only what a run is given is checked against the form, so a default could be a URL.
    names -= {name for name, default in plan.inputs.items() if not all(map(is_path, written_sources(default)))}
    return lambda step: names | {ITEM} if _sole(step.for_each or "") in names else names - {ITEM}


def written_sources(written: Json, files: frozenset[str] = frozenset()) -> Iterator[str]:
    """Each source of an argument as it is written, but for those that are surely files."""
    if isinstance(written, list):
        for each in written:
            yield from written_sources(each, files)
    elif written is not None and _sole(text := as_text(written)) not in files:
        # Text that spells a list is read as one, so any part of it may be a URL.
        yield "#" if text.lstrip().startswith(("[", "{", "`", "~")) else text


def _sole(written: str) -> str | None:
    return found[1].strip("{}") if (found := _SOLE.fullmatch(written)) else None
