"""Whether the form and the defaults agree, and whether a file stands where only its text could be meant."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import PureWindowsPath

from ..errors import InputError
from ..form import CHOOSING_TYPES, InputField
from ..input_values import InputRule
from ..model import Step
from ..problems import Fix, Problem
from ..references import Names, Reference, strings_in
from ..sentences import listed
from ..values import Json, as_list, map_text, quote
from .subject import Subject, error, path_of, set_at, warning

_TAKE_TEXT = ("search", "wikipedia", "calculator")


def form_problems(subject: Subject) -> Iterator[Problem]:
    plan = subject.structure.plan
    for name, field in plan.form.items():
        if name in plan.inputs:
            misfits = list(_choice_problems(name, field))
            yield from misfits or _default_problems(name, plan.inputs[name], field)
    files = {name for name, field in plan.form.items() if field.takes_files} - subject.structure.variables
    for step in subject.steps if files else ():
        yield from _file_problems(subject, step, files)
    if reference := next(_in_text(plan.result, subject.structure.names, files), None) if files else None:
        yield warning("file-in-text", f"The result {_as_json(reference)}", None, ("result",))


def _choice_problems(name: str, field: InputField) -> Iterator[Problem]:
    path = ("form", name, "choices")
    if field.choices and field.type not in CHOOSING_TYPES:
        message = f'The input "{name}" has the type {field.type}, which takes no choices. Remove one of the two.'
        yield error("form", message, None, path, set_at("Remove the choices", path, None))
    elif field.choices and field.type != "list":
        rule = InputRule(name, None, InputField(field.type))
        if misfits := [each for each in field.choices if _refusal(rule, each)]:
            meant = [_meant(rule, each) for each in field.choices]
            fix = None if None in meant else set_at(f"Write {quote(meant)}", path, meant)
            message = f'The input "{name}" has the type {field.type}, and its choice {quote(misfits[0])} has not.'
            yield error("form", message, None, path, fix)


def _default_problems(name: str, default: Json, field: InputField) -> Iterator[Problem]:
    path, rule = ("inputs", name), InputRule(name, default, field)
    if default in (None, "") or not field.is_binding:
        return
    if field.takes_files:
        paths = as_list(default) if field.type == "files" else [default]
        if not all(isinstance(each, str) and _is_inside(each) for each in paths):
            message = f'The default of the file input "{name}" must be a path inside docs/, but is {quote(default)}.'
            yield error("form", f"{message} Put the file there, or write null to ask for one.", None, path)
    elif refusal := _refusal(rule, default):
        meant = _meant(rule, default)
        fix = _add_choices(name, default, field) if meant is None else set_at(f"Write {quote(meant)}", path, meant)
        yield error("form", refusal.replace("The input", "The default of", 1), None, path, fix)


def _add_choices(name: str, default: Json, field: InputField) -> Fix | None:
    choices = field.choices or []
    added = [each for each in (as_list(default) if field.type == "list" else [default]) if each not in choices]
    widened = InputRule(name, default, replace(field, choices=[*choices, *added]))
    if not choices or any(isinstance(each, dict | list) for each in added) or _refusal(widened, default):
        return None
    label = f"Add {listed(list(map(quote, added)))} to the choices"
    return set_at(label, ("form", name, "choices"), widened.field.choices)


def _is_inside(written: str) -> bool:
    path = PureWindowsPath(written.strip())
    return not (path.anchor or ".." in path.parts or "://" in written)


def _refusal(rule: InputRule, value: Json) -> str | None:
    try:
        rule.check(value)
    except InputError as refusal:
        return str(refusal)
    return None


def _meant(rule: InputRule, value: Json) -> Json:
    try:
        return rule.read(value)
    except InputError:
        return None


def _file_problems(subject: Subject, step: Step, files: set[str]) -> Iterator[Problem]:
    """A model reads a file in its prompt, so a `text` step may write a prompt for a later one."""
    structure = subject.structure
    spec, names = structure.catalog.find(step.tool), structure.names_at(step)
    if spec is None or step.group is not None or files.isdisjoint(structure.reads[step.id]):
        return
    args = structure.catalog.fillable(step.tool, step.args)
    if any(map(spec.is_built_in, _TAKE_TEXT)):
        found = next((each for each in names.references(args) if each.name in files and not each.path), None)
    else:
        found = next(_in_text(args, names, files), None)
    if found is None:
        return
    if spec.origin != "built-in" or spec.reaches in ("search", "network") or spec.name in _TAKE_TEXT:
        file = f"#{found.name}"
        message = f"{step.id} needs text where it has the file {file}. Read the file first, or write {file}.name."
        yield error("file-in-text", message, step, path_of(step, "args"), _read_first(subject, step, found.name))
    elif spec.name == "text" and not any(map(structure.readers_of, filter(None, (step.id, step.save_as)))):
        fix = _read_first(subject, step, found.name)
        yield warning("file-in-text", f"{step.id} {_as_json(found)}", step, path_of(step, "args"), fix)


def _in_text(value: Json, names: Names, files: set[str]) -> Iterator[Reference]:
    texts = [text for text in strings_in(value) if not names.sole(text.strip())]
    return (each for each in names.references(texts) if each.name in files and not each.path)


def _as_json(file: Reference) -> str:
    return (
        f"has the file #{file.name} inside a text, where it is written as JSON. "
        f"For its content use a read step, and for its name #{file.name}.name."
    )


def _read_first(subject: Subject, step: Step, name: str) -> Fix:
    structure = subject.structure
    names = structure.names_at(step)
    wanted = (f"{name}_text{number if number > 1 else ''}" for number in count(1))
    reader = next(each for each in wanted if each not in names.all)

    def reading(text: str) -> str:
        for each in reversed(list(names.references(text))):
            if each.name == name and not each.path:
                text = text[: each.start] + (f"#{{{reader}}}" if each.braced else f"#{reader}") + text[each.end :]
        return text

    label, steps = f"Read #{name} first", list(subject.document["steps"])
    steps[step.position] = steps[step.position] | {"args": map_text(step.args, reading)}
    steps.insert(step.position, {"id": reader, "tool": "read", "args": f"#{name}"})
    return set_at(label, ("steps",), steps)
