"""What an agent does next, given the children that it has had."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...plan.errors import StepError
from ...plan.keywords import END
from ...plan.offered import PLAN
from ...plan.signature import Catalog, ToolSpec
from ...plan.spelling import as_number
from ...plan.values import Json, as_text, in_text, quote
from ..context import CallContext, Rejection
from ..services.answers import Misfit, read_value
from ..services.prompts import conversation, form_for
from . import limits
from .conversation import TURN, Child, TurnRequest, answer_in, calls_in, read_call, request_for
from .offer import Offer

_TITLE_LENGTH = 60


@dataclass(frozen=True)
class Answer:
    value: Json


@dataclass(frozen=True)
class Move:
    """Steps to run side by side."""

    steps: list[dict[str, Json]]
    after: list[str]
    """The ids of the children that led to them."""
    why: str


class Agent:
    """Made from the arguments of an `agent` step. Each method may raise StepError."""

    def __init__(
        self, args: dict[str, Json], catalog: Catalog, plan_tool: Callable[[str], ToolSpec], rejections: list[Rejection]
    ) -> None:
        task, system = in_text(args.get("task")), in_text(args.get("system"))
        if not task.strip():
            raise StepError("The task is empty.")
        self._offer = Offer(args, catalog, plan_tool)
        self._schema, self._most_turns = args.get("schema"), read_turns(args.get("max_turns"))
        self._model = {"model": args["model"]} if args.get("model") else {}
        if self._schema and not isinstance(self._schema, dict):
            raise StepError(f'"schema" is {quote(self._schema)}. Write a JSON Schema, as a mapping.')
        if self._schema:
            system = f"{system}\n\nCall tools as you need. Then give your answer. {form_for(self._schema)}".lstrip()
        self._opening = conversation(system, task, CallContext(rejections=rejections), args.get("history"))

    def request(self, children: Sequence[Child], args: dict[str, Json]) -> TurnRequest:
        """That of the turn with these `args`, which follows the children."""
        return request_for(self._opening, self._offer, children, in_text(args.get("misfit")))

    def next(self, children: Sequence[Child]) -> Answer | Move:
        turns = [at for at, child in enumerate(children) if child.is_turn]
        if not turns:
            return self._turn(1, [], "The model is given the task and the tools.")
        turn, calls, number = children[turns[-1]], children[turns[-1] + 1 :], len(turns)
        if calls:
            what = "the call" if len(calls) == 1 else f"the {len(calls)} calls"
            ids = [call.step["id"] for call in calls]
            return self._turn(number + 1, ids, f"The model is told what came of {what} of turn {number}.")
        if turn.error is not None:
            raise StepError(turn.error)
        if asked := calls_in(turn.output):
            self._require_turn(number, "it still called tools")  # calls whose results nobody reads are not made
            return self._calls(asked, turn.step["id"], number, children)
        answer = answer_in(turn.output)
        try:
            return Answer(read_value(self._schema, as_text(answer)) if self._schema else answer)
        except Misfit as misfit:
            self._require_turn(number, f"it answered {quote(answer)}, and {misfit}")
            why = f"The model is told that the answer of turn {number} is not what the schema asks for."
            return self._turn(number + 1, [turn.step["id"]], why, misfit=f"{misfit}.")

    def _require_turn(self, used: int, last: str) -> None:
        if used >= self._most_turns:
            turns = "1 turn" if used == 1 else f"{used} turns"
            raise StepError(f"The model had no answer after {turns}: in the last, {last}. Raise max_turns.")

    def _turn(self, number: int, after: list[str], why: str, **args: Json) -> Move:
        step = {"id": f"turn_{number}", "name": f"Turn {number}", "tool": TURN, "args": self._model | args}
        return Move([step | {"literal": True}], after, why)

    def _calls(self, asked: list[Json], turn_id: str, number: int, children: Sequence[Child]) -> Move:
        counts = Counter(child.step["id"].rpartition("_")[0] for child in children)
        steps = []
        for at, (name, args) in enumerate(map(read_call, asked)):
            tool = self._offer.find(name)
            stem = _stem(tool.name) if tool else "unknown"
            counts[stem] += 1
            if tool is None:
                known = ", ".join(each.called for each in self._offer)
                keys = {"tool": "", "args": {}, "refused": f"There is no tool {quote(name)}. The tools are {known}."}
            elif not isinstance(args, dict):
                keys = tool.step({}) | {"refused": f"Its arguments are no JSON object: {quote(args, 300)}"}
            else:
                keys = tool.step(args) | {"refused": " ".join(tool.spec.misfits(args))}
            if at >= limits.CALLS_IN_A_TURN:
                keys["refused"] = f"One turn can make at most {limits.CALLS_IN_A_TURN} calls."
            title = _title(tool.name, args) if tool else f"No such tool: {name[:_TITLE_LENGTH]}"
            step = {"id": f"{stem}_{counts[stem]}", "name": title, **keys, "on_error": END, "literal": True}
            steps.append({key: value for key, value in step.items() if key != "refused" or value})
        return Move(steps, [turn_id], f"The model asked for it in turn {number}.")


def read_turns(given: Json) -> int:
    if given in (None, ""):
        return limits.USUAL_TURNS
    if (number := as_number(given)) is None or not 1 <= number <= limits.TURNS or number != int(number):
        raise StepError(f'"max_turns" is {quote(given)}. Write a whole number from 1 to {limits.TURNS:,}.')
    return int(number)


def _stem(tool: str) -> str:
    """The start of its calls' ids."""
    stem = "".join(each if f"_{each}".isidentifier() else "_" for each in tool.removeprefix(PLAN))[:_TITLE_LENGTH]
    return stem if stem.isidentifier() and stem != "turn" else f"call_{stem}"


def _title(tool: str, args: Json) -> str:
    """Such as `Find order: A-1042`. A value is told whole or not at all, so that a report can find it to hide it."""
    words = re.sub(r"[\W_]+", " ", tool.removeprefix(PLAN)).strip()
    values = (
        [as_text(each) for each in args.values() if isinstance(each, str | int | float)]
        if isinstance(args, dict)
        else []
    )
    told = next((each for each in values if each.strip() and len(each) <= _TITLE_LENGTH and "\n" not in each), "")
    return words[:1].upper() + words[1:] + (f": {told}" if told else "")
