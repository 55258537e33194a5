"""What the bare words in a route's label stand for at one step."""

import re
from dataclasses import dataclass
from functools import cached_property

from ..model import Step
from ..shapes import Shapes
from ..structure import Structure
from .arguments import gives_truth, likely_outputs

_OUTPUT_WORDS = ("value", "output", "result", "it", "the value", "the output", "the result", "值", "输出", "结果")


@dataclass(frozen=True)
class Vocabulary:
    structure: Structure
    step: Step

    @cached_property
    def outputs(self) -> list[str]:
        return likely_outputs(self.step.args, self.structure.catalog.find(self.step.tool))

    @property
    def gives_truth(self) -> bool:
        return not self.step.for_each and gives_truth(self.step.args, self.structure.catalog.find(self.step.tool))

    def reference(self, word: str) -> str | None:
        """The reference that a word such as `amount` or `order.total` means: a field of the output, or a name."""
        structure, step = self.structure, self.step
        head = re.split(r"[.\[]", word)[0]
        if head.isidentifier() and head in Shapes(structure).named(step.id, None).fields:
            return f"#{step.id}.{word}"
        if head.casefold() in _OUTPUT_WORDS and (head != word and head not in structure.names.all):
            return f"#{step.id}{word[len(head) :]}"
        source = structure.step_named(head)
        is_later = source is not None and source != step.id and structure.precedes(step.id, source)
        is_later = is_later and not (source and structure.loop_carrying(source, step.id))
        return f"#{word}" if head in structure.names.all and not is_later else None


def means_output(word: str) -> bool:
    return word.casefold() in _OUTPUT_WORDS
