"""What a run is given, checked against its plan's form."""

from collections.abc import Callable, Iterable, Mapping

from ..plan.errors import InputError
from ..plan.form import InputField
from ..plan.input_values import InputRule
from ..plan.values import Json
from .given import with_defaults


def checked_inputs(
    declared: Mapping[str, Json],
    form: Mapping[str, InputField],
    given: Mapping[str, Json],
    suggest: Callable[[str, Iterable[str]], str] | None = None,
) -> dict[str, Json]:
    """As `with_defaults`, and each given value must fit its field. Every run's inputs pass through here."""
    inputs = with_defaults(declared, given, suggest)
    for name, field in form.items():
        if name in given and field.is_binding:
            InputRule(name, declared[name], field).check(inputs[name])
    return inputs


def as_passed(
    declared: Mapping[str, Json], form: Mapping[str, InputField], passed: Mapping[str, Json]
) -> dict[str, Json]:
    """What a step passes to an inner plan, which may be a model's words, as that plan's form reads it."""
    read = dict(passed)
    for name, field in form.items():
        if field.is_binding and passed.get(name) is not None:
            read[name] = InputRule(name, declared.get(name), field).read(passed[name])
        elif field.takes_files and declared.get(name):
            raise InputError(
                f'Pass a file to its input "{name}". A default in docs/ counts only in the plan that is run.'
            )
    return read
