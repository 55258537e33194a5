"""The plan under check, and the ways of wording a problem and its fix that all the rules share."""

from collections.abc import Iterable, Iterator

from ..chat import without
from ..flow import Flow
from ..model import Document, Step
from ..problems import Fix, KeyPath, Problem, nearest
from ..read import FALLBACK, lists_rules
from ..shapes import Shapes
from ..structure import Structure
from ..values import Json

_MOST_SUGGESTIONS = 25


class Subject:
    def __init__(self, document: Document, shapes: Shapes) -> None:
        self.document = document
        self.shapes = shapes
        self.structure = shapes.structure
        self.steps = self.structure.plan.steps
        self._suggestions = 0
        self._has_told_faults = False

    def at(self, path: KeyPath) -> Json:
        """That part of the document."""
        value: Json = self.document
        for part in path:
            value = value[part]
        return value

    def written(self, step: Step, key: str) -> Json:
        """A step's key as the document spells it."""
        return self.document["steps"][step.position].get(key)

    def rule_path(self, step: Step, index: int, key: str | None = None) -> KeyPath:
        """Where a rule stands, or its `when` or `to` if the route is written as a list of rules."""
        route, path = self.written(step, "route"), path_of(step, "route")
        if isinstance(route, dict):
            when = step.rules[index].when
            return (*path, when["equals"] if when else FALLBACK)
        if lists_rules(route):
            return (*path, index, key) if key else (*path, index)
        return path

    def conditions(self, step: Step) -> Iterator[tuple[KeyPath, Json]]:
        if step.accept is not None:
            yield path_of(step, "accept"), step.accept
        for index, rule in enumerate(step.rules):
            if rule.when is not None:
                yield self.rule_path(step, index, "when"), rule.when

    def meant(self, word: str, known: Iterable[str]) -> str | None:
        """The known word that was likely meant."""
        return nearest(word, known) if self.may_search() else None

    def may_search(self) -> bool:
        """Each search for a suggestion reads the whole plan, so only the first few are made."""
        self._suggestions += 1
        return self._suggestions <= _MOST_SUGGESTIONS

    def untold_faults(self) -> list[str]:
        """Why tools may be missing. That is the same for each, so it is said once."""
        has_told, self._has_told_faults = self._has_told_faults, True
        return [] if has_told else self.structure.catalog.faults()


def path_of(step: Step, *keys: str | int) -> KeyPath:
    return ("steps", step.position, *keys)


def error(code: str, message: str, step: Step | None, path: KeyPath, fix: Fix | None = None) -> Problem:
    return Problem(code, message, step.id if step else None, path, fix=fix)


def warning(code: str, message: str, step: Step | None, path: KeyPath, fix: Fix | None = None) -> Problem:
    return Problem(code, message, step.id if step else None, path, "warning", fix=fix)


def set_at(label: str, path: KeyPath, value: Json) -> Fix:
    return Fix(label, {"op": "set_at", "path": list(path), "value": value})


def set_depends_on(label: str, step: Step, ids: Iterable[str]) -> Fix:
    return Fix(label, {"op": "set_step", "step": step.id, "key": "depends_on", "value": list(ids) or None})


def run_after(flow: Flow, first: Step, second: Step) -> Fix | None:
    """None if there is a route on which the second would then be skipped."""
    if not {first.id, second.id} <= flow.bits.keys() or not flow.is_done_whenever(first.id, second.id):
        return None
    return set_depends_on(f"Run {second.id} after {first.id}", second, [*second.depends_on, first.id])


def add_input(structure: Structure, name: str, reader: Step) -> Fix:
    """Text that a loop feeds back starts empty. Any other start is asked of whoever runs the plan."""
    starts_empty = structure.loops_around[reader.id] and takes_prose(structure, reader)
    declared = without(structure.plan.inputs, structure.plan.chat.supplied if structure.plan.chat else ())
    return set_at(f'Add the input "{name}"', ("inputs",), declared | {name: "" if starts_empty else None})


def takes_prose(structure: Structure, step: Step) -> bool:
    """Whether a blank in the step's arguments is only a gap. In a sum, a query or an address it changes the meaning."""
    if inner := structure.groups.get(step.id):
        readers = (each for each in inner.plan.steps if not inner.plan.inputs.keys().isdisjoint(inner.reads[each.id]))
        return all(takes_prose(inner, each) for each in readers)
    spec = structure.catalog.find(step.tool)
    return spec is not None and any(map(spec.is_built_in, ("text", "llm", "classify", "solve", "ask", "wait")))


def rename_key(path: KeyPath, mapping: dict[str, Json], key: str, to: str) -> Fix | None:
    """Corrects a key of the mapping at `path`, where it stands."""
    if to in mapping:
        return None
    label = f'Change to "{to}"'
    if path:
        return set_at(label, path, {to if name == key else name: each for name, each in mapping.items()})
    edits = [set_at(label, (key,), None).edit, set_at(label, (to,), mapping[key]).edit]
    return Fix(label, {"op": "several", "edits": edits})
