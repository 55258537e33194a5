"""A graph's state cut short, so that a long run does not store its whole history at every node."""

import json

from ...plan.values import Json

_CHARACTERS = 4_000


def brief(value: Json) -> Json:
    """A long list keeps its last entries, and a long text or mapping its start. Each says what is left out."""
    if isinstance(value, str):
        more = len(value) - _CHARACTERS
        return f"{value[:_CHARACTERS]}… ({more:,} more characters)" if more > 0 else value
    if isinstance(value, list):
        kept = _fitting(reversed(value))[::-1]
        return [f"… ({more:,} earlier)", *kept] if (more := len(value) - len(kept)) else kept
    if isinstance(value, dict):
        fields = dict(zip(value, _fitting(value.values()), strict=False))
        return fields | {"…": f"({more:,} more)"} if (more := len(value) - len(fields)) else fields
    return value


def _fitting(values: Json) -> list[Json]:
    kept, room = [], 2 * _CHARACTERS
    for value in values:
        if room <= 0:
            break
        kept.append(brief(value))
        room -= len(json.dumps(kept[-1], ensure_ascii=False))
    return kept
