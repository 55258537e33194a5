"""The plans of a run, by where they ran. A report names a child as `outer/inner`, in all of its laps and items."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, product

from ...plan.model import Document, Step, written_steps
from ...plan.signature import Catalog
from ...plan.structure import Structure
from ...plan.values import Json
from ...run.model.events import EventJson
from ...run.model.paths import general_name
from ...run.model.records import Run


@dataclass
class PlacedPlan:
    """The run's own plan, or one that a parent ran."""

    prefix: str
    """What stands before each of its names: nothing, or the parent's name and a slash."""
    opening: Document
    """As it started, without the steps that were added."""
    document: Document
    structure: Structure
    calls: list[dict[str, Json]] = field(default_factory=list)
    """The arguments that it was run with."""

    @property
    def parent(self) -> str:
        return self.prefix[:-1]

    @property
    def defaults(self) -> dict[str, Json]:
        """Those that a call used."""
        inputs = self.structure.plan.inputs
        return {name: value for name, value in inputs.items() if any(name not in args for args in self.calls)}


class Outline:
    """A run's plans, read from its events, which also hold the children of attempts that were given up."""

    def __init__(self, run: Run, events: list[EventJson], catalog: Catalog) -> None:
        own = run.setup["plan"]
        self.root = PlacedPlan("", own, own, Structure.of(own, catalog), [run.setup["inputs"]])
        self.inner: dict[tuple[str, str], PlacedPlan] = {}
        """By the parent's name and the plan's id."""
        self.name_of = cache(general_name)
        self._rounds: dict[str, dict[int, dict[str, Json]]] = defaultdict(lambda: defaultdict(dict))
        """The added steps by their parent's name, their round and their own name."""
        for event in (event for event in events if event["type"] == "step" and event.get("added")):
            name, added = self.name_of(event["id"]), event["added"]
            self._rounds[name.rpartition("/")[0]][added["round"]][name] = added["step"]
        for path, plan_id, args in _parent_calls(events):
            if (key := (self.name_of(path), plan_id)) not in self.inner:
                opening, rounds = run.plans[plan_id]["plan"], self._rounds[key[0]].values()
                steps = {step["id"]: step for each in rounds for step in each.values()}
                document = opening | {"steps": [*(steps | written_steps(opening)).values()]}
                self.inner[key] = PlacedPlan(f"{key[0]}/", opening, document, Structure.of(document, catalog))
            self.inner[key].calls.append(args)
        self.plans = [self.root, *self.inner.values()]
        self.inputs: dict[str, list[Json]] = {}
        """Each input's values."""
        self.steps: dict[str, list[tuple[PlacedPlan, Step]]] = {}
        """A name has several steps if its parent ran several plans."""
        for plan in self.plans:
            for name, default in plan.structure.plan.inputs.items():
                self.inputs.setdefault(plan.prefix + name, []).extend(args.get(name, default) for args in plan.calls)
            for step in plan.structure.plan.steps:
                self.steps.setdefault(plan.prefix + step.id, []).append((plan, step))
        self.names = list(dict.fromkeys(self._names_in(self.root)))
        """Of inputs and steps, with those of a parent's plan after the parent."""

    @property
    def ids(self) -> set[str]:
        """All that any of the plans can refer to."""
        return {name for plan in self.plans for name in plan.structure.names.all}

    def added_after(self) -> Iterator[tuple[str, str]]:
        """Each added step with each of the next round. Whoever adds steps has read all that came before them."""
        for rounds in self._rounds.values():
            for earlier, later in pairwise(sorted(rounds)):
                yield from product(rounds[earlier], rounds[later])

    def _names_in(self, plan: PlacedPlan) -> Iterator[str]:
        yield from (plan.prefix + name for name in plan.structure.plan.inputs)
        for name in (plan.prefix + step_id for step_id in plan.structure.steps):
            yield name
            for inner in (each for each in self.inner.values() if each.parent == name):
                yield from self._names_in(inner)


def _parent_calls(events: list[EventJson]) -> Iterator[tuple[str, str, dict[str, Json]]]:
    """The path, the plan's id and the arguments of each call that had children."""
    latest: dict[tuple[str, int], Json] = {}
    for event in (event for event in events if event["type"] in ("step", "call")):
        key = event["id"], event["lap"]
        latest[key] = event.get("args", latest.get(key))
        for item, call in ({event["item"]: event} if event["type"] == "call" else event.get("calls", {})).items():
            if call.get("plan"):
                yield event["id"], call["plan"], latest[key][int(item)] if item else latest[key]
