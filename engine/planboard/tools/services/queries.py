"""Fitting a query, and the evidence in it, to the length that a search service takes."""

import re

from ...plan.errors import StepError
from ...plan.values import NOTHING_FOUND, Json, as_list, in_text
from .passages import best_passage

_LEAST_SHARE = 20
"""With fewer characters than these, a piece of evidence would say nothing."""
_READ = 20_000
_NOT_WORDS = re.compile(r"[(（<]?https?://[!#-'*-;=?-~]+(?:\([!-'*-~]*\))?[)）>]?|\[\d{1,3}\]|[\[\]*`|]|(?<!\S)#+ ")
_SENTENCES = re.compile(r".*(?:[.!?](?= )|[。！？])")


def fill_query(limit: int, texts: list[str], values: list[Json]) -> str:
    """The plan's own words around their evidence. If that is too long, the evidence alone is shortened."""
    if NOTHING_FOUND in values:
        raise StepError("The query is made from a search that found nothing. Reword that search, or route around it.")
    whole = _joined(texts, list(map(in_text, values)))
    if len(whole) <= limit:
        return whole
    pieces = [[_words(each, " ".join(texts)) for each in as_list(value)] for value in values]
    spaces = sum(map(len, pieces)) - len(values)
    room = limit - (len(_joined(texts, ["x"] * len(values))) - len(values))
    share = _share(sorted(len(each) for piece in pieces for each in piece), room - max(0, spaces))
    if share < _LEAST_SHARE:
        return whole
    return _joined(texts, [" ".join(_cut(each, share) for each in piece) for piece in pieces])


def as_query(text: str, limit: int) -> str:
    query = " ".join(text.split())
    if not query:
        raise StepError("The query is empty.")
    if len(query) > limit:
        raise StepError(
            f"The query has {len(query):,} characters, and the limit is {limit}: use fewer words of your own, "
            "or fewer references."
        )
    return query


def _joined(texts: list[str], evidence: list[str]) -> str:
    return " ".join("".join(text + each for text, each in zip(texts, [*evidence, ""], strict=True)).split())


def _words(value: Json, asked: str) -> str:
    passage = best_passage(in_text(value)[:_READ], asked)
    return " ".join(_NOT_WORDS.sub("", passage).split() or passage.split())


def _share(lengths: list[int], room: int) -> int:
    """The most characters that each piece may keep, where the short ones leave their room to the long."""
    for done, length in enumerate(lengths):
        if length > (share := room // (len(lengths) - done)):
            return share
        room -= length
    return max([_LEAST_SHARE, *lengths]) if room >= 0 else 0


def _cut(text: str, length: int) -> str:
    """At the end of a sentence, else of a word, unless that would lose more than half of the room."""
    if len(text) <= length:
        return text
    sentences = _SENTENCES.match(text[: length + 1])
    ends = (sentences.end() if sentences else 0, text.rfind(" ", 0, length + 1))
    return text[: next((end for end in ends if length // 2 <= end <= length), length)]
