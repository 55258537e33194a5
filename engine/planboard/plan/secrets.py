"""Refusing a plan or an input that holds a key of the workspace, since removing the key would change it."""

from collections.abc import Iterable
from dataclasses import dataclass

from .model import Document
from .problems import KeyPath, Problem


@dataclass(frozen=True)
class HeldSecret:
    variable: str
    path: KeyPath
    """Where it stands. For one in a field's name, the path of the mapping."""

    def refusal(self, subject: str, skip: int = 0) -> str:
        """`subject` names the value, down to the first `skip` parts of the path."""
        place = f", in {'.'.join(map(str, self.path[skip:]))}" if self.path[skip:] else ""
        return (
            f"{subject} holds the secret of {self.variable}{place}. Take it out, because runs are stored and shared:"
            " a tool can read it from .env, and http sends a key that Settings ties to the host."
        )


def secret_problems(document: Document, held: Iterable[HeldSecret]) -> list[Problem]:
    problems, held = [], list(held)
    paths = {each.path for each in held}
    for each in held:
        step = None
        if each.path[:1] == ("steps",) and len(each.path) > 2 and (*each.path[:2], "id") not in paths:
            step = document["steps"][each.path[1]].get("id") if isinstance(each.path[2], str) else None
        if isinstance(step, str):
            problems.append(Problem("secret", each.refusal(step, skip=2), step, each.path))
        else:
            problems.append(Problem("secret", each.refusal("The plan"), None, each.path))
    return problems
