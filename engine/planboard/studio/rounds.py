"""What a planner or an agent plans: rounds that have yet to run, their review on the canvas, and Keep as plan."""

from collections.abc import Iterator
from contextlib import suppress

from typing_extensions import TypedDict

from ..formats import planfile
from ..plan.edits.draft import RawStep
from ..plan.errors import PlanboardError
from ..plan.rounds import REVIEW, TURN
from ..plan.structure import Structure
from ..plan.values import as_text
from ..plan.view import Card, EdgeView, view_plan
from ..planner.rounds import answer_in, read_reviewed, read_round
from ..planner.terms import Terms
from ..run.core.sources.agent import plan_tools
from ..run.core.sources.planner import earlier_than
from ..run.host import answers
from ..run.host.reviews import STEPS
from ..run.inspect.keeping import kept_plan
from ..run.model.paths import exact_name, general_name, split
from ..run.model.records import Frame, StepRecord
from .opening import open_address
from .state import Handler, Part, Studio


class Drafted(TypedDict):
    """The steps of a round that the model is writing, or that waits for review."""

    cards: list[Card]
    edges: list[EdgeView]


class RoundView(TypedDict):
    """The round that is open for editing."""

    number: int
    planner: str
    approvals: list[str]
    """The tools whose calls wait for a person, whatever is drawn."""


def _review_round(studio: Studio, wait: str) -> None:
    studio.open_round(wait)


def _leave_round(studio: Studio, approve: bool | None) -> None:
    """With None the round goes on waiting, and its edits are kept."""
    if (draft := studio.round) is None:
        return
    if approve is not None:
        reply = answers.REJECTION
        if approve:
            reply = answers.approval(draft.waiting, draft.corrections(studio.document, studio.problems))
        answers.send(studio.runner, [(draft.waiting, reply)], studio.person)
        draft.discard()
    studio.close()
    open_address(studio, draft.back)


def _round(studio: Studio) -> RoundView | None:
    if (draft := studio.round) is None:
        return None
    planner = general_name(draft.waiting.prefix.removesuffix("/"))
    return RoundView(number=draft.review.earlier.number, planner=planner, approvals=draft.review.terms.approvals)


def _keep_as_plan(studio: Studio, step: str, lap: int, item: str, is_new: bool) -> list[str]:
    """One edit of the open plan, unless `is_new` or the step cannot be edited here. Then a new plan is opened.

    It gives what the person should check.
    """
    notes: list[str] = []
    run, name = studio.shown_run, exact_name((step, lap)) + f".{item}" * bool(item)
    if studio.editor and not is_new and not split(step)[0]:
        editor = studio.editor
        document = kept_plan(run, name, studio.catalog, editor.runnable(), notes.append)
        editor.set_text(planfile.write(document, over=editor.plan_text))
        return notes
    document = kept_plan(run, name, studio.catalog, tell=notes.append)
    if document.get("name"):
        document = document | {"name": f"{as_text(document['name'])} (kept)"}
    studio.open_plan(studio.store.create(f"{studio.name or 'plan'} kept", planfile.write(document)).name)
    return notes


def _drafts(studio: Studio) -> dict[str, Drafted]:
    """By the prefix of each planner's children."""
    drafts = {}
    for frame, record, text in _unrun(studio):
        with suppress(PlanboardError):  # a tool or a plan on offer may have gone
            terms = Terms(frame.inputs, studio.catalog, plan_tools(studio.inner))
            if steps := _steps_in(terms.spelled(text), frame, record, terms):
                drafts[frame.prefix] = _drawn(steps, frame, record, terms)
    return drafts


def _unrun(studio: Studio) -> Iterator[tuple[Frame, StepRecord, str]]:
    if (run := studio.run) is None or run.status not in ("running", "waiting", "paused") or not _has_planner(studio):
        return
    streams = studio.runner.streams(run.id) if run.status == "running" else {}
    for frame, record in run.walk():
        if record["tool"] == TURN and (text := streams.get(frame.key(record)[0], {}).get("text")):
            yield from [(frame, record, text)] * (record["status"] == "running")
        elif record["tool"] == REVIEW and record["status"] == "waiting":
            yield frame, record, as_text(record["args"][STEPS])


def _has_planner(studio: Studio) -> bool:
    return any(each["name"] == "planner" for each in studio.shown_run.plans.values())


def _steps_in(text: str, frame: Frame, record: StepRecord, terms: Terms) -> list[RawStep]:
    earlier = earlier_than(frame, terms)
    if record["tool"] == REVIEW:
        return read_reviewed(text, terms.tools, earlier).steps
    if answer_in(text, terms.tools, earlier) is not None:
        return []
    return [step for step in read_round(text, terms.tools, earlier).steps if step.get("tool")]


def _drawn(steps: list[RawStep], frame: Frame, author: StepRecord, terms: Terms) -> Drafted:
    earlier = earlier_than(frame, terms)
    view = view_plan(Structure.of({"inputs": dict.fromkeys(["task", *earlier.steps]), "steps": steps}, terms.tools))
    own = {card["id"] for card in view["cards"]}
    following = {edge["target"] for edge in view["edges"] if edge["source"] in own}
    first = (card["id"] for card in view["cards"] if card["id"] not in following)
    from_author = [EdgeView(source=author["id"], target=each, kind="depends", rule=None) for each in first]
    return Drafted(cards=view["cards"], edges=[*view["edges"], *from_author])


def _drafts_key(studio: Studio) -> object:
    return [(frame.key(record), text) for frame, record, text in _unrun(studio)]


INTENTIONS: dict[str, Handler] = {
    "review_round": _review_round,
    "leave_round": _leave_round,
    "keep_as_plan": _keep_as_plan,
}
PARTS = {"round": Part(_round), "drafts": Part(_drafts, key=_drafts_key)}
