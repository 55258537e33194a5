"""What a model's short reply says, without the punctuation, Markdown or reasons around it."""

import re

from .values import unfenced

_LONGEST = 1_000
_HALF_WIDTH = {code + 0xFEE0: code for code in range(33, 127)}
_BEFORE = re.compile(r"\A(?:\s+|\*\*|__|[¡¿]|#{1,6}\s|[-*•>]\s++(?![\d.]))")
_AFTER = ".!?,;:…。、"
_PAIRS = frozenset(
    {"**", "__", "``", '""', "''", "“”", "‘’", "„“", "«»", "「」", "『』", "《》", "【】", "()", "[]", "<>"}
)
_VERDICTS = {
    "yes": "yes",
    "no": "no",
    "true": "true",
    "false": "false",
    "是的": "是",
    "是": "是",
    "不是": "否",
    "否": "否",
}
_VERDICT = re.compile(
    rf"(?:\A|(?<=[\n.!?。:,]))[\s*_`#>]*+({'|'.join(_VERDICTS)})[*_`]*+(?=\s*(?:[\n.!,;:。—–]|- |\Z))"
)
_HEDGE = re.compile(r"\W*(?:but|however|although|though|unless|only|if|except|not)\b|\W*(?:但|不过|除非|如果)")


def verdict_in(reply: str) -> str | None:
    """The yes or no that a reply opens with, unless it goes on to hedge or to give the other answer."""
    text = reply[: 10 * _LONGEST].translate(_HALF_WIDTH).casefold()
    if not (first := _VERDICT.match(text)) or _HEDGE.match(text, first.end()):
        return None
    given = {_VERDICTS[each[1]] for each in _VERDICT.finditer(text)}
    return given.pop() if len(given) == 1 else None


def bare(reply: str) -> str:
    """The reply in lower case, without the punctuation and Markdown around it.

    A sign that can be part of an answer stays: `C++`, `C#`, `A*`, `A-`, `-5` and `5%` are not `C`, `A` and `5`.
    """
    whole = text = reply.translate(_HALF_WIDTH).casefold().strip()
    before = None
    while text != before and len(text) <= _LONGEST:
        before, text = text, unfenced(text).rstrip(_AFTER)
        text = text[1:-1] if text[:1] + text[-1:] in _PAIRS else _BEFORE.sub("", text).removesuffix("**")
    return text or whole
