"""Finds each `#id = Tool[input]` in a text, in one pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...plan.signature import Catalog
from .assemble import is_calculator
from .rewooprose import starts_fields
from .written import CUT_OFF, NO_CALL, Lines, WrittenStep

_DECORATION = r"[ \t\u00a0\u3000*`]{0,12}+"
_HEAD = re.compile(
    rf"""(?:(?<![#＃&])\\?[#＃](?P<id>\w{{1,80}}?(?:[.-]\d{{1,4}})?)|(?<![\w#＃$])(?P<bare>E\d{{1,9}}))
    (?:__)?{_DECORATION}(?P<sign>:=|<-|←|[=＝](?!=)|[:：])""",
    re.VERBOSE,
)
_CALL = re.compile(
    rf"""{_DECORATION}(?:\n{_DECORATION})?(?:(?i:use|call|tool:|使用|调用){_DECORATION}(?<![A-Za-z]))?
    (?P<tool>[^\W\d][\w.\\-]{{0,80}}+(?:\ [A-Z]\w{{0,30}}+|\ search){{0,2}})
    (?P<gap>{_DECORATION})\\?(?P<opener>[\[【［(（{{:：])""",
    re.VERBOSE,
)
_BRACKETS = [("[【［", "]】］"), ("(（", ")）"), ("{", "}")]
_QUOTED = r""""(?>(?:[^"\\\n]++|\\.)*)"|(?<!\w)'(?>(?:[^'\\\n]++|\\.)*)'(?!\w)|["'][^\n]*+"""
_GOES_ON = re.compile(
    r"[ \t]*+(?:[-+*/×÷^][ \t]*+(?:#\w|[\d.]++\s*+\Z|\(#)|[+*/×÷^][ \t]*+[\d(]|(?:[-+*/,&]|and|or|then)[ \t]*+\w++\[)"
)
_VALUE_END = re.compile(
    r"\n[ \t]*\n|\n```|^\W*(?i:plan|step|task)\b|(?i:\bplan)\s?\d*[:：]|\n\W*(?:计划|步骤)", re.MULTILINE
)
_ARITHMETIC = re.compile(r"(?>(?:[-+*/×÷^()\d.%$ \t]|#\w++)+)")
_LINE_LEAD = re.compile(r"[\s>*`_+•|-]*+(?:\d+[.)][\s*`]*+)?")


@dataclass
class Span:
    """A step, or a result that a model appended, with the stretch of text that it takes."""

    start: int
    end: int
    step: WrittenStep | None
    bare: bool = False


@dataclass
class _Head:
    id: str
    match: re.Match[str]
    call: re.Match[str] | None
    limit: int = 0
    """Where the next call starts, past which this one cannot reach."""


def find_steps(text: str, lines: Lines, catalog: Catalog) -> Iterator[Span]:
    heads = list(_heads(text, lines, catalog))
    called = {head.id.casefold() for head in heads if head.call}
    _set_limits(heads, lines, len(text))
    seen: dict[str, list[tuple[str, str]]] = {}
    done = 0
    for index, head in enumerate(heads):
        start, key = head.match.start(), head.id.casefold()
        if start < done:
            continue
        following = heads[index + 1].match.start() if index + 1 < len(heads) else len(text)
        line_end = min(lines.end_of(start), head.limit)
        step = WrittenStep(head.id, lines.at(start))
        if head.call and not (key in seen and _reads_as_result(head.call, catalog)):
            done = read_call(text, head.call, head.limit, lines, catalog, step)
            rest = text[done : max(done, min(lines.end_of(done), following))]
            if not step.flaw and _GOES_ON.match(rest):
                done += len(rest)
                _read_compound(step, text[head.match.end() : done].strip(), rest, catalog)
            call = (step.tool.casefold(), step.input)
            repeated = call in seen.setdefault(key, [])[-20:]
            seen[key].append(call)
            yield Span(start, done, None if repeated else step, bool(head.match["bare"]))
        elif key in seen or key in called:
            if _starts_line(text, lines, start):
                done = _value_end(text, head.match.end(), min(line_end, following))
                yield Span(start, done, None)
        elif line_end - head.match.end() > 3 or not starts_fields(text, line_end + 1):
            done = _value_end(text, head.match.end(), line_end)
            step.input = text[head.match.end() : done].strip(" \t*`")
            cut = re.fullmatch(r"(?:[^\W\d]\w*)?", step.input) and not text[done : done + 200].strip()
            step.flaw = CUT_OFF if cut else NO_CALL
            seen[key] = []
            yield Span(start, done, step)


def call_at(text: str, at: int, catalog: Catalog) -> re.Match[str] | None:
    """The `Tool[` that stands there. `Paris (France)` and `Note: ...` are none, unless a tool has that name."""
    call = _CALL.match(text, at)
    if call is None:
        return None
    known = tool_named(call["tool"], catalog) in catalog
    if call["opener"] in ":：":
        return call if known else None
    spaced = call["gap"].strip("*`") or " " in call["tool"]
    return call if known or call["opener"] in "[【［" or not spaced else None


def tool_named(written: str, catalog: Catalog) -> str:
    """The name as written, or the tool behind `Wolfram Alpha` or `Google Search`."""
    name = written.replace("\\", "")
    words = name.split()
    if len(words) > 1 and catalog.find(words[0]) and words[-1].casefold() in ("search", "tool"):
        return words[0]
    return next((each for each in ("".join(words), "_".join(words)) if each in catalog), name)


def read_call(text: str, call: re.Match[str], limit: int, lines: Lines, catalog: Catalog, step: WrittenStep) -> int:
    """Gives the step its tool and input, and returns where the call ends."""
    step.tool = tool_named(call["tool"], catalog)
    start = call.end()
    limit = max(limit, start)
    line_end = min(lines.end_of(start), limit)
    if call["opener"] in ":：":
        step.input = text[start:line_end].strip()
        return line_end
    close = _closing(text, start, limit, lines, call["opener"])
    if close is None:
        end = _value_end(text, start, limit)
        step.input, step.flaw = text[start:end].strip(), CUT_OFF
        return end
    inside = text[start - 1 : close + 1] if call["opener"] == "{" else text[start:close]
    step.input = (inside.removesuffix("\\") if text[start - 2] == "\\" else inside).strip()
    return close + 1


def _heads(text: str, lines: Lines, catalog: Catalog) -> Iterator[_Head]:
    for match in _HEAD.finditer(text):
        step_id = match["id"] or match["bare"]
        call = call_at(text, match.end(), catalog)
        numbered = re.fullmatch(r"[A-Za-z]{1,8}_?\d+", step_id)
        if match["sign"] in ":：":
            # "Given #E1: ..." and "#Note: see[1]" are prose.
            if call and call["opener"] not in ":：" and (numbered or call["tool"] in catalog):
                yield _Head(step_id, match, call)
        elif match["bare"]:
            if call and (call["opener"] in "[【［" or call["tool"] in catalog):
                yield _Head(step_id, match, call)
        elif call or numbered or step_id.isupper() or _starts_line(text, lines, match.start()):
            yield _Head(step_id, match, call)


def _set_limits(heads: list[_Head], lines: Lines, size: int) -> None:
    """An input may quote an earlier step, as in `LLM[Check that #E1 = f(2)]`, so that is no limit on its own line."""
    first: dict[str, _Head] = {}
    for head in heads:
        if head.call:
            first.setdefault(head.id.casefold(), head)
    limit = nearest = size
    line = 0
    for head in reversed(heads):
        start = head.match.start()
        if lines.at(start) != line:
            line, limit = lines.at(start), nearest
        is_first = first.get(head.id.casefold()) is head
        head.limit = limit if is_first or not head.call else nearest
        nearest = start if head.call else nearest
        limit = start if is_first else limit


def _closing(text: str, start: int, limit: int, lines: Lines, opener: str) -> int | None:
    """The bracket that closes a call. Brackets in the input need not pair up, as in `[0, 1)` or `a] b`."""
    openers, closers = next(pair for pair in _BRACKETS if opener in pair[0])
    brackets = f"[{re.escape(openers + closers)}]"
    in_quotes = opener == "{" or re.compile(r"""\s*+(?:["'{]|\w++=["'])""").match(text, start, limit)
    if in_quotes:
        depth = 1
        for found in re.compile(f"{_QUOTED}|{brackets}").finditer(text, start, limit):
            depth += (found[0] in openers) - (found[0] in closers)
            if not depth:
                return found.start()
    depth, close, line_end = 1, None, limit
    for found in re.compile(f"{brackets}|[#＃]\\w++ ?[=＝]").finditer(text, start, limit):
        if found.start() >= line_end or (close and len(found[0]) > 1):
            break
        depth += (found[0] in openers) - (found[0] in closers)
        if found[0] in closers and (depth < 0 or (not depth and close is None)):
            depth, close, line_end = 0, found.start(), lines.end_of(found.start())
    if close is None and not in_quotes and "\n" in text[start:limit]:
        line = text[start : lines.end_of(start)].rstrip()
        # An opener that is never closed, on a line that ends as a call does. `a[1]` is more likely cut off.
        if re.search(rf"(?:[{re.escape(closers)}]{{2}}|\)[^{re.escape(openers)})]*[{re.escape(closers)}])\Z", line):
            return start + len(line) - 1
    return close


def _read_compound(step: WrittenStep, whole: str, rest: str, catalog: Catalog) -> None:
    """A call with more after it. `Calculator[4 - 1] * 6` is one sum, and `Search[a] + Search[b]` is no one call."""
    rest = rest.partition("=")[0].rstrip(" .;*`").replace(f"{step.tool}[", "(").replace("]", ")")
    if is_calculator(step.tool, catalog) and "=" not in step.input and _ARITHMETIC.fullmatch(rest):
        step.input = f"({step.input}){rest}"
    else:
        step.tool, step.input, step.flaw = "", whole, NO_CALL


def _reads_as_result(call: re.Match[str], catalog: Catalog) -> bool:
    return tool_named(call["tool"], catalog) not in catalog and bool(call["gap"] or call["opener"] not in "[【［(（")


def _starts_line(text: str, lines: Lines, at: int) -> bool:
    start = lines.start_of(at)
    return at - start < 40 and _LINE_LEAD.fullmatch(text, start, at) is not None


def _value_end(text: str, start: int, limit: int) -> int:
    found = _VALUE_END.search(text, start, limit)
    return found.start() if found else max(start, limit)
