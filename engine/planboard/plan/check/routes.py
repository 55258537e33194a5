"""Targets that do not exist, and lists of rules that may leave a step with no way on."""

from collections.abc import Iterator

from ..model import END, Step
from ..problems import KeyPath, Problem
from ..read import FALLBACK, RULE_KEYS
from ..values import Json, as_text, quote
from .subject import Subject, error, path_of, set_at, warning


def route_problems(subject: Subject) -> Iterator[Problem]:
    for step in subject.steps:
        yield from _unknown(subject, step, step.depends_on, path_of(step, "depends_on"), "depends on")
        yield from _unknown(subject, step, step.error_targets, path_of(step, "on_error"), "routes its errors to")
        route = subject.written(step, "route")
        if isinstance(route, dict) and "to" in route and route.keys() <= set(RULE_KEYS):
            path = path_of(step, "route")
            message = f'The route of {step.id} maps the output "to" to a target. If it is a rule, put it in a list.'
            yield warning("rule-outside-list", message, step, path, set_at("Put it in a list", path, [route]))
        elif step.rules:
            yield from _rule_order(subject, step)
        for index, rule in enumerate(step.rules):
            yield from _unknown(subject, step, rule.to, subject.rule_path(step, index, "to"), "routes to")


def _unknown(subject: Subject, step: Step, ids: tuple[str, ...], path: KeyPath, verb: str) -> Iterator[Problem]:
    structure = subject.structure
    ends = () if path[2] == "depends_on" else (END,)
    unknown = [name for name in ids if name not in structure.steps and name not in ends]
    written = subject.at(path) if unknown else None
    places = dict(_places(written, path))
    for name in unknown:
        others = (each for each in (*structure.steps, *ends) if each != step.id)
        meant = structure.step_named(name.strip().removeprefix("#")) or subject.meant(name, others)
        advice = f'Did you mean "{meant}"?' if meant else f"Write a step's id{', or END' * bool(ends)}."
        place = places.get(name, path)
        fix = set_at(f'Change to "{meant}"', place, meant) if meant else None
        yield error("unknown-target", f"{step.id} {verb} {quote(name)}, which is no step. {advice}", step, place, fix)


def _places(written: Json, path: KeyPath) -> Iterator[tuple[str, KeyPath]]:
    """Where each id stands among some targets."""
    if isinstance(written, dict):
        yield from _places(written.get("to"), (*path, "to"))
    elif isinstance(written, list):
        for at, each in enumerate(written):
            yield from _places(each, (*path, at))
    else:
        yield as_text(written), path


def _rule_order(subject: Subject, step: Step) -> Iterator[Problem]:
    always = next((at for at, rule in enumerate(step.rules) if rule.when is None and not rule.repeat), None)
    if always is not None:
        if always < len(step.rules) - 1:
            message = (
                f"Rule {always + 1} of {step.id} always holds, so the rules after it are never tried. "
                'Give it a "when", or move it to the end.'
            )
            yield warning("unreachable-rule", message, step, subject.rule_path(step, always + 1))
        return
    if step.handles_failure:  # it takes what no rule holds for
        return
    path, route = path_of(step, "route"), subject.written(step, "route")
    mended = {**route, FALLBACK: END} if isinstance(route, dict) else [*route, {"to": END}]
    fix = set_at("Otherwise end here", path, mended) if _may_end_at(subject, step) else None
    if step.rules[-1].repeat:
        message = f"Nothing follows the repeat rule of {step.id}, so it fails once the repeats are used up."
        yield warning("repeat-last", f"{message} Add a rule after it.", step, path, fix)
    elif not (_covers_all_labels(subject, step) or _covers_all_but_repeats(step)):
        example = '"*": END' if isinstance(route, dict) else "{to: END}"
        example = example if fix else f"{example.replace(END, 'STEP')}, that leads on to the result"
        message = f"{step.id} fails if none of its rules holds. Add a fallback, such as {example}."
        yield warning("no-fallback", message, step, path, fix)


def _may_end_at(subject: Subject, step: Step) -> bool:
    """Whether the result can be filled in without the steps that this one leads to."""
    structure = subject.structure
    onward = structure.route_targets(step)

    def is_behind(other: str) -> bool:
        return any(other == each or structure.precedes(each, other) for each in onward)

    names = {each.name for each in structure.result_references} - structure.plan.inputs.keys()
    return not any(all(map(is_behind, structure.makers(name))) for name in names & structure.names.all)


def _covers_all_but_repeats(step: Step) -> bool:
    """A last rule that negates the `repeat` rules is a fallback that fails, on purpose, once they are used up."""
    repeating = [rule.when for rule in step.rules if rule.repeat]
    return bool(repeating) and step.rules[-1].when in ({"not": repeating[0]}, {"not": {"any": repeating}})


def _covers_all_labels(subject: Subject, step: Step) -> bool:
    """`classify` gives one of its labels, so a rule for each needs no fallback."""
    spec = subject.structure.catalog.find(step.tool)
    if spec is None or not spec.is_built_in("classify") or step.for_each:
        return False
    labels, route = spec.name_arguments(step.args).get("labels"), subject.written(step, "route")
    if not isinstance(labels, list | dict) or not isinstance(route, dict):
        return False
    return all(as_text(label) in route for label in labels)
