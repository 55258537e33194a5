"""The edges, variables and loops that a plan spells out. `Structure` adds the waits that follow from them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import networkx as nx

from .conditions import step_operands
from .keywords import ALL
from .model import END, ERROR, ITEM, Plan, Step
from .references import Names, Reference
from .signature import Catalog


@dataclass(frozen=True)
class Loop:
    """All the `repeat` rules that return to one head."""

    head: str
    tails: tuple[str, ...] = field(compare=False)
    body: frozenset[str] = field(compare=False)


class WriterWait(NamedTuple):
    writer: str
    reader: str
    name: str


Node: TypeAlias = str | Loop
"""In the order graph: a step, or the end of a loop's last lap."""
N = TypeVar("N", bound=Hashable)


class WrittenGraph:
    """A plan's edges as written. The plan may be broken: names and targets that do not exist draw no edge."""

    def __init__(self, plan: Plan, catalog: Catalog) -> None:
        self.plan = plan
        self.catalog = catalog
        self.steps = plan.by_id
        self.writers: dict[str, list[str]] = {}
        """The steps that save under each `save_as` name."""
        for step in plan.steps:
            if step.save_as and step.save_as not in self.steps:
                self.writers.setdefault(step.save_as, []).append(step.id)
        self.variables = frozenset(name for name, ids in self.writers.items() if len(ids) + (name in plan.inputs) > 1)
        self.names = Names([*plan.inputs, *self.steps, *self.writers])
        self._names_with: dict[tuple[str, ...], Names] = {(): self.names}
        self.handlers = frozenset(target for step in plan.steps for target in step.error_targets)
        """The steps in which `#error` is a reference."""
        self.routed_from: dict[str, list[str]] = {step.id: [] for step in plan.steps}
        """For each step, those whose routes or `on_error` lead to it. `repeat` rules do not count."""
        for step in plan.steps:
            for target in self.route_targets(step):
                self.routed_from[target].append(step.id)
        self.lookups = {step.id: self._names_read(step) for step in plan.steps}
        """What each step looks up, as `name` or `name@all`, leaving out its own name in its conditions."""
        self.reads = {each: _unique(key.removesuffix(ALL) for key in keys) for each, keys in self.lookups.items()}
        """The names that each step refers to."""
        self._draw(frozenset())

    def _draw(self, backward: frozenset[tuple[str, str]]) -> None:
        """`backward` has each step that is read from an earlier lap, with its reader."""
        plan = self.plan
        self.refers_to: dict[str, tuple[str, ...]] = {}
        """The steps whose output of the present lap each step reads. Inputs and variables are none."""
        self.collects: dict[str, tuple[str, ...]] = {}
        """The other steps before it, whose laps it reads with `@all`. It waits for them, done or not."""
        self.carried: dict[str, tuple[str, ...]] = {}
        """The later steps, and itself, whose earlier laps it reads."""
        for reader, keys in self.lookups.items():
            read = _unique(filter(None, map(self.step_named, self.reads[reader])))
            single = set(map(self.step_named, keys))
            self.carried[reader] = tuple(each for each in read if (each, reader) in backward)
            forward = [each for each in read if (each, reader) not in backward]
            self.refers_to[reader] = tuple(each for each in forward if each in single)
            self.collects[reader] = tuple(each for each in forward if each not in single)
        self.needs = {
            step.id: _unique([*self.refers_to[step.id], *(each for each in step.depends_on if each in self.steps)])
            for step in plan.steps
        }
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        """Needs, routes and waits. It has no cycle if the plan passes the check."""
        self.graph.add_nodes_from(self.steps)
        for step_id in self.steps:
            sources = [*self.needs[step_id], *self.collects[step_id], *self.routed_from[step_id]]
            self.graph.add_edges_from((source, step_id) for source in sources)
        self.gatherers = frozenset(step.id for step in plan.steps if self.is_solver(step) and not step.depends_on)
        """The `solve` steps that need everything not downstream of them."""
        self._add_gathering_edges()
        self.loops: list[Loop] = []
        """Outer loops come before the loops inside them."""
        self.loops_around: dict[str, list[Loop]] = {}
        self._place_loops()
        self.waits: dict[str, list[WriterWait]] = {}
        """For each reader of a variable, the writers that it comes after for no other reason."""

    def step_named(self, name: str) -> str | None:
        """The step that an id or an alias stands for."""
        if name in self.steps:
            return name
        return self.writers[name][0] if name in self.writers and name not in self.variables else None

    def makers(self, name: str) -> list[str]:
        """The steps that can give the name its value. An input that none saves has none."""
        return [name] if name in self.steps else self.writers.get(name, [])

    @cached_property
    def result_references(self) -> list[Reference]:
        return list(self.names.references(self.plan.result))

    @cached_property
    def all_reads(self) -> frozenset[str]:
        """The names that any step, or the result, refers to."""
        return frozenset(each.name for each in self.result_references).union(*self.reads.values())

    def names_at(self, step: Step, *, in_args: bool = True) -> Names:
        """What the step may refer to. `#item` is known in its `args` alone."""
        extra = (ITEM,) * bool(in_args and step.for_each) + (ERROR,) * (step.id in self.handlers)
        if extra not in self._names_with:
            self._names_with[extra] = Names([*self.names.all, *extra])
        return self._names_with[extra]

    def route_targets(self, step: Step) -> tuple[str, ...]:
        forward = [target for rule in step.rules if rule.repeat is None for target in rule.to]
        return _unique(target for target in [*forward, *step.on_error] if target in self.steps)

    def is_solver(self, step: Step) -> bool:
        spec = self.catalog.find(step.tool)
        return spec is not None and spec.is_built_in("solve")

    def joins_any(self, step: Step) -> bool:
        return step.join == "any" or step.id in self.gatherers

    def needed_variables(self, step_id: str) -> tuple[str, ...]:
        """The variables that the step waits for and that may get no value. Each counts as one of its needs."""
        return _unique(wait.name for wait in self.waits.get(step_id, ()) if wait.name not in self.plan.inputs)

    def needed_starts(self, step_id: str) -> tuple[str, ...]:
        """The heads of the loops whose laps it reads with `@all`. Each is a need that is met unless it is skipped."""
        around = self.loops_around
        return _unique(around[each][0].head if around[each] else each for each in self.collects[step_id])

    def loop_carrying(self, source: str, reader: str) -> Loop | None:
        """The innermost loop around both, if the source is the reader or comes after it."""
        loop = next((loop for loop in reversed(self.loops_around[reader]) if source in loop.body), None)
        return loop if loop and (source == reader or self.precedes(reader, source)) else None

    def is_fed_back(self, variable: str, reader: str) -> bool:
        """Whether a loop brings the reader a value of the variable, which may then have none in the first lap."""
        return bool(self.loops_around[reader]) and any(
            self.loop_carrying(each, reader) for each in self.writers[variable]
        )

    def is_last(self, step_id: str) -> bool:
        """Whether no edge but an `on_error` leads on from the step."""
        step = self.steps[step_id]
        handlers = set(step.on_error).difference(*(rule.to for rule in step.rules))
        return handlers.issuperset(self.graph.successors(step_id))

    def may_end(self, step: Step) -> bool:
        """Whether a run can end on the step once it is done."""
        return self.is_last(step.id) or any(END in rule.to for rule in step.rules)

    @cached_property
    def order(self) -> "nx.DiGraph[Node]":
        """What waits for what: the graph, with every edge out of a loop going by way of that loop's end."""
        order: nx.DiGraph[Node] = nx.DiGraph()
        order.add_nodes_from(self.steps)
        for step_id, loops in self.loops_around.items():
            nx.add_path(order, [step_id, *reversed(loops)])
        order.add_edges_from((self.loop_left(source, target) or source, target) for source, target in self.graph.edges)
        return order

    def loop_left(self, source: str, target: str) -> Loop | None:
        """The outermost loop that an edge leaves."""
        return next((loop for loop in self.loops_around[source] if target not in loop.body), None)

    def precedes(self, earlier: Node, later: Node) -> bool:
        """Whether `later` is decided only after `earlier` has ended, within one lap of the loops that hold both."""
        return self._ancestry.precedes(earlier, later)

    def captions(self, step_id: str) -> dict[str, str]:
        """The steps that a solver reads if they are done, each with what its prompt says of it. Others read none."""
        if not self.is_solver(self.steps[step_id]):
            return {}
        return {step.id: step.description or step.name for step in self.plan.steps if self.precedes(step.id, step_id)}

    def readers_of(self, name: str) -> list[str]:
        """The steps that read an input. A solver with no task of its own reads `task` without naming it."""
        bare = [step.id for step in self.plan.steps if name == "task" and self.is_solver(step) and not _has_task(step)]
        return [*bare, *(step_id for step_id, names in self.reads.items() if name in names)]

    def gathered_by(self, step_id: str, done: Mapping[str, int]) -> list[tuple[str, int]]:
        """What a solver reads, when `done` holds the lap of each step that is done."""
        return [(each, done[each]) for each in self.captions(step_id) if each in done]

    @cached_property
    def _ancestry(self) -> "_Ancestry[Node]":
        return _Ancestry(self.order)

    def _names_read(self, step: Step) -> tuple[str, ...]:
        names = self.names_at(step, in_args=False)
        found = [
            *self.names_at(step).references(None if step.literal else self.catalog.fillable(step.tool, step.args)),
            *names.references(step.for_each),
            *(each for each in names.references(step_operands(step)) if each.key not in (step.id, step.save_as)),
        ]
        return _unique(each.key for each in found if each.known)

    def _add_gathering_edges(self) -> None:
        after = {solver: nx.descendants(self.graph, solver) | {solver} for solver in self.gatherers}
        for solver in sorted(self.gatherers):
            # Two solvers side by side do not gather each other, which would be a cycle.
            left_out = after[solver].union(*(steps for steps in after.values() if solver not in steps))
            gathered = [step_id for step_id in self.steps if step_id not in left_out]
            self.needs[solver] = _unique([*self.needs[solver], *gathered])
            self.graph.add_edges_from((source, solver) for source in gathered)

    def _add_waits(self, waits: list[WriterWait]) -> None:
        for wait in waits:
            self.waits.setdefault(wait.reader, []).append(wait)
            self.graph.add_edge(wait.writer, wait.reader)
        if waits:  # a wait can put steps on the way round a loop
            self._place_loops()

    def _place_loops(self) -> None:
        self.loops = self._find_loops()
        self.loops_around = {step_id: [] for step_id in self.steps}
        for loop in self.loops:
            for step_id in loop.body:
                self.loops_around[step_id].append(loop)
        for cached in ("order", "_ancestry"):
            vars(self).pop(cached, None)

    def _find_loops(self) -> list[Loop]:
        tails: dict[str, list[str]] = defaultdict(list)
        for step in self.plan.steps:
            for head in filter(self.steps.__contains__, step.heads):
                tails[head].append(step.id)
        if not tails:
            return []
        loops, ancestry = [], _Ancestry(self.graph)
        closing = {
            head: tuple(tail for tail in returning if tail == head or ancestry.precedes(head, tail))
            for head, returning in tails.items()
        }
        for head, reached in closing.items():
            body, unvisited = {head, *reached}, list(reached)
            while unvisited:
                member = unvisited.pop()
                # A loop that starts inside this one belongs to it whole, whichever of its steps leads on.
                around = [*self.graph.pred[member], *closing.get(member, ())]
                fresh = {each for each in around if each not in body and ancestry.precedes(head, each)}
                body |= fresh
                unvisited += fresh
            if reached:
                loops.append(Loop(head, reached, frozenset(body)))
        return sorted(loops, key=lambda loop: -len(loop.body))


class _Ancestry(Generic[N]):
    """A bit for each node, and the bits of the nodes before it. Nodes on a cycle come before themselves."""

    def __init__(self, graph: "nx.DiGraph[N]") -> None:
        self._bits = {node: 1 << index for index, node in enumerate(graph)}
        self._above: dict[N, int] = defaultdict(int)
        groups = nx.condensation(graph)
        for group in nx.topological_sort(groups):
            members = groups.nodes[group]["members"]
            mask = 0
            for member in members:
                for source in graph.predecessors(member):
                    mask |= self._bits[source] | self._above[source]
            self._above.update(dict.fromkeys(members, mask))

    def precedes(self, earlier: N, later: N) -> bool:
        return bool(self._above[later] & self._bits[earlier])

    def last_of(self, nodes: list[N]) -> list[N]:
        """Those that precede none of the others."""
        above = reduce(or_, map(self._above.__getitem__, nodes), 0)
        return [node for node in nodes if not above & self._bits[node]]


def without_implied_edges(graph: "nx.DiGraph[N]") -> "nx.DiGraph[N]":
    """As networkx's `transitive_reduction`, whose time grows with the square of a chain's length."""
    ancestry = _Ancestry(graph)
    reduced: nx.DiGraph[N] = nx.DiGraph()
    reduced.add_nodes_from(graph)
    reduced.add_edges_from((source, node) for node in graph for source in ancestry.last_of([*graph.pred[node]]))
    return reduced


def _has_task(solver: Step) -> bool:
    return bool(solver.args.get("task") if isinstance(solver.args, dict) else solver.args)


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
