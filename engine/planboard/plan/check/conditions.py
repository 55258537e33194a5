"""Whether each condition is one that can be tested."""

import ast
import json
from collections.abc import Iterator
from functools import lru_cache

from ..conditions import COMPARISONS, KEYS, TESTS, expand, expand_accept
from ..fitting import schema_fault
from ..model import Step
from ..patterns import pattern_fault
from ..problems import Fix, KeyPath, Problem
from ..values import Json, as_number, as_text, quote
from .calls import unknown_tool
from .names import as_reference, is_one_reference
from .subject import Subject, error, rename_key, warning


def condition_problems(subject: Subject) -> Iterator[Problem]:
    for step in subject.steps:
        for path, condition in subject.conditions(step):
            if path[2] == "accept":
                condition = expand_accept(condition, subject.structure.catalog.__contains__)
            yield from _Inspection(subject, step).condition(condition, path)


class _Inspection:
    def __init__(self, subject: Subject, step: Step) -> None:
        self._subject = subject
        self._step = step
        self._names = subject.structure.names_at(step, in_args=False)

    def condition(self, condition: Json, path: KeyPath) -> Iterator[Problem]:
        tests = expand(condition)
        if tests.keys() <= {"of"}:
            yield self._fault(f"tests nothing. Give it one of {', '.join(TESTS)}.", path)
        for key, operand in tests.items():
            if key in KEYS:
                yield from self._test(key, operand, (*path, key))
            else:
                meant = self._subject.meant(key, KEYS)
                advice = f'Did you mean "{meant}"?' if meant else f"The keys are {', '.join(KEYS)}."
                message = f"A condition of {self._step.id} has {quote(key)}, which is not a known key. {advice}"
                fix = rename_key(path, tests, key, meant) if meant else None
                yield error("unknown-key", message, self._step, (*path, key), fix)

    def _test(self, key: str, operand: Json, path: KeyPath) -> Iterator[Problem]:
        said = f'has "{key}": {quote(operand)}.'
        if key == "of":
            if not is_one_reference(operand, self._names):
                fix = as_reference(path, operand, self._names)
                yield self._fault(f'{said} Write one reference, such as "#E1.score".', path, fix)
        elif key == "any":
            if not isinstance(operand, list) or not operand:
                yield self._fault(f"{said} Write a list of conditions.", path)
            for index, inner in enumerate(operand if isinstance(operand, list) else ()):
                yield from self.condition(inner, (*path, index))
        elif operand is None and key != "equals":
            yield self._fault(f'has nothing after "{key}". Give it a value.', path)
        elif key == "not":
            yield from self.condition(operand, path)
        elif key in ("python", "tool", "judge") and not (isinstance(operand, str) and operand.strip()):
            yield self._fault(f"{said} Write it as text.", path)
        elif key == "python":
            if fault := _python_fault(operand):
                # The sandbox has the last word: it knows newer syntax than this interpreter may.
                message = f"The Python in a condition of {self._step.id} cannot be read: {fault}. Correct it."
                yield warning("python-syntax", message, self._step, path)
        elif not any(self._names.references(operand)):
            yield from self._literal(key, self._names.fill(operand, str), path, said)

    def _literal(self, key: str, operand: Json, path: KeyPath, said: str) -> Iterator[Problem]:
        if key in COMPARISONS and as_number(operand) is None:
            yield self._fault(f"{said} Write a number, or a reference to one.", path)
        elif key == "matches" and (fault := pattern_fault(as_text(operand))):
            yield self._fault(f"{said} That is no usable regular expression: {fault}. Correct it.", path)
        elif key == "schema" and (fault := _schema_fault(json.dumps(operand))):
            yield self._fault(f"has a schema that is not a JSON Schema: {fault}. Correct it.", path)
        elif key == "tool" and operand not in self._subject.structure.catalog:
            yield unknown_tool(self._subject, self._step, operand, path)

    def _fault(self, predicate: str, path: KeyPath, fix: Fix | None = None) -> Problem:
        return error("condition", f"A condition of {self._step.id} {predicate}", self._step, path, fix)


@lru_cache(maxsize=4096)
def _python_fault(code: str) -> str | None:
    try:
        ast.parse(code.strip())
    except SyntaxError as fault:
        return fault.msg
    except (ValueError, RecursionError, MemoryError):
        return "it is nested too deeply"
    return None


@lru_cache(maxsize=4096)
def _schema_fault(spelled: str) -> str | None:
    return schema_fault(json.loads(spelled))
