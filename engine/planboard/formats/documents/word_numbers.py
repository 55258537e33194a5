"""The numbers of a Word file's clauses and headings, such as 4.2 or 第三条, which Word works out as it shows them."""

import re
from collections import defaultdict
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ROMAN = {100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
_CHINESE = ("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand")


def value_of(element: Any, *path: str) -> str | None:
    found = None if element is None else element.find("/".join(W + name for name in path))
    return None if found is None else str(found.get(f"{W}val", ""))


class ClauseNumbers:
    """Given the paragraphs in their order, it counts as Word does."""

    def __init__(self, numbering: Any, styles: Any) -> None:
        self._lists = {each.get(f"{W}numId"): each for each in numbering.iter(f"{W}num")}
        self._kinds = {each.get(f"{W}abstractNumId"): each for each in numbering.iter(f"{W}abstractNum")}
        self._styles = {each.get(f"{W}styleId"): each for each in styles.iter(f"{W}style")}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[str, int]] = set()

    def next_label(self, paragraph: Any) -> str | None:
        """None for a bullet, and for a paragraph that is in no list."""
        list_id, depth = self._inherited(paragraph, "numId") or "", int(self._inherited(paragraph, "ilvl") or 0)
        level = self._level(list_id, depth)
        if level is None or value_of(level, "numFmt") in ("bullet", "none"):
            return None
        counts = self._counts[value_of(self._lists[list_id], "abstractNumId") or ""]
        restart = value_of(self._override(list_id, depth), "startOverride")
        if restart and (list_id, depth) not in self._restarted:
            self._restarted.add((list_id, depth))
            counts[depth] = int(restart) - 1
        counts[depth] = counts[depth] + 1 if depth in counts else _start(level)
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]

        def spelled(place: re.Match[str]) -> str:
            above = self._level(list_id, at := int(place[1]) - 1)
            form = "decimal" if value_of(level, "isLgl") is not None else value_of(above, "numFmt")
            return _spelled(counts.setdefault(at, _start(above)), form)

        return re.sub(r"%([1-9])", spelled, value_of(level, "lvlText") or "")

    def _inherited(self, paragraph: Any, name: str) -> str | None:
        holder, style = paragraph, value_of(paragraph, "pPr", "pStyle")
        for _ in range(10):  # styles may be based on each other in a circle
            if (value := value_of(holder, "pPr", "numPr", name)) or holder is None:
                return value
            holder = self._styles.get(style)
            style = value_of(holder, "basedOn")
        return None

    def _override(self, list_id: str, depth: int) -> Any:
        return self._lists[list_id].find(f"{W}lvlOverride[@{W}ilvl='{depth}']")

    def _level(self, list_id: str, depth: int) -> Any:
        if list_id not in self._lists:
            return None
        holders = (self._override(list_id, depth), self._kinds.get(value_of(self._lists[list_id], "abstractNumId")))
        levels = (each.find(f"{W}lvl[@{W}ilvl='{depth}']") for each in holders if each is not None)
        return next((each for each in levels if each is not None), None)


def _start(level: Any) -> int:
    return int(value_of(level, "start") or 0)


def _spelled(number: int, form: str | None) -> str:
    if not 0 < number < 400:
        return str(number)
    if form in ("lowerLetter", "upperLetter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif form in ("lowerRoman", "upperRoman"):
        text = ""
        for worth, letters in _ROMAN.items():
            count, number = divmod(number, worth)
            text += letters * count
    elif form in _CHINESE and number < 100:
        tens, ones = (" 一二三四五六七八九"[digit].strip() for digit in divmod(number, 10))
        text = (tens and tens.replace("一", "") + "十") + ones
    else:
        text = f"{number:02}" if form == "decimalZero" else str(number)
    return text.upper() if form and form.startswith("upper") else text
