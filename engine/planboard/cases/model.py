"""A case as the engine sees it, and what can be wrong with one."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from ..plan.check import check
from ..plan.conditions import expand
from ..plan.errors import InputError
from ..plan.groups import step_at
from ..plan.model import END, Document, Plan
from ..plan.problems import Problem, did_you_mean, errors_in, unknown_key
from ..plan.read import read_plan
from ..plan.references import Names
from ..plan.signature import Catalog
from ..plan.values import Json, as_list, as_text, quote
from ..run.model.refusals import InnerPlanOf, step_refusal
from ..runtime.inputs import complete_inputs, rule_of
from .files import with_stand_ins
from .turns import NEXT, as_cases, messages_of, turn_problems

Written: TypeAlias = dict[str, Json]
"""A case as its file spells it. This is what is edited and stored."""

CASE_KEYS = ("name", "notes", "sample", "inputs", "turns", "pins", "failures", "answers", "expect")
STEP_LISTS = ("ran", "skipped", "failed")
CONDITIONS = ("result", "error")
EXPECT_KEYS = (*CONDITIONS, *STEP_LISTS)
_MAPPINGS = ("inputs", "pins", "failures", "answers", "expect")
_NAME_FROM_INPUTS = 60


@dataclass(frozen=True)
class Case:
    written: Written
    name: str
    """Its own, or else the start of its inputs. No other case of the file has it."""
    inputs: dict[str, Json] = field(default_factory=dict)
    """Of the types that the plan's defaults have."""
    problems: list[Problem] = field(default_factory=list)
    """What is wrong with its form. Paths start at the case."""
    misfits: list[str] = field(default_factory=list)
    """What it names or lacks that the plan, as it is now, disagrees with."""
    folder: Path | None = None
    """Where the paths of its files start, if not in `plans/`."""
    turns: list["Case"] = field(default_factory=list)
    """With `turns`, each as a case of its own. The case's `inputs` then only tell it from others."""

    @property
    def each_turn(self) -> list["Case"]:
        """What is run, in order."""
        return [replace(turn, folder=self.folder) for turn in self.turns] or [self]

    @property
    def obstacles(self) -> list[str]:
        """Why it cannot run."""
        return [*(each.message for each in self.problems), *self.misfits]

    @property
    def is_sample(self) -> bool:
        return self.written.get("sample") is True

    @property
    def pins(self) -> dict[str, Json]:
        return part(self.written, "pins")

    @property
    def failures(self) -> dict[str, str]:
        return {step: as_text(message) for step, message in part(self.written, "failures").items()}

    @property
    def answers(self) -> dict[str, Json]:
        return part(self.written, "answers")

    @property
    def expect(self) -> dict[str, Json]:
        return part(self.written, "expect")


def part(written: Written, key: str) -> dict[str, Json]:
    found = written.get(key)
    return found if isinstance(found, dict) else {}


def listed(steps: Json) -> list[str]:
    """One step may stand without brackets."""
    return list(map(as_text, as_list(steps)))


def steps_named(written: Written) -> Iterator[tuple[str, str]]:
    """Each name of a step, after the key that holds it. A bare id in `answers` may be that of any child."""
    yield from ((key, name) for key in STEP_LISTS for name in listed(part(written, "expect").get(key)))
    yield from ((key, name) for key in ("pins", "failures") for name in part(written, key))
    yield from (("answers", name) for name in part(written, "answers") if "/" in name)


def names_in(plan: Plan) -> Names:
    """All that an expectation may refer to."""
    return Names([*plan.inputs, *plan.by_id, *filter(None, (step.save_as for step in plan.steps))])


def step_title(plan: Plan, step_id: str) -> str:
    step = step_at(plan, step_id)
    return f"{step.name} ({step_id})" if step and step.name else step_id


def digest(value: Json) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=8).hexdigest()


def read_cases(
    cases: Sequence[Written], document: Document, catalog: Catalog, inner: InnerPlanOf | None = None
) -> list[Case]:
    """Never raises: each case carries what is wrong with it. A child's name is checked as far as `inner` knows."""
    reader, seen = _CaseReader(document, catalog, inner), Counter[str]()
    found = []
    for number, written in enumerate(cases, 1):
        held = catalog.secrets_in(written)
        # A name that is made of the inputs, or any other message, might quote the secret.
        shows_it = held and (written.get("name") is None or catalog.secrets_in(written["name"]))
        name = wanted = f"Case {number}" if shows_it else name_of(written)
        while seen[name]:
            seen[wanted] += 1
            name = f"{wanted} ({seen[wanted]})"
        seen[name] += 1
        found.append(Case(written, name, {}, [], [held[0].refusal("The case")]) if held else reader.read(written, name))
    return found


def name_of(written: Written) -> str:
    if written.get("name") is not None and (name := " ".join(as_text(written["name"]).split())):
        return name
    inputs = " ".join((_said(written) or ", ".join(map(as_text, part(written, "inputs").values()))).split())
    return (inputs if len(inputs) <= _NAME_FROM_INPUTS else inputs[: _NAME_FROM_INPUTS - 1] + "…") or "Default inputs"


def _said(written: Written) -> str:
    return f" {NEXT}".join(messages_of(written))


class _CaseReader:
    def __init__(self, document: Document, catalog: Catalog, inner: InnerPlanOf | None) -> None:
        self._catalog = catalog
        self._inner = inner
        self._plan = read_plan(document)[0]
        self._names = names_in(self._plan).all
        self._checked: dict[str, list[Problem]] = {}

    def read(self, written: Written, name: str) -> Case:
        if written.get("turns") is None:
            return self._read_one(written, name, {})
        problems = [*_form_problems(written), *turn_problems(written)]
        if (chat := self._plan.chat) is None:
            return Case(written, name, {}, problems, ['The case has "turns", but the plan is no conversation.'])
        turns: list[Case] = []
        misfits: list[str] = []
        given: dict[str, Json] = {}
        for at, each in enumerate(as_cases(written, chat.input) if not problems else ()):
            turns.append(turn := self._read_one(each, name, given))
            given |= turn.inputs
            problems += [
                replace(one, message=f"Turn {at + 1}: {one.message}", path=("turns", at)) for one in turn.problems
            ]
            silent = [] if chat.input in part(each, "inputs") else ['It has no message. Give it one, under "say".']
            misfits += [f"Turn {at + 1}: {said}" for said in silent or turn.misfits]
        told = {**(turns[0].inputs if turns else {}), chat.input: _said(written)}
        return Case(written, name, told, problems, misfits, turns=turns)

    def _read_one(self, written: Written, name: str, earlier: dict[str, Json]) -> Case:
        problems, misfits, inputs = list(_form_problems(written)), list(self._unknown_steps(written)), {}
        expect = part(written, "expect")
        for key in CONDITIONS:
            for problem in self._condition_problems(expect[key]) if expect.get(key) is not None else ():
                if problem.code in ("condition", "unknown-key"):
                    problems.append(Problem(problem.code, problem.message, path=("expect", key)))
                else:
                    misfits.append(problem.message)
        try:
            inputs = self._typed(part(written, "inputs"))
            complete_inputs(self._plan, with_stand_ins(self._plan, earlier | inputs))
        except InputError as error:
            misfits.append(str(error))
        return Case(written, name, inputs, problems, misfits)

    def _typed(self, inputs: dict[str, Json]) -> dict[str, Json]:
        """`order: 1042` is text if the input's default is, and `price: "60"` a number."""
        rules = {
            name: rule_of(self._plan, name) for name, value in inputs.items() if isinstance(value, str | int | float)
        }
        return inputs | {
            name: rule.read(inputs[name] if rule.kind == "json" or rule.field.choices else as_text(inputs[name]))
            for name, rule in rules.items()
            if (rule.kind or rule.field.choices) and not rule.field.takes_files
        }

    def _unknown_steps(self, written: Written) -> Iterator[str]:
        for key, name in steps_named(written):
            if "/" not in name and name.partition("@")[0] not in self._plan.by_id:
                advice = did_you_mean(name, self._plan.by_id) if len(name) > 3 else ""
                yield f'"{key}" names {quote(name)}, but the plan has no such step.{advice}'
            elif reason := step_refusal(self._plan, name, self._inner):
                yield f'"{key}" names {quote(name)}. {reason}'

    def _condition_problems(self, condition: Json) -> list[Problem]:
        """What the check says of it as a rule of a step that can read every name of the plan."""
        if expand(condition).keys() == {"equals"} and "#" not in as_text(condition):
            return []  # the usual case, and each of a thousand may be another
        if (key := digest(condition)) not in self._checked:
            step = {"id": "expect", "tool": "text", "args": "", "route": [{"when": condition, "to": END}]}
            trial = {"inputs": dict.fromkeys(self._names - {"expect"}, ""), "steps": [step]}
            self._checked[key] = [each for each in errors_in(check(trial, self._catalog)) if "route" in each.path]
        return self._checked[key]


def _form_problems(written: Written) -> Iterator[Problem]:
    expect = part(written, "expect")
    for within, mapping, known in (((), written, CASE_KEYS), (("expect",), expect, EXPECT_KEYS)):
        for key in (key for key in mapping if key not in known):
            misplaced = f'{quote(key)} is not a known key. Put it under "expect".'
            message = misplaced if key in EXPECT_KEYS else unknown_key(key, known)
            yield Problem("unknown-key", message, path=(*within, key))
    for key in _MAPPINGS:
        if not isinstance(written.get(key), dict | None):
            example = "result: ..." if key == "expect" else "name: value"
            yield Problem("type", f'"{key}" is {quote(written[key])}. Write a mapping: {{{example}}}.', path=(key,))
    if not isinstance(written.get("sample"), bool | None):
        yield Problem("type", f'"sample" is {quote(written["sample"])}. Write true or false.', path=("sample",))
    for key in CONDITIONS:
        if key in expect and expect[key] is None:
            message = f'There is nothing after "{key}". Give it a condition, or remove it.'
            yield Problem("condition", message, path=("expect", key))
    if all(key in expect for key in CONDITIONS):
        message = 'A run that fails has no result. Expect "result" or "error", not both.'
        yield Problem("condition", message, path=("expect", "error"))
