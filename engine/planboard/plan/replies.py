"""What a model's short reply says, without the way in which the model dressed it."""

import re
import unicodedata

from .values import unfenced

_LONGEST = 1_000
_BEFORE = re.compile(r"\A(?:\s+|\*\*|__|[¡¿>]\s|[¡¿]|#{1,6}\s|[-*•]\s(?!\d))")
_AFTER = ".!?,;:。、"
_PAIRS = frozenset(
    {"**", "__", "``", '""', "''", "“”", "‘’", "„“", "«»", "「」", "『』", "《》", "【】", "()", "[]", "<>"}
)


def bare(reply: str) -> str:
    """The reply in lower case, without the punctuation and Markdown around it.

    A sign that can be part of an answer stays: `C++`, `C#`, `A*`, `A-`, `-5` and `5%` are not `C`, `A` and `5`.
    """
    whole = text = unicodedata.normalize("NFKC", reply).casefold().strip()
    before = None
    while text != before and len(text) <= _LONGEST:
        before, text = text, unfenced(text).rstrip(_AFTER)
        text = text[1:-1] if text[:1] + text[-1:] in _PAIRS else _BEFORE.sub("", text).removesuffix("**")
    return text or whole
