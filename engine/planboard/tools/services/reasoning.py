"""Telling a model's reasoning from its answer, where both come in one text."""

import re
from typing import NamedTuple

_NAMES = r"(?:\w{1,12}:)?(?:think|(?:thinking|thoughts?)(?:_process)?|reasoning|reflection|scratchpad|inner_monologue)"
_OPENS = (
    rf"<{_NAMES}>|\[think(?:ing)?\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>|<\|channel>thought"
    r"|(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>"
)
_CLOSES = (
    rf"</{_NAMES}>|\[/think(?:ing)?\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>|<channel\|>"
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>"
)
_ANY_TAG = re.compile(f"{_OPENS}|{_CLOSES}", re.IGNORECASE)
_CLOSING = re.compile(rf"(?<![`\"'“])(?:{_CLOSES})|(?:{_CLOSES})(?![`\"'”])", re.IGNORECASE)
_QUOTED = r'````.*?````|```(?>.*?```)(?![a-z])|~~~.*?~~~|`[^`\n]+`|(?<!\\)"(?>(?:[^"\\\n]++|\\.)*)"'
_TOKEN = re.compile(f"(?P<opens>{_OPENS})|(?P<closes>{_CLOSES})|{_QUOTED}", re.IGNORECASE | re.DOTALL)
_SPOKEN_OF = re.compile(
    r" (?:is(?! it| this)|are|and|or|tags?|blocks?|marks|opens|starts|closes|ends|means)\b| ?标签| [和与]"
)
_IN_A_SENTENCE = re.compile(r" +(?:[a-z]\S* |[一-鿿])|[ ]*(?:[.,;:)'”。，、；）]|结尾|结束|\Z)")
_BREAK = re.compile(r"(?:\n {0,3}|[.!?。！？] ?)\Z")
_ANSWER_MARKS = re.compile(r"<\|(?:(?:begin|end)_of_solution|(?:start|end)_response|return)\|>", re.IGNORECASE)


class Parts(NamedTuple):
    reasoning: str
    answer: str
    opened_by_server: bool = False
    """Whether the reasoning had only a closing tag, the opening one being part of the server's prompt."""


def split_reasoning(text: str) -> Parts:
    """A tag in code or quotation marks, or one that a sentence speaks of, is part of the answer."""
    if not _ANY_TAG.search(text):
        return Parts("", text.lstrip())
    reasoning: list[str] = []
    answer: list[str] = []
    quoted: dict[str, bool] = {}  # by each opening tag that was kept, whether a block of the answer starts at it
    taken = at = 0
    first = ""  # the answer's first character
    opened_by_server = False
    while token := _TOKEN.search(text, at):
        first = first or text[at : token.start()].lstrip()[:1]
        before, at = text[max(0, token.start() - 5) : token.start()], token.end()
        if token["opens"] and _name(token) not in quoted and _opens(text, at, before, first):
            closing = next((each for each in _CLOSING.finditer(text, at) if _name(each) == _name(token)), None)
            if closing or not first or before.endswith("\n"):
                answer.append(text[taken : token.start()])
                reasoning.append(text[at : closing.start() if closing else None])
                taken = at = closing.end() if closing else len(text)
                continue
        is_paired = _name(token) in quoted and (quoted[_name(token)] or not before.endswith("\n"))
        if token["closes"] and not is_paired and _closes(text, at, before):
            opened_by_server = opened_by_server or not reasoning
            reasoning.append("".join(answer) + text[taken : token.start()])
            answer, quoted, taken, first = [], {}, at, ""
            continue
        first = first or token[0][0]
        if token["opens"]:
            quoted[_name(token)] = not text.startswith((" ", ",", "."), at)
        elif token["closes"]:
            quoted.pop(_name(token), None)
    spoken = "".join(answer) + text[taken:]
    thought = "\n\n".join(filter(None, map(str.strip, reasoning)))
    return Parts(thought, (_ANSWER_MARKS.sub("", spoken) if reasoning else spoken).lstrip(), opened_by_server)


def _name(tag: re.Match[str]) -> str:
    """What the two tags of a pair have in common."""
    word = re.search("channel|think|thought|reasoning|reflection|scratchpad|monologue", tag[0].lower())
    return word[0] if word else ""


def _opens(text: str, end: int, before: str, first: str) -> bool:
    if _SPOKEN_OF.match(text, end):
        return False
    # In an answer that is XML or JSON it is an element or a value, and after a colon an example.
    is_shown = first in "<{[" or before.rstrip().endswith((":", "："))
    return not first or (not is_shown and bool(_BREAK.search(before)))


def _closes(text: str, end: int, before: str) -> bool:
    is_indented_code = before == "\n    "
    follows_a_word = re.search(r"(?:[\w:,] |[一-鿿：'“(（])\Z", before)
    return not (is_indented_code or _SPOKEN_OF.match(text, end) or (follows_a_word and _IN_A_SENTENCE.match(text, end)))
