"""Graphs of each shape. Every call of a node or router is logged in the folder that CALLS names."""

import asyncio
import json
import operator
import os
import pathlib
import threading
import time
from dataclasses import dataclass
from typing import Annotated, Literal

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, RetryPolicy, Send, interrupt
from pydantic import BaseModel
from typing_extensions import TypedDict

HERE = pathlib.Path(os.environ.get("CALLS", "/nonexistent"))


def log(name):
    if HERE.exists():
        with open(HERE / "calls.log", "a") as file:
            file.write(json.dumps([name, None]) + "\n")


class State(TypedDict, total=False):
    n: int
    trail: Annotated[list[str], operator.add]


def step(name, more=0):
    def node(state):
        log(name)
        return {"trail": [name], **({"n": state["n"] + more} if more else {})}

    return node


def chain(*nodes, state=State, **options):
    return StateGraph(state, **options).add_sequence(nodes).add_edge(START, nodes[0][0])


def until_three(state):
    log("router")
    return "add" if state["n"] < 3 else "finish up"


cycle = chain(("add", step("add", 1))).add_node("finish up", step("finish")).add_conditional_edges("add", until_three)


def choose(state) -> Command[Literal["big", "small"]]:
    log("choose")
    return Command(update={"trail": ["choose"]}, goto="big" if state["n"] > 5 else "small")


def big(state):
    return Command(update={"trail": ["big"]}, goto="small")


commands = chain(("choose", choose)).add_node(big).add_node("small", step("small"))


async def square(given):
    log(f"square {given['n']}")
    await asyncio.sleep(0.01 * (3 - given["n"]))
    return {"trail": [str(given["n"] ** 2)]}


def each(state):
    return [Send("square", {"n": n}) for n in range(state["n"])]


mapped = StateGraph(State).add_node(square).add_node("gather", step("gather"))
mapped.add_conditional_edges(START, each, ["square"]).add_edge("square", "gather")

inner = chain(("one", step("one", 1)), ("two", step("two", 10))).compile()


def wrapper(state):
    try:
        return {"n": inner.invoke(inner.invoke({"n": state["n"]}))["n"]}
    except Exception:
        return {"n": -1}


nested = chain(("first", step("first")), ("sub", inner), ("wrapper", wrapper), ("last", step("last")))


def count_down(state):
    return recursive.invoke({"n": state["n"] - 1}) if state["n"] else {"n": 0}


recursive = chain(("count_down", count_down)).compile()

leaving = chain(("leave", lambda state: Command(graph=Command.PARENT, goto="far", update={"n": 7}))).compile()
handing_over = chain(("sub", leaving)).add_node("far", step("far"))

joined = chain(("a", step("a")), ("b", step("b"))).add_node("c", step("c")).add_node("both", step("both"))
joined.add_edge(START, "c").add_edge(["b", "c"], "both")


def ask(state):
    log("ask")
    name, sure = interrupt("Who are you?"), interrupt({"question": "Sure?"})
    return {"trail": [name, repr(sure)]}


class Untouchable(InMemorySaver):
    def put(self, *args, **kwargs):
        raise AssertionError("The user's checkpointer was written to")

    put_writes = put


asking = chain(("first", step("first")), ("ask", ask), ("last", step("last"))).compile(checkpointer=Untouchable())
asking_inside = chain(("sub", asking))
asking_each = StateGraph(State).add_node("ask", lambda given: {"trail": [interrupt(f"Item {given['n']}?")]})
asking_each.add_conditional_edges(START, lambda state: [Send("ask", {"n": n}) for n in range(2)])
stopping = chain(("draft", step("draft")), ("send", step("send", 1))).compile(interrupt_before=["send"])


def held(state):
    log("held")
    while not (HERE / "go").exists():
        time.sleep(0.01)
    return {"trail": ["held"]}


slow = chain(("first", step("first")), ("held", held), ("last", step("last")))


def fragile(state):
    log("fragile")
    if not (HERE / "mended").exists():
        raise ValueError("not yet")
    return {"trail": ["fragile"]}


failing = chain(("first", step("first")), ("fragile", fragile))


def flaky(state, runtime: Runtime):
    if runtime.execution_info.node_attempt < 3:
        raise ConnectionError("again")
    return {"n": 3}


retrying = StateGraph(State).add_node(flaky, retry_policy=RetryPolicy(initial_interval=0.01, jitter=False))
retrying.add_edge(START, "flaky")
handling = StateGraph(State).add_node(fragile, error_handler=lambda state: {"n": -1}).add_edge(START, "fragile")


def handle(state):
    log("handle")
    return Command(goto="last")


recovering = StateGraph(State).add_node(fragile, error_handler=handle).add_node("last", step("last"))
recovering.add_edge(START, "fragile").add_edge("fragile", "last")


class Point(BaseModel):
    x: int


class Odd:
    def __init__(self, size):
        self.size = size


def extend(left, right):
    left.extend(right)
    return left


class Rich(BaseModel):
    n: int
    label: str = "none"
    point: Point | None = None
    odd: object = None
    lock: object = None
    trail: Annotated[list[str], extend] = []


def make(state):
    return {"point": Point(x=state.n), "odd": Odd(2), "trail": ["make"]}


def use(state):
    return {"label": f"{state.point.x} {state.odd.size}", "odd": None, "trail": ["use"]}


rich = chain(("make", make), ("use", use), state=Rich)
locking = chain(
    ("make", lambda state: {"lock": threading.Lock()}),
    ("use", lambda state: {"label": str(state.lock.locked()), "lock": None}),
    state=Rich,
)


@dataclass
class Context:
    greeting: str = "hello"


def greet(state, runtime: Runtime[Context], config):
    return {"trail": [runtime.context.greeting, config["configurable"].get("user", "nobody")]}


in_context = chain(("greet", greet), context_schema=Context)
astray = chain(("a", step("a"))).add_conditional_edges("a", lambda state: "elsewhere", {"done": END})
leaking = chain(
    ("a", lambda state: {"trail": [os.environ["SHOP_API_KEY"]]}), ("b", lambda s: {"n": len(s["trail"][0])})
)


@task
def double(n):
    return n * 2


@entrypoint()
def functional(n: int):
    return double(n).result() + 1
