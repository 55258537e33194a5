"""What a run is given, checked against the inputs that its plan declares."""

import json
from collections.abc import Callable, Iterable, Mapping

from ..plan import limits
from ..plan.errors import InputError
from ..plan.form import InputField
from ..plan.input_values import InputRule
from ..plan.values import Json, quote


def with_defaults(
    declared: Mapping[str, Json],
    form: Mapping[str, InputField],
    given: Mapping[str, Json],
    suggest: Callable[[str, Iterable[str]], str] | None = None,
) -> dict[str, Json]:
    """`declared` has each input's default, or None if it is required. Every run's inputs pass through here."""
    for name in given:
        if name not in declared:
            advice = (suggest and suggest(name, declared)) or f" Its inputs: {', '.join(declared) or 'none'}."
            raise InputError(f"The plan has no input {quote(name)}.{advice}")
    inputs = {**declared, **given}
    if missing := [name for name, value in inputs.items() if value is None]:
        raise InputError(f"The plan needs a value for {', '.join(map(quote, missing))}.")
    inputs = {name: plain_json(value, f'The input "{name}"') for name, value in inputs.items()}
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


def plain_json(value: Json, subject: str) -> Json:
    """A copy as it will be read back from the journal."""
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False)
        size = len(text.encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{subject} is not a JSON value: {error}.") from error
    if size > limits.EVIDENCE_BYTES:
        raise InputError(f"{subject} is over the limit of {limits.EVIDENCE_BYTES:,} bytes.")
    return json.loads(text)
