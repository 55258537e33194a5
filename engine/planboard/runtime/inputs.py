"""A run's inputs: from typed text to values, and from what was given to all that the plan declares."""

from collections.abc import Mapping

from ..plan.form import read_form
from ..plan.input_values import InputRule
from ..plan.model import Document, Plan
from ..plan.problems import did_you_mean
from ..plan.read import read_plan
from ..plan.references import Sourced
from ..plan.values import Json
from .input_files import on_this_machine
from .typed_inputs import checked_inputs


def parse_inputs(document: Document, typed: Mapping[str, str]) -> dict[str, Json]:
    """Text stays text, unless the input's form or default gives it another type."""
    plan = read_plan(document)[0]
    return {name: rule_of(plan, name).read(text) for name, text in typed.items()}


def with_paths(document: Document, given: Mapping[str, Json]) -> dict[str, Json]:
    """For a program of this machine's owner, in which text for a file input is the path of any file."""
    return on_this_machine(read_form(document.get("form")), given)


def rule_of(plan: Plan, name: str) -> InputRule:
    return InputRule(name, plan.inputs.get(name), plan.form.get(name))


def complete_inputs(plan: Plan, given: Mapping[str, Json]) -> dict[str, Json]:
    return checked_inputs(plan.inputs, plan.form, given, did_you_mean)


def as_input(plan: Plan, name: str, value: Json) -> Json:
    """In a group, a value from outside is read as it is there."""
    source = "input" if plan.around is None else plan.sources.get(name)
    return Sourced(value, source) if source else value
