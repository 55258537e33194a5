"""Reading a JSON plan in a model's own layout: other words for the keys, and an order that is only implied."""

import re
from itertools import pairwise

from ...plan.model import Document
from ...plan.signature import Catalog
from ...plan.structure import Structure
from ...plan.values import Json, as_text
from .literals import as_data

NEEDS = ("depends_on", "dependes_on", "dependsOn", "dependencies", "dependent_task_ids", "depends", "needs", "requires")
GOALS = ("goal", "objective")
_OTHER_WORDS = {
    "id": ("step_id", "task_id", "step_number", "number"),
    "name": ("title",),
    "description": ("task", "instruction"),
    "tool": ("tool_name", "function"),
    "args": ("arguments", "parameters", "params", "input", "inputs", "tool_args", "action_input"),
}
_MOST_EARLIER = 50
_WITHOUT_EFFECT = ("llm", "classify", "solve", "search", "wikipedia", "retrieve", "calculator", "python", "text")


def with_own_keys(step: dict[str, Json], catalog: Catalog) -> dict[str, Json]:
    """A key stays as it is, for the check to name, if the step has its meaning under another key already."""
    meanings = {word: key for key, words in _OTHER_WORDS.items() for word in words}
    meanings["step"] = "description" if _is_sentence(step.get("step")) else "id"
    meanings["action"] = "description" if _is_sentence(step.get("action")) else "tool"
    renamed: dict[str, Json] = {}
    for key, value in step.items():
        meant = meanings.get(key, key)
        renamed[key if meant in step or meant in renamed else meant] = value
    # A function call, as models write one: {"name": "search", "arguments": {...}}.
    name = as_text(as_data(renamed.get("name", "")))
    is_call = name and "tool" not in renamed and "args" in renamed and not _is_sentence(name)
    if is_call and (name in catalog or (isinstance(renamed["args"], dict) and "id" not in renamed)):
        renamed["tool"] = renamed.pop("name")
    return renamed


def _is_sentence(value: Json) -> bool:
    return isinstance(value, str) and bool(re.search(r"\S\s+\S|[^\x00-\x7f]{4}", value))


def are_sentences(listed: list[Json]) -> bool:
    return bool(listed) and all(isinstance(each, str) for each in listed) and any(map(_is_sentence, listed))


def says_no_order(steps: list[Json]) -> bool:
    """Then the list is the order. An empty `depends_on` does say something."""
    return not any(isinstance(step, dict) and step.keys() & {*NEEDS, "route", "on_error"} for step in steps)


def earlier_steps(ids: list[str], at: int) -> list[str]:
    return ids[max(at - _MOST_EARLIER, 0) : at]


def with_evidence(document: Document, catalog: Catalog, *, in_order: bool) -> Document:
    """A prompt such as "Sum up the results" names no step. It gets those that it depends on, or that nothing reads."""
    structure = Structure.of(document, catalog)
    steps, unread = list(document["steps"]), list[str]()
    for step in structure.plan.steps:
        spec = catalog.find(step.tool)
        if spec and spec.is_built_in("llm") and not spec.misfits(step.args):
            named = spec.name_arguments(step.args)
            reads_a_step = any(
                name not in structure.plan.inputs or name in structure.variables for name in structure.reads[step.id]
            )
            sources = unread if in_order else [each for each in step.depends_on if each in structure.steps]
            if sources and not reads_a_step and isinstance(named["prompt"], str):
                prompt = "\n\n".join([named["prompt"], results_of(sources)])
                steps[step.position] = steps[step.position] | {
                    "args": named | {"prompt": prompt} if len(named) > 1 else prompt
                }
                unread = []
        if not structure.graph.out_degree(step.id):
            unread = [*unread, step.id][-_MOST_EARLIER:]
    return {**document, "steps": steps}


def in_sequence(document: Document, catalog: Catalog) -> Document:
    """Steps that only look things up may run at once. If one may change something, the list's order matters."""
    structure = Structure.of(document, catalog)
    tools = filter(None, (catalog.find(step.tool) for step in structure.plan.steps))
    if all(any(map(tool.is_built_in, _WITHOUT_EFFECT)) for tool in tools):
        return document
    if any(structure.steps[source].position > structure.steps[to].position for source, to in structure.graph.edges):
        return document
    steps = list(document["steps"])
    for before, step in pairwise(structure.plan.steps):
        if not structure.precedes(before.id, step.id):
            steps[step.position] = steps[step.position] | {"depends_on": [before.id]}
    return {**document, "steps": steps}


def results_of(ids: list[str]) -> str:
    return "\n".join(f"Result of {each}: #{each}" for each in ids)
