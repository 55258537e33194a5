"""What is wrong inside a group, and between a group and the steps around it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

from .. import limits
from ..conditions import fillable
from ..groups import every_step, inner_names, result_steps
from ..model import AROUND, SOURCES, Step
from ..problems import Edit, Fix, KeyPath, Problem
from ..read import numbered_name
from ..references import Names, Reference
from ..structure import Structure
from ..values import Json, quote
from .names import texts_in_args, texts_of
from .subject import Subject, error, path_of, set_at, warning


def placed(problem: Problem, group: Step) -> Problem:
    """A problem of the group's own document, as one of the plan that holds the group."""
    message, fix = problem.message, problem.fix
    if problem.step is None or problem.code == "loop-without-result":
        for said, meant in (
            ("The plan", "The group"),
            ("The result", "The result of"),
            ("In the result", "In the result of"),
        ):
            if message.startswith(said):
                message = f"{meant} {group.id}{message.removeprefix(said)}"
    return replace(
        problem,
        message=message,
        step=f"{group.id}/{problem.step}" if problem.step else group.id,
        path=path_of(group, *problem.path),
        fix=fix and Fix(fix.label, _inside(group, fix.edit)),
    )


def is_own(problem: Problem) -> bool:
    """False for what the reader says of the keys that only a group's document has."""
    return problem.path not in ((AROUND,), (SOURCES,))


def size_problems(structure: Structure) -> Iterator[Problem]:
    names = [name for name, _ in every_step(structure.plan)] if structure.groups else []
    if len(names) > limits.STEPS:
        message = f"With those in its groups the plan has {len(names):,} steps, and the limit is {limits.STEPS:,}."
        yield Problem("limit", f"{message} Split it.", None, ("steps",))
    if deep := next((name for name in names if name.count("/") > limits.INNER_PLAN_DEPTH), None):
        step = structure.steps[deep.partition("/")[0]]
        message = f"Groups in {step.id} lie more than {limits.INNER_PLAN_DEPTH} deep, which is the limit. Ungroup one."
        yield error("limit", message, step, path_of(step))


def group_problems(subject: Subject, hidden: Mapping[str, str]) -> Iterator[Problem]:
    """`hidden` has the names in other groups, which this plan's steps cannot read."""
    structure = subject.structure
    for group, inner in structure.groups.items():
        yield from _shadows(structure.steps[group], inner)
        yield from _lost_saves(structure, structure.steps[group], inner)
    hidden = {name: group for name, group in hidden.items() if name not in structure.names.all}
    if hidden or structure.groups:
        yield from _references_inward(subject, hidden)
    for step in subject.steps:
        yield from _routes_across(subject, step, hidden)


def _shadows(group: Step, inner: Structure) -> Iterator[Problem]:
    around, read = inner.plan.around or {}, inner.all_reads
    for step in inner.plan.steps:
        for key, name in (("id", step.id), ("save_as", step.save_as)):
            is_hiding = name in around and name in read and name not in (*inner.plan.inputs, group.id, group.save_as)
            if name and is_hiding and (key == "id" or inner.writers.get(name, [""])[0] == step.id):
                free = numbered_name(name, {*inner.names.all, *inner_names(inner.plan)})
                # A step that reads its own name plainly meant the outer one, so that reference must stay as it is.
                is_self = name in inner.reads[step.id]
                fix = None if is_self else Fix(f"Rename it {free}", {"op": "rename", "name": name, "to": free})
                message = (
                    f'"{name}" is a name both inside {group.id} and around it. Inside, #{name} is the output of '
                    f"{group.id}/{step.id}, and the outer one cannot be read. Rename one of them."
                )
                yield placed(warning("shadowed", message, step, path_of(step, key), fix), group)


def _lost_saves(structure: Structure, group: Step, inner: Structure) -> Iterator[Problem]:
    for name, writers in inner.writers.items():
        if name == group.save_as or not (name in structure.plan.inputs or name in structure.variables):
            continue
        readers = [
            each
            for each in structure.readers_of(name)
            if (
                structure.precedes(group.id, each)
                or {*structure.loops_around[each]} & {*structure.loops_around[group.id]}
            )
            and not _starts_from(structure, each, name)
        ]
        readers += ["the result"] * any(each.name == name for each in structure.result_references)
        readers += ["the next turn"] * bool(structure.plan.chat and name in structure.plan.chat.keep)
        if readers:
            step = inner.steps[writers[-1]]
            message = (
                f"{step.id} saves {name} inside {group.id}, and {readers[0]} reads #{name} outside, where that save "
                f"is not seen. Let {group.id} give the value and save it, or save it inside under another name."
            )
            gives_it = {each.id for each in result_steps(inner)} <= {*writers} and result_steps(inner)
            fix = set_at(f"Let {group.id} save {name}", path_of(group, "save_as"), name)
            problem = placed(error("saved-in-group", message, step, path_of(step, "save_as")), group)
            yield replace(problem, fix=fix if gives_it and not (group.save_as or group.for_each) else None)


def _starts_from(structure: Structure, step_id: str, name: str) -> bool:
    """Whether the step is a group that reads an input only as the start of a variable of its own."""
    inner = structure.groups.get(step_id)
    return inner is not None and (
        name in inner.writers or any(_starts_from(inner, each, name) for each in inner.groups)
    )


def _references_inward(subject: Subject, hidden: Mapping[str, str]) -> Iterator[Problem]:
    """Without this, `#inner` would be plain text outside its group, and `#group/inner` the output and then text."""
    structure = subject.structure
    wider = cache(lambda: Names([*structure.names.all, *hidden]))
    for step, path, text in _texts(subject):
        for reference in wider().references(text):
            name, holder = reference.name, hidden.get(reference.name)
            group, _, child = (name if reference.braced else text[reference.start + 1 :]).partition("/")
            inner = structure.groups.get(group)
            found = inner and next(inner.names.scan(f"#{child}"), None)
            if inner and found and found.start == 0 and found.name in inner.steps:
                name, holder = found.name, group
                if not reference.braced:
                    reference = replace(reference, end=reference.start + len(group) + 1 + found.end, path=found.path)
            written = text[reference.start : reference.end]
            if holder:
                message = (
                    f"{step.id if step else 'The result'} refers to {written}, which is inside the group {holder}. "
                    f'Only its result leaves a group: put #{name} in the "result" of {holder}, and refer to the group.'
                )
                is_text = not step or path[2] == "args"
                fix = _read_group(structure, step, holder, name, (path, text, reference)) if is_text else None
                yield error("inside-group", message, step, path, fix)
                break


def _texts(subject: Subject) -> Iterator[tuple[Step | None, KeyPath, str]]:
    for step in subject.steps:
        yield from ((step, *each) for each in texts_in_args(subject, step))
        for path, condition in subject.conditions(step):
            yield from ((step, path, text) for _, text in texts_of(fillable(condition), ()))
        yield from ((step, *each) for each in texts_of(step.for_each, path_of(step, "for_each")))
    yield from ((None, *each) for each in texts_of(subject.structure.plan.result, ("result",)))


def _read_group(
    structure: Structure, reader: Step | None, holder: str, name: str, at: tuple[KeyPath, str, Reference]
) -> Fix | None:
    """Lets the reader take the value from the group's result, if that changes nothing for its other readers."""
    inner, (path, text, reference) = structure.groups.get(holder), at
    if inner is None or name not in (*inner.steps, *inner.writers):
        return None
    group, result, edits, part = structure.steps[holder], inner.plan.result, list[Edit](), ""
    if (reader and structure.precedes(reader.id, holder)) or (group.for_each and reference.path):
        return None
    if [each.id for each in result_steps(inner)] != inner.makers(name):
        value: Json = f"#{name}"
        if isinstance(result, dict) and result.get(name, value) == value and not group.for_each:
            value, part = result | {name: value}, f".{name}"
        elif _is_read(structure, group, besides=int(reference.name == holder)):
            return None
        edits.append(set_at("", path_of(group, "result"), value).edit)
    mended = text[: reference.start] + f"#{{{holder}{part}{reference.path}}}" + text[reference.end :]
    edits.append(set_at("", path, mended).edit)
    return Fix(f"Read it from #{holder}{part}", {"op": "several", "edits": edits})


def _is_read(structure: Structure, group: Step, besides: int) -> bool:
    """Whether anything but that many references uses the group's output."""
    steps = structure.plan.steps
    texts = [[step.args, step.for_each, step.accept, *(rule.when for rule in step.rules)] for step in steps]
    read = [
        each
        for each in structure.names.references([texts, structure.plan.result])
        if each.name in (group.id, group.save_as)
    ]
    is_judged = group.accept is not None or any(rule.when is not None for rule in group.rules)
    return is_judged or len(read) > besides


def _routes_across(subject: Subject, step: Step, hidden: Mapping[str, str]) -> Iterator[Problem]:
    structure, around = subject.structure, subject.structure.plan.around or {}
    ways = [(path_of(step, "depends_on"), step.depends_on), (path_of(step, "on_error"), step.on_error)]
    ways += [(subject.rule_path(step, index, "to"), rule.to) for index, rule in enumerate(step.rules)]
    for path, targets in ways:
        for name in (each for each in targets if each not in structure.steps):
            written = subject.written(step, "depends_on") if path[2] == "depends_on" else subject.at(path)
            if name not in (written if isinstance(written, list) else [written]):
                continue
            place = (*path, written.index(name)) if isinstance(written, list) else path
            holder = (name if "/" in name else hidden.get(name, "")).partition("/")[0]
            if around.get(name) == "step":
                message = (
                    f"{step.id} leads to {name}, which is outside its group. Routes end at the group's edge: "
                    f"lead to END here, and give the group a route to {name}."
                )
                yield error("leaves-group", message, step, place)
            elif holder in structure.groups:
                message = f"{step.id} names {quote(name)}, which is inside the group {holder}. Name the group instead."
                yield error("inside-group", message, step, place, set_at(f'Change to "{holder}"', place, holder))


def _inside(group: Step, edit: Edit) -> Edit:
    return {"op": "inside", "group": group.id, "edit": edit}
