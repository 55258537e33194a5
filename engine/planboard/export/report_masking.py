"""Taking hidden values out of what a report holds. Only fields that are named here get through."""

from ..plan.edits import label_of
from ..plan.values import Json
from ..plan.view import Card, PlanView, Port
from ..run.records import Event
from .report_omission import Omission

LEFT_OUT = "[left out]"

_OF_ANY = ("seq", "at", "type", "status", "started", "ended")
_OF_THE_PATH = ("why", "causes", "sources", "rule", "to", "hold")
_OF_A_STEP = (*_OF_ANY, *_OF_THE_PATH, "id", "lap", "tool", "marks", "produced", "usage")
_OF_A_CALL = (*_OF_ANY, "id", "lap", "item", "approved", "rejected", "answered")


def mask_events(events: list[Event], omission: Omission) -> list[Event]:
    hidden, masked = omission.hidden, []
    for event in events:
        if event["type"] == "run":
            masked.append(_run_event(event, omission))
        elif event["id"] not in hidden:
            masked.append(event)
        elif event["type"] == "step":
            masked.append(_step_event(event))
        elif not event["item"]:  # how many items there were is part of the value
            masked.append(_only(event, _OF_A_CALL))
    return masked


def mask_view(view: PlanView, inputs: dict[str, str], omission: Omission) -> PlanView:
    """`inputs` take the place of the defaults, which the run may not have used."""
    hidden = omission.hidden
    return {
        **view,
        "name": mask_words(view["name"], omission),
        "description": mask_words(view["description"], omission),
        "inputs": [{"name": name, "text": LEFT_OUT if name in hidden else text} for name, text in inputs.items()],
        "cards": [_card(card, card["id"] in hidden, omission) for card in view["cards"]],
    }


def mask_words(words: str, omission: Omission) -> str:
    return "" if omission.telling.found_in(words) else words


def _card(card: Card, is_hidden: bool, omission: Omission) -> Card:
    return {
        **card,
        "name": mask_words(card["name"], omission),
        "description": mask_words(card["description"], omission),
        "summary": LEFT_OUT if is_hidden else card["summary"],
        "traits": [trait for trait in card["traits"] if mask_words(trait, omission)],
        "ports": [_port(port) if is_hidden else port for port in card["ports"]],
    }


def _port(port: Port) -> Port:
    """The condition of the rule that was taken would give the value away."""
    if port["id"] == "error" or port["text"] == label_of(None):
        return port
    return {**port, "label": f"rule {port['id'] + 1}", "text": ""}


def _step_event(event: Event) -> Event:
    masked = _only(event, _OF_A_STEP)
    if "output" in event:
        masked["output"] = LEFT_OUT
    if "error" in event:
        masked["error"] = None if event["error"] is None else LEFT_OUT
    if "rules" in event:
        masked["rules"] = [
            _only(each, ("to", "held", "repeat", "spent"))
            | {"when": None if each["when"] is None else {"hidden": True}}
            for each in event["rules"]
        ]
    return masked


def _run_event(event: Event, omission: Omission) -> Event:
    masked = _only(event, (*_OF_ANY, "pace"))
    if "result" in event:
        masked["result"] = LEFT_OUT if omission.result else event["result"]
    if "error" in event:
        masked["error"] = event["error"] and _run_error(event, omission)
    return masked


def _run_error(event: Event, omission: Omission) -> str:
    """It repeats a step's error, or may quote any value from which the result could not be made."""
    error: str = event["error"]
    step, failed, _ = error.partition(" failed: ")
    if failed and step.isidentifier():
        return f"{step} failed: {LEFT_OUT}" if step in omission.hidden else error
    return f"The run ended with an error: {LEFT_OUT}" if omission.chosen else error


def _only(fields: dict[str, Json], names: tuple[str, ...]) -> dict[str, Json]:
    return {name: fields[name] for name in names if name in fields}
