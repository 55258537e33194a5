"""The one form in which found text becomes evidence."""

import re
from collections.abc import Iterable

from ...plan.values import NOTHING_FOUND

NOT_SEARCHED = "Not searched: "
"""Starts the last paragraph of what `retrieve` gives, if it could not read every file."""

_ANSWER = "Short answer: "
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。！？\n])")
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


def best_passage(evidence: str, asked: str) -> str:
    """The short answer in what `with_sources` wrote, else its first text, else its first title. Other text is whole.

    A page often opens with menus and notices, so its text starts at the sentence that shares most words with the
    results' titles and with `asked`.
    """
    lead, *found = _HEADING.split(evidence)
    if not found or (lead and not lead.startswith(_ANSWER)):
        return evidence
    if answer := lead.removeprefix(_ANSWER).strip():
        return answer
    topic = _terms(" ".join([asked, *(title.rpartition(" (")[0] for title in found[::2])]))
    sentences = _SENTENCE_END.split(next(filter(str.strip, found[1::2]), found[0]).strip())
    shared = [len(topic & _terms(each)) for each in sentences]
    return "".join(sentences[shared.index(max(shared)) :])


def _terms(text: str) -> set[str]:
    """Words long enough to carry meaning, and pairs of Chinese characters."""
    return set(re.findall(r"[^\W\d一-鿿]{4,}", text.casefold())) | set(re.findall(r"(?=([一-鿿]{2}))", text))


def _clipped(text: str, width: int) -> str:
    return text.strip() if len(text) <= width else text[: width - 1].strip() + "…"
