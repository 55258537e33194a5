"""The sets of choices under which something happens, as bit masks.

Each outcome of each choosing step has a bit. A *way* is a mask of the outcomes that it rules out, so 0 is "always",
`|` is "and", and a way that rules out every outcome of one step is impossible. `Ways` are alternatives.
"""

import operator
from collections.abc import Iterable
from functools import reduce
from typing import TypeAlias

from .model import Rule, Step

Ways: TypeAlias = tuple[int, ...]
_Exit: TypeAlias = tuple[tuple[str, ...], bool]

NEVER: Ways = ()
ALWAYS: Ways = (0,)
_MOST_WAYS = 12


class Choices:
    """The outcomes of a plan's choosing steps, as bits.

    To keep the cost linear, more than a dozen alternatives are approximated: by too many ways if `generous`, and else
    by too few.
    """

    def __init__(self, steps: Iterable[Step], *, generous: bool) -> None:
        self._generous = generous
        self.exact = True
        self.failures = 0
        """The bit of every failure that an `on_error` handles."""
        self._outcomes: dict[str, tuple[int, int]] = {}
        """For each choosing step: the bit of its first outcome, and the mask of them all. A failure is the last."""
        self._places: dict[str, dict[_Exit, int]] = {}
        """Rules of one step that lead to the same place are one outcome."""
        self._outcomes_around: list[int] = []
        self._firsts = self._carries = 0
        for step in steps:
            exits = dict.fromkeys(map(_exit, step.rules))
            self._places[step.id] = {each: place for place, each in enumerate(exits)}
            count = max(len(exits), 1) + step.handles_failure
            if count > 1:
                first = 1 << len(self._outcomes_around)
                carry = first << count
                self._outcomes[step.id] = (first, carry - first)
                self._outcomes_around += [carry - first] * (count + 1)
                self._firsts |= first
                self._carries |= carry
                self.failures |= carry >> 1 if step.handles_failure else 0

    def taking(self, step: Step, rule: int) -> Ways:
        first, outcomes = self._outcomes.get(step.id, (0, 0))
        return (outcomes & ~(first << self._places[step.id][_exit(step.rules[rule])]),)

    def failing(self, step: Step) -> Ways:
        return (self._outcomes[step.id][1] & ~self.failures,)

    def succeeding(self, step: Step) -> Ways:
        return (self._outcomes[step.id][1] & self.failures,) if step.handles_failure else ALWAYS

    def together(self, left: Ways, right: Ways) -> bool:
        """Whether both can happen in one run."""
        return any(self._possible(one | other) for one in left for other in right)

    def escapes(self, left: Ways, right: Ways) -> bool:
        """True only if the left can happen without the right. It may miss some such cases."""
        shared = reduce(operator.and_, right, -1)
        return any(way | shared != way or not self.together((way,), right) for way in left)

    def implies(self, left: Ways, right: Ways) -> bool:
        """True only if the left never happens without the right. It may miss some such cases."""
        return all(any(way | other == way for other in right) for way in left)

    def all_of(self, *each: Ways) -> Ways:
        result = ALWAYS
        for ways in each:
            if result in (ALWAYS, ways):
                result = ways
            elif ways != ALWAYS:
                joined = dict.fromkeys(one | other for one in result for other in ways)
                possible = tuple(filter(self._possible, joined))
                result = possible if 1 in (len(result), len(ways)) else self._simplified(possible)
        return result

    def any_of(self, *each: Ways) -> Ways:
        return each[0] if len(each) == 1 else self._simplified(dict.fromkeys(way for ways in each for way in ways))

    def without_failures(self, ways: Ways) -> Ways:
        """The ways as they are in a run in which no step fails."""
        return tuple(way & ~self.failures for way in ways if self._possible(way | self.failures))

    def _possible(self, way: int) -> bool:
        # Adding 1 to a step's bits carries into the spare bit above them only if they are all set.
        return not (way + self._firsts) & self._carries

    def _simplified(self, ways: Iterable[int]) -> Ways:
        kept: list[int] = []
        for way in ways:
            if any(way | other == way for other in kept):
                continue
            while (twin := next((other for other in kept if self._differ_in_one_step(way, other)), None)) is not None:
                kept.remove(twin)
                way &= twin
            kept = [*(other for other in kept if way | other != other), way]
            if len(kept) > _MOST_WAYS:
                self.exact = False
                if not self._generous:
                    return tuple(kept[:-1])
                while len(kept) > 1:
                    kept.append(kept.pop() & kept.pop())
        return tuple(kept)

    def _differ_in_one_step(self, way: int, other: int) -> bool:
        outcomes = self._outcomes_around[(way ^ other).bit_length() - 1]
        return (way ^ other) | outcomes == outcomes


def _exit(rule: Rule) -> _Exit:
    return rule.to, bool(rule.repeat)
