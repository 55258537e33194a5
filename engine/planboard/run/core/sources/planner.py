"""The children of a `planner` step: each turn of its model, a person's review of it, and the steps of each round."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ....plan.edits.draft import RawStep
from ....plan.errors import InputError, StepError
from ....plan.references import Names
from ....plan.rounds import REVIEW, TURN
from ....plan.values import Json, as_list, as_text, quote
from ....planner import conversation, prompt
from ....planner.planning import CORRECTIONS
from ....planner.rounds import (
    REPEATED,
    Earlier,
    WrittenRound,
    answer_in,
    name_of,
    read_reviewed,
    read_round,
    write_round,
)
from ....planner.terms import Terms
from ....tools.builtin.planner_turn import CUT_OFF
from ...model.events import InnerPlan
from ...model.paths import Key
from ...model.records import Frame, StepRecord, plan_id_of
from .agent import plan_tools
from .source import Ending, NewStep, Source, require_answers, tells_the_same

_PROBLEMS_SHOWN = 3


@dataclass
class _Round:
    turns: list[StepRecord]
    """The first, and each after its plan was sent back. They are the laps of one step."""
    review: StepRecord | None = None
    steps: list[StepRecord] = field(default_factory=list)


class PlannerRounds(Source):
    def open(self) -> tuple[str, InnerPlan]:
        opening = InnerPlan(name="planner", plan={"inputs": {"task": None}, "steps": []})
        return plan_id_of(opening), opening

    def next(self, frame: Frame, result: Callable[[], Json]) -> Ending | list[NewStep]:
        terms, rounds = self._terms, _rounds_in(frame)
        require_answers(frame)
        if not rounds:
            return [
                self._turn(1, [], f"It sees the task{' and the history' * bool(terms.history)}, and plans round 1.")
            ]
        last, earlier = rounds[-1], earlier_than(frame, terms)
        if last.steps:
            return [self._turn(len(rounds) + 1, _last_of(last.steps), _what_it_sees(rounds))]
        asked = last.review or last.turns[-1]
        if asked["error"] is not None:
            raise StepError(f"Round {len(rounds)} did not run. {asked['error']}" if last.review else asked["error"])
        if last.review:
            written = read_reviewed(terms.spelled(as_text(asked["output"])), terms.tools, earlier)
            if written.problems:
                raise StepError(f"Round {len(rounds)} cannot run as it was edited. {problems_of(written)}")
            return self._steps(written, asked, f"A person approved it in round {len(rounds)}.")
        return self._after_turn(asked, earlier)

    def given(self, frame: Frame, record: StepRecord) -> Json:
        try:
            return self._messages(frame, as_text(record["args"].get("task"))) if record["tool"] == TURN else None
        except StepError as error:  # a tool has gone while the run was at rest
            return error

    @staticmethod
    def continues(old: dict[str, Json], new: dict[str, Json]) -> bool:
        return tells_the_same(old, new, "rounds")

    @cached_property
    def _terms(self) -> Terms:
        parent = self.parent
        return Terms(parent.args, parent.structure.catalog, plan_tools(parent.context.plans))

    def _after_turn(self, turn: StepRecord, earlier: Earlier) -> Ending | list[NewStep]:
        terms, number, (reply, is_cut_off) = self._terms, earlier.number, _reply_of(turn)
        if (answer := answer_in(terms.spelled(reply), terms.tools, earlier)) is not None:
            if is_cut_off:
                raise StepError("The model's answer was cut off by its token limit. Raise the model's max_tokens.")
            return Ending(_value_of(answer, earlier))
        written = read_round(terms.spelled(reply), terms.tools, earlier, cut_off=is_cut_off)
        may_yet_answer = turn["lap"] <= CORRECTIONS and any(each.code == REPEATED for each in written.problems)
        if number > terms.rounds and not may_yet_answer:
            raise InputError(
                f"It is out of rounds: after {terms.rounds} the model wrote further steps, and no answer. "
                'Raise "rounds" and fork the run to go on from here.'
            )
        if written.problems and turn["lap"] > CORRECTIONS:
            raise StepError(f"In {turn['lap']} tries the model wrote no plan that can run. {problems_of(written)}")
        if written.problems:
            return [self._turn(number, [], f"Its plan was sent back. {problems_of(written)}")]
        if not terms.review:
            return self._steps(written, turn, f"The model planned it in round {number}.")
        review = {"id": f"review_{number}", "name": f"Review round {number}", "tool": REVIEW, "literal": True}
        review |= {"args": {"steps": write_round(written.steps, terms.tools)}, "approve": True}
        return [NewStep(review, [_key(turn)], "Each round waits for a person, who can edit it.")]

    def _turn(self, number: int, after: list[Key], why: str) -> NewStep:
        name, model = "Plan" if number == 1 else "Answer or plan on", self._terms.model
        step = {"id": f"turn_{number}", "name": name, "tool": TURN}
        return NewStep(step | {"args": {"task": "#task"} | ({"model": model} if model else {})}, after, why)

    def _steps(self, written: WrittenRound, author: StepRecord, why: str) -> list[NewStep]:
        steps = list(map(self._terms.to_run, written.steps))
        ids = [step["id"] for step in steps]
        return [NewStep(step, [] if _needs(step, ids) else [_key(author)], why) for step in steps]

    def _messages(self, frame: Frame, task: str) -> prompt.Messages:
        """`task` is the turn's own argument, which a person may have changed at a breakpoint."""
        terms, (*before, last) = self._terms, _rounds_in(frame)
        turned_down = "".join(
            f"\n\nAn earlier answer, {quote(each['output'], 500)}, was turned down: {each['reason']}"
            for each in self.parent.rejections
        )
        task, tools, told = task.strip() + turned_down, list(terms.tools), list(_findings(before, terms))
        reply, is_cut_off = _reply_of(last.turns[-2]) if len(last.turns) > 1 else ("", False)
        problems = []
        if len(last.turns) > 1:
            earlier = earlier_than(frame, terms)
            problems = read_round(terms.spelled(reply), terms.tools, earlier, cut_off=is_cut_off).problems
        has_repeated = any(each.code == REPEATED for each in problems)
        correction = prompt.correction(reply, problems, terms.task) if problems and not has_repeated else []
        if not told:
            return conversation.opening(task, tools, terms.history) + correction
        return conversation.later(task, tools, terms.history, told, has_repeated=has_repeated) + correction


def earlier_than(frame: Frame, terms: Terms) -> Earlier:
    """What came before the frame's last round."""
    rounds = _rounds_in(frame)
    steps: dict[str, RawStep] = {}
    names: dict[str, str] = {}
    for number, each in enumerate(rounds[:-1], 1):
        names |= {name_of(step["id"], number, steps): step["id"] for step in each.steps}
        steps |= {step["id"]: _written(step) for step in each.steps}
    outputs = {step["id"]: step["output"] for each in rounds[:-1] for step in each.steps if step["status"] == "done"}
    return Earlier(terms.task, len(rounds), steps, outputs, {step_id: step_id for step_id in steps} | names)


def problems_of(written: WrittenRound) -> str:
    return " ".join(each.message for each in written.problems[:_PROBLEMS_SHOWN])


def _rounds_in(frame: Frame) -> list[_Round]:
    rounds: list[_Round] = []
    for record in frame.records.values():
        if record["tool"] == TURN and record["lap"] == 1:
            rounds.append(_Round([record]))
        elif record["tool"] == TURN:
            rounds[-1].turns.append(record)
        elif record["tool"] == REVIEW:
            rounds[-1].review = record
        else:
            rounds[-1].steps.append(record)
    return rounds


def _reply_of(turn: StepRecord) -> tuple[str, bool]:
    """The text, and whether it was cut off."""
    output = turn["output"]
    is_cut_off = isinstance(output, dict) and output.keys() == {CUT_OFF}
    return as_text(output[CUT_OFF] if is_cut_off else output), is_cut_off


def _value_of(answer: str, earlier: Earlier) -> Json:
    """An answer that is one step's name is that step's result, unless it only repeats a text in the evidence."""
    step_id = earlier.names.get(answer.removesuffix(".")[1:], "") if answer.startswith("#") else ""
    is_repeated = step_id and any(answer in as_text(each) for each in earlier.outputs.values())
    return earlier.outputs[step_id] if step_id in earlier.outputs and not is_repeated else answer


def _findings(rounds: list[_Round], terms: Terms) -> Iterator[conversation.RoundFindings]:
    seen: set[str] = set()
    for number, each in enumerate(rounds, 1):
        was_edited = each.review is not None and each.review["output"] != _written(each.review)["args"]["steps"]
        steps = [_finding(step, name_of(step["id"], number, seen), terms) for step in each.steps]
        seen |= {step["id"] for step in each.steps}
        yield conversation.RoundFindings(steps, was_edited)


def _finding(step: StepRecord, name: str, terms: Terms) -> conversation.Finding:
    value = step["output"] if step["status"] == "done" else step["error"] or step["why"]
    args = step["args"] or _written(step).get("args") or {}
    if step["tool"] == "plan" and isinstance(args, dict):
        args = {key: each for key, each in args.items() if key != "file"}
    purpose = as_text(_written(step).get("description", ""))
    return conversation.Finding(name, purpose, terms.name_of(_written(step)), args, step["status"], value)


def _what_it_sees(rounds: list[_Round]) -> str:
    def listed(steps: list[StepRecord]) -> str:
        return ", ".join(each["id"] + f" ({each['status']})" * (each["status"] != "done") for each in steps)

    seen = "; ".join(f"{listed(each.steps)} from round {number}" for number, each in enumerate(rounds, 1))
    return f"It sees the task and the evidence of {seen}. It answers, or plans round {len(rounds) + 1}."


def _last_of(steps: list[StepRecord]) -> list[Key]:
    """Those that no other step of the round follows."""
    ids = [each["id"] for each in steps]
    followed = {name for each in steps for name in _needs(_written(each), ids)}
    return [_key(each) for each in steps if each["id"] not in followed]


def _needs(step: RawStep, ids: list[str]) -> set[str]:
    read = Names(ids).references([step.get("args"), step.get("for_each")])
    return {*(each.name for each in read if each.known), *as_list(step.get("depends_on"))}


def _written(record: StepRecord) -> RawStep:
    assert record["added"]
    return record["added"]["step"]


def _key(record: StepRecord) -> Key:
    return record["id"], record["lap"]
