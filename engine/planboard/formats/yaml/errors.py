"""The parser's complaints, as sentences that name the likely slip and its line."""

import re

import yaml

from ...plan import limits
from ...plan.errors import InputError

TOO_DEEP = f"Values are nested over {limits.NESTING} deep. Flatten them."

_LINE_BREAK = re.compile(r"\r\n?|\n")
_QUOTED = re.compile(r""""(?>(?:[^"\\]++|\\.)*)"|(?<!\w)'[^']*+'""")
_CUT_IN_FLOW = re.compile(r"[\s\[,]#(\{?[^\W\d][\w.]*+)")
_FULL_WIDTH_COLON = re.compile(r"[\s-]*+\w++：")
_TIGHT_COLON = re.compile(r"[\s-]*+(\w++):([^ \t/])")
_QUOTE_IT = "Put the whole value in quotes."
_ADVICE = {
    "mapping values are not allowed": f'A ": " stands inside a value, or this line is indented too far. {_QUOTE_IT}',
    "unknown escape character": "A backslash in double quotes starts an escape. Double it, or use single quotes.",
    "hexdecimal number": "A backslash in double quotes starts an escape. Double it, or use single quotes.",
    "cannot start any token": f"A value cannot start with this character. {_QUOTE_IT}",
    "could not find expected ':'": 'This line is not "key: value". Add the colon and a space, or indent it further.',
    "expected ',' or '}'": "A { is not closed, or a comma is missing. Quote any text that has a comma or a bracket.",
    "expected ',' or ']'": "A [ is not closed, or a comma is missing. Quote any text that has a comma or a bracket.",
    "end of stream": "A quote is opened here and never closed. Close it.",
    "expected key": "This is not lined up with the keys above it, or text follows a closing quote or bracket. "
    "Indent it like them, or put the whole value in quotes.",
    "expected '-' indicator": "This is not lined up with the list above it. Indent it like the other items or keys.",
    "alphabetic or numeric": f"An unquoted * or & starts an alias or anchor. {_QUOTE_IT}",
}


class YamlError(InputError):
    def __init__(self, sentence: str, line: int, code: str = "syntax") -> None:
        super().__init__(f"Line {line}: {sentence}")
        self.sentence = sentence
        self.line = line
        self.code = code


def line_at(text: str, position: int) -> int:
    return len(_LINE_BREAK.findall(text, 0, position)) + 1


def explain(error: yaml.MarkedYAMLError, text: str) -> YamlError:
    lines = _LINE_BREAK.split(text.rstrip())
    said = error.problem or ""
    at = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    begun = min(error.context_mark.line, at) if error.context_mark else at
    if "nesting" in said:
        return YamlError(TOO_DEEP, at + 1, "limit")
    if "flow" in (error.context or ""):
        for number in range(begun if "node" not in said else 0, at + 1):
            bare = _QUOTED.sub('""', lines[number][:2000])
            if (cut := _CUT_IN_FLOW.search(bare)) and bare.count("#", 0, cut.start()) == 0 and _closes(bare, cut.end()):
                name = cut[1] + "}" * cut[1].startswith("{")
                message = f"YAML reads the unquoted #{name} as the start of a comment. Put the value in quotes."
                return YamlError(message, number + 1, "cut-reference")
    if "end of stream" in said or "expected ':'" in said or ("expected ','" in said and not _is_json(text)):
        at = begun
    for number in (at, max(at - 1, 0)):
        if slip := _slip_in(lines[number]):
            return YamlError(slip, number + 1)
    advice = next((advice for words, advice in _ADVICE.items() if words in said), None)
    return YamlError(advice or f"This is not valid YAML or JSON ({said}). Check its quotes and brackets.", at + 1)


def _closes(line: str, at: int) -> bool:
    return "]" in line[at:] or "}" in line[at:]


def _is_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))


def _slip_in(line: str) -> str | None:
    indent = line[: len(line) - len(line.lstrip())]
    if "\t" in indent:
        return "This line is indented with a tab, which YAML forbids. Use spaces."
    if indent.strip(" "):
        return "This line is indented with no-break or full-width spaces. Use ordinary spaces."
    if _FULL_WIDTH_COLON.match(line):
        return 'This line has a full-width colon (：) after its key. Write ": " instead.'
    if tight := _TIGHT_COLON.match(line):
        if tight[2].isspace():
            return f'A no-break or full-width space follows "{tight[1][:60]}:". Use an ordinary space.'
        return f'There is no space after "{tight[1][:60]}:". Add one.'
    if line.startswith("```"):
        return "This line is a Markdown code fence. Remove it."
    return None
