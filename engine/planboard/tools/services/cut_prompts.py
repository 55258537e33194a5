"""Noticing that a server read only part of a prompt. Ollama cuts one in silence, and only its token count tells."""

import re

_SMALLEST_CONTEXT = 1024
# No usual tokenizer joins two of these into one token, so their number is a floor.
_PIECES = re.compile(r"[ぁ-ヿ一-鿿]{1,2}|(?:[^\W\d_ぁ-ヿ一-鿿]|['’](?=\w))+|\d{1,3}")


def was_cut(prompt: str, tokens_read: int, *, by_ollama: bool) -> bool:
    """Another server's count is doubted only at a context's size, since some leave out what they have cached."""
    nearest = 1 << (tokens_read * 3 // 2).bit_length() >> 1
    fills_a_context = nearest >= _SMALLEST_CONTEXT and abs(tokens_read - nearest) <= 8
    if not tokens_read or not (by_ollama or fills_a_context):
        return False
    if by_ollama and fills_a_context and nearest - tokens_read in (0, 1) and len(prompt.encode()) > 3 * tokens_read:
        return True
    return tokens_read < 0.9 * len(_PIECES.findall(prompt))
