"""Routed JSON: a `context`, and steps with `depends_on`, `accept`, `save_as` and a `route` from output to next step."""

import keyword
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ...plan import limits
from ...plan.model import END, Document
from ...plan.problems import KeyPath, Problem, did_you_mean
from ...plan.read import FALLBACK, STEP_KEYS, lists_rules, unclaimed_words
from ...plan.signature import Catalog
from ...plan.structure import Structure
from ...plan.values import Json, as_list, as_text, map_text, quote
from ..opened import TASK, Opened
from .arguments import Mentions, as_name
from .assemble import number_steps, too_many_steps
from .borrowed import with_borrowed
from .literals import Code, Literal, as_data, holds_code
from .loose import (
    GOALS,
    NEEDS,
    are_sentences,
    earlier_steps,
    in_sequence,
    results_of,
    says_no_order,
    with_evidence,
    with_own_keys,
)
from .routes import complete_routes
from .written import Lines

ROUTED = "routed"

_LAMBDA = re.compile(r"\s*lambda\b([^:]*):")
_DOTTED_NAME = re.compile(r"[^\W\d][\w.]*")


def fits(plan: dict[str, Json]) -> bool:
    """Whether it has a mark that no plan file has, even a broken one."""
    steps = plan["steps"]
    mappings = [each for each in steps if isinstance(each, dict)]
    if plan.keys() & {"context", "plan_id", *GOALS} or any("dependes_on" in each for each in mappings):
        return True
    is_numbered = bool(mappings) and all(each and _text(each.get("id", 0)).isdecimal() for each in mappings)
    return are_sentences(steps) or (is_numbered and not plan.keys() & {"format", "layout"})


def read(literal: Literal, lines: Lines, catalog: Catalog, task: str | None) -> Opened:
    """The literal is a mapping with a list under `steps`."""
    if len(literal.value["steps"]) > limits.STEPS:
        return too_many_steps(ROUTED)
    reader = _RoutedReader(literal, catalog, task)
    document = reader.document()
    renamed: dict[str | int, str] = {"context": "inputs", **dict.fromkeys(NEEDS, "depends_on")}
    places: dict[KeyPath, int] = {}
    for path, offset in literal.offsets.items():
        depth = 2 if path[:1] == ("steps",) else 0
        known = tuple(renamed.get(key, key) if at == depth else key for at, key in enumerate(path))
        places[known] = lines.at(offset)
    places.setdefault(("steps", len(literal.value["steps"])), lines.at(literal.end))
    opened = with_borrowed(Opened(document, reader.problems, ROUTED, places), reader.written_ids, catalog)
    document = with_evidence(opened.document, catalog, in_order=reader.in_order)
    return replace(opened, document=in_sequence(document, catalog) if reader.in_order else document)


class _RoutedReader:
    def __init__(self, literal: Literal, catalog: Catalog, task: str | None) -> None:
        self.plan: dict[str, Json] = literal.value
        self.catalog, self.broken = catalog, literal.broken_step
        self.problems: list[Problem] = []
        listed = self.plan["steps"] + [{}] * (self.broken == len(self.plan["steps"]))
        self.steps = [with_own_keys(_said(each), catalog) for each in listed]
        self.in_order = says_no_order(listed)
        self.goal = next((key for key in GOALS if key in self.plan), None)
        written = self.written_ids = [_text(step.get("id")) for step in self.steps]
        self.ids = number_steps([as_name(each, "T") if each else "" for each in written], "T")
        self.step_named = {each: each for each in self.ids} | dict(zip(written, self.ids, strict=True))
        self.step_named.pop("", None)
        self.unclaimed = unclaimed_words(self.steps)
        saved = {name: self._value_name(name) for step in self.steps if (name := _text(step.get("save_as")))}
        self.inputs: dict[str, Json] = {}
        self.values = dict(saved)
        """The names that a list argument may stand for, as written and as the plan has them."""
        self._read_inputs(set(saved), task)
        not_numbers = {key: name for key, name in self.step_named.items() if not key[0].isdigit()}
        self.mentions = Mentions({**not_numbers, **self.values, **{name: name for name in self.values.values()}})

    def document(self) -> Document:
        steps = [self._outline(step_id, raw) for step_id, raw in zip(self.ids, self.steps, strict=True)]
        for index, (step, raw) in enumerate(zip(steps, self.steps, strict=True)):
            self._add_call(step, raw, index)
        complete_routes({"inputs": self.inputs, "steps": steps}, self.catalog)
        routers = defaultdict(list)
        for step in steps:
            for target in dict.fromkeys(_forward_targets(step.get("route"))):
                routers[target].append(step["id"])
        shown = self._inputs_shown(steps)
        for index, (step, raw) in enumerate(zip(steps, self.steps, strict=True)):
            if index != self.broken and "tool" not in step and step.keys() & {"name", "description", "output", "args"}:
                before = earlier_steps(self.ids, index) if self.in_order else routers[step["id"]]
                prompt = self._prompt(step, raw.get("route"), before, shown(step["id"]))
                step |= {"tool": "llm", "args": prompt}
        skipped = ("plan_id", "context", "inputs", "steps", *[TASK] * (TASK in self.inputs))
        rest = {key: as_data(value) for key, value in self.plan.items() if key not in skipped}
        if self.goal and "description" not in rest:
            rest["description"] = rest.pop(self.goal)
        order = {key: index for index, key in enumerate(STEP_KEYS)}
        steps = [dict(sorted(step.items(), key=lambda entry: order.get(entry[0], len(order)))) for step in steps]
        return {**rest, **({"inputs": self.inputs} if self.inputs else {}), "steps": steps}

    def _value_name(self, written: str) -> str:
        return written if written in self.unclaimed else as_name(written, "_")

    def _read_inputs(self, saved: set[str], task: str | None) -> None:
        given: dict[str, Json] = {TASK: self.plan[TASK]} if TASK in self.plan else {}
        for key in ("inputs", "context"):
            if isinstance(self.plan.get(key), dict):
                given |= self.plan[key]
            elif self.plan.get(key) is not None:
                message = f'"{key}" is {quote(as_data(self.plan[key]))}. Write it as a mapping of names to values.'
                self.problems.append(Problem("shape", message, path=("inputs",)))
        for key, value in (given | ({TASK: task} if task else {})).items():
            # An empty slot for a step to fill is no input.
            if value is not None or key not in saved:
                self.values[key] = self._value_name(key)
                self.inputs[self.values[key]] = None if holds_code(value) else value

    def _outline(self, step_id: str, raw: dict[str, Json]) -> dict[str, Json]:
        """The step with all but its call. Keys that are not known stay, for the check to name."""
        step: dict[str, Json] = {"id": step_id}
        for key, value in raw.items():
            if key in NEEDS:
                listed = value if isinstance(value, list) else _text(value).split(",")
                step["depends_on"] = [*step.get("depends_on", []), *map(self._target, listed)]
            elif key == "route":
                step[key] = self._route(value)
            elif key == "on_error":
                step[key] = self._target(value)
            elif key == "save_as":
                step[key] = self.values.get(_text(value))
            elif key == "accept":
                step[key] = self._accept(value)
            elif key in ("name", "output", "description"):
                step[key] = _text(value)
            elif key not in ("id", "tool", "args"):
                step[key] = as_data(value)
        return step

    def _target(self, value: Json) -> Json:
        if isinstance(value, list):
            return [self._target(each) for each in value]
        if isinstance(value, dict) and "to" in value:
            return {**as_data(value), "to": self._target(value["to"])}
        name = _text(value)
        if name in self.step_named or name.lstrip("#") in self.step_named:
            return self.step_named.get(name) or self.step_named[name.lstrip("#")]
        if value is None or name.casefold() in ("end", "__end__"):
            return END
        return as_name(name, "T") if name.isdecimal() else name

    def _route(self, route: Json) -> Json:
        if isinstance(route, dict):
            return {key: self._target(target) for key, target in route.items()}
        if lists_rules(route):
            return [
                {**as_data(rule), "to": self._target(rule["to"])}
                if isinstance(rule, dict) and "to" in rule
                else as_data(rule)
                for rule in route
            ]
        return self._target(route)

    def _accept(self, accept: Json) -> Json:
        if _LAMBDA.match(_text(accept)):
            return _text(accept)
        if isinstance(accept, Code):
            # A function's name must not be taken for a sentence to put to a model.
            return {"tool": self._tool_name(accept.text)}
        return self.mentions.bind(accept) if isinstance(accept, str) else as_data(accept)

    def _tool_name(self, written: str) -> str:
        """`helpers.detect_upper` is the workspace's `detect_upper`."""
        last = written.rpartition(".")[2]
        return (
            last
            if _DOTTED_NAME.fullmatch(written) and written not in self.catalog and last in self.catalog
            else written
        )

    def _add_call(self, step: dict[str, Json], raw: dict[str, Json], index: int) -> None:
        tool, path = _text(raw.get("tool")), ("steps", index)
        if index == self.broken:
            step["name"] = f"{step.get('name') or tool} (unfinished)".strip()
            step |= {"args": self._value(raw["args"])} if "args" in raw else {}
            return
        spec = self.catalog.find(self._tool_name(tool))
        given = raw.get("args")
        args = self._args(given, step["id"], (*path, "args"), plain_text=not tool)
        if spec and args is not None and not spec.misfits(given):
            # Code is no place for references.
            kept = {name: as_data(each) for name, each in spec.name_arguments(given).items() if name in spec.unfilled}
            args = {**spec.name_arguments(args), **kept} if kept else args
        if signature := _LAMBDA.match(tool):
            tool, args = "python", self._lambda_call(tool, signature[1], args)
        if tool:
            step["tool"] = self._tool_name(tool)
        if args is not None:
            step["args"] = args

    def _args(self, args: Json, step_id: str, path: KeyPath, *, plain_text: bool) -> Json:
        if isinstance(args, dict):
            for key, value in args.items():
                if isinstance(value, str) and value in self.values:
                    message = f'{quote(value)} is passed as text. Write "#{self.values[value]}" to pass its value.'
                    self.problems.append(Problem("literal-argument", message, step_id, (*path, key), "warning"))
            return self._value(args)
        if not isinstance(args, list):
            return self._argument(args)
        bound = [self._argument(each) for each in args]
        for position, each in enumerate(args):
            if isinstance(each, str) and not self.mentions.refers(bound[position]) and not plain_text:
                advice = did_you_mean(each, self.values) if len(self.problems) < 100 else ""
                message = (
                    f"{quote(each)} is neither in the context nor saved by a step, so it is passed as text.{advice}"
                )
                self.problems.append(Problem("literal-argument", message, step_id, (*path, position), "warning"))
        return bound

    def _argument(self, value: Json) -> Json:
        return f"#{self.values[value]}" if isinstance(value, str) and value in self.values else self._value(value)

    def _value(self, value: Json) -> Json:
        """A Python variable is a reference. Other code becomes one that names nothing, which the check refuses."""
        if isinstance(value, list):
            return [self._value(each) for each in value]
        if isinstance(value, dict):
            return {key: self._value(each) for key, each in value.items()}
        if isinstance(value, Code):
            name = self.values.get(value.text)
            return f"#{name}" if name else "#{" + re.sub(r"[{}#.\s]+", " ", value.text) + "}"
        return map_text(value, self.mentions.bind)

    def _lambda_call(self, source: str, parameters: str, args: Json) -> dict[str, Json]:
        """The `python` tool's arguments: the lambda, called with a variable for each argument."""
        names = [each.strip() for each in parameters.split(",") if each.strip()]
        if args is None:
            args = [f"#{self.values[name]}" for name in names] if all(name in self.values for name in names) else []
        given = args if isinstance(args, dict) else dict(enumerate(as_list(args)))
        variables: dict[str, Json] = {}
        passed = []
        for position, (key, value) in enumerate(given.items()):
            name = key if isinstance(key, str) else names[key] if key < len(names) else ""
            usable = name.isidentifier() and not keyword.iskeyword(name) and name not in ("code", *variables)
            variable = name if usable else f"argument_{position + 1}"
            variables[variable] = value
            passed.append(f"{key}={variable}" if isinstance(key, str) else variable)
        return {"code": f"({source.strip()})({', '.join(passed)})", **variables}

    def _inputs_shown(self, steps: list[dict[str, Json]]) -> Callable[[str], list[str]]:
        """The inputs for a step's prompt: all but the empty slots that a step beside it fills."""
        slots = {name for name, value in self.inputs.items() if value in ("", [], {})}
        if not slots:
            return lambda _: list(self.inputs)
        structure = Structure.of({"inputs": self.inputs, "steps": steps}, self.catalog)

        def is_raced(name: str, reader: str) -> bool:
            writers = structure.writers.get(name, ()) if name in slots and reader in structure.steps else ()
            precedes = structure.precedes
            return any(not (each == reader or precedes(each, reader) or precedes(reader, each)) for each in writers)

        return lambda reader: [name for name in self.inputs if not is_raced(name, reader)]

    def _prompt(self, step: dict[str, Json], route: Json, routers: list[str], inputs: list[str]) -> str:
        """With no `depends_on`, a step reads whichever step routed to it, or in a plain list those before it."""
        evidence = [
            each for each in step.get("depends_on", routers) if isinstance(each, str) and each in self.step_named
        ]
        if not self.in_order and len(routers) > 1 and set(routers) & set(evidence):
            step.setdefault("join", "any")  # only one of the ways here may have run
        choices = [key for key in route if key != FALLBACK] if isinstance(route, dict) else []
        bind, args = self.mentions.bind, step.get("args")
        given = args if isinstance(args, list) else [args] if args else []
        goal = _text(self.plan[self.goal]) if self.goal else ""
        parts = [
            bind(f"This is one step towards the goal: {goal}") if goal else "",
            bind("\n".join(step[key] for key in ("name", "description") if step.get(key))),
            "\n".join(f"{name}: #{name}" for name in inputs),
            "\n".join(as_text(each) for each in given if as_text(each).removeprefix("#") not in inputs),
            results_of(evidence),
            bind(f"Reply with: {step['output']}") if step.get("output") else "",
            bind(f"If one of these applies, reply with it alone: {', '.join(choices)}") if choices else "",
        ]
        return "\n\n".join(filter(None, parts))


def _said(step: Json) -> dict[str, Json]:
    """The keys of a step that hold something. A step that is bare text is its own name."""
    if isinstance(step, dict):
        return {key: value for key, value in step.items() if value not in (None, "", [], {})}
    return {"name": step} if isinstance(step, str) else {}


def _text(value: Json) -> str:
    return "" if value is None else as_text(as_data(value)).strip()


def _repeats(rule: Json) -> bool:
    return isinstance(rule, dict) and "repeat" in rule


def _forward_targets(route: Json) -> list[str]:
    if isinstance(route, list):
        tos = [each.get("to") if isinstance(each, dict) else each for each in route if not _repeats(each)]
        return [target for to in tos for target in _forward_targets(to)]
    if isinstance(route, dict):
        return _forward_targets(list(route.values()))
    return [route] if isinstance(route, str) else []
