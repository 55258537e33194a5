"""The one form in which found text becomes evidence."""

import re
from collections.abc import Iterable

NOTHING_FOUND = "Nothing was found."
_ANSWER = "Short answer: "
_HEADING = re.compile(r"(?:\A|\n\n)\[\d+\] ([^\n]*)")


def with_sources(passages: Iterable[tuple[str, str, str]], width: int, answer: str = "") -> str:
    """Each title, source and text, numbered, after the service's own short answer if there are any."""
    written = []
    for number, (title, source, text) in enumerate(passages, 1):
        heading = f"{' '.join(title.split())} ({source})" if title else source
        written.append(f"[{number}] {heading}\n{_clipped(text, width)}")
    if written and answer.strip():
        written.insert(0, _ANSWER + _clipped(answer, width))
    return "\n\n".join(written) or NOTHING_FOUND


def best_passage(evidence: str) -> str:
    """The short answer in what `with_sources` wrote, else its first text, else its first title. Other text is whole."""
    lead, *found = _HEADING.split(evidence)
    if not found or (lead and not lead.startswith(_ANSWER)):
        return evidence
    return next(filter(str.strip, [lead.removeprefix(_ANSWER), *found[1::2], found[0]]), "")


def _clipped(text: str, width: int) -> str:
    return text.strip() if len(text) <= width else text[: width - 1].strip() + "…"
