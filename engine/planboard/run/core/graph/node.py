"""One task of a node as a step. Its call is the node's function, and its route is what its routers choose."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ....plan.nodes import Way
from ....plan.references import Names
from ....plan.values import Json
from ....runtime.bindings import Bindings
from ....runtime.judging import Hit, Judge
from ....tools.graphs.brief import brief
from ....tools.graphs.messages import Activity, Arrived, Order, Reply, Routed
from ...model.events import GIVEN, Hold
from ...model.nodes import NodeRun
from ...model.pins import pin_for
from ...model.records import StepRecord
from ..scheduler import Decision
from ..step import Phase, StepExecution
from .node_call import NodeCall, NodePlace
from .sessions import Errand
from .ways import node_of


class NodeExecution(StepExecution):
    def __init__(self, place: NodePlace, decision: Decision, ended: Callable[[str], None]) -> None:
        super().__init__(place.frame, decision, lambda calls, item: NodeCall(place, calls), ended)
        self._place = place
        self.step = self._calls.step = replace(self.step, approve=self._node.get("approve", False))
        self.state: dict[str, Json] | None = None
        """Its whole input, once it has arrived in this process. Its record has that only while a person may edit it."""
        self._named: dict[str, Json] = {}
        """What a breakpoint's references stand for."""

    @property
    def _node(self) -> NodeRun:
        return node_of(self.record)

    def begin(self, arrival: Arrived | None, *, is_retry: bool = False) -> None:
        """Start the step as its task arrives, or with no arrival go on from what its record says."""
        record = self.record
        if arrival is None and record["status"] == "paused":
            self.phase = Phase.HELD
        elif arrival is None:
            self._call()
        else:
            self.state = self._named = state = arrival["state"]
            self._note(node=self._node | {"code": arrival["code"], "wiring": arrival["wiring"]})
            if "edited-args" not in record["marks"]:
                is_looked_at = self.step.approve or self._watched("before")
                self._note(args=state if is_looked_at else {key: brief(value) for key, value in state.items()})
            if is_retry:  # a pause would make LangGraph count its attempts anew
                self._call()
            elif not self._keep_from_fork():
                self._probe()

    def force(self, rule: int) -> None:
        super().force(rule)
        if self.record["produced"]:
            self._note(status="running", hold=None)
            self._judge(self.record["output"], then_hold=True)

    def stop(self, why: str) -> None:
        self._place.sessions.withdraw(self._node["task"])
        super().stop(why)

    def _keep_from_fork(self) -> bool:
        reuse, record = self._place.reuse, self.record
        if reuse is None:
            return False
        old = None if record["calls"] else reuse.same_task(record)
        is_kept = old is not None and reuse.keeps_call(record, old)
        # An output that is given in its place keeps the `goto` of its Command.
        if old and (update := node_of(old).get("update")) and (is_kept or pin_for(self._context.run, self.key)):
            self._note(node=self._node | {"update": update})
        if old and is_kept:
            reuse.copy_call(record, old)
            self._recorder.mark(self.key, "reused")
            if node_of(old)["wiring"] == self._node["wiring"]:
                self._keep_route(old)
                return True
        reuse.part_at(record)
        if old and is_kept:
            self._note(status="running")
            self._judge(old["output"])
        return is_kept

    def _keep_route(self, old: StepRecord) -> None:
        ways = self._place.ways
        taken = ways.taken(self.record, node_of(old)["ways"])
        self._note(
            node=node_of(old) | {"taken": taken}, rules=ways.verdicts(self.step.id, taken), rule=next(iter(taken), None)
        )
        if "forced" in old["marks"]:
            self._recorder.mark(self.key, "forced")
        self._end()

    def _judge(self, output: Json, *, then_hold: bool = False) -> None:
        record, node = self.record, self._node
        if not record["produced"] or record["output"] is not output:
            self._note(output=output, produced=True, ended=record["ended"] or time.time())
        self.phase = Phase.JUDGING
        shape = self._place.ways.shape(self.step.id)
        order, ways = Order(do="route", task=node["task"]), shape["ways"]
        if "edited-args" in record["marks"]:
            order["state"] = record["args"]
        watched = self._watched("after")
        order["tells_state"] = bool(watched)
        if "forced" in record["marks"] and record["rule"] is not None:
            order["force"] = ways[record["rule"]]
        if not GIVEN.isdisjoint(record["marks"]):
            order["output"] = output
            if "update" not in node and "force" not in order and (lack := self._choose_goto(order, ways)):
                self._fail(lack, then_hold)
                return
        on_routed, asks_routers = partial(self._on_routed, then_hold, watched), bool(shape["routers"])
        self._place.sessions.ask(
            Errand(order, on_routed, self._on_progress, node.get("update"), has_effects=asks_routers)
        )
        self._frame.changed()

    def _choose_goto(self, order: Order, ways: list[Way]) -> str | None:
        """An output that is given in place of a Command says nothing of where to go."""
        shape, gotos = self._place.ways.shape(self.step.id), [way for way in ways if way["by"] == "command"]
        is_open = shape["is_open"] and not shape["routers"]
        if len(gotos) == 1 and not is_open:
            order["force"] = gotos[0]
        elif gotos or is_open:
            return "It chooses the next node by a Command, and the given output holds none. Pause it and take a route."
        return None

    def _on_progress(self, note: Activity) -> None:
        """A router may ask a model, as a `judge` condition does."""
        if "exchange" in note:
            self._note(judging=[*self.record["judging"], note["exchange"]])
            self._recorder.charge(self.key, [note["exchange"]["usage"]])

    def _on_routed(self, then_hold: bool, watched: list[Json], reply: Reply) -> None:
        if reply["kind"] != "routed":
            self._fail(reply["error"] if reply["kind"] == "failed" else "Its router was interrupted.", then_hold)
            return
        self._note_route(reply)
        linger = self._shown_at + self._context.run.state["pace"] - time.monotonic()
        if not watched and linger <= 0:
            self._on_watched(then_hold, [])
            return
        self._named = reply["state"]
        judge = self._new_judge({self.step.id: self.record["output"]})

        async def work() -> list[Hit]:
            return list(filter(None, [await judge.stops_at(watched, self.record["output"])]))

        self._start_test(work, partial(self._on_watched, then_hold), judge.context, watched, linger)

    def _note_route(self, reply: Routed) -> None:
        ways = self._place.ways
        taken = ways.taken(self.record, reply["ways"])
        node = self._node | {
            "ways": reply["ways"],
            "taken": taken,
            "returned": reply["returned"],
            "changes": reply["changes"],
        }
        node["writes"] = self._context.saves.keep(reply["packed"])
        self._note(node=node, rules=ways.verdicts(self.step.id, taken), rule=next(iter(taken), None))

    def _on_watched(self, then_hold: bool, hits: list[Hit]) -> None:
        for hit in hits:
            self._note(untested=hit.untested)
        if hits or then_hold:
            self._hold("after")
        else:
            self._end()

    def _hold(self, hold: Hold) -> None:
        if self.state is not None and "edited-args" not in self.record["marks"] and self.record["args"] != self.state:
            self._note(args=self.state)
        super()._hold(hold)

    def _end(self) -> None:
        ways = self._place.ways.shape(self.step.id)["ways"]
        if self.record["error"] is not None:
            handlers = [at for at, way in enumerate(ways) if way["by"] == "error"]
            self._note(status="failed", rule=None, to=[to for at in handlers for to in ways[at]["to"]])
            if handlers:
                self._note(
                    node=self._node | {"taken": handlers}, rules=self._place.ways.verdicts(self.step.id, handlers)
                )
        else:
            self._note(status="done", to=list(dict.fromkeys(to for at in self._node["taken"] for to in ways[at]["to"])))
        self._ended(self.step.id)

    def _new_judge(self, more: dict[str, Json]) -> Judge:
        """A condition refers to the state's keys by name."""
        values = more | self._named
        judge = Judge(self._context.toolbox, self._frame.structure.catalog, Names(list(values)), Bindings(values))
        judge.context.run = self._context.run.id
        return judge
