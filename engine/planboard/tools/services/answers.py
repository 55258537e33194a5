"""Finding the one answer in a model's reply: a JSON value, a label, or yes or no.

Each reader raises Misfit unless there is exactly one, since the first of two may be an example or a slip.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Final

from ...plan.json_schema import misfit
from ...plan.values import Json, as_text, identical, unfenced

_UNREADABLE: Final = object()
_SEVERAL = "that holds more than one answer, where one JSON value is wanted"
_MOST_CANDIDATES = 50
_DEEPEST_WRAPPING = 3
_FENCE = re.compile(r"(?m)^[ \t]*(?:```|~~~)[\w-]*[ \t]*\r?$|```")
_JSON_START = re.compile(r"""\{\s*(?:["'}]|\w+\s*:)|\[\s*(?:[-\d"'\[\]{]|true|false|null)""")
_STRING_OR_BRACKET = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"?|[{}\[\]]', re.DOTALL)
_CHECKBOX = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+[.)]) \[ \] (?=\S)")
_CITATION = re.compile(r"\[\d{1,2}\]")
_ANSWER_WORDS = "label|category|answer|class|classification|verdict|result|response|output|value|标签|类别|分类|答案"
_ANSWER_KEY = re.compile(rf"(?:final[_ ]?)?(?:{_ANSWER_WORDS})s?", re.IGNORECASE)
_NO_ANSWER_KEY = re.compile(r"error|example|refus|exclude|wrong|not(?![a-z])", re.IGNORECASE)
_LEAD_IN = re.compile(
    rf"\A(?:(?!\bnot |wrong|example|不)[^:：\n]){{0,30}}(?:{_ANSWER_WORDS})\**(?: is:?|[:：]|是[:：]?|为[:：]?)",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"\A(?:[-•>]|#+) +|</?\w+>|\\boxed")
_WRAPPING = " \t\r\n\"'`*_.。!！“”‘’「」【】[]{}"
_DENIED = re.compile(
    r"(?:\b(?:not|no|nor|than|instead of|unrelated to)|n't) (?:\w+ ){0,2}[*\"'`]*\Z|[不非无].{0,3}\Z", re.IGNORECASE
)
_VERDICTS = {
    **dict.fromkeys(("yes", "true", "是", "是的", "对"), True),
    **dict.fromkeys(("no", "false", "否", "不是", "不"), False),
}
_OPENING_WORD = re.compile(r"\W*(\w+)\b(?! (?!it\b|the\b|this\b)\w)")
_LONE_VERDICT = re.compile(
    r"(?m)\b(yes|no|是的?|否|不是|(?<!\w )(?:true|false))\b(?=[ *\"']*(?:[.,;:!?/)}。，！]|$)| [-—] )"
)


class Misfit(Exception):
    """A clause that says how a reply misses the form asked for."""


def read_value(schema: dict[str, Json], reply: str) -> Json:
    """The value that fits the schema. It may be fenced, among words, repeated or wrapped in more JSON."""
    bare = unfenced(reply)
    whole = _parsed(bare)
    if schema.get("type") == "string" and not isinstance(whole, str | dict | list):
        values = [reply if "```" in bare else bare]
    elif whole is not _UNREADABLE:
        values = [whole]
    else:
        values = _candidates(bare, schema)
    fitted = [_fitted(schema, value) for value in values]
    fitting = [value for value in fitted if value is not _UNREADABLE]
    if not fitting:
        readable = [value for value in values if value is not _UNREADABLE]
        if not readable or values[-1] is _UNREADABLE:
            raise Misfit("that is not valid JSON")
        raise Misfit(f"that does not fit the schema at {misfit(schema, readable[-1])}")
    answer = fitting[0]
    misfits = [value for value, fit in zip(values, fitted, strict=True) if fit is _UNREADABLE]
    # What cannot be read may be a template if it comes first. If it comes last, it may be the answer.
    is_contested = values[-1] is _UNREADABLE or any(_rivals(each, answer) for each in misfits)
    if is_contested or not all(_same(each, answer) for each in fitting):
        raise Misfit(_SEVERAL)
    return answer


def read_label(labels: list[Json], reply: str) -> Json:
    """A label is never picked out of a sentence, which might be "this is not billing"."""
    names = [as_text(label) for label in labels]

    def named(text: str) -> int | None:
        near = [at for at, name in enumerate(names) if _bare(name) == _bare(text)]
        # A and A* are both near either.
        return names.index(text) if text in names else near[0] if len(near) == 1 else None

    if (exact := named(reply.strip())) is not None:
        return labels[exact]
    found, prose = _read_lines(reply, named)
    if len(found) == 1:
        chosen = names[min(found)]
        rest = prose.replace(chosen, " ")  # a shorter label may be part of the chosen one
        found |= {at for at, name in enumerate(names) if _is_proposed(name, rest if name in chosen else prose)}
    if len(found) != 1:
        raise Misfit(f"the answer must be exactly one of {', '.join(names)}")
    return labels[found.pop()]


def read_verdict(reply: str) -> bool:
    def opening(text: str) -> int | None:
        word = _OPENING_WORD.match(text.casefold())
        return _VERDICTS.get(word[1]) if word else None

    found, _ = _read_lines(reply, opening)
    if found and _parsed(_FENCE.sub("", reply)) is _UNREADABLE:
        found |= {_VERDICTS[word] for word in _LONE_VERDICT.findall(reply.casefold())}
    if len(found) != 1:
        raise Misfit("the answer must be either yes or no")
    return bool(found.pop())


def _read_lines(reply: str, read: Callable[[str], int | None]) -> tuple[set[int], str]:
    """The answers that stand alone on a line or in JSON, and the other lines."""
    bare = _FENCE.sub("\n", reply).strip()
    lines, done = [], 0
    for start, end in _json_spans(bare):
        if isinstance(value := _parsed(bare[start:end]), dict | list) and not _CITATION.fullmatch(bare[start:end]):
            lines += [*bare[done:start].splitlines(), *_answers_in(value)]
            done = end
    found, prose = set(), []
    for line in filter(None, map(str.strip, [*lines, *bare[done:].splitlines()])):
        plain = _MARKUP.sub("", line).strip()
        parts = set(filter(None, re.split(r"[\s,.;，。]+", plain)))
        spellings = (line, plain, _LEAD_IN.sub("", plain).strip(), *(parts if len(parts) == 1 else ()))
        answer = next((each for each in map(read, spellings) if each is not None), None)
        if answer is None:
            prose.append(line)
        else:
            found.add(answer)
    return found, "\n".join(prose)


def _answers_in(value: Json, depth: int = 0) -> list[str]:
    if not isinstance(value, dict | list) or depth > _DEEPEST_WRAPPING:
        return [as_text(value)]
    inner = value if isinstance(value, list) else _wrapped(value)
    return [text for each in inner for text in _answers_in(each, depth + 1)]


def _wrapped(mapping: dict[str, Json]) -> list[Json]:
    """What a mapping offers as its answer. Under a key such as "invalid", true or yes might mean the opposite."""
    if answers := [value for key, value in mapping.items() if _ANSWER_KEY.fullmatch(key)]:
        return answers
    if len(mapping) != 1 or _NO_ANSWER_KEY.match(next(iter(mapping))):
        return []
    return [value for value in mapping.values() if as_text(value).casefold() not in _VERDICTS]


def _is_proposed(label: str, prose: str) -> bool:
    """Whether the words around an answer name this label too, other than to rule it out."""
    pattern = rf"(?<![A-Za-z0-9]){re.escape(label)}(?![A-Za-z0-9])"
    mentions = re.finditer(pattern, prose, re.IGNORECASE if len(label) > 2 else 0)
    return any(not _DENIED.search(prose[max(0, each.start() - 40) : each.start()]) for each in mentions)


def _bare(text: str) -> str:
    return text.casefold().strip(_WRAPPING) or text


def _candidates(text: str, schema: dict[str, Json]) -> list[Json]:
    """The objects and lists in a text, else the lines that are a JSON value."""
    text = _CHECKBOX.sub("- ", text)
    spans = [text[start:end] for start, end in _json_spans(text)]
    spans = [each for each in dict.fromkeys(reversed(spans)) if not _is_citation(each, schema)][::-1]
    if schema.get("type") in ("integer", "number", "boolean") or not spans:
        lines = (_LEAD_IN.sub("", line).strip(" *`\r").removesuffix(".") for line in text.splitlines())
        lines = (line.lower() if line in ("True", "False") else line for line in lines)
        spans += [line for line in lines if line[:1] not in "{[" and _parsed(line) is not _UNREADABLE]
    distinct = list(dict.fromkeys(reversed(spans)))[::-1]
    if len(distinct) > _MOST_CANDIDATES:
        raise Misfit(_SEVERAL)
    if not distinct and "enum" in schema:
        return [text]
    return [value for value in map(_parsed, distinct) if value != schema]


def _is_citation(span: str, schema: dict[str, Json]) -> bool:
    return bool(_CITATION.fullmatch(span) and misfit(schema, _parsed(span)))


def _json_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each outermost object or list stands. One that is never closed runs to the end."""
    end = 0
    while opening := _JSON_START.search(text, end):
        depth, end = 0, len(text)
        for token in _STRING_OR_BRACKET.finditer(text, opening.start()):
            depth += (token[0] in "{[") - (token[0] in "}]")
            if depth == 0:
                end = token.end()
                break
        yield opening.start(), end


def _parsed(text: str) -> Json:
    try:
        value = json.loads(text, strict=False, object_pairs_hook=_mapping)  # not strict: a raw line break is read
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return _UNREADABLE
    return value


def _mapping(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    mapping = dict(pairs)
    if not all(identical(mapping[key], value) for key, value in pairs):
        raise ValueError("a key has two values")
    return mapping


def _fitted(schema: dict[str, Json], value: Json) -> Json:
    """The value if it fits, else the one thing that it wraps if that does."""
    fields = set(schema.get("properties", ()))
    for _ in range(_DEEPEST_WRAPPING + 1):
        if value is _UNREADABLE or not (misfit(schema, value) or _hides_fields(value, fields)):
            return value
        if isinstance(value, dict):
            inner = [] if value.keys() & fields else _wrapped(value)
        else:
            inner = [_parsed(value)] if isinstance(value, str) else value if isinstance(value, list) else []
        value = inner[0] if len(inner) == 1 else _UNREADABLE
    return _UNREADABLE


def _hides_fields(value: Json, fields: set[str]) -> bool:
    """A wrapper such as {"result": {...}} fits a schema that requires no field, and yet is not the answer."""
    inner = _wrapped(value) if isinstance(value, dict) and not value.keys() & fields else []
    return any(isinstance(each, dict) and each.keys() & fields for each in inner)


def _same(left: Json, right: Json) -> bool:
    return bool(left == right and isinstance(left, bool) == isinstance(right, bool))


def _rivals(value: Json, answer: Json) -> bool:
    """Whether a value that does not fit was meant as an answer too."""
    if isinstance(value, dict) and isinstance(answer, dict):
        return bool(value.keys() & answer.keys())
    return type(value) is type(answer)
