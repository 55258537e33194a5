"""Finding a passage again in its document."""

import re
from itertools import islice

_SIGN = re.compile(r"[^\W_]")
_SKIPPED_LINES = 3


def bare(text: str) -> str:
    """Its letters and digits, which stay the same however the text is marked up or wrapped."""
    return "".join(_SIGN.findall(text))


def span_of(passage: str, text: str) -> tuple[int, int] | None:
    """Where the passage stands in the text. It may start with headings, or a table's header, from further up."""
    if passage and (at := text.find(passage)) >= 0:
        return at, at + len(passage)
    lines, letters = passage.split("\n"), bare(text)
    for skipped in range(min(_SKIPPED_LINES + 1, len(lines))):
        if (wanted := bare(rest := "\n".join(lines[skipped:]))) and (at := letters.find(wanted)) >= 0:
            if rest in text:
                return text.index(rest), text.index(rest) + len(rest)
            places = (each.start() for each in _SIGN.finditer(text))
            first, *others = islice(places, at, at + len(wanted))
            return first, max([first, *others]) + 1
    return None
