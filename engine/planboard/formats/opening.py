"""Opening a plan in any dialect, from text or a file, with all of its problems."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..plan import limits
from ..plan.check import check, examine
from ..plan.check.passed import examine_once
from ..plan.errors import InputError
from ..plan.model import Document
from ..plan.problems import Problem, errors_in
from ..plan.signature import Catalog
from ..plan.structure import Structure
from . import dialects, planfile
from .encoding import WrongEncoding as WrongEncoding
from .encoding import as_unicode
from .foreign import foreign_problem, without_diagrams
from .opened import Opened
from .yaml.source import with_line_feeds

_TOO_LARGE = f"The file is over the limit of {limits.FILE_BYTES:,} bytes. Split it."


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of a file of a plan or of cases. Raises InputError."""
    if len(data) > limits.FILE_BYTES:
        raise InputError(_TOO_LARGE)
    return as_unicode(data, encoding)


def read_text(path: str | os.PathLike[str]) -> str:
    """A file's text, read no further than the limit. Raises InputError."""
    try:
        with Path(path).open("rb") as file:
            return decode(file.read(limits.FILE_BYTES + 1))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def open_text(text: str, catalog: Catalog, *, task: str | None = None, will_run: bool = False) -> Opened:
    """With `will_run`, the check of a plan file is kept for its runs."""
    if len(text) > limits.FILE_BYTES:
        return Opened({}, [Problem("limit", _TOO_LARGE, line=1)])
    plain = with_line_feeds(text)
    is_file = planfile.starts_with_a_key(plain)  # which then loads no dialect
    dialect = None if is_file else dialects.read_dialect(without_diagrams(plain), catalog, task=task)
    opened = dialect or planfile.read(text)
    if not opened.document:
        opened = dialects.read_sentences(plain, catalog, task=task) or opened
    opened = checked(opened, catalog, is_kept=will_run and not dialect)
    foreign = foreign_problem(plain) if errors_in(opened.problems) else None
    return Opened({}, [foreign]) if foreign else opened


def open_file(path: str | os.PathLike[str], catalog: Catalog) -> Opened:
    """Never raises: a file that cannot be read gives the problem `unreadable`."""
    try:
        return open_text(read_text(path), catalog)
    except InputError as error:
        return Opened({}, [Problem("unreadable", str(error), line=1)])


def lasting_document(opened: Opened, catalog: Catalog) -> Document:
    """The document to save. A step keeps each error that only its text or the planner showed, as `unfinished`."""
    lasting = {(problem.code, problem.step) for problem in check(opened.document, catalog)}
    reasons: dict[str, list[str]] = {}
    for problem in errors_in(opened.problems):
        if problem.step and (problem.code, problem.step) not in lasting:
            reasons.setdefault(problem.step, []).append(problem.message)
    if not reasons:
        return opened.document
    steps = [
        step | {"unfinished": " ".join(reasons[step["id"]])} if step.get("id") in reasons else step
        for step in opened.document["steps"]
    ]
    return {**opened.document, "steps": steps}


def checked(
    opened: Opened, catalog: Catalog, more: Callable[[Structure], list[Problem]] | None = None, *, is_kept: bool = False
) -> Opened:
    """The same with the check's problems added, after any `more` that the caller finds in its structure."""
    look = examine_once if is_kept else examine
    structure, found = look(opened.document, catalog) if opened.document or not opened.problems else (None, [])
    if more and structure:
        opened = replace(opened, problems=[*opened.problems, *more(structure)])
    # Where the reader has named the cause, the check would only name its effect.
    explained = {problem.path for problem in errors_in(opened.problems) if problem.path}
    return replace(opened, structure=structure).with_problems(
        problem for problem in found if problem.path not in explained
    )
