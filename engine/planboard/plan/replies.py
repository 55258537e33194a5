"""What a model's short reply says, without the way in which the model dressed it."""

import re

from .values import unfenced

_LONGEST = 1_000
_HALF_WIDTH = {code + 0xFEE0: code for code in range(33, 127)}
_BEFORE = re.compile(r"\A(?:\s+|\*\*|__|[¡¿]|#{1,6}\s|[-*•>]\s++(?![\d.]))")
_AFTER = ".!?,;:…。、"
_PAIRS = frozenset(
    {"**", "__", "``", '""', "''", "“”", "‘’", "„“", "«»", "「」", "『』", "《》", "【】", "()", "[]", "<>"}
)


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
