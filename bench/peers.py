"""The same plans on other engines, each saving to SQLite after every step.

A plan here is a mapping from each step to the steps that it needs, in an order in which they can run.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypedDict
from uuid import uuid4

from burr.core import ApplicationBuilder, State, action
from burr.core.graph import GraphBuilder
from burr.core.persistence import SQLitePersister
from dbos import DBOS
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph

Needs = dict[str, list[str]]
Work = Callable[[str, list[Any]], Any]
"""Given a step and the outputs of those that it needs, gives its output."""
Once = Callable[[], Any]
"""Runs the plan, and gives the last step's output."""
Peer = Callable[[Needs, Work, Path], AbstractContextManager[Once]]
"""Builds the plan and opens its database, neither of which is timed."""


class Evidence(TypedDict):
    outputs: Annotated[dict[str, Any], lambda old, new: old | new]


def node_per_step(needs: Needs, work: Work, folder: Path) -> AbstractContextManager[Once]:
    def node(step: str) -> Callable[[Evidence], Evidence]:
        return lambda state: {"outputs": {step: work(step, [state["outputs"][need] for need in needs[step]])}}

    graph = StateGraph(Evidence)
    for step, before in needs.items():
        graph.add_node(step, node(step))
        graph.add_edge(before if len(before) > 1 else before[0] if before else START, step)
    return _compiled(graph, needs, folder)


def one_step_at_a_time(needs: Needs, work: Work, folder: Path) -> AbstractContextManager[Once]:
    """A worker node that loops, as in LangGraph's own ReWOO tutorial."""
    order = list(needs)

    def worker(state: Evidence) -> Evidence:
        step = order[len(state["outputs"])]
        return {"outputs": {step: work(step, [state["outputs"][need] for need in needs[step]])}}

    graph = StateGraph(Evidence).add_node("worker", worker).add_edge(START, "worker")
    graph.add_conditional_edges("worker", lambda state: END if len(state["outputs"]) == len(order) else "worker")
    return _compiled(graph, needs, folder)


@contextmanager
def _compiled(graph: StateGraph, needs: Needs, folder: Path) -> Iterator[Once]:
    def run() -> Any:
        config = {"configurable": {"thread_id": uuid4().hex}, "max_concurrency": len(needs) + 2}
        return compiled.invoke({"outputs": {}}, config, durability="sync")["outputs"][list(needs)[-1]]

    with closing(sqlite3.connect(folder / "peer.db", check_same_thread=False)) as connection:
        (saver := SqliteSaver(connection)).setup()
        compiled = graph.compile(saver)
        yield run


@contextmanager
def burr(needs: Needs, work: Work, folder: Path) -> Iterator[Once]:
    def step_action(step: str) -> Any:
        @action(reads=needs[step], writes=[step])
        def run(state: State) -> State:
            return state.update(**{step: work(step, [state[need] for need in needs[step]])})

        return run

    order, actions = list(needs), {step: step_action(step) for step in needs}
    graph = GraphBuilder().with_actions(**actions).with_transitions(*pairwise(order)).build()

    def run() -> Any:
        builder = ApplicationBuilder().with_graph(graph).with_entrypoint(order[0]).with_state_persister(persister)
        return builder.with_identifiers(app_id=uuid4().hex).build().run(halt_after=[order[-1]])[2][order[-1]]

    with SQLitePersister.from_values(str(folder / "peer.db"), connect_kwargs={"check_same_thread": False}) as persister:
        persister.initialize()
        yield run


@contextmanager
def dbos(needs: Needs, work: Work, folder: Path) -> Iterator[Once]:
    DBOS(config={"name": "peer", "system_database_url": f"sqlite:///{folder / 'peer.db'}", "log_level": "ERROR"})

    @DBOS.step()
    def step(name: str, given: list[Any]) -> Any:
        return work(name, given)

    @DBOS.workflow()
    def run() -> Any:
        outputs: dict[str, Any] = {}
        for name, before in needs.items():
            outputs[name] = step(name, [outputs[need] for need in before])
        return outputs[name]

    DBOS.launch()
    try:
        yield run
    finally:
        DBOS.destroy(destroy_registry=True)


PEERS: dict[str, Peer] = {
    "node per step": node_per_step,
    "one at a time": one_step_at_a_time,
    "Burr": burr,
    "DBOS": dbos,
}
