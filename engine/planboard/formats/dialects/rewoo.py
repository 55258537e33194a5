"""ReWOO text: `Plan: why` and `#E1 = Tool[input]`, read as a person would read it."""

import re
from itertools import pairwise

from ...plan import limits
from ...plan.problems import Problem
from ...plan.signature import Catalog
from ...plan.values import quote
from ..opened import Opened
from .arguments import unquoted
from .assemble import assemble
from .rewoocalls import Span, call_at, find_steps, read_call, tool_named
from .rewooprose import Block, find_blocks, is_open, last_paragraph, plain
from .written import CUT_OFF, NO_CALL, NO_ID, Lines, Written, WrittenStep

REWOO = "rewoo"

_ID = re.compile(r"[#＃]([A-Za-z]{1,8}_?\d+)")
_LAST_ID = re.compile(r"[#＃]([A-Za-z]{1,8}_?\d+)[\s*`.。)）]*+\Z")
_NAME = re.compile(r"(?<![\w.])[^\W\d][\w.]*+", re.ASCII)
_SQUARE_CALL = re.compile(r"(?<![\w#])[^\W\d][\w.]*+\[", re.ASCII)
_TOOL_LISTING = re.compile(r"\w*+\][ *`]*+[:：]")
"""The rest of `Google[input]: searches the web`, from a prompt that was pasted with its plan."""


def read(text: str, catalog: Catalog, task: str | None = None) -> Opened | None:
    """None if the text begins no step."""
    written = _RewooReader(text, catalog).read()
    return assemble(written, catalog, REWOO, task) if written.steps else None


class _RewooReader:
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
            if done and self.written.steps:
                self._take_remark(blocks[0], is_last=len(blocks) == 1 and span.step is not None)
            blocks = [
                part for block in blocks for part in self._split(block, span.step if block is blocks[-1] else None)
            ]
            if len(self.written.steps) > limits.STEPS or not self._read_blocks(blocks, span):
                break
            done = span.end
        self.written.closing = self._said("")
        self.written.bare_ids = any(span.bare for span in self.spans)
        if not any(step.id for step in self.written.steps):
            # Steps that are all without ids are simply in order.
            for step in self.written.steps:
                step.flaw = None if step.flaw == NO_ID else step.flaw
        return self.written

    def _read_blocks(self, blocks: list[Block], span: Span) -> bool:
        """Takes the text before a call, and the call. False once a second task begins."""
        for block in blocks:
            last = block is blocks[-1]
            if block.kind == "task" and not self.written.steps:
                self._take_task(block)
            elif block.kind == "task" and not (last and span.step and span.step.id not in self.read_so_far):
                self.written.leave_out_task(block.line)
                return False
            elif last and span.step and not self._names_other_step(block):
                span.step.description = block.text if block.kind else last_paragraph(block.text)
            elif step := self._step_in(block):
                self._add(step)
            elif block.kind and plain(block.text):
                self.unused.append(block)
        if span.step:
            self._add(span.step)
        return True

    def _take_remark(self, block: Block, *, is_last: bool) -> None:
        """What follows a call on its line describes it, unless it is a result or leads to the next call."""
        remark, line_break, rest = block.text.partition("\n")
        if line_break or not is_last:
            block.text, step = line_break + rest, self.written.steps[-1]
            if step.line == block.line and not remark.lstrip(" *`").startswith(("=", "->", "→")):
                step.description = f"{step.description} {plain(remark.lstrip(' #/'))}".strip()

    def _split(self, block: Block, next_step: WrittenStep | None) -> list[Block]:
        """A block for each call that has a line to itself and no `#id =`, so that none is taken for prose."""
        if block.fields or block.kind == "task":
            return [block]
        said = block.text.split("\n")
        ends = [index + 1 for index, line in enumerate(said) if self._is_loose_call(line, next_step)]
        if not ends:
            return [block]
        cuts = [0, *ends[: None if next_step else -1], len(said)]
        parts = [Block("plan", block.line + start, "\n".join(said[start:end])) for start, end in pairwise(cuts)]
        for part, end in zip(parts, ends, strict=False):
            part.field_line = block.line + end - 1
        parts[-1].kind = "" if next_step else "plan"
        return parts

    def _is_loose_call(self, line: str, next_step: WrittenStep | None) -> bool:
        call = _SQUARE_CALL.search(line)
        if call is None or call[0][:-1] not in self.catalog or _TOOL_LISTING.match(line, call.end()):
            return False
        announces_next = next_step is not None and next_step.input in line
        before = line[: call.start()].rstrip(" *`")
        return not announces_next and bool(
            before.endswith("=") or not plain(before + " ") or self._new_id(_LAST_ID.search(line))
        )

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
        tool, given = fields.get("tool", "").strip("*`\"' "), fields.get("input", "")
        given = unquoted(given) if given.startswith("`") else given
        if not (self._take_call(given, step, of_tool=tool) or self._take_call(tool, step)) and tool:
            known = (name for name in _NAME.findall(tool) if name in self.catalog)
            named = tool_named(tool, self.catalog)
            step.tool = named if named in self.catalog or " " not in tool else next(known, "")
            step.input = given
            if "input" not in fields and not step.id:
                block.text += "\n" + tool
                return None
        if not step.tool:
            for found in _SQUARE_CALL.finditer(block.text):
                if found[0][:-1] in self.catalog and self._take_call(block.text[found.start() :], step):
                    step.description = block.text[: found.start()]
                    break
        if not step.tool:
            step.input, step.flaw = given, NO_CALL
            return step if step.id or given else None
        if step.input == given and is_open(given):
            step.flaw = CUT_OFF
        step.flaw = step.flaw or (None if step.id else NO_ID)
        return step

    def _take_call(self, text: str, step: WrittenStep, of_tool: str = "") -> bool:
        call = call_at(text, 0, self.catalog)
        if call is None or call["opener"] in ":：":
            return False
        # In an input, `max(1, 2)` is the input, and only the name of the tool makes it a call.
        if of_tool and call["tool"].casefold() not in of_tool.casefold():
            return False
        read_call(text, call, len(text), Lines(text), self.catalog, step)
        return True
