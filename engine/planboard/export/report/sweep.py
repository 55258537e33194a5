"""A last search of the finished report for values that were to be left out."""

import re
from functools import cache
from itertools import count

from ...plan.values import Json
from .masking import LEFT_OUT
from .omission import FRAME, Omission
from .outline import Outline
from .search import Haystack

_IDS = ("id", "to", "causes", "gathered", "sources", "source", "target", "step", "hidden", "layout", "after")
_SENTENCES = ("why", "error", "summary", "traits", "label", "text", "words", "filled_words", "reason", "sentence")
"""Where the engine writes ids among other words."""
_REFERENCE = re.compile(r"#\{?\w+")
_FIXED = (*FRAME, *_IDS, "origin", "parent", "fork_of")
_OWN_WORDS = (LEFT_OUT, "A run", "then", "otherwise", "on error")


class Sweep:
    def __init__(self, omission: Omission, outline: Outline) -> None:
        self._omission, structure = omission, outline.root.structure
        names = sorted(outline.ids, key=len, reverse=True)
        free = (name for number in count(1) if (name := f"step{number}") not in names)
        # Only a planner takes ids from a task. Other plans are older than their inputs.
        own = [*structure.steps, *structure.writers] if omission.is_planned else []
        telling = [
            name
            for name in dict.fromkeys(own)
            if name not in structure.plan.inputs
            and not (name in structure.steps and name == structure.steps[name].tool)
            and omission.typed.word_in(Haystack([re.sub(r"(?<![^\W_])\d{1,2}$", "", name)]))
        ]
        self.renamed = dict(zip(telling, free, strict=False))
        self._name = re.compile(rf"(?<![A-Za-z0-9_])(?:{'|'.join(map(re.escape, names))})(?![A-Za-z0-9_])")
        self._tells = cache(lambda text: omission.sought.found_in(Haystack([self._name.sub(" ", text)])))

    def swept(self, data: Json) -> Json:
        return self._swept(data, "") if self._omission.chosen else data

    def _swept(self, value: Json, field: str) -> Json:
        if isinstance(value, list | tuple):
            return [self._swept(each, field) for each in value]
        if isinstance(value, dict) and field in ("sources", "layout") and "cited" not in value:
            return {self._renamed(name): self._swept(each, field) for name, each in value.items()}
        if isinstance(value, dict):
            return {name: self._swept(each, name) for name, each in value.items()}
        if not isinstance(value, str) or value in _OWN_WORDS:
            return value
        if field not in _FIXED and self._tells(value):
            return LEFT_OUT
        if field in (*_IDS, *_SENTENCES):
            return self._renamed(value)
        return _REFERENCE.sub(lambda reference: self._renamed(reference[0]), value) if self.renamed else value

    def _renamed(self, text: str) -> str:
        return self._name.sub(lambda name: self.renamed.get(name[0], name[0]), text) if self.renamed else text
