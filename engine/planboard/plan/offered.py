"""The `tools` and `approve` arguments, by which a step lets a model choose among tools."""

from .signature import Catalog, ToolSpec
from .spelling import as_choices
from .values import Json, as_list, as_text, quote

PLAN = "plan:"
"""Stands before the name of a plan in `plans/` that is offered as a tool."""


def offers_tools(spec: ToolSpec | None) -> bool:
    return spec is not None and spec.origin == "built-in" and spec.name in ("agent", "planner")


def listed(value: Json) -> list[str]:
    """The names in a list, or in text with commas."""
    return list(filter(None, (as_text(each).strip() for each in as_list(as_choices(_spelled(value))))))


def plan_named(name: str) -> str | None:
    return name[len(PLAN) :].strip() if name.casefold().startswith(PLAN) else None


def own_name(name: str, catalog: Catalog) -> str:
    """One spelling for all the ways to name a tool."""
    if (file := plan_named(name)) is not None:
        return PLAN + file
    return spec.name if (spec := catalog.find(name)) else name


def offered(args: dict[str, Json], catalog: Catalog) -> dict[str, bool]:
    """Each tool's own name, and whether its calls wait for a person. `approve: true` stands for all."""
    names, approve = [own_name(name, catalog) for name in listed(args.get("tools"))], args.get("approve")
    waiting = {own_name(name, catalog) for name in approved(args)}
    return {name: approve is True or name in waiting for name in names}


def approved(args: dict[str, Json]) -> list[str]:
    """The names that `approve` spells out."""
    return [] if isinstance(args.get("approve"), bool) else listed(args.get("approve"))


def offer_refusal(spec: ToolSpec) -> str | None:
    """A tool whose arguments name other tools would let the model reach past its list."""
    if offers_tools(spec) or spec.reaches == "plan" or not spec.is_listed:
        return f"{quote(spec.name)} cannot be offered to a model. Put it in a plan of its own, and offer plan:NAME."
    return None


def _spelled(value: Json) -> Json:
    """YAML reads `plan: NAME`, with a space, as a mapping."""
    if isinstance(value, dict) and value.keys() == {"plan"}:
        return PLAN + as_text(value["plan"])
    return list(map(_spelled, value)) if isinstance(value, list) else value
