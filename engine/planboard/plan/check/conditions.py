"""Whether each condition is one that can be tested."""

import json
from collections.abc import Iterator
from functools import cached_property, lru_cache

from ..conditions import COMPARISONS, KEYS, TESTS, expand, expand_accept
from ..equality import compared_number, same
from ..json_schema import schema_refusal
from ..model import Step
from ..patterns import pattern_refusal
from ..problems import Fix, KeyPath, Problem
from ..replies import bare
from ..sentences import listed
from ..spelling import as_choices
from ..values import Json, as_text, quote, structured
from .calls import argument_path, unknown_tool
from .expressions import expression_problems
from .names import as_reference, placeholders_in_operand
from .python_code import code_problems
from .subject import Subject, error, rename_key, set_at

_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


def condition_problems(subject: Subject) -> Iterator[Problem]:
    for step in subject.steps:
        inspection = _Inspection(subject, step)
        for path, condition in subject.conditions(step):
            if path[2] == "accept":
                condition = expand_accept(condition, subject.structure.catalog.__contains__)
            yield from list(expression_problems(subject, step, path)) or inspection.condition(
                condition, path, of_output=True
            )


class _Inspection:
    def __init__(self, subject: Subject, step: Step) -> None:
        self._subject = subject
        self._step = step
        self._names = subject.structure.names_at(step, in_args=False)

    def condition(self, condition: Json, path: KeyPath, *, of_output: bool) -> Iterator[Problem]:
        tests = expand(condition)
        if "of" in tests:
            of_output = tests["of"] in [f"#{name}" for name in (self._step.id, self._step.save_as) if name]
        if tests.keys() <= {"of"}:
            yield self._problem(f"tests nothing. Give it one of {', '.join(TESTS)}.", path)
        for key, operand in tests.items():
            if key in KEYS:
                yield from self._test(key, operand, (*path, key), of_output)
            else:
                meant = self._subject.meant(key, KEYS)
                advice = f'Did you mean "{meant}"?' if meant else f"The keys are {', '.join(KEYS)}."
                message = f"A condition of {self._step.id} has {quote(key)}, which is not a known key. {advice}"
                fix = rename_key(path, tests, key, meant) if meant else None
                yield error("unknown-key", message, self._step, (*path, key), fix)

    def _test(self, key: str, operand: Json, path: KeyPath, of_output: bool) -> Iterator[Problem]:
        said = f'has "{key}": {quote(operand)}.'
        if key == "of":
            if not self._names.sole(operand):
                fix = as_reference(self._subject, path, operand, self._names)
                yield self._problem(f'{said} Write one reference, such as "#E1.score".', path, fix)
        elif key == "any":
            if not isinstance(operand, list) or not operand:
                yield self._problem(f"{said} Write a list of conditions.", path)
            for index, inner in enumerate(operand if isinstance(operand, list) else ()):
                yield from self.condition(inner, (*path, index), of_output=of_output)
        elif operand is None and key != "equals":
            yield self._problem(f'has nothing after "{key}". Give it a value.', path)
        elif key == "not":
            yield from self.condition(operand, path, of_output=of_output)
        elif key == "empty":
            if not isinstance(operand, bool):
                meant = _TRUTHS.get(as_text(operand).casefold())
                fix = None if meant is None else set_at(f"Change to {as_text(meant)}", path, meant)
                yield self._problem(f"{said} Write true or false.", path, fix)
        elif key in ("python", "tool", "judge") and not (isinstance(operand, str) and operand.strip()):
            yield self._problem(f"{said} Write it as text.", path)
        elif key == "python":
            whose = f"in a condition of {self._step.id}"
            advice = 'Name it with "of", and it is the variable "value".'
            yield from code_problems(self._step, whose, operand, ["value"], self._names, self._place(path), advice)
        else:
            if not self._is_key(path):
                yield from placeholders_in_operand(self._subject, self._step, self._place(path), operand)
            if not any(self._names.references(operand)):
                literal = self._names.fill(operand, str)
                yield from self._literal(key, literal, path, said)
                if key == "equals" and of_output and self._labels:
                    yield from self._label(literal, path)
                if key == "equals" and of_output and self._step.for_each and path[2] == "route":
                    yield from self._one_item(literal, path)

    def _is_key(self, path: KeyPath) -> bool:
        return path[2] == "route" and isinstance(self._subject.written(self._step, "route"), dict)

    def _place(self, path: KeyPath) -> KeyPath:
        """Where an operand is written. A bare value, or a key of a route, stands for its whole condition."""
        return path[:-1] if self._is_key(path) or not isinstance(self._subject.at(path[:-1]), dict) else path

    @cached_property
    def _labels(self) -> list[Json]:
        """All that a `classify` step can give, if the plan spells that out."""
        spec = self._subject.structure.catalog.find(self._step.tool)
        if not spec or not spec.is_built_in("classify") or self._step.for_each:
            return []
        labels = as_choices(spec.name_arguments(self._step.args).get("labels"))
        is_known = isinstance(labels, list) and not any(self._names.references(labels))
        return self._names.fill(labels, str) if is_known else []

    def _label(self, key: Json, path: KeyPath) -> Iterator[Problem]:
        if any(same(label, key) for label in self._labels):
            return
        step, subject, place = self._step, self._subject, self._place(path)
        routed = {as_text(expand(rule.when).get("equals")) for rule in step.rules}
        free = [label for label in map(as_text, self._labels) if label not in routed]
        meant = next((label for label in free if bare(label) == bare(as_text(key))), None)
        if meant := meant or subject.meant(as_text(key), free):
            written = self._names.escape(meant)
            is_key, whole = self._is_key(path), subject.written(step, "route")
            fix = (
                rename_key(place[:-1], whole, key, written)
                if is_key
                else set_at(f'Change to "{meant}"', place, written)
            )
        else:
            spec = subject.structure.catalog.require(step.tool)
            labels = [*as_choices(spec.name_arguments(step.args)["labels"]), key]
            fix = set_at(f"Add the label {quote(key)}", argument_path(step, spec, "labels"), labels)
        advice = f'Did you mean "{meant}"?' if meant else "Choose one of them, or add it."
        labels_said = listed([quote(label) for label in self._labels])
        message = f"{step.id} tests for {quote(key)}, which is none of its labels: {labels_said}. {advice}"
        yield error("unknown-label", message, step, place, fix)

    def _one_item(self, key: Json, path: KeyPath) -> Iterator[Problem]:
        if not isinstance(structured(key), list):
            message = (
                f"{self._step.id} has for_each, so its route tests the list of all outputs, which never equals "
                f'{quote(key)}. To route each item, put the steps in a group. To test for any item, use "contains".'
            )
            yield error("route-on-list", message, self._step, self._place(path))

    def _literal(self, key: str, operand: Json, path: KeyPath, said: str) -> Iterator[Problem]:
        if key in COMPARISONS and compared_number(operand) is None:
            yield self._problem(f"{said} Write a number, or a reference to one.", path)
        elif key == "matches" and (reason := pattern_refusal(as_text(operand))):
            yield self._problem(f"{said} That is no usable regular expression: {reason}. Correct it.", path)
        elif key == "schema" and (reason := _schema_refusal(json.dumps(operand))):
            yield self._problem(f"has a schema that is not a JSON Schema: {reason}. Correct it.", path)
        elif key == "tool" and operand not in self._subject.structure.catalog:
            yield unknown_tool(self._subject, self._step, operand, path)

    def _problem(self, predicate: str, path: KeyPath, fix: Fix | None = None) -> Problem:
        return error("condition", f"A condition of {self._step.id} {predicate}", self._step, path, fix)


@lru_cache(maxsize=4096)
def _schema_refusal(spelled: str) -> str | None:
    return schema_refusal(json.loads(spelled))
