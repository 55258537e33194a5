"""LLMCompiler text: `1. search("x")`, `$1` for an earlier result, and `join()` at the end."""

import re
from dataclasses import replace

from ...plan import limits
from ...plan.problems import Fix, Problem
from ...plan.signature import Catalog
from ...plan.values import Json, as_text, map_text, quote
from ..opened import TASK, Opened
from .arguments import unquoted
from .assemble import SOLVE, assemble, is_calculator
from .literals import read_arguments
from .rewoocalls import call_at, read_call
from .rewooprose import plain
from .written import CUT_OFF, NO_CALL, Lines, Written, WrittenStep

LLMCOMPILER = "llmcompiler"

_ITEM = re.compile(
    r"""^[ \t\u00a0\u3000>*`-]{0,20}+(?:
        (?:(?i:step)\ )?(?P<number>\d{1,6})(?:[.):](?!\d)|[、．：）])
        |(?P<thought>Thought|思考)[*]{0,2}[:：]
        |(?P<task>Question|Task|问题|任务)[*]{0,2}[:：])[*]{0,2}""",
    re.MULTILINE | re.VERBOSE,
)
_RESULT = re.compile(r"\$(?:\{(\d{1,6})(?:\.output|\.result)?\}|(\d{1,6})(?![.,]?\d)(?:\.(?:output|result)\b)?)")
_END_OF_PLAN = "<END_OF_PLAN>"
_JOIN = "join"
_WORDS_IN_A_SUM = re.compile(r"[^\W\d]{2,}+(?!\()")


def read(text: str, catalog: Catalog, task: str | None = None) -> Opened | None:
    """None if the text has no numbered call."""
    written = _read_items(text, catalog)
    if not any(step.tool for step in written.steps):
        return None
    earlier: set[str] = set()
    read_by_others: set[str] = set()
    sums_in_words = []
    for index, step in enumerate(written.steps[: limits.STEPS]):
        if step.tool.casefold() == _JOIN and not step.input and not step.flaw:
            ends = [f"#E{number}" for number in sorted(earlier - read_by_others, key=int)]
            step.tool, step.input = (SOLVE, [f"#{TASK}"]) if task or written.task else ("text", {"value": ends})
            if step.tool == "text" and len(ends) == 1:
                step.input = ends[0]
        else:
            read_by_others |= {str(int(found[1] or found[2])) for found in _RESULT.finditer(step.input)}
            written.problems += _doubtful_numbers(step, earlier, index)
            step.input = map_text(_arguments(step, catalog), lambda each: _with_references(each, earlier))
            if is_calculator(step.tool, catalog) and _drop_context(step):
                sums_in_words.append(index)
        earlier.add(step.id)
        step.id = f"E{step.id}"
    opened = assemble(written, catalog, LLMCOMPILER, task)
    more = [_sum_in_words(opened.document["steps"][index], index) for index in sums_in_words if opened.document]
    return replace(opened, problems=[*opened.problems, *more])


def _read_items(text: str, catalog: Catalog) -> Written:
    written, lines, thought = Written(), Lines(text), ""
    items = list(_ITEM.finditer(text))
    for item, limit in zip(items, [*(item.start() for item in items[1:]), len(text)], strict=False):
        said = text[item.end() : limit].partition(_END_OF_PLAN)[0].strip()
        line = lines.at(item.start())
        if item["task"] and written.steps:
            written.leave_out_task(line)
            break
        if item["task"]:
            written.task, written.task_line = said.partition("\n\n")[0].partition("\n```")[0], line
        elif item["thought"]:
            thought = f"{thought} {plain(said)}".strip()[-2000:]
        else:
            step = WrittenStep(str(int(item["number"])), line, thought)
            call = call_at(text, item.end(), catalog)
            if call and call["opener"] in "([（" and call.end() <= limit:
                read_call(text, call, limit, lines, catalog, step)
                # A last `)` is often left out. If the arguments are whole and the plan goes on, nothing is missing.
                if step.flaw == CUT_OFF and limit < len(text) and re.search(r"""["'\]]\Z""", step.input):
                    step.flaw = None if read_arguments(step.input) else CUT_OFF
            else:
                step.input, step.flaw = said.partition("\n")[0], NO_CALL
            written.steps.append(step)
            thought = ""
            if len(written.steps) > limits.STEPS:
                break
    # A numbered list in the prose around the plan shares its numbers with the calls.
    called = {step.id for step in written.steps if step.tool}
    written.steps = [step for step in written.steps if step.tool or step.id not in called]
    written.closing = thought
    return written


def _arguments(step: WrittenStep, catalog: Catalog) -> Json:
    arguments = None if step.flaw else read_arguments(step.input)
    if arguments is None:
        return step.input
    listed, named = arguments
    tool = catalog.find(step.tool)
    if len(listed) == 1 and not named:
        return step.input if isinstance(listed[0], str | dict) else listed
    if not named:
        return listed
    names = [each.name for each in tool.parameters] if tool else []
    if len(listed) > len(names) or named.keys() & names[: len(listed)]:
        return [*listed, *named.values()]
    return {**dict(zip(names, listed, strict=False)), **named}


def _with_references(text: str, earlier: set[str]) -> str:
    """`$2` is a result if step 2 came before. Otherwise it is money, unless it stands alone or in braces."""

    def reference(found: re.Match[str]) -> str:
        number = str(int(found[1] or found[2]))
        if number not in earlier and not found[1] and found[0] != whole:
            return found[0]
        touches = re.match(r"[A-Za-z0-9_]", text[found.end() : found.end() + 1])
        return f"#{{E{number}}}" if touches else f"#E{number}"

    whole = unquoted(text.strip())
    return _RESULT.sub(reference, text)


def _doubtful_numbers(step: WrittenStep, earlier: set[str], index: int) -> list[Problem]:
    """A warning where `$3` is read as money but is more likely a step that does not come before."""
    for found in _RESULT.finditer(step.input):
        near = found[2] and found[2] not in earlier and 0 < int(found[2]) <= int(step.id) + 1
        if near and not re.search(rf"""(?:^|[\[,=]) ?["']?\{found[0]}["']?(?:$|[\],])""", step.input):
            message = f"{found[0]} in E{step.id} is no earlier step, so it stays as text. If it is one, move it up."
            return [Problem("not-a-reference", message, f"E{step.id}", ("steps", index, "args"), "warning")]
    return []


def _drop_context(step: WrittenStep) -> bool:
    """LLMCompiler's `math` takes a list of results as context. True if it needs them, because it is put in words."""
    given = list(step.input.values()) if isinstance(step.input, dict) else step.input
    if step.flaw or not isinstance(given, list) or not given or not isinstance(given[0], str):
        return False
    if len(given) == 1 or (len(given) == 2 and given[1] in ([], None)):
        step.input = given[:1]
        return False
    if _WORDS_IN_A_SUM.search(given[0]):
        step.input = given
        return True
    context = set(re.findall(r"#(E\d+)", as_text(given[1:])))
    if context:
        step.input, step.depends_on = given[:1], sorted(context - set(re.findall(r"#(E\d+)", given[0])))
    return False


def _sum_in_words(step: dict[str, Json], index: int) -> Problem:
    question, *context = step["args"]
    parts = [as_text(part) for each in context for part in (each if isinstance(each, list) else [each])]
    prompt = "\n\n".join([question, *parts, "Reply with the number alone."])
    edits: list[Json] = [
        {"op": "set_at", "path": ["steps", index, key], "value": value}
        for key, value in (("tool", "llm"), ("args", prompt))
    ]
    return Problem(
        "sum-in-words",
        f"{step['id']} puts {quote(question)} to the calculator, which takes arithmetic. Use llm, or write the sum.",
        step["id"],
        ("steps", index, "args"),
        fix=Fix("Ask the model instead", {"op": "several", "edits": edits}),
    )
