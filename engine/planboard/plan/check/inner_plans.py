"""Steps that name a plan which cannot run, or give it the wrong inputs."""

from collections.abc import Callable, Iterator

from ..errors import InputError
from ..model import Plan
from ..offered import listed, offers_tools, plan_named
from ..problems import Problem, did_you_mean
from ..structure import Structure
from ..values import quote
from .groups import placed
from .subject import path_of, warning


def inner_plan_problems(structure: Structure, open_plan: Callable[[str], Plan]) -> Iterator[Problem]:
    """They are warnings, since the other file may yet be mended. `open_plan` raises InputError."""
    for group, inner in structure.groups.items():
        yield from (placed(each, structure.steps[group]) for each in inner_plan_problems(inner, open_plan))
    for step in structure.plan.steps:
        spec = structure.catalog.find(step.tool)
        offered = listed(spec.name_arguments(step.args).get("tools")) if spec and offers_tools(spec) else ()
        for name in filter(None, map(plan_named, offered)):
            try:
                open_plan(name)
            except InputError as error:
                message = f"{step.id} will fail, as the plan {quote(name)} that it offers cannot run. {error}"
                yield warning("inner-plan", message, step, path_of(step, "args"))
        given = spec.name_arguments(step.args) if spec and spec.is_built_in("plan") else {}
        file = given.get("file")
        if not isinstance(file, str) or not file or any(structure.names_at(step).references(file)):
            continue
        try:
            reason = _misfit(open_plan(file), given.keys() - {"file"})
        except InputError as error:
            reason = str(error)
        if reason:
            yield warning("inner-plan", f"{step.id} will fail in {quote(file)}. {reason}", step, path_of(step, "args"))


def _misfit(inner: Plan, given: set[str]) -> str | None:
    if name := min(given - inner.inputs.keys(), default=None):
        return f"That plan has no input {quote(name)}.{did_you_mean(name, inner.inputs)}"
    missing = [name for name, default in inner.inputs.items() if default is None and name not in given]
    return f"That plan needs a value for {', '.join(map(quote, missing))}." if missing else None
