"""A step's argument, filled in from a run's evidence as the step would get it. Nothing is called."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from typing_extensions import TypedDict

from ...plan.errors import InputError, StepError
from ...plan.keywords import ALL
from ...plan.model import ITEM, Step
from ...plan.references import ABSENT, Names, Sourced
from ...plan.shapes import Shapes, ValueShape, as_renamed
from ...plan.structure import Structure
from ...plan.values import Json, in_text
from ...runtime.arguments import items_of
from ...runtime.bindings import Bindings
from ..model.paths import general_name, segments
from ..model.records import Run, StepRecord
from .earlier import bindings_at, entered_at

NO_RUN = "There is no run to fill in from. Run the plan, or open one of its runs."
_SHOWN = 20_000


class FilledPiece(TypedDict):
    text: str
    reference: str | None
    """The reference that gave the text, as it is written."""
    missing: str | None
    """Why the reference gives nothing."""


class FilledArgument(TypedDict):
    name: str
    pieces: list[FilledPiece]


class ArgumentPreview(TypedDict):
    arguments: list[FilledArgument]
    """The one asked for. For code, which is not filled in, its variables."""
    notice: str | None
    places: int
    """How many laps and items the step had, and so how many ways there are to fill it in."""
    place: str
    """Which of them this is, in words."""


def preview_argument(structure: Structure, run: Run | None, name: str, argument: str, at: int) -> ArgumentPreview:
    """`name` is a step such as `outer/inner`, and `at` counts its laps and items from 0."""
    inner, step_id = structure.holding(name), name.rpartition("/")[2]
    if not (inner and (step := inner.steps.get(step_id)) and (tool := inner.catalog.find(step.tool))):
        raise InputError(f"The plan has no step {name} that calls a tool.")
    named = tool.name_arguments(step.args)
    shown = [argument] if tool.parameter(argument).filled else [each for each in named if each != argument]
    places, notice = _places(structure, run, name) if run else ([], NO_RUN)
    bindings, place = None, ""
    if places:
        around, item, place = places[min(max(at, 0), len(places) - 1)]
        bindings = around.plus(item)
    names = inner.names_at(step)
    arguments = [FilledArgument(name=key, pieces=list(_pieces(named.get(key), names, bindings))) for key in shown]
    return ArgumentPreview(arguments=arguments, notice=notice, places=len(places), place=place)


def _places(
    structure: Structure, run: Run, name: str
) -> tuple[list[tuple[Bindings, dict[str, Json], str]], str | None]:
    """For each call that the step made or would make: its names' values, its item, and where it stands."""
    group, _, step_id = name.rpartition("/")
    prefixes = dict.fromkeys(frame.prefix for frame, _ in run.walk()) if group else [""]
    places, notice = [], None
    ran = Structure.of(run.setup["plan"], structure.catalog)
    then, now = (Shapes(each).around(name) for each in (ran if ran.holding(name) else structure, structure))
    for prefix in (each for each in prefixes if general_name(each[:-1]) == group):
        inner, frame = entered_at(structure, run, prefix)
        step, outer = inner.steps[step_id], [_words(each.id, each.lap, each.item) for each in segments(prefix)[:-1]]
        laps: list[StepRecord | None] = [each for each in frame.records.values() if each["id"] == step_id]
        for record in laps or [None]:
            bindings = bindings_at(inner, step, frame, record)
            bindings.values = {key: _renamed(key, each, then, now) for key, each in bindings.values.items()}
            try:
                items = _items(inner, step, bindings)
            except StepError as error:
                items, notice = {"": {}}, str(error)
            for index, item in items.items():
                words = [*outer, _words("", record["lap"] if record else None, index)]
                places.append((bindings, item, ", ".join(filter(None, words))))
    return places, notice if places else f"The run shown did not come to the steps of {group}."


def _renamed(key: str, value: Json, then: Shapes, now: Shapes) -> Json:
    """A field of a schema may have been renamed since the run, and the references with it."""
    if isinstance(value, Sourced):
        return replace(value, value=_renamed(key, value.value, then, now))
    shapes = (each.named(key.removesuffix(ALL), None) for each in (then, now))
    return as_renamed(value, *(ValueShape(item=each) if key.endswith(ALL) else each for each in shapes))


def _items(structure: Structure, step: Step, bindings: Bindings) -> dict[str, dict[str, Json]]:
    if not step.for_each:
        return {"": {}}
    names = structure.names_at(step, in_args=False)
    if not (items := items_of(step.for_each, names, bindings, joins_any=structure.joins_any(step))):
        raise StepError(f"{step.for_each} has no items in the run shown.")
    return {str(index): {ITEM: item} for index, item in enumerate(items)}


def _words(step_id: str, lap: int | None, item: str) -> str:
    said = ", ".join([f"lap {lap}"] * bool(lap and lap > 1) + ([f"item {item}"] if item else []))
    return f"{step_id} {said}".strip() if said else ""


def _pieces(value: Json, names: Names, bindings: Bindings | None) -> Iterator[FilledPiece]:
    """Text is filled in a reference at a time, so that one with no value hides nothing else."""
    if not isinstance(value, str):
        try:
            yield _piece(names.fill(value, (bindings or Bindings()).lookup))
        except StepError as error:
            yield FilledPiece(text="", reference=in_text(value), missing=str(error) if bindings else NO_RUN)
        return
    references = list(names.references(value))
    cuts = [*(each.start for each in references), len(value)]
    yield _piece(names.fill(value[: cuts[0]], Bindings().lookup))
    for reference, (start, end) in zip(references, pairwise(cuts), strict=True):
        written, chunk = value[start : reference.end], value[start:end]
        try:
            if bindings is None and reference.known:
                raise StepError(NO_RUN)
            lookup = (bindings or Bindings()).lookup
            (_, rest), (found,) = names.fill(chunk, lookup, lambda texts, values: [texts, values])
        except StepError as error:
            yield FilledPiece(text="", reference=written, missing=str(error))
            yield _piece(names.fill(value[reference.end : end], Bindings().lookup))
            continue
        is_absent = lookup(reference.key) is ABSENT
        yield _piece(found, written, f"{written} has no value yet, so it is left empty." if is_absent else None)
        yield _piece(rest)


def _piece(value: Json, reference: str | None = None, missing: str | None = None) -> FilledPiece:
    text = in_text(value)
    if reference and len(text) > _SHOWN:
        text = f"{text[:_SHOWN]}… ({len(text) - _SHOWN:,} more characters)"
    return FilledPiece(text=text, reference=reference, missing=missing)
