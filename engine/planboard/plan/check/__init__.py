"""Everything that is wrong with a plan, found before it runs. docs/problems.md lists the codes."""

from collections.abc import Mapping

from ..flow import Flow
from ..groups import inner_names
from ..model import Document
from ..problems import Problem
from ..read import read_plan
from ..secrets import secret_problems
from ..shapes import Shapes
from ..signature import Catalog
from ..structure import Structure
from .calls import call_problems
from .chat import chat_problems
from .conditions import condition_problems
from .cycles import cycle_problems
from .earlier_laps import earlier_lap_problems
from .form import form_problems
from .groups import group_problems, is_own, placed, size_problems
from .keys import with_key_fix
from .loops import lap_problems, loop_problems
from .names import reference_problems
from .reach import reach_problems
from .routes import route_problems
from .subject import Subject
from .switches import switch_problems
from .unfinished import unfinished_problems
from .variables import variable_problems

__all__ = ["check", "examine"]

_EFFECTS = ("unknown-reference", "near-miss", "unknown-target", "for-each", "condition")
"""What a name on the other side of a group's edge would be taken for."""


def check(document: Document, catalog: Catalog) -> list[Problem]:
    """All the problems at once, errors first. A plan with no error among them can be run."""
    return examine(document, catalog)[1]


def examine(document: Document, catalog: Catalog) -> tuple[Structure, list[Problem]]:
    """The problems, and the structure in which they were looked for."""
    plan, unread = read_plan(document)
    structure = Structure(plan, catalog)
    if held := secret_problems(document, catalog.secrets_in(document)):
        return structure, held  # alone, because another problem's message might quote the secret
    problems = [*size_problems(structure)] or _problems(Subject(document, Shapes(structure)), unread, {})
    return structure, sorted(problems, key=lambda problem: problem.severity != "error")


def _problems(subject: Subject, unread: list[Problem], hidden: Mapping[str, str]) -> list[Problem]:
    """Of one plan and the groups in it. `hidden` has the names in other groups."""
    structure = subject.structure
    flow, hidden = Flow(structure), {**hidden, **inner_names(structure.plan)}
    problems = [
        *(with_key_fix(subject, problem) for problem in unread),
        *unfinished_problems(subject),
        *chat_problems(subject),
        *form_problems(subject),
        *call_problems(subject),
        *reference_problems(subject),
        *condition_problems(subject),
        *route_problems(subject),
        *loop_problems(subject, flow),
        *cycle_problems(subject, flow),
        *reach_problems(subject, flow),
        *switch_problems(subject, flow),
        *lap_problems(subject, flow),
        *earlier_lap_problems(subject, flow),
        *variable_problems(subject, flow),
    ]
    across = list(group_problems(subject, hidden))
    explained = {each.path for each in across if each.severity == "error"}
    problems = [*(each for each in problems if each.path not in explained or each.code not in _EFFECTS), *across]
    for group, document in structure.group_documents.items():
        inside = _problems(
            Subject(document, subject.shapes.inside(group)), [*filter(is_own, read_plan(document)[1])], hidden
        )
        problems += (placed(each, structure.steps[group]) for each in inside)
    return problems
