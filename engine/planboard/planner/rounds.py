"""Reading one round of a `planner` step: the steps that a model or a person wrote, or the model's answer."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from ..formats import planfile, rewoo
from ..formats.dialects import read_dialect
from ..formats.dialects.assemble import SOLVE, is_solver
from ..formats.dialects.rewoo import REWOO
from ..formats.dialects.written import CUT_OFF
from ..formats.opened import TASK, Opened
from ..plan.edits.draft import RawStep
from ..plan.edits.rewriting import Rewrite, in_arguments
from ..plan.model import Document
from ..plan.problems import Problem
from ..plan.references import Names
from ..plan.signature import Catalog
from ..plan.spelling import as_number
from ..plan.values import Json, as_list, as_text, map_text
from .review import examined, read_reply, to_mend, written_in

OWN_ID = re.compile(r"(?:turn|review)_\d+")
"""The ids of the planner's own children."""
REPEATED = "repeated-round"
_KEYS = (
    *("id", "name", "description", "output", "tool", "args", "for_each", "item_errors", "depends_on", "join"),
    *("retries", "timeout", "approve", "disabled"),
)
"""A condition could call a tool past its approval, and a route could repeat one. The next round decides instead."""
_ANSWER = re.compile(r"^[ \t#*_]*(?:(?:final )?answer|(?:最终)?答案|回答)[*_ ]*[:：](?:\*\*|__)?\s*", re.I | re.M)
_STEP_LINE = re.compile(r"^\W*(?:plan\b|[#＃]\w+ ?[=＝])", re.I | re.M)


@dataclass(frozen=True)
class Earlier:
    """What came before a round."""

    task: str
    number: int = 1
    """That of the round itself."""
    steps: Mapping[str, RawStep] = field(default_factory=dict)
    """The steps of all earlier rounds, by id."""
    outputs: Mapping[str, Json] = field(default_factory=dict)
    """Of those that are done."""
    names: Mapping[str, str] = field(default_factory=dict)
    """The id behind each name that the writer knows. A name that was used again stands for its latest step."""

    def document(self, steps: list[RawStep]) -> Document:
        """A round as a plan of its own, whose inputs are the task and the evidence so far."""
        return {"inputs": {TASK: self.task, **self.outputs}, "steps": steps}

    def as_drawn(self) -> "Earlier":
        """A person knows each step by the id on its card."""
        return replace(self, names={step_id: step_id for step_id in self.steps})


@dataclass(frozen=True)
class WrittenRound:
    steps: list[RawStep]
    """With ids that no earlier step has."""
    problems: list[Problem]
    """They must be mended before the steps can run."""


def answer_in(reply: str, offered: Catalog, earlier: Earlier) -> str | None:
    """The model's answer, or None if the reply is meant as a plan."""
    label = _ANSWER.search(reply := reply.strip())
    if label and not label.start():
        return reply[label.end() :] or None
    if not earlier.steps:
        return None
    opened = read_reply(reply, earlier.task, offered)
    calls = [step for step in _own_steps(opened, offered) if step.get("tool")] if opened else []
    if opened and opened.dialect != REWOO:  # an answer may well be JSON, or a numbered list
        calls = [step for step in calls if as_text(step["tool"]) in offered]
    if not calls:
        is_begun = opened and opened.dialect == REWOO and any(each.code == CUT_OFF for each in opened.problems)
        return None if is_begun else reply
    if not all(_is_quoted(step, earlier) for step in calls):
        return None
    if label:
        return reply[label.end() :]
    return None if _STEP_LINE.search(reply) and not all(map(_is_a_result, calls)) else reply


def read_round(reply: str, offered: Catalog, earlier: Earlier, *, cut_off: bool = False) -> WrittenRound:
    """The steps of a model's reply. Its problems name them as the model did."""
    opened = written_in(reply, earlier.task, offered, cut_off=cut_off)
    written, own = _placed(opened, offered, earlier), _own_steps(opened, offered)
    # One call again may be a poll. A whole plan again is a model's echo, and would repeat its effects.
    if len(own) > 1 and all(_is_quoted(step, earlier) for step in own):
        return replace(written, problems=[Problem(REPEATED, "It only repeats steps that are done.")])
    suffix = re.compile(rf"(?<=\w)_{earlier.number}\b") if any(map(earlier.steps.get, _stems(written))) else None
    problems = [replace(each, message=suffix.sub("", each.message)) if suffix else each for each in written.problems]
    return replace(written, problems=problems)


def read_reviewed(text: str, offered: Catalog, earlier: Earlier) -> WrittenRound:
    """The steps as a person has approved them, in ReWOO or as a plan file."""
    opened = read_dialect(text, offered) or planfile.read(text)
    steps = opened.document.get("steps")
    if not (isinstance(steps, list) and steps and all(isinstance(each, dict) for each in steps)):
        message = "It has no steps. Write each as #E1 = tool[input], or reject the round."
        return WrittenRound(
            [], to_mend(opened) if "steps:" in text and to_mend(opened) else [Problem("no-steps", message)]
        )
    return _placed(opened, offered, earlier.as_drawn())


def write_round(steps: list[RawStep], offered: Catalog) -> str:
    """The text that `read_reviewed` reads as these steps."""
    return rewoo.write({"steps": steps}, offered) or planfile.write({"steps": steps})


def name_of(step_id: str, number: int, earlier_ids: Collection[str]) -> str:
    """What the model called a step of that round."""
    stem = step_id.removesuffix(f"_{number}")
    return stem if stem in earlier_ids else step_id


def key_problems(steps: list[RawStep]) -> Iterator[Problem]:
    for at, step in enumerate(steps):
        for key in (each for each in step if each not in _KEYS):
            message = f'{step.get("id")} has "{key}", which a step of a round cannot have. Remove it.'
            yield Problem("round-key", message, as_text(step.get("id")), ("steps", at, key))


def _stems(written: WrittenRound) -> list[str]:
    return [as_text(step.get("id")).rpartition("_")[0] for step in written.steps]


def _own_steps(opened: Opened, offered: Catalog) -> list[RawStep]:
    """Without a last step that solves the task, which the next turn does."""
    steps = [step for step in opened.document["steps"] if isinstance(step, dict)]
    is_solved = steps and (steps[-1].get("tool") == SOLVE or is_solver(steps[-1], TASK, offered))
    return steps[:-1] if is_solved else steps


def _is_a_result(step: RawStep) -> bool:
    return step.get("tool") == "calculator" and as_number(step.get("args")) is not None


def _is_quoted(step: RawStep, earlier: Earlier) -> bool:
    """Whether it only repeats a step that is done, or states its result, as in `#E1 = 12`."""
    step_id = earlier.names.get(as_text(step.get("id")), "")
    if step_id in earlier.outputs and _is_a_result(step):
        return True
    return step_id in earlier.outputs and all(earlier.steps[step_id].get(k) == step.get(k) for k in ("tool", "args"))


def _placed(opened: Opened, offered: Catalog, earlier: Earlier) -> WrittenRound:
    """The steps among those of the earlier rounds, checked."""
    written = _own_steps(opened, offered)
    own = [as_text(step.get("id")) for step in written]
    ids = {name: _free_id(name, own, earlier) for name in own}
    turns = [f"{kind}_{number + 1}" for kind in ("turn", "review") for number in range(earlier.number)]
    before, after = Names([TASK, *earlier.names, *own]), Names([TASK, *earlier.steps, *ids.values(), *turns])
    # A name stands for the last step before this one that had it, or else for a later step.
    meant, steps = {**ids, **earlier.names}, []
    for name, step in zip(own, written, strict=True):
        rewrite = Rewrite(before, after, dict(meant))
        step = in_arguments(step, offered.find(as_text(step.get("tool"))), rewrite) | {"id": ids[name]}
        if "for_each" in step:
            step["for_each"] = map_text(step["for_each"], rewrite)
        needs = (meant.get(as_text(each), each) for each in as_list(step.pop("depends_on", None)))
        if needs_now := [each for each in needs if as_text(each) not in earlier.steps]:
            step["depends_on"] = needs_now
        steps.append(step)
        meant[name] = ids[name]
    found = [*opened.problems, *key_problems(steps), *_without_evidence(steps, after, offered, earlier)]
    if not steps and not found:
        found = [Problem("no-steps", "The plan has no steps. Each step must call a tool.")]
    # What is not there to be read still stands as an input, so that the check reads each `#` as the run will.
    document = earlier.document(steps)
    document["inputs"] = dict.fromkeys([*earlier.steps, *turns], "") | document["inputs"]
    checked = examined(Opened(document, found), offered, list(offered)) if steps else Opened(document, found)
    return WrittenRound(steps, to_mend(checked))


def _free_id(name: str, own: list[str], earlier: Earlier) -> str:
    free = name
    while free in earlier.steps or free == TASK or OWN_ID.fullmatch(free) or (free != name and free in own):
        free += f"_{earlier.number}" if not OWN_ID.fullmatch(f"{free}_1") else "_"
    return free


def _without_evidence(steps: list[RawStep], names: Names, offered: Catalog, earlier: Earlier) -> Iterator[Problem]:
    for step in steps:
        read = names.references([offered.fillable(as_text(step.get("tool")), step.get("args")), step.get("for_each")])
        for name in dict.fromkeys(each.name for each in read):
            if name in earlier.steps and name not in earlier.outputs:
                message = f"{step['id']} reads #{name}, which failed or did not run, and so has no result."
                yield Problem("no-evidence", message, step["id"])
