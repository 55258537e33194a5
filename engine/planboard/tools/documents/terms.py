"""The words by which a passage is found, and those that a query asks for."""

import re
import unicodedata
from collections.abc import Iterator

QUERY_TERMS = 200

_UNSPACED = "ぁ-ヺー-ヿ㐀-鿿가-힯\U00020000-\U0003134f"
_RUN = re.compile(f"[{_UNSPACED}]+")
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(f"{_LETTER}+")
_PART = re.compile(rf"\d+|[^\W\d_{_UNSPACED}]+")
# XK-2041, e-mail, 1,200 and 555 0100 are also typed without what parts them.
_COMPOUND = re.compile(rf"{_LETTER}++(?>(?:(?:[-_/‐‑–]|(?<=\d),(?=\d{{3}})|(?<=\d\d) (?=\d\d)){_LETTER}++)*)")
_UNSEEN = re.compile(rf"[\xad\u200b-\u200d\u2060\ufeff]|(?<=[{_UNSPACED}])\n(?=[{_UNSPACED}])")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a about an and any are as at be but by can could did do does for from get had has have how i if in is it its "
        "me much my of on or our s should so t that the their there they this to was we were what when where which who "
        "why will with would you your 什么 怎么 如何 是什 可以 请问 多少",
    )
)
_ASKING = re.compile("是什么|是多少|什么|怎么样?|如何|可以|请问|多少|[吗呢]$")


def indexed_terms(text: str) -> str:
    """In scripts without spaces, each pair of neighbouring characters and the last one, so that each starts a term."""
    text = _folded(text)
    pairs = (run[at : at + 2] for run in _RUN.findall(text) for at in range(len(run)))
    compounds = (each for each in _COMPOUND.findall(text) if not (each.isalpha() or each.isdigit()))
    return " ".join([*_PART.findall(text), *pairs, *(each for found in compounds for each in _joined(found))])


def match_of(query: str) -> str:
    """An FTS5 query for the passages that hold any of its terms. It is empty if there are none."""
    every = list(dict.fromkeys(_asked(_folded(query))))
    terms = ([term for term in every if term not in _STOP_WORDS] or every)[:QUERY_TERMS]
    # The star lets a lone character find the pairs that it starts.
    return " OR ".join(f'"{term}"' + "*" * bool(len(term) == 1 and _RUN.match(term)) for term in terms)


def _asked(query: str) -> Iterator[str]:
    for word in _WORD.findall(query):
        yield " ".join(_PART.findall(word))  # as a phrase, so that XK2041 does not find XK-9999
    for compound in _COMPOUND.findall(query):
        yield from _joined(compound)
    for run in _RUN.findall(query):
        yield from (run[at : at + 2] for at in range(max(1, len(run) - 1)))
        yield from (rest for rest in _ASKING.split(run) if len(rest) == 1 and rest not in "是的了我你有要能在")


def _joined(compound: str) -> list[str]:
    return ["".join(parts)] if len(parts := _PART.findall(compound)) > 1 else []


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else _UNSEEN.sub("", unicodedata.normalize("NFKC", text).casefold())
