"""One run of one node: its function, its routers and its writes, each as a piece of work that can be done again.

This module, `gates` and `invocations` lean on parts of LangGraph that are not public, so its minor version is fixed.
The public way, `interrupt_before` with `update_state`, stops only whole supersteps of the outermost graph, asks routers
again, and erases a pending `goto`.
"""

import copy
import dataclasses
from collections.abc import Generator, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph._internal._config import patch_configurable, recast_checkpoint_ns
from langgraph._internal._constants import CONF, CONFIG_KEY_CHECKPOINT_NS, CONFIG_KEY_READ, PUSH, RESUME
from langgraph._internal._runnable import RunnableCallable, RunnableSeq
from langgraph.channels import BinaryOperatorAggregate, EphemeralValue, LastValue, UntrackedValue
from langgraph.errors import ParentCommand
from langgraph.graph import START
from langgraph.graph._branch import BranchSpec
from langgraph.pregel._messages import ensure_message_ids
from langgraph.types import Command, Overwrite, Send

from ...plan import keywords
from ...plan.errors import StepError
from ...plan.nodes import Way
from ...plan.problems import did_you_mean
from ...plan.values import Json, quote
from .brief import brief
from .inputs import WHOLE, as_declared
from .invocations import Invocations
from .messages import StateChange
from .saving import JournalledSaver
from .shape import Shape, label_of
from .views import bounded, changes_between, edited, view

TASK = "__planboard_task"
"""In a node's `configurable`, its Task. The nodes of its subgraph inherit it."""
Invocation: TypeAlias = tuple[Runnable[Any, Any], Any, RunnableConfig]
Work: TypeAlias = Generator[Invocation, Any, None]
"""Yields what to invoke, so that the same code serves `invoke` and `ainvoke`."""

_SAME = RunnableCallable(lambda value: value, trace=False, recurse=False)


class Task:
    def __init__(
        self, shape: Shape, node: str, owner: "Task | None", given: Any, config: RunnableConfig, saver: JournalledSaver
    ) -> None:
        self.shape, self.node, self.owner = shape, node, owner
        self.config = patch_configurable(config, {TASK: self})
        self.namespace: str = config[CONF][CONFIG_KEY_CHECKPOINT_NS]
        self.invocations = Invocations(self.namespace, saver)
        if node in shape.inner:
            self.config = self.invocations.watching(self.config)
        path = config["metadata"]["langgraph_path"]
        self.is_sent = path[0] == PUSH
        # A node that invokes its subgraph again gives it a numbered namespace.
        invocation = next((int(each) for each in self.namespace.split("|")[-2:-1] if each.isdecimal()), 0)
        self.superstep: list[int] = [invocation, config["metadata"]["langgraph_step"]]
        place = map(str, [self.superstep[1], shape.ids[node], *(path[1:] if self.is_sent else ())])
        self.name: str = (f"{owner.name}/{owner.invocations.name_of(invocation)}:" if owner else "") + ".".join(place)
        self.update: Any = None
        self.ways: list[Way] = []
        self.returned: list[Json] = []
        self._given = self._input = given
        self._read = config[CONF][CONFIG_KEY_READ]
        self._writes = self._read.args[-1].writes
        self._channels: Mapping[str, Any] = shape.graph.channels
        builder = getattr(shape.graph, "builder", None)
        self._keys: list[str] = list(builder.channels) if builder else []
        self._state = self._read(self._keys, False)
        self._before: dict[str, Json] = view(self._state)  # now, as the node may change it in place
        self._edits: dict[str, Any] = {}

    @property
    def shown_input(self) -> dict[str, Json]:
        shown = bounded(view(self._given))
        return shown if isinstance(shown, dict) else {WHOLE: shown}

    @property
    def shown_update(self) -> Json:
        if not (commands := self._commands()):
            return bounded(view(self.update))
        parts = self.update if isinstance(self.update, list | tuple) else commands
        updates = [view(dict(each._update_as_tuples()) if isinstance(each, Command) else each) for each in parts]
        merged: dict[str, Json] = {}
        for key, value in (pair for each in updates if isinstance(each, dict) for pair in each.items()):
            is_more = isinstance(value, list) and isinstance(merged.get(key), list)
            merged[key] = merged[key] + value if is_more else value
        return bounded(merged)

    @property
    def writes(self) -> list[tuple[str, Any]]:
        return [each for each in self._writes if each[0] != RESUME]

    def write(self, writes: list[tuple[str, Any]]) -> None:
        answers = [each for each in self._writes if each[0] == RESUME]
        self._writes.clear()
        self._writes.extend([*answers, *((channel, value) for channel, value in writes)])

    def edit_input(self, given: dict[str, Json]) -> None:
        """The edit also changes the state, unless the input came by a Send. Raises StepError."""
        is_whole = not isinstance(view(self._given), dict)
        if not (self.is_sent or is_whole):
            self._refuse_unknown(given.keys() - self.shown_input.keys())
            given = self.shown_input | given
        self._input = edited(self._given, given.get(WHOLE) if is_whole else given, "the state")
        if not (self.is_sent or is_whole or self.node == START):
            old, new = _by_key(self._given), _by_key(self._input)
            changed = (key for key in self._keys if key in new and (key not in old or view(old[key]) != view(new[key])))
            self._edits = {key: new[key] for key in changed}

    def edit_update(self, given: Json) -> None:
        """Raises StepError."""
        if self._keys in ([], ["__root__"]):
            self.update = edited(self.update, given, "the update")
            return
        if not isinstance(given, dict | None):
            raise StepError(f"A node's output is a mapping of the state's keys, and {quote(given)} is none.")
        commands = self._commands()
        old = dict(pair for each in commands for pair in each._update_as_tuples()) if commands else _by_key(self.update)
        self._refuse_unknown((given or {}).keys() - old.keys())
        new = {key: self._value_of(key, old, value) for key, value in (given or {}).items()}
        gotos = [target for each in commands for target in _listed(each.goto)]
        self.update = Command(graph=commands[0].graph, update=new, goto=gotos) if commands else new

    def call(self) -> Work:
        bound = self.shape.graph.nodes[self.node].bound
        try:
            self.update = (
                self._input if self.node == START else (yield RunnableSeq(bound, _SAME), self._input, self.config)
            )
        except ParentCommand as handed_up:
            command = handed_up.args[0]
            is_for_this = command.graph in (self.namespace, recast_checkpoint_ns(self.namespace), self.node)
            self.update = dataclasses.replace(command, graph=None) if is_for_this else command

    def route(self, force: Way | None) -> Work:
        """Make the node's writes from its update. Its routers see the state with them."""
        self.write([])
        self.ways, self.returned = [], []
        if leaving := self.leaving:
            self.ways = [
                Way(by="command", label=f"parent: {_named(each)}", to=[keywords.END]) for each in _listed(leaving.goto)
            ]
            return
        update = self.update
        if force and force["by"] == "command":
            target = self._node_for(force["to"][0])
            update = Command(
                update=[pair for each in self._commands() for pair in each._update_as_tuples()] or _by_key(update),
                goto=target,
            )
        for target in (each for command in self._commands(update) for each in _listed(command.goto)):
            self._took(Way(by="command", label=label_of(_named(target)), to=[self.shape.id_of(_named(target))]))
        first, *others = self.shape.graph.nodes[self.node].writers
        update = yield first, update, self.config
        self._write_edits()
        ensure_message_ids(self._channels, self._writes)  # now, or a replay would give other ids
        for writer in others:
            branch = getattr(getattr(writer, "func", None), "__self__", None)
            update = yield (
                self._watched(writer, branch, force) if isinstance(branch, BranchSpec) else writer,
                update,
                self.config,
            )

    @property
    def leaving(self) -> Command[Any] | None:
        """The Command by which it hands over to a graph above its own."""
        return next((each for each in self._commands() if each.graph), None)

    def outcome(self) -> tuple[list[StateChange], dict[str, Json]]:
        """How its writes change the state, and the state with them."""
        after = dict(self._before)
        for key in dict.fromkeys(channel for channel, _ in self._writes if channel in self._keys):
            with suppress(Exception):  # LangGraph reports a write that the channel refuses
                after[key] = view(self._with_writes(key))
        return changes_between(self._before, after), after

    def _with_writes(self, key: str, start: list[Any] | None = None) -> Any:
        channel, values = self._channels[key], [value for name, value in self._writes if name == key]
        if not isinstance(channel, BinaryOperatorAggregate):
            return self._read(key, True)
        # On copies, since a reducer may change its left side in place.
        start = start or ([self._state[key]] if key in self._state else [])
        channel = channel.from_checkpoint(_detached(start[0])) if start else channel.copy()
        channel.update(list(map(_detached, values)))
        return channel.get()

    def _write_edits(self) -> None:
        for key, value in self._edits.items():
            channel, others = self._channels[key], [each for each in self.writes if each[0] != key]
            if isinstance(channel, BinaryOperatorAggregate):
                self.write([*others, (key, Overwrite(self._with_writes(key, [value])))])
            elif not isinstance(channel, LastValue | EphemeralValue | UntrackedValue):
                raise StepError(f'"{key}" is kept in a {type(channel).__name__}, which cannot be edited.')
            elif len(others) == len(self.writes):
                self.write([*others, (key, value)])

    def _watched(self, writer: Any, branch: BranchSpec, force: Way | None) -> Runnable[Any, Any]:
        index = len(self.returned)

        def note(result: Any) -> Any:
            self.returned.append(
                brief([_shown(each) for each in result]) if isinstance(result, list | tuple) else _shown(result)
            )
            if force and force.get("router") == index:
                keys = (key for key in branch.ends or () if label_of(key) == force["label"])
                result = next(keys, self._node_for(force["to"][0]))
            for each in result if isinstance(result, list | tuple) else [result]:
                if not isinstance(each, Send) and branch.ends and each not in branch.ends:
                    known = ", ".join(quote(label_of(key)) for key in branch.ends)
                    raise StepError(f"Its router returned {quote(view(each))}, which is none of its routes: {known}.")
                target = each.node if isinstance(each, Send) else branch.ends[each] if branch.ends else each
                self._took(Way(by="router", router=index, label=label_of(_named(each)), to=[self.shape.id_of(target)]))
            return result

        noting = branch._replace(path=RunnableSeq(branch.path, RunnableCallable(note, trace=False, recurse=False)))
        return RunnableCallable(noting._route, noting._aroute, trace=False, **writer.kwargs)

    def _took(self, way: Way) -> None:
        if way not in self.ways:
            self.ways.append(way)

    def _node_for(self, step_id: str) -> str:
        return next((name for name, each in self.shape.ids.items() if each == step_id), "__end__")

    def _commands(self, update: Any = None) -> list[Command[Any]]:
        update = self.update if update is None else update
        listed = update if isinstance(update, list | tuple) else [update]
        return [
            each if isinstance(each, Command) else Command(goto=each)
            for each in listed
            if isinstance(each, Command) or (each is update and isinstance(each, Send))
        ]

    def _value_of(self, key: str, update: dict[str, Any], given: Json) -> Any:
        """Of the kind that the node gave for the key, or else of the type that the state declares."""
        if update.get(key) is not None:
            return edited(update[key], given, key)
        return as_declared(self.shape.graph.builder.state_schema, key, given)  # type: ignore[attr-defined]

    def _refuse_unknown(self, keys: set[str]) -> None:
        if unknown := sorted(keys.difference(self._keys)):
            raise StepError(f'The state has no key "{unknown[0]}".{did_you_mean(unknown[0], self._keys)}')


def _by_key(value: Any) -> dict[str, Any]:
    return dict(value) if isinstance(value, Mapping) else dict(getattr(value, "__dict__", {}))


def _listed(targets: Any) -> list[Any]:
    return [targets] if isinstance(targets, str | Send) else list(targets or ())


def _named(target: Any) -> Any:
    return target.node if isinstance(target, Send) else target


def _shown(result: Any) -> Json:
    return brief(view(result))


def _detached(value: Any) -> Any:
    if type(value) is list:
        return list(map(_detached, value))
    if type(value) is dict:
        return {key: _detached(each) for key, each in value.items()}
    if type(value) is not str and not isinstance(value, BaseMessage):
        with suppress(Exception):
            return copy.deepcopy(value)
    return value
