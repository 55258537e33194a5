"""A frame grows in rounds. Only its last round is scheduled, so no round replays those before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...plan.groups import every_step
from ...plan.keywords import ALL
from ...plan.model import END, Step
from ...plan.read import read_plan
from ...plan.references import Names, strings_in
from ...plan.signature import Catalog
from ...plan.structure import Structure
from ...plan.values import Json
from ...plan.view import EdgeView, view_plan
from ..model.events import Added
from ..model.records import Frame, StepRecord
from .recorder import Recorder
from .sources.source import NewStep


@dataclass(frozen=True)
class Round:
    """Steps that are scheduled together: those that a frame starts with, or those that its source added at once."""

    structure: Structure
    number: int = 0
    laps: Mapping[str, int] = field(default_factory=dict)
    """The lap in which each added step starts."""
    earlier: Mapping[str, StepRecord] = field(default_factory=dict)
    """The steps of earlier rounds that stand in `structure`, since this round reads them. They have ended."""
    unread: Mapping[str, Json] = field(default_factory=dict)
    """The outputs of the other earlier steps. They stand as inputs, which a breakpoint's condition can still name."""

    def holds(self, record: StepRecord) -> bool:
        return not self.number or record["lap"] >= self.laps.get(record["id"], record["lap"] + 1)


def last_round(frame: Frame, opening: Structure) -> Round:
    number, added = _last_number(frame), []
    for record in reversed(frame.records.values()) if number else ():
        if each := record["added"]:
            if each["round"] < number:
                break
            added.append((each["step"], record["lap"]))
    return _round(frame, opening, number, added[::-1]) if number else Round(opening)


def add_round(recorder: Recorder, frame: Frame, opening: Structure, steps: Sequence[NewStep]) -> Round:
    """Each new step's record holds the step, so whatever copies, moves or replays records does so with the round."""
    added = [(each.step, _next_lap(frame, each.step["id"])) for each in steps]
    new = _round(frame, opening, _last_number(frame) + 1, added)
    view = view_plan(new.structure)
    cards = {card["id"]: card for card in view["cards"]}
    for each, (step, lap) in zip(steps, added, strict=True):
        step_id, card = step["id"], cards[step["id"]]
        edges = [edge for edge in view["edges"] if edge["target"] == step_id]
        drawn = {edge["source"] for edge in edges}
        sources = dict.fromkeys(source for source, _ in each.after if source not in drawn)
        is_read = step.get("literal")  # a model or a tool wrote the step from what those gave
        edges += [
            EdgeView(source=source, target=step_id, kind="data" if is_read else "depends", rule=None)
            for source in sources
        ]
        card["ports"] = [port for port in card["ports"] if not (port["id"] == "error" and port["ends"])]
        recorder.note_step(
            (frame.prefix + step_id, lap),
            added=Added(round=new.number, step=step, after=list(each.after), why=each.why, card=card, edges=edges),
            tool=card["tool"],
            why=each.why,
            causes=list(each.after),
        )
    return new


def _round(frame: Frame, opening: Structure, number: int, added: list[tuple[dict[str, Json], int]]) -> Round:
    plan = read_plan({"inputs": opening.plan.inputs, "steps": [step for step, _ in added]})[0]
    laps = {step["id"]: lap for step, lap in added}
    reads = any(step.depends_on or not step.literal for step in plan.steps)
    ended = {each["id"]: each for each in frame.records.values() if each["id"] not in laps} if reads else {}
    reads_all = any(_is_solver(step, opening.catalog) for _, step in every_step(plan))
    read = ended.keys() if reads_all else _named_in([step for step, _ in added], [*plan.inputs, *ended, *laps])
    written = [step for step in frame.plan["steps"] if step["id"] in ended] if ended else []
    known = read_plan({"steps": [step for step in written if step["id"] in read or "save_as" in step]})[0].by_id
    earlier = {step_id: each for step_id, each in ended.items() if step_id in known}
    others = {step_id: each for step_id, each in ended.items() if step_id not in known}
    steps = (*(_as_ended(known[step_id], opening.catalog) for step_id in earlier), *plan.steps)
    structure = Structure(replace(plan, inputs=dict.fromkeys(others) | plan.inputs, steps=steps), opening.catalog)
    unread = {step_id: each["output"] for step_id, each in others.items() if each["status"] == "done"}
    return Round(structure, number, laps, earlier, unread)


def _named_in(steps: list[dict[str, Json]], names: list[str]) -> set[str]:
    """What the steps refer to, and all their texts, any of which may be an id."""
    return {*(each.key.removesuffix(ALL) for each in Names(names).references(steps)), *strings_in(steps)}


def _is_solver(step: Step, catalog: Catalog) -> bool:
    spec = catalog.find(step.tool)
    return spec is not None and spec.is_built_in("solve")


def _as_ended(step: Step, catalog: Catalog) -> Step:
    """With no edges of its own. A solver would gather the new steps, so it stands there as the model that it asked."""
    tool = "llm" if _is_solver(step, catalog) else step.tool
    ended = Step(step.id, tool, name=step.name, description=step.description, save_as=step.save_as)
    return replace(ended, on_error=(END,)) if step.on_error else ended


def _last_number(frame: Frame) -> int:
    return next((each["round"] for record in reversed(frame.records.values()) if (each := record["added"])), 0)


def _next_lap(frame: Frame, step_id: str) -> int:
    lap = 1
    while (step_id, lap) in frame.records:
        lap += 1
    return lap
