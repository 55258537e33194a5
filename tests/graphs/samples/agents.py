"""Graphs that call a model, at the address in OPENAI_BASE_URL."""

import re

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from typing_extensions import TypedDict

model = ChatOpenAI(model="test-model")


@tool
def google(query: str) -> str:
    """Search the web."""
    return {"2024 winner": "Sinner"}.get(query, f"San Candido, for {query}")


class ReWOO(TypedDict, total=False):
    task: str
    steps: list[tuple[str, str]]
    results: dict[str, str]
    result: str


def plan(state):
    return {"steps": re.findall(r"(#E\d) = Google\[(.*?)\]", model.invoke(f"Plan: {state['task']}").text)}


def work(state):
    results = state.get("results", {})
    name, query = state["steps"][len(results)]
    for known, value in results.items():
        query = query.replace(known, value)
    return {"results": {**results, name: google.invoke(query)}}


async def solve(state):
    return {"result": (await model.ainvoke(f"Solve with {state['results']}")).text}


def route(state):
    return "solve" if len(state["results"]) == len(state["steps"]) else "tool"


builder = StateGraph(ReWOO).add_node(plan).add_node("tool", work).add_node(solve)
builder.add_edge(START, "plan").add_edge("plan", "tool").add_conditional_edges("tool", route).add_edge("solve", END)
rewoo = builder.compile()

careful = create_agent(
    model, [google], middleware=[HumanInTheLoopMiddleware({"google": True})], checkpointer=InMemorySaver()
)
