"""Text that is to stand on one line of a picture or of source code."""

import unicodedata


def one_line(text: str) -> str:
    """With no line break, and nothing unseen that could turn the text around it."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def width(text: str) -> int:
    """In columns, of which a Chinese character takes two."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)
