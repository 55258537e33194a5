"""The same plans on other engines, each saving to SQLite after every step.

A plan here is a mapping from each step to the steps that it needs, in an order in which they can run.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypedDict

from burr.core import ApplicationBuilder, State, action
from burr.core.persistence import SQLitePersister
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph

Needs = dict[str, list[str]]
Work = Callable[[str, list[Any]], Any]
"""Given a step and the outputs of those that it needs, gives its output."""
Peer = Callable[[Needs, Work, Path], Callable[[], Any]]
"""Builds the plan, and gives a function that runs it and returns the last step's output."""


class Evidence(TypedDict):
    outputs: Annotated[dict[str, Any], lambda old, new: old | new]


def node_per_step(needs: Needs, work: Work, folder: Path) -> Callable[[], Any]:
    def node(step: str) -> Callable[[Evidence], Evidence]:
        return lambda state: {"outputs": {step: work(step, [state["outputs"][need] for need in needs[step]])}}

    graph = StateGraph(Evidence)
    for step, before in needs.items():
        graph.add_node(step, node(step))
        graph.add_edge(before if len(before) > 1 else before[0] if before else START, step)
    return lambda: _invoke(graph, needs, folder)


def one_step_at_a_time(needs: Needs, work: Work, folder: Path) -> Callable[[], Any]:
    """A worker node that loops, as in LangGraph's own ReWOO tutorial."""
    order = list(needs)

    def worker(state: Evidence) -> Evidence:
        step = order[len(state["outputs"])]
        return {"outputs": {step: work(step, [state["outputs"][need] for need in needs[step]])}}

    graph = StateGraph(Evidence).add_node("worker", worker).add_edge(START, "worker")
    graph.add_conditional_edges("worker", lambda state: END if len(state["outputs"]) == len(order) else "worker")
    return lambda: _invoke(graph, needs, folder)


def _invoke(graph: StateGraph, needs: Needs, folder: Path) -> Any:
    config = {"configurable": {"thread_id": "1"}, "max_concurrency": len(needs) + 2}
    with closing(sqlite3.connect(folder / "peer.db", check_same_thread=False)) as connection:
        state = graph.compile(SqliteSaver(connection)).invoke({"outputs": {}}, config, durability="sync")
    return state["outputs"][list(needs)[-1]]


def burr(needs: Needs, work: Work, folder: Path) -> Callable[[], Any]:
    def step_action(step: str) -> Any:
        @action(reads=needs[step], writes=[step])
        def run(state: State) -> State:
            return state.update(**{step: work(step, [state[need] for need in needs[step]])})

        return run

    order, actions = list(needs), {step: step_action(step) for step in needs}

    def run() -> Any:
        with SQLitePersister.from_values(
            str(folder / "peer.db"), connect_kwargs={"check_same_thread": False}
        ) as persister:
            persister.initialize()
            builder = ApplicationBuilder().with_actions(**actions).with_transitions(*pairwise(order))
            app = builder.with_entrypoint(order[0]).with_state_persister(persister).with_identifiers(app_id="1").build()
            return app.run(halt_after=[order[-1]])[2][order[-1]]

    return run


PEERS: dict[str, Peer] = {"node per step": node_per_step, "one at a time": one_step_at_a_time, "Burr": burr}
