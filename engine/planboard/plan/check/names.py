"""References that name nothing, other products' placeholders, and a `for_each` that is no reference."""

import re
from collections.abc import Collection, Iterator

from ..conditions import fillable
from ..edits.items import list_read_for_item
from ..edits.rewriting import HOLE
from ..model import ERROR, ITEM, Step
from ..placeholders import placeholders, with_references
from ..problems import Fix, KeyPath, Problem
from ..references import Names, Reference, has_sign, strings_in
from ..values import Json, quote
from .fields import field_problems
from .gaps import step_before_gap
from .subject import Subject, error, path_of, set_at, warning

_SPECIAL = re.compile(rf"(?<![#\w])#({ITEM}|{ERROR})(?![A-Za-z0-9_])")
_OTHER_SCRIPT = re.compile(r"(?<![#＃A-Za-z0-9])[#＃]([^\W\x00-\x7f]\w*+)(?![#＃])")
"""A topic, as in `#话题#`, is none."""
_NUMBER = re.compile(r"\d+|[一二三四五六七八九十]+")
_STRAY = re.compile(r"(?<![#A-Za-z0-9_&])#([A-Za-z_][A-Za-z0-9_]*[0-9])[A-Za-z]{1,2}(?![A-Za-z0-9_])")
_KNOWN_WHERE = {ITEM: "in the args or the steps of a step with for_each", ERROR: "in a step that an on_error leads to"}


def reference_problems(subject: Subject) -> Iterator[Problem]:
    structure = subject.structure
    for step in subject.steps:
        in_args, elsewhere = structure.names_at(step), structure.names_at(step, in_args=False)
        for path, text in texts_in_args(subject, step):
            yield from _unknown(subject, step, path, text, in_args)
            yield from _stray_letters(subject, step, path, text, in_args)
            yield from _special_words(step, path, text, in_args)
            yield from _placeholders(subject, step, path, text, in_args)
        for path, condition in subject.conditions(step):
            for text in strings_in(fillable(condition)):
                yield from _unknown(subject, step, path, text, elsewhere)
                yield from _stray_letters(subject, step, path, text, elsewhere)
        if step.for_each:
            yield from _for_each(subject, step, step.for_each, elsewhere)
        elif step.item_errors != "fail":
            path = path_of(step, "item_errors")
            message = f"{step.id} has no for_each, so its item_errors does nothing. For a failure, use on_error."
            yield warning("item-errors", message, step, path, set_at("Remove item_errors", path, None))
    for path, text in texts_of(structure.plan.result, ("result",)):
        yield from _unknown(subject, None, path, text, structure.names)
        yield from _stray_letters(subject, None, path, text, structure.names)
        yield from _placeholders(subject, None, path, text, structure.names)


def as_reference(subject: Subject, path: KeyPath, text: Json, names: Names) -> Fix | None:
    """Mends a reference that lacks its `#` or its braces, has white space around it, or is a placeholder."""
    if not isinstance(text, str):
        return None
    typed = _with_references(subject, text, names).strip().lstrip("#＃")
    for mended in (f"#{typed}", f"#{{{typed}}}"):
        if (reference := names.sole(mended)) and reference.known:
            return set_at(f"Change to {mended}", path, mended)
    return None


def placeholders_in_operand(subject: Subject, step: Step, path: KeyPath, operand: Json) -> Iterator[Problem]:
    names = subject.structure.names_at(step, in_args=False)
    for inner, text in texts_of(operand, path):
        yield from _placeholders(subject, step, inner, text, names)


def _placeholders(subject: Subject, step: Step | None, path: KeyPath, text: str, names: Names) -> Iterator[Problem]:
    """Only a warning, since a plan may be writing a template for another program."""
    if first := next(placeholders(text, *_steps_and_inputs(subject, names)), None):
        written, meant = text[first.start : first.end], first.reference("")
        message = (
            f"In {step.id if step else 'the result'}, {written} is another product's placeholder, and Planboard does "
            f"not fill it in. For the value, write {meant}."
        )
        # Outside a loop, a reference to the step itself or to one after it could never be filled in.
        sources = set(filter(None, (subject.structure.step_named(each.name) for each in placeholders(text, names.all))))
        own = {step.id} if step and path[2] != "args" else set()
        is_late = step and any(_is_too_late(subject, step, each) for each in sources - own)
        fix = None if is_late else set_at(f"Change to {meant}", path, _with_references(subject, text, names))
        yield warning("placeholder", message, step, path, fix)


def _with_references(subject: Subject, text: str, names: Names) -> str:
    return with_references(text, *_steps_and_inputs(subject, names))


def _steps_and_inputs(subject: Subject, names: Names) -> tuple[Collection[str], Collection[str]]:
    inputs = subject.structure.plan.inputs
    return names.all, {*inputs, ITEM} if ITEM in names.all else inputs


def texts_of(value: Json, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(value, str) and (has_sign(value) or "{" in value or "$" in value):
        yield path, value
    elif isinstance(value, list | dict):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_of(each, (*path, key))


def texts_in_args(subject: Subject, step: Step) -> Iterator[tuple[KeyPath, str]]:
    if step.group is not None:  # its steps are checked where they stand
        return
    spec = subject.structure.catalog.find(step.tool)
    unfilled = spec.unfilled if spec else ()
    for path, text in texts_of(step.args, path_of(step, "args")):
        if (path[3] if len(path) > 3 else 0) not in unfilled:
            yield path, text


def _unknown(subject: Subject, step: Step | None, path: KeyPath, text: str, names: Names) -> Iterator[Problem]:
    references = list(names.references(text))
    for reference in {text[each.start : each.end]: each for each in references if each.known and each.path}.values():
        yield from field_problems(subject, step, path, text, reference)
    unknown = {each.name: each for each in references if not each.known}
    for name, reference in unknown.items():
        if name.startswith(HOLE):
            message = f"{step.id if step else 'The result'} has a hole, #{{{name[:80]}}}, where a wire was removed."
            yield error("hole", f"{message} Draw a wire to fill it, or type over it.", step, path)
            continue
        meant = _by_spelling(subject, step, name, names)
        shown = f"#{{{name[:80]}}}" if reference.braced else f"#{name[:80]}"
        said = f"{step.id if step else 'The result'} refers to {shown}, which names nothing."
        escape = f"To keep it as text, write #{shown}."
        fix: Fix | None
        if meant:
            fix = _correction(f"Change to #{meant}", step, path, text, reference, meant)
            yield error("near-miss", f"{said} Did you mean #{meant}? {escape}", step, path, fix)
        else:
            before = step_before_gap(subject.structure, step) if subject.may_search() else None
            fix = _correction(f"Close the gap: read #{before}", step, path, text, reference, before) if before else None
            advice = "Name a step, an input or a save_as name."
            yield error("unknown-reference", f"{said} {advice} {escape}", step, path, fix)
    yield from _other_script_words(step, path, text, names)


def _stray_letters(subject: Subject, step: Step | None, path: KeyPath, text: str, names: Names) -> Iterator[Problem]:
    """Only a warning, since `#E2f` may as well be a colour or a tag."""
    strays = {each[0]: each for each in _STRAY.finditer(text) if each[1] in names.all}
    starts = {each.start for each in names.scan(text)} if strays else set()
    for word, stray in strays.items():
        source = subject.structure.step_named(stray[1])
        is_late = step and source and _is_too_late(subject, step, source)
        if stray.start() in starts or is_late:
            continue
        meant = f"#{stray[1]}"
        message = f"In {step.id if step else 'the result'}, {word} names nothing, so it is plain text."
        mended = text[: stray.end(1)] + text[stray.end() :]
        fix = set_at(f"Change to {meant}", path, mended) if not step or path[2] == "args" else None
        yield warning("near-miss", f"{message} Did you mean {meant}?", step, path, fix)


def _by_spelling(subject: Subject, step: Step | None, name: str, names: Names) -> str | None:
    """`step1` is no slip for `step3`, and a step cannot have meant one that comes after it."""
    meant = names.near_miss(name) or subject.meant(name, names.all)
    if not meant or (_NUMBER.search(name) and _NUMBER.findall(meant) != _NUMBER.findall(name)):
        return None
    source = subject.structure.step_named(meant)
    return None if step and source and source != step.id and _is_too_late(subject, step, source) else meant


def _is_too_late(subject: Subject, step: Step, source: str) -> bool:
    structure = subject.structure
    return (source == step.id or structure.precedes(step.id, source)) and not structure.loop_carrying(source, step.id)


def _other_script_words(step: Step | None, path: KeyPath, text: str, names: Names) -> Iterator[Problem]:
    """Text without spaces does not show where a name would end, so the word may as well be meant as text."""
    words = list(_OTHER_SCRIPT.finditer(text))
    if not words or all(map(str.isascii, names.all)):
        return
    starts = {each.start for each in names.scan(text)}
    for word in dict.fromkeys(each[1][:20] for each in words if each.start() not in starts):
        message = f"In {step.id if step else 'the result'}, #{word} names no step or input, so it is plain text."
        yield warning("plain-text", message, step, path)


def _correction(label: str, step: Step | None, path: KeyPath, text: str, reference: Reference, meant: str) -> Fix:
    if step:
        return Fix(label, {"op": "replace_reference", "step": step.id, "name": reference.name, "to": meant})
    return set_at(label, path, text[: reference.start] + text[reference.start :].replace(reference.name, meant, 1))


def _special_words(step: Step, path: KeyPath, text: str, names: Names) -> Iterator[Problem]:
    for word in dict.fromkeys(_SPECIAL.findall(text)):
        if word not in names.all and not names.near_miss(word):
            message = f"In {step.id}, #{word} is plain text. It is a reference only {_KNOWN_WHERE[word]}."
            yield warning("plain-text", message, step, path)


def _for_each(subject: Subject, step: Step, text: str, names: Names) -> Iterator[Problem]:
    path = path_of(step, "for_each")
    if names.sole(text):
        yield from _unknown(subject, step, path, text, names)
        if read := list_read_for_item(subject.structure, step):
            place = "args" if step.group is None else "steps"
            what = "the whole list" if read == "whole" else "the first one"
            message = f"{step.id} runs for each item of {text}, but reads {what} each time. Write #item in its {place}."
            fix = Fix("Read #item", {"op": "set_step", "step": step.id, "key": "for_each", "value": text})
            yield error("whole-list", message, step, path_of(step, place), fix)
    else:
        message = f'The for_each of {step.id} is {quote(text)}. Write one reference to a list, such as "#E1.items".'
        yield error("for-each", message, step, path, as_reference(subject, path, text, names))
