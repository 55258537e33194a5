"""Cases go on naming the same steps and inputs when the plan renames them."""

from collections.abc import Collection, Mapping

from ..plan.edits.rewriting import Rewrite, in_conditions
from ..plan.references import Names
from ..plan.values import Json, as_text
from .model import CONDITIONS, STEP_LISTS, Written, part


def with_renames(case: Written, renames: Mapping[str, str], names: Collection[str]) -> Written:
    """`names` are all of the plan's, after the renames."""
    before = Names({*names, *renames} - {*renames.values()})
    rewrite = Rewrite(before, Names(names), renames)

    def renamed(step: Json) -> Json:
        if isinstance(step, list):
            return list(map(renamed, step))
        name, at, lap = as_text(step).partition("@")
        return renames[name] + at + lap if name in renames else step

    def expected(key: str, value: Json) -> Json:
        if key in CONDITIONS:
            return in_conditions({"accept": value}, rewrite)["accept"]
        return renamed(value) if key in STEP_LISTS else value

    changed = dict(case)
    for key in ("inputs", "pins", "failures", "answers"):
        if held := part(case, key):
            # A value that stands under the new name already is not overwritten.
            changed[key] = {name if renamed(name) in held else renamed(name): each for name, each in held.items()}
    if expect := part(case, "expect"):
        changed["expect"] = {key: expected(key, value) for key, value in expect.items()}
    return changed
