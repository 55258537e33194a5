"""Graphs that fan out. In the first, a node invokes its subgraph at once in the way that `how` names."""

import asyncio
import contextlib
import itertools
import operator
import time
from typing import Annotated

from langgraph.graph import START, StateGraph
from langgraph.types import Send, interrupt
from shapes import HERE, log
from typing_extensions import TypedDict


class State(TypedDict):
    how: str
    n: int


def work(state):
    log(f"work {state['n']}")
    time.sleep(state["n"] / 10)


def ask(state):
    return {"n": state["n"] * 100 + interrupt(state["n"])}


inner = StateGraph(State).add_sequence([work, ask]).add_edge(START, "work").compile()
starts = itertools.count()


async def after(seconds, n):
    await asyncio.sleep(seconds)
    return await inner.ainvoke({"n": n})


async def fan_out(state):
    is_odd = next(starts) % 2
    if state["how"] == "task group":
        async with asyncio.TaskGroup() as group:
            tasks = {n: group.create_task(after(is_odd * n / 20, n)) for n in (0, 1, 2)}
    else:
        order = {"in any order": (2, 0, 1), "with other inputs": (3, 0, 1)}[state["how"]] if is_odd else (0, 1, 2)
        tasks = {n: asyncio.create_task(inner.ainvoke({"n": n})) for n in order}
        await asyncio.gather(*tasks.values())
    return {"n": [tasks[n].result()["n"] for n in sorted(tasks)]}


def in_threads(state):
    return {"n": [each["n"] for each in inner.batch([{"n": n} for n in (0, 1, 2)])]}


def in_turn(state):
    """Each invocation takes the result of the one before, and a failure has a fallback."""
    n = 0
    for _ in range(2):
        try:
            n = inner.invoke({"n": n % 7 + 1})["n"]
        except Exception:
            log("fallback")
    return {"n": n}


graph, batched, guarded = (
    StateGraph(State).add_node("fan_out", each).add_edge(START, "fan_out") for each in (fan_out, in_threads, in_turn)
)


def look_up(state):
    log(f"look up {state['n']}")
    if state["n"] == 1 and not (HERE / "mended").exists():
        raise ValueError("No such person")


def pay(state):
    log(f"pay {state['n']}")
    return {"n": state["n"] * 10}


claim = StateGraph(State).add_sequence([look_up, pay]).add_edge(START, "look_up").compile()


def claims(state):
    paid = []
    for n in (1, 2, 3):
        with contextlib.suppress(ValueError):
            paid.append(claim.invoke({"n": n})["n"])
    return {"n": paid}


forgiving = StateGraph(State).add_node(claims).add_edge(START, "claims")


class Payments(TypedDict):
    all: list[int]
    paid: Annotated[list[int], operator.add]


class Payment(TypedDict):
    n: int
    paid: list[int]


def sending_to(name, node):
    graph = StateGraph(Payments).add_node(name, node)
    return graph.add_conditional_edges(START, lambda state: [Send(name, {"n": n}) for n in state["all"]], [name])


def pay_one(state):
    return {"paid": [state["n"] * 10]}


sent = sending_to("pay", pay_one)
sent_to_a_subgraph = sending_to("claim", StateGraph(Payment).add_node("pay", pay_one).add_edge(START, "pay").compile())
