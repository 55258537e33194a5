"""A workbook's number or date as the spreadsheet shows it."""

import datetime
import re

from ..plan.values import as_text

_LONGEST_FORMAT = 255
_BY_READER = re.compile(
    r"""^(?:mm-dd-yy|m/d/yy\ h:mm|yyyy-mm-dd\ h:mm:ss)$  # the default date formats
    |\[\$-(?:F[48]00|x-sys\w+)\]  # the computer's own long date or time
    |\[\$-(?!0?[48]09\]|en)[^\]]*\].*(?:mmm|ddd)  # names of months or days in another language""",
    re.VERBOSE | re.IGNORECASE,
)
_EXPONENT = re.compile(r"[0#.]E[+-]", re.IGNORECASE)


class Shown(str):
    """The text of a cell whose number looks different, such as 15% or $1,200.00."""

    number: str

    @property
    def is_only_styled(self) -> bool:
        """Whether it is only grouped or rounded. A unit, or the zeros of 007, say more than the number does."""
        return bool(re.fullmatch(r"[-(]?(?:0|[1-9][\d,]*)(?:\.\d+)?\)?", self))


def shown(value: object, code: str | None) -> str:
    """A date whose look depends on the reader's computer is in ISO form, and an exponent hides no digits."""
    plain = _plain(value)
    if not code or code in ("General", "@") or len(code) > _LONGEST_FORMAT or isinstance(value, bool):
        return plain
    if _BY_READER.search(code) or _EXPONENT.search(code):
        return plain
    from xlfmt import format_value  # type: ignore[import-untyped]

    try:
        text = format_value(
            value / datetime.timedelta(days=1) if isinstance(value, datetime.timedelta) else value, code
        )
    except (ArithmeticError, TypeError, ValueError):  # a spreadsheet shows #### for these
        return plain
    if not any(map(str.isalnum, text)):  # hidden, or a dash for zero
        return plain
    if not isinstance(value, int | float):
        return " ".join(text.split())
    cell = Shown(" ".join(text.split()))
    cell.number = plain
    return cell


def _plain(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return str(value.date() if value.time() == datetime.time() else value)
    if isinstance(value, float):
        return as_text(float(f"{value:.15g}"))  # a spreadsheet keeps 15 digits
    return as_text(value) if isinstance(value, int) else str(value)
