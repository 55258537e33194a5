"""Times, counts, costs and options as pages write them."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, timezone
from typing import TypeVar

import streamlit as st

UNKNOWN = "–"
_Option = TypeVar("_Option")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def moment(time: float | None) -> str:
    """In the browser's time zone."""
    if time is None:
        return UNKNOWN
    zone = timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    then, today = datetime.fromtimestamp(time, UTC).astimezone(zone), datetime.now(zone).date()
    return f"today {then:%H:%M:%S}" if then.date() == today else f"{then.day} {then:%b %Y %H:%M}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "<1 ms"
    return f"{seconds:.1f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))


def tokens(number: int | None) -> str:
    return UNKNOWN if number is None else f"{number:,}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return UNKNOWN
    return "<$0.0001" if 0 < cost < 0.0001 else f"${cost:.{4 if cost < 1 else 2}f}"


def distinct(titles: Mapping[_Option, str]) -> dict[_Option, str]:
    """Streamlit knows a chosen option only by its title, so those that read alike are numbered."""
    numbered, seen = {}, Counter[str]()
    for option, title in titles.items():
        seen[title] += 1
        numbered[option] = title if seen[title] == 1 else f"{title} ({seen[title]})"
    return numbered
