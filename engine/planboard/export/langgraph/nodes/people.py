"""Approvals and questions, as LangGraph's interrupts."""

import re
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import Any, cast

from langchain_core.runnables import ensure_config
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, StateSnapshot, interrupt

from ....plan.model import Step
from ....plan.values import Json
from ....runtime.attempts import Wait
from ....runtime.calls import answer_refusal
from .calls import Ledger, Round
from .graph import CompiledPlan, PlanGraph


class _Addressing(CompiledPlan):
    """LangGraph keeps a reply that names no interrupt, and would give it to the step's next one too.

    One approval would then allow several calls. So each reply is addressed to the interrupt that waits for it.
    """

    def stream(self, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
        if _is_unaddressed(input):
            input = _addressed(input, self.get_state(ensure_config(config)))
        return super().stream(input, config, **options)

    async def astream(self, input: Any, config: Any = None, **options: Any) -> AsyncIterator[Any]:
        if _is_unaddressed(input):
            input = _addressed(input, await self.aget_state(ensure_config(config)))
        chunks: Any = super().astream(input, config, **options)
        async with aclosing(chunks):
            async for chunk in chunks:
                yield chunk


class WaitingGraph(PlanGraph):
    compiled_class = _Addressing


def _is_unaddressed(given: object) -> bool:
    if not isinstance(given, Command) or (reply := given.resume) is None:
        return False
    return not (isinstance(reply, dict) and all(re.fullmatch("[0-9a-f]{32}", str(key)) for key in reply))


def _addressed(command: Command[Any], state: StateSnapshot) -> Command[Any]:
    """If several wait, LangGraph refuses the reply. If none does, it is dropped."""
    waiting = [each for task in state.tasks if task.result is None for each in task.interrupts]
    return command if len(waiting) > 1 else replace(command, resume={each.id: command.resume for each in waiting})


def by_interrupt(step: Step, play: Round, ledger: Ledger) -> Ledger:
    """A node starts again when it is resumed. So each round is a step of a subgraph, and none is played twice."""
    rounds = StateGraph(Ledger)
    rounds.add_node("round", lambda state: play(state, partial(_reply, step)))
    rounds.add_edge(START, "round")
    rounds.add_conditional_edges("round", lambda state: END if "output" in state or "error" in state else "round")
    return cast(Ledger, rounds.compile().invoke(ledger, {"recursion_limit": sys.maxsize}))


def _reply(step: Step, item: str, wait: Wait) -> dict[str, Json]:
    if child := cast(Json, wait).get("child"):  # an agent waits for one of its calls
        owner = f"{step.id}.{item}" if item else step.id
        reply = _reply(Step(f"{owner}/{child['step']['id']}", child["step"]["tool"]), "", child["wait"])
        return {"answer": {"reply": reply, "children": child["children"]}}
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
