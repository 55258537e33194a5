"""Other products' placeholders, such as `{{name}}` and `$name.output`, and the references that they stand for."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

_PATH = r"[^{}#\n]{1,300}?"
_FORMS = re.compile(
    rf"\{{\{{#(?P<dify>{_PATH})#\}}\}}"
    rf"|\$?\{{\{{\{{(?P<triple>{_PATH})\}}\}}\}}"
    rf"|\$?\{{\{{(?P<double>{_PATH})\}}\}}"
    # `#{name}` is a reference already, and `\frac{a}{b}` is LaTeX.
    rf"|(?P<latex>\\[A-Za-z]+(?:\{{[^{{}}\n]*\}})+)"
    rf"|(?:\$|(?<!#))\{{(?P<single>{_PATH})\}}"
    r"|(?<![A-Za-z0-9_$])\$(?P<dollar>[^\W\d]\w*(?:\.\w+|\[[0-9]+\])*)(?![\w$])"
)
_PART = re.compile(r"""\.?\$?([\w@-]+)|\[\s*([0-9]+)\s*\]|\$?[\[(]\s*(?:'([^'.\[\]]+)'|"([^".\[\]]+)")\s*[\])]""")
_HOLDERS = frozenset({"steps", "step", "nodes", "node", "tasks", "outputs", "results", "inputs", "input"}) | frozenset(
    {"vars", "variables", "state", "context", "json", "start", "sys"}
)
"""Words that other products put before a name."""
_WRAPPERS = (("item", "json"), ("json",), ("output",), ("outputs",), ("result",))
"""Words that they put after a step's name, for its output."""


@dataclass(frozen=True)
class Placeholder:
    """`text[start:end]` stands for these fields of `name`."""

    name: str
    fields: tuple[str, ...]
    start: int
    end: int

    def reference(self, text: str, name: str | None = None) -> str:
        """The reference to write in its place, with braces unless the text around it cannot be misread."""
        path = ".".join((name or self.name, *self.fields))
        is_clear = re.fullmatch(r"[\w.]+", path) and not re.match(r"[\w\[@-]|\.\S", text[self.end : self.end + 2])
        return f"#{path}" if is_clear else f"#{{{path}}}"


def placeholders(text: str, steps: Collection[str], inputs: Collection[str] = ()) -> Iterator[Placeholder]:
    """The placeholders for these names. `steps` holds ids and `save_as` names, after which `.output` means nothing."""
    if "{" not in text and "$" not in text:
        return
    for match in _FORMS.finditer(text):
        form = match.lastgroup or ""
        parts = [] if form == "latex" else _parts(match[form].strip())
        if len(parts) > 1 and parts[0] in _HOLDERS and parts[0] not in steps and parts[0] not in inputs:
            parts = parts[1:]
        if not parts or not (parts[0] in steps or parts[0] in inputs):
            continue
        name, fields = parts[0], tuple(parts[1:])
        if name not in inputs:
            wrappers = (*_WRAPPERS, ("text",)) if form == "dify" else _WRAPPERS
            fields = next((fields[len(each) :] for each in wrappers if fields[: len(each)] == each), fields)
        yield Placeholder(name, fields, match.start(), match.end())


def with_references(
    text: str,
    steps: Collection[str],
    inputs: Collection[str] = (),
    name_of: Callable[[Placeholder], str | None] = lambda placeholder: placeholder.name,
) -> str:
    """The text with a reference in place of each placeholder, unless `name_of` has no name for it."""
    pieces, done = [], 0
    for each in placeholders(text, steps, inputs):
        if name := name_of(each):
            before = text[done : each.start]
            # A `#` right before it would escape the reference, as in `Ticket #{{number}}`.
            pieces += [before, " " * before.endswith("#"), each.reference(text, name)]
            done = each.end
    return "".join([*pieces, text[done:]])


def _parts(path: str) -> list[str]:
    """`a.b[0]["c"]` as its parts. Anything else, such as a filter or a sum, has none."""
    parts, at = [], 0
    while match := _PART.match(path, at):
        parts.append(match[match.lastindex or 0])
        at = match.end()
    return parts if at == len(path) else []
