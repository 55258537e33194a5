"""Makes references of the placeholders that a pasted plan has borrowed from other products."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...plan.model import Document
from ...plan.placeholders import Placeholder, placeholders, with_references
from ...plan.problems import KeyPath, Problem
from ...plan.signature import Catalog
from ...plan.values import Json, as_text, quote
from ..opened import Opened

_OUTPUT = r"(?:outputs?|results?|response)"
_PREVIOUS = [
    f"{word}{step}{output}"
    for word in ("previous", "prev", "last")
    for step in ("", "_step")
    for output in ("", "_result", "_output")
    if f"{word}{step}{output}" != "last"
]
_OTHER_FORMS = re.compile(
    rf"""[<\[](?i:(?:the\ )?{_OUTPUT}[\ _](?:of|from)[\ _])(?P<said>[\w\ -]{{1,80}})[>\]]
    |[<\[](?P<tagged>[\w\ -]{{1,80}}?)[\ ._](?i:{_OUTPUT})[>\]]
    |(?<!\w)@(?P<at>[\w-]{{1,80}}\.{_OUTPUT}(?>(?:\.\w+)*))
    |\$\$PREV(?P<place>\[\d{{1,4}}\])
    |\{{\{{\s*+\#(?P<ours>\w[\w.]*+)\s*+\}}\}}
    |\A(?:<(?P<angle>[\w.-]++)>|\[\[(?P<square>[\w.-]++)\]\]|(?P<bare>[\w\[\].-]{{1,80}}\.{_OUTPUT}))\Z""",
    re.VERBOSE,
)
_DOLLAR_NUMBER = re.compile(rf"(?<![\w$#])[$#](\d{{1,6}})(?:(\.{_OUTPUT}\b)|(?![.,]?\w))")
_TEMPLATE = re.compile(r"\$?\{\{([^{}\n]{1,300})\}\}|\$\{([^{}\n]{1,300})\}|\$([^\W\d]\w*+\.[\w.]++)")
_OF_A_STEP = re.compile(rf"[\w\])][._]{_OUTPUT}\b|\bsteps?[\[._]?\d|\A#.*#\Z|\$(?:json|node|\()")
_POINTER_KEYS = ("$ref", "ref", "$from", "from", "from_step", "step", "step_id", "output_of", "result_of", "$step")
_FIELD_KEYS = ("field", "path", "key", "output")


def with_borrowed(opened: Opened, written_ids: Sequence[str], catalog: Catalog, *, strict: bool = True) -> Opened:
    """`written_ids` has each step's id as the text spells it, or "".

    With `strict`, what is plainly a placeholder and cannot be followed becomes a reference that names nothing, so
    that the check goes on refusing the plan after it is saved.
    """
    steps = opened.document.get("steps")
    if not isinstance(steps, list) or not all(isinstance(step, dict) and "id" in step for step in steps):
        return opened
    reader = _Reader(opened.document, written_ids, catalog, strict)
    document = {**opened.document, "steps": [reader.step(at, step) for at, step in enumerate(steps)]}
    if "result" in document:
        document["result"] = reader.result(document["result"])
    kept = [each for each in opened.problems if each.code != "literal-argument" or each.path not in reader.changed]
    return replace(opened, document=document, problems=[*kept, *reader.problems])


class _Reader:
    def __init__(self, document: Document, written_ids: Sequence[str], catalog: Catalog, strict: bool) -> None:
        self._steps: list[dict[str, Json]] = document["steps"]
        self._catalog, self._strict = catalog, strict
        self._ids = [as_text(step["id"]) for step in self._steps]
        inputs = document.get("inputs")
        self._inputs = set(inputs) if isinstance(inputs, dict) else set()
        self._numbered = {written: at for at, written in enumerate(written_ids) if written.isdecimal()}
        self._places = {} if any(written_ids) else {str(at + 1): at for at in range(len(written_ids))}
        """The numbers of steps that have no ids."""
        self._names = self._step_names(written_ids)
        self._known = {*self._names, *_PREVIOUS, *self._numbered, *map(str, range(len(self._steps) + 1))}
        self._counts_from_zero = not self._numbered or bool(re.search(r"(steps|PREV)[\[./]0", as_text(self._steps)))
        self._at = 0
        self.problems: list[Problem] = []
        self.changed: set[KeyPath] = set()

    def _step_names(self, written_ids: Sequence[str]) -> dict[str, str]:
        """All that a step may be called. Its id wins over its title or number, and a shared title is no name."""
        titles = [
            (as_text(step[key]), at) for at, step in enumerate(self._steps) for key in ("name", "output") if key in step
        ]
        times = Counter(title for title, _ in set(titles))
        names = {title: self._ids[at] for title, at in titles if times[title] == 1}
        for number, at in (self._numbered or {str(at + 1): at for at in range(len(self._ids))}).items():
            words = ("step", "Step", "task", "result", "output")
            names |= {f"{word}{gap}{number}": self._ids[at] for word in words for gap in ("", "_", "-")}
        names = {name: step_id for name, step_id in names.items() if name not in self._inputs}
        names |= {written: step_id for written, step_id in zip(written_ids, self._ids, strict=False) if written}
        names |= {each: each for each in self._ids}
        names |= {saved: saved for step in self._steps if isinstance(saved := step.get("save_as"), str)}
        names = {name: step_id for name, step_id in names.items() if not name.isdecimal()}
        longer = {f"{name}_{word}": step_id for name, step_id in names.items() for word in ("result", "output")}
        return {name: step_id for name, step_id in longer.items() if name not in self._inputs} | names

    def step(self, at: int, step: dict[str, Json]) -> dict[str, Json]:
        self._at, step = at, dict(step)
        tool = self._catalog.find(as_text(step.get("tool", "")))
        unfilled = tool.unfilled if tool else ()
        args, path = step.get("args"), ("steps", at, "args")
        if unfilled and args is not None:
            parts = args if isinstance(args, dict) else dict(enumerate(args if isinstance(args, list) else [args]))
            read = {
                key: self._code(each, path[:2]) if key in unfilled else self._value(each, (*path, key))
                for key, each in parts.items()
            }
            step["args"] = (
                read if isinstance(args, dict) else list(read.values()) if isinstance(args, list) else read[0]
            )
        elif args is not None:
            step["args"] = self._value(args, path)
        if self.problems and self.problems[-1].path == ("steps", at):
            step["name"] = f"{step.get('name') or step['tool']} (unfinished)"
            del step["tool"]  # so that the check goes on refusing the step after the plan is saved
        if "for_each" in step:
            step["for_each"] = self._value(step["for_each"], ("steps", at, "for_each"))
        return step

    def result(self, written: Json) -> Json:
        self._at = len(self._steps)
        return self._value(written, ("result",))

    def _value(self, value: Json, path: KeyPath) -> Json:
        if path[-1] == "schema":
            return value
        if isinstance(value, list):
            return [self._value(each, (*path, at)) for at, each in enumerate(value)]
        if isinstance(value, dict):
            return self._pointer(value) or {key: self._value(each, (*path, key)) for key, each in value.items()}
        if not isinstance(value, str):
            return value
        if (text := self._text(value)) != value:
            self.changed.add(path)
        return text

    def _pointer(self, mapping: Mapping[str, Json]) -> str | None:
        """`{"$ref": "steps[0].result"}` and its relatives."""
        key = next((each for each in _POINTER_KEYS if each in mapping), None)
        others = [each for each in mapping if each != key]
        if key is None or len(others) > 1 or not set(others) <= set(_FIELD_KEYS):
            return None
        written = ".".join(as_text(mapping[each]) for each in (key, *others))
        dotted = re.sub(r"/(\d+)", r"[\1]", written).replace("/", ".").strip("#$.{} ")
        # `{"step": 2}` and `{"from": 1}` are likelier to be plain arguments.
        is_plain = key in ("step", "from", "step_id", "ref") and dotted.isdecimal()
        if not is_plain and (reference := self._reference(dotted)):
            return reference
        return _naming_nothing(written) if self._strict and key[0] == "$" else None

    def _reference(self, dotted: str) -> str | None:
        text = "{{" + dotted + "}}"
        found = next(placeholders(text, self._known, self._inputs), None)
        name = self._name(found, text) if found else None
        return found.reference(text, name) if found and name else None

    def _text(self, text: str) -> str:
        text = _OTHER_FORMS.sub(self._as_template, text)
        if self._numbered or self._places:
            text = _DOLLAR_NUMBER.sub(self._dollar_number, text)
        filled = with_references(text, self._known, self._inputs, lambda each: self._name(each, text))
        return _TEMPLATE.sub(self._refused, filled) if self._strict else filled

    def _as_template(self, found: re.Match[str]) -> str:
        said = found[found.lastgroup or 0]
        dotted = f"steps{said}" if found["place"] else said if said in self._known else said.replace(" ", "_")
        return "{{" + dotted + "}}" if self._reference(dotted) and not dotted.isdecimal() else found[0]

    def _dollar_number(self, found: re.Match[str]) -> str:
        """`$1` may be money, and `#1` a rank."""
        at = (self._numbered or self._places).get(found[1], self._at)
        if at >= self._at:
            return found[0]
        step = self._steps[self._at] if self._at < len(self._steps) else {}
        is_plain = found[2] or found[0] == found.string or self._ids[at] in step.get("depends_on", ())
        if is_plain or as_text(step.get("tool")).casefold() in ("calculator", "math"):
            return "{{" + found[1] + "}}"
        return _naming_nothing(found[0]) if self._numbered and found[0][0] == "$" else found[0]

    def _name(self, found: Placeholder, text: str) -> str | None:
        written = text[found.start : found.end]
        if found.name in self._names or found.name in self._inputs:
            return self._names.get(found.name, found.name)
        if found.name in _PREVIOUS:
            return self._ids[self._at - 1] if self._at else None
        if written == "{" + found.name + "}":  # as in the pattern \d{2}
            return None
        by_number = self._numbered.get(found.name)
        if not re.search(r"steps[\[.]", written):
            places = {self._places.get(found.name, by_number)}
        elif self._counts_from_zero and (by_number is None or "[" in written):
            places = {int(found.name)}
        else:
            places = {by_number, int(found.name) if "[" in written else None}
        earlier = [at for at in places if at is not None and at < self._at]
        return self._ids[earlier[0]] if len(earlier) == 1 else None

    def _refused(self, found: re.Match[str]) -> str:
        """One that is left names no step, or holds a filter or a sum. `{{city}}` amid prose may be meant as text."""
        inside = found[found.lastindex or 0].strip()
        first = re.match(r"[\w-]*", inside)
        has_name = first is not None and (first[0] in self._names or first[0] in self._inputs)
        is_whole = found[0] == found.string and re.fullmatch(r"[\w.-]+", inside)
        return _naming_nothing(inside) if has_name or is_whole or _OF_A_STEP.search(inside) else found[0]

    def _code(self, code: Json, path: KeyPath) -> Json:
        """Code is never filled in. `{name}` is left alone, as Python has a use for it."""
        found = _TEMPLATE.finditer(code) if isinstance(code, str) and self._strict else ()
        if held := next((each[0] for each in found if self._text(each[0]) != each[0]), None):
            step_id = self._ids[self._at]
            advice = 'Pass the value as an argument, such as x: "#E1", use x in the code, and choose the tool again.'
            message = (
                f"The code of {step_id} holds the placeholder {quote(held)}, and code is never filled in. {advice}"
            )
            self.problems.append(Problem("placeholder-in-code", message, step_id, path))
        return code


def _naming_nothing(written: str) -> str:
    """Without dots or brackets, so that no name at its start is followed."""
    return "#{" + (re.sub(r"[{}#.\[\]\s]+", " ", written).strip() or "?") + "}"
