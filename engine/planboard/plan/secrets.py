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
        if ids := _ids_along(document, each.path, paths):
            step = "/".join(ids)
            problems.append(Problem("secret", each.refusal(step, skip=2 * len(ids)), step, each.path))
        else:
            problems.append(Problem("secret", each.refusal("The plan"), None, each.path))
    return problems


def _ids_along(holder: Document, path: KeyPath, secret: set[KeyPath], at: int = 0) -> list[str]:
    """The groups and the step that the path leads into, as far as their ids can be shown."""
    if path[at : at + 1] != ("steps",) or len(path) <= at + 2 or not isinstance(path[at + 2], str):
        return []
    step = holder["steps"][path[at + 1]]
    is_named = isinstance(step.get("id"), str) and (*path[: at + 2], "id") not in secret
    return [step["id"], *_ids_along(step, path, secret, at + 2)] if is_named else []
