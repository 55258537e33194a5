"""The YAML file of a plan's cases. Saving changes only the lines that differ, and never replaces a newer file."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ..formats.opening import read_text
from ..formats.yaml.errors import YamlError, line_at
from ..formats.yaml.source import usual_newline, with_line_feeds
from ..formats.yaml.tree import Node, load, parse
from ..formats.yaml.writing import rewritings
from ..plan import limits
from ..plan.errors import InputError, StorageError
from ..plan.problems import InvalidPlan, KeyPath, Problem
from ..plan.values import quote
from ..store.files import replacing
from ..store.locks import WorkspaceLock
from ..store.plans import PlanStore
from ..store.workspace import Workspace
from .model import CASE_KEYS, EXPECT_KEYS, Case, Written

_CUT_OFF = re.compile(r"[ \t]*+(#[^\s#]\S{0,40})")


class NewerCases(StorageError):
    """The file is no longer the one that a save was based on."""


def parse_cases(text: str) -> list[Written]:
    """Raises YamlError, with the line, unless the text is a list of mappings."""
    root = parse(text)
    if root.value is None:
        return []
    if not isinstance(root.value, list):
        raise YamlError('A file of cases is a list, in which each case starts with "- name:".', root.line)
    if len(root.value) > limits.CASES:
        raise YamlError(f"There are over {limits.CASES:,} cases. Split the file.", root.line, "limit")
    for node in root.children.values():
        if not isinstance(node.value, dict):
            raise YamlError(f"{quote(node.value)} is not a case. Write a mapping with name and inputs.", node.line)
    for path, node in root.walk():
        _refuse_cut_value(text, path, node)
    cases: list[Written] = load(text)
    return cases


def _refuse_cut_value(text: str, path: KeyPath, node: Node) -> None:
    """In `ticket: Order #12 is late`, the value is "Order"."""
    if node.style == "" and isinstance(node.value, str | None) and (cut := _CUT_OFF.match(text, node.end)):
        left = "empty" if node.value is None else f"only {quote(node.value)}"
        raise YamlError(
            f"YAML reads {cut[1]} as a comment, so {quote(path[-1])} is {left}. "
            "Put the value in quotes. If it is a comment, put a space after the #.",
            line_at(text, node.end),
        )


def refuse_malformed(cases: Sequence[Case], text: str = "") -> None:
    """Raise InvalidPlan with every problem of form, each on its line of the YAML text if there is one."""
    root, problems = parse(text), []
    for index, case in enumerate(cases):
        for each in case.problems:
            node = root.find((index, *each.path)) or root.find((index,))
            line = (node.key or node).line if node else None
            problems.append(Problem(each.code, f"Case {quote(case.name)}: {each.message}", line=line))
    if problems:
        raise InvalidPlan(problems)


def write_cases(cases: Sequence[Written], over: str = "") -> str:
    """The cases as YAML, with the comments and layout of the text that they replace. Raises InputError."""
    old, newline = with_line_feeds(over), usual_newline(over)
    parse(old)  # a file that cannot be read is not replaced
    wanted, refusal = json.dumps(cases, sort_keys=True), "One of them holds a value that YAML cannot."
    for text in rewritings(old, list(cases), _CaseStyle()):
        try:
            if json.dumps(parse_cases(text), sort_keys=True) == wanted:
                return over if text == old else text.replace("\n", newline)
        except YamlError as error:
            refusal = error.sentence
    raise InputError(f"The cases cannot be saved. {refusal}")


class _CaseStyle:
    def key_order(self, path: KeyPath) -> tuple[str, ...] | None:
        return CASE_KEYS if len(path) == 1 else EXPECT_KEYS if path[1:] == ("expect",) else None

    def spread(self, path: KeyPath) -> int:
        return int(len(path) <= 1)


@dataclass(frozen=True)
class Saved:
    """The file's text at one moment. It is empty if there is no file."""

    text: str

    @cached_property
    def cases(self) -> list[Written]:
        """Raises InputError if the text is no list of cases."""
        return parse_cases(self.text)


class CaseFile:
    """`plans/NAME.cases.yaml`. Safe to use from several threads and processes at once."""

    def __init__(self, workspace: Workspace, plan: str) -> None:
        self.path = PlanStore(workspace).cases_path(plan)
        self._lock = WorkspaceLock(workspace, "cases")

    def read(self) -> Saved:
        return Saved(read_text(self.path) if self.path.exists() else "")

    def save(self, cases: Sequence[Written], over: Saved) -> Saved:
        return self.save_text(write_cases(cases, over.text), over)

    def save_text(self, text: str, over: Saved) -> Saved:
        """Raises NewerCases unless the file still is `over`, and InputError if the text is no list of cases."""
        parse_cases(text)
        with self._lock.held(f"{self.path} cannot be written"), replacing(self.path, text.encode()):
            if self.read().text not in (over.text, text):
                raise NewerCases(f"{self.path.name} was changed elsewhere, so this change was not saved.")
        return Saved(text)

    def add(self, cases: Sequence[Written]) -> int:
        """Append those that the file does not hold yet, and say how many they are."""
        while True:
            saved = self.read()
            held = {json.dumps(case, sort_keys=True) for case in saved.cases}
            new = [case for case in cases if json.dumps(case, sort_keys=True) not in held]
            with suppress(NewerCases):
                self.save([*saved.cases, *new], saved)
                return len(new)
