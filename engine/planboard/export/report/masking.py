"""Taking hidden values out of what a report holds. Only fields that are named here get through."""

from collections.abc import Iterator, Mapping
from typing import TypeVar, cast

from ...plan.values import Json
from ...plan.view import Card, PlanView, Port
from ...run.model.events import EventJson
from .omission import Omission
from .outline import Outline

LEFT_OUT = "[left out]"

_HIDDEN_RULE = {"when": {"hidden": True}, "words": "meets a condition that is left out"}

_Part = TypeVar("_Part", PlanView, Card, Port)

_OF_ANY = ("seq", "at", "type", "status", "started", "ended")
_OF_THE_PATH = ("why", "causes", "gathered", "sources", "rule", "to", "hold")
_OF_A_STEP = (*_OF_ANY, *_OF_THE_PATH, "id", "lap", "tool", "marks", "produced", "usage")
_OF_A_CALL = (*_OF_ANY, "id", "lap", "item", "approved", "rejected", "answered")


def mask_events(
    events: list[EventJson], outline: Outline, plan_ids: Mapping[tuple[str, str], str], omission: Omission
) -> Iterator[EventJson]:
    """`plan_ids` has the report's id for each plan that stays, by its key in the outline."""
    failures = {
        f"{each['id']} failed: {each['error']}": each["id"]
        for each in events
        if each["type"] == "step" and each.get("error")
    }
    open_parents = {parent for parent, _ in plan_ids}

    def call(name: str, fields: EventJson) -> EventJson:
        # The digest of a tool's code would confirm a guess at a key in it.
        kept = _only(
            fields,
            (*_OF_A_CALL, "plan") if name in omission.hidden else tuple(each for each in fields if each != "code"),
        )
        return kept | {"plan": plan_ids.get((name, kept["plan"]))} if kept.get("plan") else kept

    for event in events:
        if event["type"] == "run":
            yield _run_event(event, failures, omission)
        elif event["type"] == "plan":
            named = _only(event, _OF_ANY) | {"name": mask_words(event["name"], omission)}
            yield from (named | {"id": new} for (_, old), new in plan_ids.items() if old == event["id"])
        elif event["type"] not in ("step", "call"):
            yield _only(event, _OF_ANY)
        elif omission.drops(name := outline.name_of(event["id"])):
            continue
        elif event["type"] == "call":
            # How many items there were is part of the value, unless their children show it.
            if name not in omission.hidden or name in open_parents or not event["item"]:
                yield call(name, event)
        else:
            is_hidden = name in omission.hidden
            masked = _step_event(event) if is_hidden else dict(event)
            masked.pop("untested", None)  # it may quote any step's value
            if event.get("node") and not is_hidden:  # its digests would confirm a guess
                masked["node"] = _only(event["node"], ("returned", "changes"))
            if event.get("added"):
                masked["added"] = _added(event["added"], is_hidden, omission)
            if "rules" in event and not is_hidden:
                masked["rules"] = list(map(_without_fix, event["rules"]))
            if "calls" in event and (name in open_parents or not is_hidden):
                masked["calls"] = {item: call(name, each) for item, each in event["calls"].items()}
            if "args" in event and name in open_parents and is_hidden:
                masked["args"] = _names_alone(event["args"])
            yield masked


def mask_view(view: PlanView, prefix: str, inputs: Mapping[str, str | None], omission: Omission) -> PlanView:
    """`inputs` take the place of the defaults, which the run may not have used."""
    hidden = {name.removeprefix(prefix) for name in omission.hidden if name.startswith(prefix)}
    return {
        **(_blanked(view, ("edges", "layout", "chat", "supplied")) if omission.hidden else view),
        "name": mask_words(view["name"], omission),
        "description": mask_words(view["description"], omission),
        "inputs": [{"name": name, "text": LEFT_OUT if name in hidden else text} for name, text in inputs.items()],
        "cards": [_card(card, card["id"] in hidden, omission) for card in view["cards"]],
    }


def mask_words(words: str, omission: Omission) -> str:
    return "" if omission.is_told_by(words) else words


def _card(card: Card, is_hidden: bool, omission: Omission) -> Card:
    is_told = is_hidden and omission.is_planned  # the planner may have put the task in other words
    return {
        **(_blanked(card, ("id", "tool", "origin")) if is_hidden else card),
        "name": "" if is_told else mask_words(card["name"], omission),
        "description": "" if is_told else mask_words(card["description"], omission),
        "summary": LEFT_OUT if is_hidden else card["summary"],
        "traits": [trait for trait in card["traits"] if mask_words(trait, omission)],
        "ports": [_port(port) if is_hidden else port for port in card["ports"]],
    }


def _added(added: dict[str, Json], is_hidden: bool, omission: Omission) -> dict[str, Json]:
    """A model may have worded the card, from anything that it had read."""
    card = _card(added["card"], is_hidden, omission) | ({"name": "", "description": ""} if is_hidden else {})
    return _only(added, ("round", "after", "why", "edges")) | {"step": {"id": card["id"]}, "card": card}


def _port(port: Port) -> Port:
    """The condition of the rule that was taken would give the value away."""
    if port["id"] == "error" or port["is_fallback"]:
        return port
    return {**_blanked(port, ()), "label": f"rule {port['id'] + 1}"}


def _step_event(event: EventJson) -> EventJson:
    masked = _only(event, _OF_A_STEP)
    if "output" in event:
        masked["output"] = LEFT_OUT
    if "error" in event:
        masked["error"] = None if event["error"] is None else LEFT_OUT
    if "rules" in event:
        masked["rules"] = [
            _only(each, ("to", "held", "repeat", "spent")) | ({"when": None} if each["when"] is None else _HIDDEN_RULE)
            for each in event["rules"]
        ]
    return masked


def _names_alone(args: Json) -> Json:
    """A frame reads its inputs from its parent's arguments."""
    return list(map(_names_alone, args)) if isinstance(args, list) else dict.fromkeys(args, LEFT_OUT)


def _run_event(event: EventJson, failures: Mapping[str, str], omission: Omission) -> EventJson:
    masked = _only(event, (*_OF_ANY, "pace"))
    if "result" in event:
        masked["result"] = LEFT_OUT if omission.result else event["result"]
    if "error" in event:
        masked["error"] = event["error"] and _run_error(event["error"], failures, omission)
    return masked


def _run_error(error: str, failures: Mapping[str, str], omission: Omission) -> str:
    """It repeats a step's error, as `failures` has them, or may quote any value from which no result could be made."""
    if step := failures.get(error):
        return f"{step} failed: {LEFT_OUT}" if step in omission.hidden else error
    return f"The run ended with an error: {LEFT_OUT}" if omission.chosen else error


def _without_fix(verdict: dict[str, Json]) -> dict[str, Json]:
    """A report cannot change the plan."""
    return verdict | {"miss": _only(verdict["miss"], ("sentence",))} if "miss" in verdict else verdict


def _blanked(part: _Part, kept: tuple[str, ...]) -> _Part:
    """With its other texts, lists and mappings empty. The page may need a field to be there."""
    blanks = {name: type(each)() for name, each in part.items() if isinstance(each, str | list | dict)}
    return cast(_Part, {**part, **{name: blank for name, blank in blanks.items() if name not in kept}})


def _only(fields: dict[str, Json], names: tuple[str, ...]) -> dict[str, Json]:
    return {name: fields[name] for name in names if name in fields}
