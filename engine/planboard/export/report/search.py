"""Finding a value, or a part of it, in another letter case, spacing or escaping, in a slug, or cut short."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import unquote

from ...plan.files import is_file
from ...plan.values import Json, as_text

_LONG = 8
"""A shorter value counts only as whole words."""
_PHRASE = 5
"""So many words in a row do not stand in two texts by chance."""
_SHORT_TEXT = 300
"""In a longer text, such as a page, a name alone says little of it."""
_STEM = 6
_MANY = 100

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_PAIR = re.compile(rf"(?=([{_UNSPACED}]{{2}}))")
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
_ACCENT_OR_THOUSANDS = re.compile(r"[\u0300-\u036f]|(?<=\d),(?=\d{3}\b)")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_NAME = re.compile(r"(?<![.!?\n] )(?<![\n])(?<!^)\b[^\W\d_a-z][^\W_]+")
_CODE = re.compile(r"[\w.+-]{1,64}@|\b(?=[^\W_]{0,40}\d)[^\W_]{6,}")
_COMMON = frozenset(
    re.findall(
        r"\w+",
        """about after all also and any are because been before but can could did does each find for from get give had
        has have her here him his how into its just let list make many may more most much must not now one only other
        our out over please she should show some such tell than that the their them then there these they this those
        use using very was were what when where whether which while who whom whose why will with would you your""",
    )
)


def texts_in(value: Json, *, named: bool = True) -> Iterator[str]:
    """Each text and number in the value. Without `named`, keys that are only a field's name are passed over."""
    if is_file(value):  # its keys and its type are those of any other file too
        value = [value["$file"], value["name"]]
    if isinstance(value, dict):
        yield from (key for key in value if named or not key.isidentifier())
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each, named=named)
    elif value is not None and not isinstance(value, bool):
        yield as_text(value)


class Haystack:
    """Texts to search in."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = set(texts)

    @cached_property
    def plain(self) -> list[str]:
        # Both, because a backslash or a percent sign may be meant as it stands.
        return [_plain(each) for text in self._texts for each in {text, _unescaped(text)}]

    @cached_property
    def words(self) -> list[list[str]]:
        return [_WORD.findall(text.casefold()) for text in self.plain]

    @cached_property
    def spaced(self) -> str:
        return "\0".join(f" {' '.join(words)} " for words in self.words)

    @cached_property
    def squeezed(self) -> str:
        return self.spaced.replace(" ", "")

    @cached_property
    def vocabulary(self) -> set[str]:
        return set[str]().union(*self.words)

    @cached_property
    def stems(self) -> set[str]:
        words = self.vocabulary
        glued = (number for word in words if not word.isalpha() for number in re.findall(r"\d{5,}", word))
        return {*map(_stem, [*words, *glued]), *(pair for text in self.plain for pair in _PAIR.findall(text))}

    def phrases(self) -> Iterator[tuple[str, ...]]:
        for words in self.words:
            yield from zip(*(words[at:] for at in range(_PHRASE)), strict=False)


class Needles:
    """Values to look for."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._own = Haystack(texts)

    def whole_in(self, haystack: Haystack) -> bool:
        long, short, signs = self._wholes
        text = haystack.squeezed
        # To search for each of many values in turn would take as long as their number times the text.
        starts = long.keys() if len(long) < _MANY else (text[at : at + _LONG] for at in range(len(text)))
        return (
            any(each in text for start in {*filter(long.__contains__, starts)} for each in long[start])
            or any(each in haystack.spaced for word in short.keys() & haystack.vocabulary for each in short[word])
            or any(each in plain for each in signs for plain in haystack.plain)
        )

    @cached_property
    def _wholes(self) -> tuple[dict[str, set[str]], dict[str, set[str]], set[str]]:
        """Long values by their first letters, short ones by their first word, and those that are signs alone."""
        long, short, signs = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set), set[str]()
        for text, words in zip(self._own.plain, self._own.words, strict=True):
            if len(squeezed := "".join(words)) >= _LONG:
                long[squeezed[:_LONG]].add(squeezed)
            elif words:
                short[words[0]].add(f" {' '.join(words)} ")
            elif text.strip():
                signs.add(text.strip())
        return long, short, signs

    def part_in(self, haystack: Haystack) -> bool:
        """Whether a name, a code or a phrase of a value is there."""
        if not self._telling.isdisjoint(haystack.stems):
            return True
        return bool(self._phrases) and not self._phrases.isdisjoint(haystack.phrases())

    def found_in(self, haystack: Haystack) -> bool:
        return self.whole_in(haystack) or self.part_in(haystack)

    def word_in(self, haystack: Haystack) -> bool:
        """Whether any word or number of a value is there, other than the words that every sentence has."""
        return not self._content.isdisjoint(haystack.stems)

    @cached_property
    def _content(self) -> set[str]:
        pairs = (pair for text in self._own.plain for pair in _PAIR.findall(text))
        return {*_content_stems(word for words in self._own.words for word in words), *pairs}

    @cached_property
    def _telling(self) -> set[str]:
        found = []
        for text in self._own.plain:
            found += _CODE.findall(text)
            if len(text) <= _SHORT_TEXT:
                opens_with_name = re.match(r"[A-Z]\w+(?= [A-Z])", text)
                found += [each for each in _NAME.findall(text) if each[0].isupper()]
                found += [*re.findall(r"\b\d{4,}\b", text), *([opens_with_name[0]] if opens_with_name else [])]
        return _content_stems(word for word in _WORD.findall(" ".join(found).casefold()) if len(word) > 2)

    @cached_property
    def _phrases(self) -> set[tuple[str, ...]]:
        return {each for each in self._own.phrases() if len(_COMMON.intersection(each)) <= _PHRASE - 2}


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " ", html.unescape(unquote(text)))


def _plain(text: str) -> str:
    return _HUMP.sub(
        " ", unicodedata.normalize("NFC", _ACCENT_OR_THOUSANDS.sub("", unicodedata.normalize("NFKD", text)))
    )


def _content_stems(words: Iterable[str]) -> set[str]:
    short = 2  # such as "of" and "to"; a Korean word is as short
    return {
        _stem(word)
        for word in words
        if word not in _COMMON
        and (len(word) > short or word.isdecimal() or (len(word) == short and not word.isascii()))
    }


def _stem(word: str) -> str:
    """The start that a word shares with its plural, with its relatives, and with itself cut short."""
    return word.removesuffix("s")[:_STEM] if word.isalpha() else word[:_LONG]
