"""The source of one plan's graph module."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from math import prod
from textwrap import indent
from typing import NamedTuple

from ...plan import limits
from ...plan.conditions import expand, expand_accept, rivals
from ...plan.groups import every_step
from ...plan.keywords import ALL
from ...plan.model import END, Plan, Rule, Step
from ...plan.offered import offered, offers_tools, plan_named
from ...plan.references import strings_in
from ...plan.signature import Catalog
from ...plan.structure import Loop, Structure
from ...plan.values import Json
from .edges import Edges
from .literals import Namespace, docstring, formatted, is_plain_name, literal, snake_case
from .one_path import one_path

_LANGGRAPH_KEYS = ("checkpoint_id", "checkpoint_ns", "checkpoint_map", "configurable")
_OWN_NAMES = ("sys", "steps", "step", "state", "builder", "graph", "finish", "cache")
_SERVICES = ("tools", "toolkit", "conditions", "by_interrupt", "form")
_DEFAULT_RECURSION_LIMIT = 10_007
_TYPES = {str: "str", bool: "bool", int: "float", float: "float", list: "list[Any]", dict: "dict[str, Any]"}
_TEXT_TOOLS = ("solve", "search", "wikipedia", "retrieve", "read", "llm")


class InnerModule(NamedTuple):
    name: str
    plan: Plan


def is_reserved(name: str) -> bool:
    """Whether LangGraph keeps the name from nodes and keys of the state."""
    return name in _LANGGRAPH_KEYS or re.fullmatch(r"__\w+__|__pregel_\w+", name) is not None


def write_graph(structure: Structure, package: str, toolkit: str | None, inner: Mapping[str, InnerModule]) -> str:
    """`package` is the shipped code's name, `toolkit` the module that lists the tools if any is called, and `inner`
    has the module of each file that a step runs or offers.
    """
    return formatted(_Module(structure, package, toolkit, inner).source())


def waits_for_person(structure: Structure) -> bool:
    steps = (step for _, step in every_step(structure.plan))
    return any(step.approve or asks_person(step, structure.catalog) for step in steps)


def asks_person(step: Step, catalog: Catalog) -> bool:
    """Whether a call of the step can wait once it has begun."""
    tools = offered_by(step, catalog) or {step.tool: False}
    return any(waits or ((spec := catalog.find(name)) and spec.reaches == "person") for name, waits in tools.items())


def offered_by(step: Step, catalog: Catalog) -> dict[str, bool]:
    spec = catalog.require(step.tool)
    return offered(spec.name_arguments(step.args), catalog) if offers_tools(spec) else {}


class _Module:
    """The code of one plan. That of a group is the body of a function, which builds the group's graph."""

    def __init__(
        self, structure: Structure, package: str, toolkit: str | None, inner: Mapping[str, InnerModule]
    ) -> None:
        self._structure = structure
        self._plan = structure.plan
        self._package = package
        self._inner = inner
        self._toolkit = toolkit
        self._paths = one_path(structure)
        self._imported = defaultdict(set, {each.name: {f"graph as {each.name}"} for each in inner.values()})
        self._imported[f"{package}.nodes"] = {"Progress", "Update"}
        self._has_conditions = False
        read = [
            *chain(*structure.lookups.values()),
            *(each.key for each in structure.result_references),
        ]
        self._collected = {key.removesuffix(ALL) for key in read if key.endswith(ALL)}
        self._has_laps = bool(self._collected) or any(structure.loops_around.values())
        self._node_names = Namespace(["result", "around", *self._plan.inputs, *structure.steps])
        self._keys = {step.id: self._key(step.id) for step in self._plan.steps}
        self._start = self._node_names.claim("start", "start_")
        self._finish = self._node_names.claim("finish", "finish_")
        names = Namespace.of_module([*_OWN_NAMES, *_SERVICES, *(each.name for each in inner.values())])
        self._functions = {
            step.id: names.claim(snake_case(step.name), snake_case(step.id), snake_case(f"step {step.id}"))
            for step in self._plan.steps
        }
        self._groups = {each: names.claim(f"{self._functions[each]}_group") for each in structure.groups}

    def _key(self, step_id: str) -> str:
        if is_plain_name(step_id) and not is_reserved(step_id) and step_id not in ("result", "around"):
            return step_id
        return self._node_names.claim(f"{snake_case(step_id) or 'step'}_")

    def source(self) -> str:
        head = docstring([self._plan.name or "A plan as a LangGraph graph.", self._plan.description])
        body = self._body()
        return "\n\n".join([head + self._imports(), *body])

    def _body(self) -> list[str]:
        nodes = [code for step in self._plan.steps for code in (*self._group(step), self._node(step))]
        return [*self._state(), self._services(), *nodes, self._finish_node(), self._graph()]

    def _group(self, step: Step) -> Iterator[str]:
        if (document := self._structure.group_documents.get(step.id)) is None:
            return
        structure = Structure.of(document, self._structure.catalog)
        inner, kind = _Module(structure, self._package, self._toolkit, self._inner), self._use("inner", "GroupGraph")
        inner._imported = self._imported
        options = _keywords({"waits": waits_for_person(structure), "gives": step.gives})
        body = "\n\n".join([*inner._body(), f"return {kind}({', '.join(['graph', *options])})"])
        said = docstring([f"The steps of {step.title}."], "    ")
        yield f"@cache\ndef {self._groups[step.id]}() -> {kind}:\n{said}\n{indent(body, '    ')}"

    def _imports(self) -> str:
        return "\n".join(
            [
                "\nimport sys\n" + "from functools import cache\n" * bool(self._groups) + "from pathlib import Path",
                f"from typing import Any{', Required' * (None in self._plan.inputs.values())}\n",
                "from langgraph.graph import END, START",
                "from typing_extensions import TypedDict",  # before Python 3.12, LangGraph Studio reads no other
                "\nsys.path.append(str(Path(__file__).parent))  # so that this file loads from any folder\n",
                *(
                    f"from {module} import {', '.join(sorted(names))}"
                    for module, names in sorted(self._imported.items())
                ),
            ]
        )

    def _use(self, module: str, name: str) -> str:
        """A name from a module of the shipped `nodes` package, which is shipped because it is imported."""
        self._imported[f"{self._package}.nodes.{module}".rstrip(".")].add(name)
        return name

    def _state(self) -> Iterator[str]:
        plan = self._plan
        types = {
            name: "Required[Any]" if default is None else _TYPES[type(default)] for name, default in plan.inputs.items()
        }
        # A file's default is a path, where the state holds a value.
        types |= {name: "Any" for name, each in plan.form.items() if each.takes_files and plan.inputs[name] is not None}
        if plan.around is not None:
            yield 'class Input(TypedDict):\n    """The outer values that the steps read."""\n    around: dict[str, Any]'
        elif all(map(is_plain_name, types)):
            said = "What a run takes." if types else "A run takes no input."
            yield f'class Input(TypedDict, total=False):\n    """{said}"""\n' + _fields(types)
        else:
            spelled = ", ".join(f"{name!r}: {kind}" for name, kind in types.items())
            yield f'Input = TypedDict("Input", {{{spelled}}}, total=False)'
        yield 'class Output(TypedDict):\n    """What a run gives."""\n    result: Any'
        outputs = {self._keys[step.id]: self._output_type(step) for step in plan.steps}
        yield 'class State(Input, Progress, total=False):\n    """Each step\'s latest output."""\n' + _fields(outputs)

    def _services(self) -> str:
        arguments = ["Path(__file__).parent"] + [f"inputs={literal(self._plan.inputs)}"] * bool(self._plan.inputs)
        if self._plan.around is not None:
            arguments[1:] = [f"around={literal(self._around())}"]
        one_at_a_time = ("loops", "LoopSteps") if self._has_laps else ("", "Steps")
        kind = self._use(*one_at_a_time) if self._paths else self._use("parallel", "ParallelSteps")
        lines = [f"steps = {kind}({', '.join(arguments)})"]
        if form := self._form():
            lines.append(f"form = {self._use('form', 'GraphForm')}({literal(form)})")
        if self._toolkit:
            self._imported[self._toolkit].add("toolkit")
            graphs = ", ".join(f"{file!r}: {each.name}" for file, each in self._inner.items())
            inner = f", {self._use('inner', 'InnerGraphs')}({{{graphs}}}).result" if graphs else ""
            lines.append(f"tools = {self._use('calls', 'Tools')}(steps, toolkit{inner})")
        if self._has_conditions:
            lines.append(f"conditions = {self._use('conditions', 'Conditions')}({'toolkit' * bool(self._toolkit)})")
        return "\n".join(lines)

    def _form(self) -> dict[str, Json]:
        said = {name: {"type": each.type, "choices": each.choices} for name, each in self._plan.form.items()}
        return {name: kept for name, keys in said.items() if (kept := {k: v for k, v in keys.items() if v})}

    def _around(self) -> dict[str, str | None]:
        """A name that stands only after `##` counts too, or that text would keep both signs."""
        plan, names = self._plan, self._structure.names
        written = [[step.args, step.group, step.accept, *(rule.when for rule in step.rules)] for step in plan.steps]
        escaped = (each for text in strings_in([written, plan.result]) for each in names.scan(text) if each.escaped)
        meant = {each.name if each.known else names.near_miss(each.name) for each in escaped} - {
            *self._structure.steps,
            *self._structure.writers,
        }
        return {name: plan.sources.get(name) for name in plan.around or () if name in plan.inputs or name in meant}

    def _output_type(self, step: Step) -> str:
        spec = self._structure.catalog.require(step.tool)
        is_text = spec.name in _TEXT_TOOLS and spec.name_arguments(step.args).keys().isdisjoint(("schema", "as_list"))
        kind = "str" if is_text and spec.origin == "built-in" else "Any"
        return f"list[{kind}]" if step.for_each else kind

    def _node(self, step: Step) -> str:
        options = {
            "key": self._keys[step.id] != step.id and self._keys[step.id],
            **({} if self._paths else self._gate(step)),
            "join": self._structure.joins_any(step) and "any",
            "save_as": step.save_as,
            "on_error": step.on_error,
            "error_repeat": step.error_repeat and (step.error_repeat.to[0], step.error_repeat.repeat),
            "previous": self._previous(step),
            "keeps_laps": not self._collected.isdisjoint({step.id, step.save_as}),
            "timeout": step.timeout,
        }
        said = [step.name, step.description, step.output and f"It should give: {step.output}"]
        body = [*self._early_reads(step), self._call(step), *self._routes(step)]
        kind = self._use("loops", "LoopStep") if step.repeat_rules else self._use("", "GraphStep")
        return (
            f"@steps.node({', '.join([repr(step.id), *_keywords(options)])})\n"
            f"def {self._functions[step.id]}(step: {kind}) -> Update:\n"
            + docstring(said, "    ")
            + "\n".join(f"    {line}" for line in body)
        )

    def _previous(self, step: Step) -> dict[str, str]:
        structure, heads = self._structure, {}
        read = structure.lookups[step.id] if structure.loops_around[step.id] else ()
        for name in filter(structure.names.all.__contains__, read):
            sources = structure.makers(name)
            if loop := next(filter(None, (structure.loop_carrying(each, step.id) for each in sources)), None):
                heads[name] = loop.head
        return heads

    def _gate(self, step: Step) -> dict[str, Json]:
        structure = self._structure
        routers, needs = structure.routed_from[step.id], list(structure.needs[step.id])
        if routers:
            needs = [] if structure.joins_any(step) else [need for need in step.depends_on if need not in routers]
        values = [] if routers else list(structure.needed_variables(step.id))
        others = [source for source in structure.graph.predecessors(step.id) if source not in (*routers, *needs)]
        return {
            "routed_from": routers,
            "needs": needs,
            "values": values,
            "starts": [] if routers else list(structure.needed_starts(step.id)),
            "after": others,
            "disabled": bool(step.disabled),
        }

    def _early_reads(self, step: Step) -> Iterator[str]:
        """A name that only a condition reads must fail the step before its call, not after."""
        structure = self._structure
        written = [structure.catalog.fillable(step.tool, step.args), step.for_each]
        in_call = {each.key for each in structure.names_at(step).references(written)}
        saved = [name for name in structure.lookups[step.id] if name in structure.steps or name in structure.writers]
        if not in_call.issuperset(saved):
            yield f"step.require({', '.join(map(repr, saved))})"

    def _call(self, step: Step) -> str:
        structure = self._structure
        spec = structure.catalog.require(step.tool)
        args = step.args if spec.may_spread(step.args, structure.names_at(step)) else spec.name_arguments(step.args)
        if not self._toolkit:
            return f"step.give({literal(args['value'])})"
        options = {
            "for_each": step.for_each,
            "item_errors": step.spares_items and step.item_errors,
            "retries": step.retries,
            "evidence": structure.captions(step.id),
        }
        arguments = ["step", repr(step.tool), *([literal(args)] if args else []), *_keywords(options)]
        arguments += [f"group={self._groups[step.id]}()"] if step.id in self._groups else []
        if tools := offered_by(step, structure.catalog):
            plans = {file: self._inner[file].plan for file in filter(None, map(plan_named, tools))}
            described = {file: [plan.description or plan.name, plan.inputs] for file, plan in plans.items()}
            arguments.append(f"turns={self._use('agents', 'Turns')}({literal(described) if plans else ''})")
        if step.accept is not None:
            check = expand_accept(step.accept, structure.catalog.__contains__)
            arguments.append(f"accept={self._conditions('accept', literal(check))}")
        waits = ["approve"] * step.approve + ["ask"] * asks_person(step, structure.catalog)
        arguments += [f"{wait}={self._use('people', 'by_interrupt')}" for wait in waits]
        return f"tools.call({', '.join(arguments)})"

    def _conditions(self, method: str, arguments: str) -> str:
        self._has_conditions = True
        return f"conditions.{method}({arguments})"

    def _routes(self, step: Step) -> Iterator[str]:
        rival_keys = rivals(step.rules)
        for index, rule in enumerate(step.rules):
            unless = f", unless={literal(rival_keys[index])}" if index in rival_keys else ""
            tests = [f"step.may_repeat({rule.to[0]!r}, times={rule.repeat})"] if rule.repeat else []
            tests += (
                [] if rule.when is None else [self._conditions("holds", f"step, {literal(expand(rule.when))}{unless}")]
            )
            if not tests:
                yield _leave(rule)
                return
            yield f"if {' and '.join(tests)}:"
            yield f"    {_leave(rule)}"
        yield "raise step.no_route()" if step.rules else "return step.done()"

    def _finish_node(self) -> str:
        if self._plan.result is not None:
            result = f"steps.result(state, {literal(self._plan.result)})"
        else:
            last = list(filter(self._structure.is_last, self._structure.steps))
            result = f"steps.ending(state, last={literal(last)})"
        return f'def finish(state: State) -> Output:\n    """Give the result."""\n    return {{"result": {result}}}'

    def _graph(self) -> str:
        edges = Edges(self._structure, self._keys, self._start, self._finish, self._node_names)
        waits = f"{self._package}.nodes.people" in self._imported
        kind = self._use("people", "WaitingGraph") if waits else self._use("", "PlanGraph")
        lines = [
            f"builder = {kind}(steps, State, {self._graph_services()}input_schema=Input, output_schema=Output)",
            f"builder.add_node({self._start!r}, steps.start)",
            *(f"builder.add_node({self._keys[step]!r}, {function})" for step, function in self._functions.items()),
            f"builder.add_node({self._finish!r}, finish)",
            "",
            f"builder.add_edge(START, {self._start!r})",
            *(edges.plain(self._paths) if self._paths else edges.joining()),
            f"builder.add_edge({self._finish!r}, END)",
            "",
        ]
        longest = self._most_supersteps()
        limit = f".with_config(recursion_limit={longest:_})" if longest >= _DEFAULT_RECURSION_LIMIT else ""
        return "\n".join([*lines, f"graph = builder.compile(){limit}\n"])

    def _graph_services(self) -> str:
        """What prepares each call of the graph, in this order."""
        services = []
        if chat := self._plan.chat:
            options = {"keep": chat.keep, "turns": chat.turns, "characters": chat.characters, "supplied": chat.supplied}
            arguments = ["steps", repr(chat.input), *_keywords(options)]
            services.append(f"{self._use('chat', 'Conversation')}({', '.join(arguments)})")
        if self._toolkit or any(each.takes_files for each in self._plan.form.values()):
            services.append(f"{self._use('files', 'GraphFiles')}(steps.folder{', form.fields' * bool(self._form())})")
        if self._form():
            services.append("form")
        return "".join(f"{each}, " for each in services)

    def _most_supersteps(self) -> int:
        def laps(loop: Loop) -> int:
            rules = (rule for tail in loop.tails for rule in self._structure.steps[tail].repeat_rules)
            return 1 + sum(rule.repeat or 0 for rule in rules if rule.to == (loop.head,))

        arounds = self._structure.loops_around.values()
        return 3 + sum(min(prod(map(laps, loops)), limits.LAPS) * (3 if loops else 1) for loops in arounds)


def _fields(types: Mapping[str, str]) -> str:
    return "".join(f"    {name}: {kind}\n" for name, kind in types.items())


def _keywords(options: Mapping[str, Json]) -> list[str]:
    return [f"{name}={literal(value)}" for name, value in options.items() if value]


def _leave(rule: Rule) -> str:
    if rule.repeat:
        return f"return step.repeat({rule.to[0]!r})"
    return "return step.end()" if rule.to == (END,) else f"return step.to({', '.join(map(repr, rule.to))})"
