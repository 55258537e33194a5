"""ReWOO text: `Plan: why` and `#E1 = Tool[input]`, read as a person would read it, and written."""

import json
import re

from ..plan import limits
from ..plan.model import Document
from ..plan.problems import Problem
from ..plan.signature import Catalog
from ..plan.values import Json, as_text, quote
from .assemble import SOLVE, TASK, assemble, is_solver
from .opened import Opened
from .rewoocalls import Span, call_at, find_steps, read_call, tool_named
from .rewooprose import Block, find_blocks, last_paragraph, plain
from .written import NO_CALL, NO_ID, Lines, Written, WrittenStep

REWOO = "rewoo"

_ID = re.compile(r"[#＃]([A-Za-z]{1,8}_?\d+)")
_LAST_ID = re.compile(r"[#＃]([A-Za-z]{1,8}_?\d+)[\s*`.。)）]*+\Z")
_NAME = re.compile(r"(?<![\w.])[^\W\d][\w.]*+", re.ASCII)
_SQUARE_CALL = re.compile(r"(?<![\w#])[^\W\d][\w.]*+\[", re.ASCII)


def read(text: str, catalog: Catalog, task: str | None = None) -> Opened | None:
    """None if the text begins no step."""
    written = _Reader(text, catalog).read()
    return assemble(written, catalog, REWOO, task) if written.steps else None


def write(document: Document, catalog: Catalog) -> str | None:
    """The plan as ReWOO text, or None if that text would not read back as the same steps.

    The plan's name, description and layout are left out: they do not change what it does.
    """
    steps, inputs = document.get("steps"), document.get("inputs") or {}
    if not isinstance(steps, list) or not isinstance(inputs, dict) or not all(isinstance(s, dict) for s in steps):
        return None
    lines = [f"Task: {as_text(inputs[TASK])}", ""] if TASK in inputs else []
    for step in steps:
        description = plain(as_text(step.get("description") or step.get("name") or ""))
        lines += [f"Plan: {description}"] * bool(description)
        if not (step is steps[-1] and step.get("id") == SOLVE and is_solver(step, TASK, catalog)):
            lines.append(_write_call(step, catalog))
    text = "\n".join(lines) + "\n"
    back = read(text, catalog)
    return text if back and _meaning(back.document, catalog) == _meaning(document, catalog) else None


def _write_call(step: dict[str, Json], catalog: Catalog) -> str:
    head = f"#{as_text(step.get('id'))} = {as_text(step.get('tool'))}"
    args, tool = step.get("args"), catalog.find(as_text(step.get("tool")))
    named = tool.name_arguments(args) if tool else args
    text = (
        next(iter(named.values()))
        if tool and named and list(named) == [each.name for each in tool.parameters[:1]]
        else args
    )
    if args is None:
        return f"{head}[]"
    if isinstance(text, str) and "\n" not in text:
        back = read(f"{head}[{text}]", catalog)
        if back and [each.get("args") for each in back.document.get("steps", [])] == [text]:
            return f"{head}[{text}]"
    return f"{head}[{json.dumps(named, ensure_ascii=False)}]"


def _meaning(document: Document, catalog: Catalog) -> Json:
    def of_step(step: dict[str, Json]) -> Json:
        tool = catalog.find(as_text(step.get("tool")))
        args = (
            tool.name_arguments(step.get("args")) if tool and not tool.misfits(step.get("args")) else step.get("args")
        )
        return {key: value for key, value in {**step, "args": args}.items() if key not in ("name", "description")}

    rest = {key: value for key, value in document.items() if key not in ("format", "name", "description", "layout")}
    return {**rest, "inputs": rest.get("inputs") or {}, "steps": [of_step(step) for step in rest.get("steps", [])]}


class _Reader:
    def __init__(self, text: str, catalog: Catalog) -> None:
        self.text, self.catalog, self.lines = text, catalog, Lines(text)
        self.written = Written()
        self.spans = list(find_steps(text, self.lines, catalog))
        self.assigned = {span.step.id for span in self.spans if span.step}
        self.read_so_far: set[str] = set()
        self.unused: list[Block] = []
        """The labelled paragraphs since the last step that call nothing."""

    def read(self) -> Written:
        done = 0
        for span in [*self.spans, Span(len(self.text), len(self.text), None)]:
            blocks = find_blocks(self.text, done, span.start, self.lines)
            if len(self.written.steps) > limits.STEPS or not self._read_blocks(blocks, span):
                break
            done = span.end
        self.written.closing = self._said("")
        self.written.bare_ids = any(span.bare for span in self.spans)
        if not any(step.id for step in self.written.steps):
            # Steps that are all without ids are simply in order.
            for step in self.written.steps:
                step.fault = None if step.fault == NO_ID else step.fault
        return self.written

    def _read_blocks(self, blocks: list[Block], span: Span) -> bool:
        """Takes the text before a call, and the call. False once a second task begins."""
        for block in blocks:
            last = block is blocks[-1]
            if block.kind == "task" and not self.written.steps:
                self._take_task(block)
            elif block.kind == "task" and not (last and span.step and span.step.id not in self.read_so_far):
                message = f"A second task starts on line {block.line}, and is left out. Open it as a plan of its own."
                self.written.problems.append(Problem("second-task", message, severity="warning", line=block.line))
                return False
            elif last and span.step and not self._names_other_step(block):
                # With no label, what stands on the line of the call before belongs to that call.
                after_call = self.written.steps and not block.kind and "\n" in block.text
                said = block.text.partition("\n")[2] if after_call else block.text
                span.step.description = said if block.kind else last_paragraph(said)
            elif step := self._step_in(block):
                self._add(step)
            elif block.kind and plain(block.text):
                self.unused.append(block)
        if span.step:
            self._add(span.step)
        return True

    def _take_task(self, block: Block) -> None:
        said = block.text.strip().split("\n")
        # Such as "Here is the plan:", or the fence or bullet before the first step.
        while len(said) > 1 and (said[-1].rstrip("* ").endswith((":", "：")) or not plain(said[-1])):
            said.pop()
        self.written.task, self.written.task_line = "\n".join(said).strip().removesuffix("**") or None, block.line

    def _add(self, step: WrittenStep) -> None:
        step.description = self._said(plain(step.description))
        self.written.steps.append(step)
        self.read_so_far.add(step.id)

    def _said(self, description: str) -> str:
        """The description, after the paragraphs that called nothing."""
        said = [plain(block.text) for block in self.unused]
        for block, text in list(zip(self.unused, said, strict=True))[: limits.STEPS]:
            message = f"{quote(text)} calls no tool, so it is kept only as a description. Add a step if it needs one."
            self.written.problems.append(Problem("no-step", message, severity="warning", line=block.line))
        self.unused = []
        return " ".join([*said, description]).strip()

    def _new_id(self, found: re.Match[str] | None) -> str:
        return found[1] if found and found[1] not in self.assigned and found[1] not in self.read_so_far else ""

    def _names_other_step(self, block: Block) -> bool:
        return "input" in block.fields and bool(self._new_id(_ID.search(block.fields.get("id", ""))))

    def _ends_in_id(self, block: Block) -> bool:
        """Whether the text stops at the id of what would have been the next step."""
        return bool(
            self.written.steps and not plain(block.text) and self._new_id(_ID.search(block.fields.get("id", "")))
        )

    def _step_in(self, block: Block) -> WrittenStep | None:
        """A step that has no `#id =`: written as fields, or as a call with its id after it or none."""
        fields = block.fields
        if not block.kind and not ("input" in fields and len(fields) > 1) and not self._ends_in_id(block):
            return None
        step = WrittenStep("", block.field_line or block.line, block.text)
        step.id = self._new_id(_ID.search(fields.get("id", ""))) or self._new_id(_LAST_ID.search(block.text))
        tool, given = fields.get("tool", "").strip("*`\"' "), fields.get("input", "").strip("`")
        if not (self._take_call(given, step, fields) or self._take_call(tool, step, fields)) and tool:
            known = (name for name in _NAME.findall(tool) if name in self.catalog)
            named = tool_named(tool, self.catalog)
            step.tool = named if named in self.catalog or " " not in tool else next(known, "")
            step.input = given
            if "input" not in fields and not step.id:
                block.text += "\n" + tool
                return None
        if not step.tool:
            for found in _SQUARE_CALL.finditer(block.text):
                if found[0][:-1] in self.catalog and self._take_call(block.text[found.start() :], step, fields):
                    step.description = block.text[: found.start()]
                    break
        if not step.tool:
            step.input, step.fault = given, NO_CALL
            return step if step.id or given else None
        step.fault = step.fault or (None if step.id else NO_ID)
        return step

    def _take_call(self, text: str, step: WrittenStep, fields: dict[str, str]) -> bool:
        call = call_at(text, 0, self.catalog)
        if call is None or call["opener"] in ":：":
            return False
        # In an input, `max(1, 2)` is the input, and only the name of the tool makes it a call.
        if (
            text == fields.get("input")
            and "tool" in fields
            and call["tool"].casefold() not in fields["tool"].casefold()
        ):
            return False
        read_call(text, call, len(text), Lines(text), self.catalog, step)
        return True
