"""Edits that set one key of a step or of the plan."""

from ..conditions import expand
from ..errors import InputError
from ..model import DEFAULT_REPEATS
from ..problems import unknown_key
from ..read import PLAN_KEYS, STEP_KEYS, read_plan
from ..values import Json, as_list, as_text, quote
from .arguments import set_tool
from .draft import Position, WorkingCopy, id_of, put, spelled
from .failures import set_error_targets
from .flow import leads_back
from .items import read_item
from .naming import rename, save_as
from .routing import save_rules
from .rules import RawRule, rules_of, with_key

_DEFAULTS = {"join": "all", "item_errors": "fail", "retries": 0, "approve": False, "disabled": False}


def set_step(draft: WorkingCopy, step: str, key: str, value: Json = None) -> None:
    """A key that says only what is the default is left out of the file."""
    if key not in ("args", "accept") and value in ("", [], _DEFAULTS.get(key)):
        value = None
    if key == "on_error":
        _require_shape({"steps": [{"id": step, key: value}]})
        set_error_targets(draft, step, as_list(value))
    elif key == "id":
        rename(draft, step, as_text(value or ""))
    elif key == "tool" and value is not None and "steps" not in draft.step(step):
        set_tool(draft, step, as_text(value))
        draft.set_step(step, "unfinished", None)
    elif key == "save_as":
        save_as(draft, step, value)
    else:
        if value is not None:
            _require_known(key, STEP_KEYS)
            own: dict[str, Json] = {"steps": []} if "steps" in draft.step(step) else {}
            _require_shape({"steps": [{"id": step, **own, key: value}]})
        draft.set_step(step, key, value)
        if key == "for_each":
            read_item(draft, step)
        if key == "for_each" and value is None:
            draft.set_step(step, "item_errors", None)


def set_rules(draft: WorkingCopy, step: str, rules: list[RawRule]) -> None:
    """A rule that means the same keeps its spelling. One newly pointed back gains a `repeat`; forward, it loses it."""
    written = rules_of(draft.step(step))
    meanings = list(map(_meaning, written))
    before = [(spelled(as_list(rule.get("to"))), rule.get("repeat")) for rule in written]
    tidied = []
    for rule in rules:
        if _meaning(rule) in meanings:
            tidied.append(written[meanings.index(_meaning(rule))])
            continue
        rule = {
            key: spelled(as_list(value)) if key == "to" else value for key, value in rule.items() if value is not None
        }
        if isinstance(rule.get("to"), str) and (rule["to"], rule.get("repeat")) not in before:
            back = leads_back(draft.structure, step, rule["to"])
            rule = with_key(rule, "repeat", rule.get("repeat", DEFAULT_REPEATS) if back else None)
        tidied.append(rule)
    if tidied:
        _require_shape({"steps": [{"id": step, "route": tidied}]})
    save_rules(draft, step, tidied)


def set_plan(draft: WorkingCopy, key: str, value: Json = None) -> None:
    if value not in (None, ""):
        _require_known(key, PLAN_KEYS)
        _require_shape({key: value})
    draft.set(key, None if value == "" else value)


def set_at(draft: WorkingCopy, path: list[str | int], value: Json = None) -> None:
    if not path:
        raise InputError("The edit names no place in the plan.")
    draft.document = _set_within(draft.document, path, value, 0)


def move(draft: WorkingCopy, positions: dict[str, Position]) -> None:
    """A card that was deleted while it was being dragged is passed over."""
    present = set(map(id_of, draft.steps))
    # A card that is no step, such as that of the inputs, has a key that no step could have.
    draft.place({name: at for name, at in positions.items() if name in present or not name.isidentifier()})


def tidy(draft: WorkingCopy) -> None:
    """With no stored positions the canvas lays the plan out itself."""
    draft.set("layout", None)


def _meaning(rule: RawRule) -> str:
    when = rule.get("when")
    return as_text([None if when is None else expand(when), as_list(rule.get("to")), rule.get("repeat")])


def _set_within(holder: Json, path: list[str | int], value: Json, depth: int) -> Json:
    if depth == len(path):
        return value
    key = path[depth]
    if isinstance(key, str) and isinstance(holder, dict | None):
        order = PLAN_KEYS if depth == 0 else STEP_KEYS if depth > 1 and path[depth - 2] == "steps" else ()
        return put(holder or {}, key, _set_within((holder or {}).get(key), path, value, depth + 1), order)
    if isinstance(key, int) and isinstance(holder, list) and 0 <= key <= len(holder):
        item = _set_within(holder[key] if key < len(holder) else None, path, value, depth + 1)
        return [*holder[:key], *([] if item is None else [item]), *holder[key + 1 :]]
    raise InputError(f"The plan has nothing at {quote('.'.join(map(str, path)))}.")


def _require_known(key: str, known: tuple[str, ...]) -> None:
    if key not in known:
        raise InputError(unknown_key(key, known))


def _require_shape(document: dict[str, Json]) -> None:
    for problem in read_plan(document)[1]:
        if problem.code == "shape":
            raise InputError(problem.message)
