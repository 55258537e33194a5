"""Conditions that are written as expressions, such as `"#a.score > 5"`, where a bare value means `equals`."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ..conditions import expand
from ..edits.vocabulary import Vocabulary
from ..errors import InputError
from ..model import Rule, Step
from ..problems import Fix, KeyPath, Problem
from ..references import strings_in
from ..values import Json, as_text, quote
from .subject import Subject, error, path_of, set_at

_OPERATOR = re.compile(r"\s*(>=|<=|==|!=|[<>≤≥≠])\s*")
_JOINED = re.compile(r"\s(?:and|or|&&|\|\|)\s", re.IGNORECASE)


def expression_problems(subject: Subject, step: Step, path: KeyPath) -> Iterator[Problem]:
    """`path` is that of a rule's `when`, or of a route's key."""
    if path[2] != "route":
        return
    is_key = isinstance(subject.written(step, "route"), dict)
    text = path[-1] if is_key else subject.at(path)
    if not isinstance(text, str) or text.casefold() in ("true", "false"):
        return
    # A label or a choice may well read `> 5 years`, and is then among the step's arguments.
    if "python" in expand(text) or any(text in each for each in strings_in(step.args)):
        return
    words = Vocabulary(subject.structure, step)
    names, meant = subject.structure.names_at(step, in_args=False), _spelled(text, words)
    first = next((each for each in names.references(text) if each.known), None)
    if first and names.sole(text) and first.path and first.name in (step.id, step.save_as):
        meant = {"of": text, "equals": True}
    elif meant is None and not (first and first.start == 0 and _OPERATOR.search(text)):
        return
    advice = 'Write the test with keys such as "of" and "gt". To mean the text, write it after "equals".'
    message = f"A route of {step.id} has {quote(text)}, which reads as a test but is compared with the output. {advice}"
    if meant and list(meant) == ["equals"] and words.gives_truth:
        message = f"{step.id} gives true or false, which never equals {quote(text)}. Write {as_text(meant['equals'])}."
    yield error("expression", message, step, path, _fix(words, path, text, meant, is_key) if meant else None)


def _spelled(text: str, words: Vocabulary) -> Json:
    """The one test that the text spells, if it is more than the text itself."""
    from ..edits.idioms import is_only_a_test
    from ..edits.labels import parse_label

    with suppress(InputError):
        meant = parse_label(text, words, idioms=is_only_a_test(text))
        is_test = meant and meant != {"equals": text.strip()} and not text.lstrip().startswith(('"', "{"))
        # Text such as `<none>` or `==END==` is a marker, and has no space after its sign.
        return meant if is_test and not _JOINED.search(as_text(meant)) and not re.match(r"[=!]=?[^\s>]", text) else None
    return None


def _fix(words: Vocabulary, path: KeyPath, text: str, meant: Json, is_key: bool) -> Fix:
    step, label = words.step, "Make it a condition"
    if not is_key:
        return set_at(label, path, meant)
    keys = (rule.when and rule.when["equals"] for rule in step.rules)
    whens = [meant if key == text else None if key is None else _spelled(key, words) or {"equals": key} for key in keys]
    rules = [Rule(rule.to, when).written() for rule, when in zip(step.rules, whens, strict=True)]
    return set_at(label, path_of(step, "route"), rules)
