"""Tells the dialects that open as plans from each other, and from a plan file."""

import re
from dataclasses import replace

from ...plan.problems import KeyPath, Problem
from ...plan.read import STEP_KEYS, name_refusal
from ...plan.signature import Catalog
from ...plan.values import Json, json_or_text, quote
from .. import planfile
from ..opened import Opened
from ..yaml.source import with_line_feeds
from . import jsonlist, llmcompiler, rewoo, routed
from .arguments import unquoted
from .borrowed import with_borrowed
from .literals import Code, Literal, read_literal
from .loose import are_sentences
from .written import Lines, blanked

QUOTED = "quoted"
"""A plan file inside other text, such as a chat reply."""

_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
_THINKING = re.compile(r"\s*+<think>.*?(?:</think>|\Z)", re.DOTALL)
_YAML_STEP = re.compile(
    r"""^[ \t]*+-[ \t{]*+["']?id["']?[ \t]*+:
    |^\w++:[ \t]*+\[[ \t]*+\{[ \t]*+id:
    |^[a-z_]++:[ \t]*+\n[ \t]*+-[ \t{]*+(?:tool|name|args|description):""",
    re.MULTILINE | re.VERBOSE,
)
_FENCED_YAML = re.compile(r"^```(?:ya?ml)?[ \t]*+\n(.*?)(?:^```|\Z)", re.MULTILINE | re.DOTALL)
_LITERAL = re.compile(
    r"""(?P<call>[#＃]\w++[ \t]*+[=＝][ \t]*+[\w.]++[\[(])
    |(?P<input>^\d++\.\ \w++\(|^[ \t*-]*+(?:Action\ )?Input\**+:)[^\n]*+
    |\{(?=\s*+(?:["'#/]|\w++:))
    |\[(?=\s*+[{#/])""",
    re.MULTILINE | re.VERBOSE,
)
_FENCED = re.compile(r"^```\w*+[ \t]*+\n(.*?)^```", re.MULTILINE | re.DOTALL)
_LIST_OF_TEXTS = re.compile(r"""\s*+(?:(?:Plan\()?(?:steps|plan)\s*+=\s*+)?(?=\[\s*+["'])""")
_LISTED_LINE = re.compile(r"^[ \t]*+(?:[-*]|\d++[.)])[ \t]++(?!\w++:|\{)([^\n]++)\n", re.MULTILINE)
_LISTED_LINES = re.compile(rf"\n*+(?:(?i:steps|plan):\n)?(?>(?:{_LISTED_LINE.pattern}\n*+)+)", re.MULTILINE)
_CALL_IN_A_TEXT = re.compile(r"[#＃]\w++[ \t]*+[=＝][ \t]*+[\w.]++[\[(]")
_ASSIGNED = re.compile(r"\b(\w++)\s*+=\s*+\Z")
_MOST_LITERALS = 1_000


def read_dialect(text: str, catalog: Catalog, *, task: str | None = None) -> Opened | None:
    """The plan that the text spells, with the problems of its spelling. None if it is a plan file, or no plan."""
    text = with_line_feeds(_COLOUR.sub("", text))
    if thinking := _THINKING.match(text):
        text = blanked(thinking[0]) + text[thinking.end() :]
    if planfile.starts_with_a_key(text):
        return None
    start = planfile.past_comments(text)
    if text.startswith("{", start) and not text[:start].rstrip().endswith(("[", "(")):
        literal = _as_plan(read_literal(text, start))
        return _read_literal(literal, text, catalog, task) if literal and _is_dialect(literal) else None
    if yaml_step := _YAML_STEP.search(text):
        return _with_borrowed(_fenced_plan_file(text, yaml_step.start()), catalog)
    if literal := _find_plan(text):
        quoted = _with_borrowed(_plan_file_amid_prose(literal, text), catalog)
        return quoted or _read_literal(literal, text, catalog, task)
    return rewoo.read(text, catalog, task) or llmcompiler.read(text, catalog, task)


def read_steps(text: str, catalog: Catalog, *, task: str | None = None) -> Opened | None:
    """Any JSON or Python literal in the text that holds steps, even one that could be a plan file."""
    literal = _find_plan(text)
    return _read_literal(literal, text, catalog, task) if literal else None


def read_sentences(text: str, catalog: Catalog, *, task: str | None = None) -> Opened | None:
    """A list of sentences that is all of the text or of a code fence, in JSON or as numbered or bulleted lines."""
    fenced = _FENCED.search(text)
    start, end = fenced.span(1) if fenced else (0, len(text))
    if opener := _LIST_OF_TEXTS.match(text, start):
        literal = read_literal(text, opener.end())
        if text[literal.end : end].strip(" \n);") and not literal.flaw:
            return None
        literal = _moved(literal, {"steps": literal.value}, (), ("steps",))
    elif fenced and _LISTED_LINES.fullmatch(text, start, end):
        items = list(_LISTED_LINE.finditer(text, start, end))
        offsets: dict[KeyPath, int] = {("steps", at): item.start() for at, item in enumerate(items)}
        literal = Literal({"steps": [unquoted(item[1].strip()) for item in items]}, start, end, offsets)
    else:
        return None
    return _read_literal(literal, text, catalog, task) if are_sentences(literal.value["steps"]) else None


def _with_borrowed(quoted: Opened | None, catalog: Catalog) -> Opened | None:
    return quoted and with_borrowed(quoted, [], catalog, strict=False)


def _fenced_plan_file(text: str, step_at: int) -> Opened | None:
    """A plan file as a chat shows it, with prose around it."""
    fenced = _FENCED_YAML.search(text) if "```" in text[:step_at] else None
    if fenced is None or not planfile.starts_with_a_key(fenced[1]):
        return None
    return replace(planfile.read(blanked(text[: fenced.start(1)]) + fenced[1]), dialect=QUOTED)


def _plan_file_amid_prose(literal: Literal, text: str) -> Opened | None:
    """JSON with nothing of a dialect about it keeps a plan file's meaning, wherever it stands."""
    source = text[literal.start : literal.end]
    steps = literal.value["steps"]
    if not source.startswith("{") or _is_dialect(literal) or json_or_text(source) is source:
        return None
    if not all(isinstance(each, dict) and "tool" in each and not name_refusal(each.get("id")) for each in steps):
        return None
    return replace(planfile.read(blanked(text[: literal.start]) + source), dialect=QUOTED)


def _find_plan(text: str) -> Literal | None:
    """The first literal that holds steps, amid prose or Python. One in a call's input, or after it, is none."""
    at = 0
    variables: dict[str, Json] = {}
    for _ in range(_MOST_LITERALS):
        while (found := _LITERAL.search(text, at)) and found["input"]:
            at = found.end()
        if found is None or found["call"]:
            break
        literal = read_literal(text, found.start())
        if plan := _as_plan(literal):
            # Python may set the context first, as a variable or a keyword argument.
            context = plan.value.get("context", Code("context"))
            if isinstance(context, Code) and context.text in variables:
                return replace(plan, value={**plan.value, "context": variables[context.text]})
            return plan
        if assigned := _ASSIGNED.search(text, max(0, found.start() - 100), found.start()):
            variables[assigned[1]] = literal.value
        at = max(literal.end, found.end())
    return None


def _as_plan(literal: Literal) -> Literal | None:
    """The same as a mapping with a list under `steps`, if it holds steps at all."""
    value = literal.value
    if isinstance(value, list):
        return _moved(literal, {"steps": value}, (), ("steps",)) if _are_steps(value) else None
    if isinstance(value.get("steps"), list):
        return literal
    for key in ("plan", "plans", "tasks"):
        inner = value.get(key)
        if isinstance(inner, list) and (_are_steps(inner) or are_sentences(inner)):
            rest = {name: each for name, each in value.items() if name != key}
            return _moved(literal, {"plan_id": None, **rest, "steps": inner}, (key,), ("steps",))
        if isinstance(inner, dict) and isinstance(inner.get("steps"), list) and len(value) == 1:
            return _moved(literal, {"plan_id": None, **inner}, (key,), ())
    if "steps" not in value and ("plan_id" in value or (literal.flaw and "context" in value)):
        return replace(literal, value={**value, "steps": []})
    return None


def _are_steps(listed: list[Json]) -> bool:
    keys = {"plan", "evidence", "placeholder", "dependes_on", "step", "step_id", "action", "tool_name", *STEP_KEYS}
    return any(isinstance(each, dict) and each.keys() & keys for each in listed)


def _moved(literal: Literal, value: Json, old: KeyPath, new: KeyPath) -> Literal:
    def move(path: KeyPath) -> KeyPath:
        return (*new, *path[len(old) :]) if path[: len(old)] == old else path

    offsets = {move(path): offset for path, offset in literal.offsets.items()}
    return replace(literal, value=value, offsets=offsets, stopped_in=move(literal.stopped_in))


def _is_dialect(literal: Literal) -> bool:
    return routed.fits(literal.value) or jsonlist.fits(literal.value["steps"])


def _read_literal(literal: Literal, text: str, catalog: Catalog, task: str | None) -> Opened:
    lines, steps = Lines(text), literal.value["steps"]
    if are_sentences(steps) and not literal.flaw and any(map(_CALL_IN_A_TEXT.search, steps)):
        listed, line = rewoo.read("\n".join(steps), catalog, task), lines.at(literal.start)  # a line in each item
        if listed:
            return replace(listed, problems=[replace(each, line=line) for each in listed.problems], lines={(): line})
    read = jsonlist.read if jsonlist.fits(literal.value["steps"]) else routed.read
    opened = read(literal, lines, catalog, task)
    problems = [
        Problem("duplicate-key", f"{quote(key)} stands twice in one mapping. Remove one.", line=lines.at(offset))
        for key, offset in literal.repeated[:100]
    ]
    broken = literal.broken_step
    if broken is not None and opened.document:
        path, step_id = ("steps", broken), opened.document["steps"][broken]["id"]
        message = f"{literal.flaw} {step_id} is unfinished, and nothing after it was read. Mend the text, or the step."
        problems.append(Problem("syntax", message, step_id, path, line=lines.at(literal.end)))
        opened = replace(opened, problems=[each for each in opened.problems if each.path != path])
    return replace(opened, problems=[*problems, *opened.problems])
