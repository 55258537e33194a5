"""Approvals and questions, as LangGraph's interrupts."""

import sys
from functools import partial
from typing import cast

from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt

from ....plan.model import Step
from ....plan.values import Json
from ....runtime.attempts import Wait
from ....runtime.calls import answer_refusal
from .calls import Ledger, Round


def by_interrupt(step: Step, play: Round, ledger: Ledger) -> Ledger:
    """A node starts again when it is resumed. So each round is a step of a subgraph, and none is played twice."""
    rounds = StateGraph(Ledger)
    rounds.add_node("round", lambda state: play(state, partial(_reply, step)))
    rounds.add_edge(START, "round")
    rounds.add_conditional_edges("round", lambda state: END if "output" in state or "error" in state else "round")
    return cast(Ledger, rounds.compile().invoke(ledger, {"recursion_limit": sys.maxsize}))


def _reply(step: Step, item: str, wait: Wait) -> dict[str, Json]:
    request: dict[str, Json] = {"step": step.id, **({"item": int(item)} if item else {}), "kind": wait["kind"]}
    if wait["kind"] == "ask":
        request |= {"question": wait["question"], "choices": wait["choices"]}
        while refusal := answer_refusal(step.id, wait["choices"], answer := interrupt(request)):
            request = request | {"error": refusal}
        return {"answer": answer}
    request |= {"tool": step.tool, "args": wait["args"], **({"again": True} if wait["again"] else {})}
    while (approval := _as_approval(interrupt(request))) is None:
        request = request | {"error": 'Resume with true, false, or {"approve": true, "args": {...}}.'}
    return approval


def _as_approval(reply: Json) -> dict[str, Json] | None:
    """Only a real `True` approves: the text "no" is truthy too."""
    approval = reply if isinstance(reply, dict) else {"approve": reply}
    is_clear = isinstance(approval.get("approve"), bool) and isinstance(approval.get("args"), dict | None)
    return approval if is_clear else None
