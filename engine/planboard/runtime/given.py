"""What a run is given, checked against the inputs that its plan declares."""

import json
from collections.abc import Callable, Iterable, Mapping

from ..plan import limits
from ..plan.errors import InputError
from ..plan.values import Json, quote


def with_defaults(
    declared: Mapping[str, Json], given: Mapping[str, Json], suggest: Callable[[str, Iterable[str]], str] | None = None
) -> dict[str, Json]:
    """`declared` has each input's default, or None if it is required."""
    for name in given:
        if name not in declared:
            advice = (suggest and suggest(name, declared)) or f" Its inputs: {', '.join(declared) or 'none'}."
            raise InputError(f"The plan has no input {quote(name)}.{advice}")
    inputs = {**declared, **given}
    if missing := [name for name, value in inputs.items() if value is None]:
        raise InputError(f"The plan needs a value for {', '.join(map(quote, missing))}.")
    return {name: plain_json(value, f'The input "{name}"') for name, value in inputs.items()}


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
