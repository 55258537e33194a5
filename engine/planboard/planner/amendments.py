"""Reading a model's reply to an instruction: its words, and the parts of the plan that it would change."""

import re
from collections.abc import Iterable

from ..formats import planfile
from ..formats.yaml.cut_references import cut_references, names_in
from ..formats.yaml.tree import parse
from ..plan.errors import InputError
from ..plan.model import Document, written_steps
from ..plan.problems import Problem, errors_in
from ..plan.read import PLAN_KEYS
from ..plan.values import Json, as_list, as_text, quote

REMOVE = "remove"
_KEYS = [key for key in PLAN_KEYS if key not in ("format", "layout")]
_FILLED_KEYS = ("args", "for_each", "accept", "route", "steps", "result")
_BLOCK = re.compile(
    r"^[ \t]*(`{3,})[ \t]*(?:ya?ml|json)?[ \t]*\r?\n(.*?)^[ \t]{0,3}\1[ \t\r]*$", re.DOTALL | re.MULTILINE
)
_TOP_KEY = re.compile(rf"""^(?:\{{\s*)?"?(?:{"|".join([*_KEYS, REMOVE])})"?\s*:""", re.MULTILINE)


def split_reply(reply: str) -> tuple[str, str | None]:
    """The words, and the amendment's text if there is one. Raises InputError if it has two that differ."""
    blocks = [each for each in _BLOCK.finditer(reply) if _TOP_KEY.search(each[2]) or re.match(r"-\s+\{?id:", each[2])]
    if len({each[2].strip() for each in blocks}) > 1:
        raise InputError("The reply has several blocks of YAML. Put the whole change into one.")
    if blocks:
        words = _BLOCK.sub(lambda each: "" if each[2] == blocks[0][2] else each[0], reply)
        words = re.sub(r"\n{3,}", "\n\n", words)
        return words.strip(), blocks[0][2] if _TOP_KEY.search(blocks[0][2]) else f"steps:\n{blocks[0][2]}"
    bare = _TOP_KEY.search(reply)
    return (reply[: bare.start()].strip(), reply[bare.start() :]) if bare else (reply.strip(), None)


def amended(document: Document, text: str) -> Document:
    """The plan with the amendment made. Raises InputError."""
    opened = planfile.read(text)
    _refuse(opened.problems)
    given = opened.document
    if unknown := [key for key in given if key not in (*PLAN_KEYS, REMOVE)]:
        raise InputError(f'{quote(unknown[0])} is no key of a plan. A step goes into the list under "steps".')
    listed = given.get("steps") or []
    if not isinstance(listed, list) or not all(isinstance(step, dict) and step.get("id") for step in listed):
        raise InputError('"steps" must be a list of steps, each with an "id".')
    removed = set(map(as_text, as_list(given.get(REMOVE) or None)))
    if strangers := sorted(removed - written_steps(document).keys()):
        raise InputError(f"The plan has no step {quote(strangers[0])} to remove.")
    plan = _overlaid(document, {key: given[key] for key in _KEYS if key in given and key != "steps"})
    if listed or removed:
        plan["steps"] = _steps(document, listed, removed)
    if isinstance(layout := plan.get("layout"), dict):
        plan["layout"] = {name: place for name, place in layout.items() if name not in removed}
    # Either slip would turn a reference into plain text, which the check cannot tell from text that is meant.
    before, after = names_in(document), names_in(plan)
    _refuse(cut_references(text, parse(text), after))
    for name, step in [*written_steps(plan).items(), ("The result", {"result": plan.get("result")})]:
        used = {each.name for each in before.references([step.get(key) for key in _FILLED_KEYS]) if each.known}
        if gone := sorted(used - after.all):
            raise InputError(f"{name} still refers to #{gone[0]}, which the change removes.")
    return plan


def _refuse(problems: Iterable[Problem]) -> None:
    if errors := errors_in(problems):
        raise InputError(f"Line {errors[0].line} of the YAML: {errors[0].message}")


def _steps(document: Document, listed: Iterable[dict[str, Json]], removed: set[str]) -> list[Json]:
    """A new step stands after the one that the reply lists before it, or else last."""
    steps = {name: step for name, step in written_steps(document).items() if name not in removed}
    order, before = list(steps), None
    for step in listed:
        name = as_text(step["id"])
        if name not in steps:
            order.insert(order.index(before) + 1 if before else len(order), name)
        steps[name], before = _overlaid(_kept_of(steps.get(name, {}), step), step), name
    return [steps[name] for name in order]


def _kept_of(old: dict[str, Json], new: dict[str, Json]) -> dict[str, Json]:
    """A step that is written in full replaces all but what is there for people. Any other changes only its keys."""
    if "tool" not in new and "steps" not in new:
        return old
    return {key: value for key, value in old.items() if key in new or key in ("name", "description", "layout")}


def _overlaid(old: dict[str, Json], new: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in (old | new).items() if value is not None or key not in new}
