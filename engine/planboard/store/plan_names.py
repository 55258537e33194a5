"""Which names a plan's file may have. They hold on Linux, macOS and Windows, since plans travel in git."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

SUFFIXES = (".yaml", ".yml", ".json")
CASES = ".cases"
_MOST_BYTES = 180
_UNSAFE = re.compile(r'[<>:"/\\|?*]')
_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=$|\.)", re.IGNORECASE)


def can_name_a_plan(name: str) -> bool:
    """Whether it stays inside `plans/`, and is neither a hidden file nor a plan's cases."""
    return (
        not any(each in "/\\:" or unicodedata.category(each) in ("Cc", "Cs") for each in name)
        and 0 < len(name.encode()) < 240
        and not name.startswith(".")
        and not name.lower().endswith((CASES, *(CASES + suffix for suffix in SUFFIXES)))
    )


def safe_name(title: str) -> str:
    """The title as a file's name, in any script. It is empty if nothing of it can be used."""
    visible = "".join(each if each.isprintable() else " " for each in unicodedata.normalize("NFC", title[:1000]))
    name = " ".join(_UNSAFE.sub(" ", visible).split()).encode()[:_MOST_BYTES].decode(errors="ignore").strip(". ")
    name = re.sub(r"(\.(ya?ml|json))+$", "", name, flags=re.IGNORECASE).strip(". ")
    name = re.sub(r"\.(cases)$", r" \1", name, flags=re.IGNORECASE)
    return _DEVICE.sub(r"\1_", name)


def folded(name: str) -> str:
    """Names that some file systems cannot tell apart fold to the same text."""
    return unicodedata.normalize("NFC", name).casefold()


def free_name(name: str, taken: Iterable[str]) -> str:
    used = set(map(folded, taken))
    candidates = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(each for each in candidates if folded(each) not in used)
