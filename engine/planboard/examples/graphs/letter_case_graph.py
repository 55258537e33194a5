"""Letter case as a LangGraph graph. Nothing in this file knows of Planboard."""

from typing import Literal

from langgraph.graph import END, START, StateGraph
from typing_extensions import TypedDict


class LettersInput(TypedDict):
    original: str


class Letters(LettersInput, total=False):
    capitals: str
    small: str
    result: str


def sort_letters(state: Letters) -> dict[str, str]:
    """Sort the letters by case."""
    text = state["original"]
    return {"capitals": "".join(filter(str.isupper, text)), "small": "".join(filter(str.islower, text))}


def mostly_capitals(state: Letters) -> Literal["yes", "no"]:
    return "yes" if 2 * len(state["capitals"]) >= len(state["original"]) else "no"


def lower_case(state: Letters) -> dict[str, str]:
    """Give the text in lower case."""
    return {"result": state["original"].lower()}


def pick_larger(state: Letters) -> dict[str, str]:
    """Pick the larger group."""
    return {"result": max(state["small"], state["capitals"], key=len)}


builder = StateGraph(Letters, input_schema=LettersInput)
builder.add_node(sort_letters)
builder.add_node(lower_case)
builder.add_node(pick_larger)
builder.add_edge(START, "sort_letters")
builder.add_conditional_edges("sort_letters", mostly_capitals, {"yes": "pick_larger", "no": "lower_case"})
builder.add_edge("lower_case", END)
builder.add_edge("pick_larger", END)
graph = builder.compile()
