"""Reading a budget as a program gives it, or as a person types it."""

import math
import re
from collections.abc import Mapping
from typing import cast

from ...plan.errors import InputError
from ...plan.values import Json, quote
from ...tools.services.metering import Budget as Budget

_NONE = ("", "none")
_AMOUNT = re.compile(r"(?P<number>[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d[\d_]*\.?\d*|\.\d+) ?(?P<unit>[km]?)", re.ASCII)
_UNITS = {"": 1, "k": 1_000, "m": 1_000_000}
_FORMS = {"tokens": "a whole number, such as 20000", "cost": "an amount in US dollars, such as 0.50"}


def checked_budget(given: Json) -> Budget:
    """Raises InputError."""
    if not isinstance(given, Mapping) or not given.keys() <= _FORMS.keys():
        raise InputError('A budget is a mapping with "tokens", "cost" or both.')
    checked = {}
    for kind, amount in given.items():
        if amount is not None and not _fits(kind, amount):
            raise InputError(f"A budget of {kind} must be {_FORMS[kind]}, and not {quote(amount)}.")
        checked[kind] = int(amount) if kind == "tokens" and amount is not None else amount
    return cast(Budget, checked)


def typed_budget(tokens: str | None, cost: str | None) -> Budget:
    """None leaves that limit as it is, and blank text or `none` lifts it. Raises InputError."""
    typed = {"tokens": tokens, "cost": cost and cost.strip().removeprefix("$")}
    return checked_budget({kind: _amount(text.strip()) for kind, text in typed.items() if text is not None})


def _fits(kind: str, amount: Json) -> bool:
    is_amount = isinstance(amount, int | float) and not isinstance(amount, bool) and 0 <= amount < math.inf
    return is_amount and (kind == "cost" or amount == int(amount))


def _amount(text: str) -> Json:
    """Text that is no amount stays text, which the check then quotes."""
    if text.lower() in _NONE:
        return None
    match = _AMOUNT.fullmatch(text.lower())
    if match is None or (re.fullmatch(r"[1-9]\d{0,2}\.000", match["number"]) and not match["unit"]):
        return text  # 20.000 is twenty thousand in much of the world
    return round(float(re.sub("[,_]", "", match["number"])) * _UNITS[match["unit"]], 9)
