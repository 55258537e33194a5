"""What a run records of each rule of a step. Every view draws these fields, and works nothing out again."""

from typing import NotRequired

from typing_extensions import TypedDict

from ..plan.conditions import describe, expand
from ..plan.model import Rule
from ..plan.near_miss import NearMiss
from ..plan.values import Json, quote

_QUOTED = 70


class Verdict(TypedDict):
    """A rule of a step, in order. `held` is None for one that was not tried, or was passed over as `spent`.

    `filled`, `filled_words`, `reason`, `tested` and `miss` hold pieces of the run's values, which a report may omit.
    """

    when: Json
    to: str | list[str]
    held: bool | None
    words: NotRequired[str]
    """`when` in words, such as `is at least #limit`. A rule with no `when` has none."""
    filled: NotRequired[Json]
    """`when` with the values of its references, if it has any."""
    filled_words: NotRequired[str]
    reason: NotRequired[str]
    """Why it held, as the start of a sentence for people who know nothing of plans."""
    tested: NotRequired[str]
    """The value that `of` named, quoted and cut short. Without `of`, the rule tested the step's output."""
    miss: NotRequired[NearMiss]
    """Why a rule that did not hold nearly did."""
    repeat: NotRequired[int]
    spent: NotRequired[bool]


def untried(rules: tuple[Rule, ...], spent: frozenset[int]) -> list[Verdict]:
    verdicts = []
    for index, rule in enumerate(rules):
        verdict = Verdict(when=rule.when, to=rule.to[0] if len(rule.to) == 1 else list(rule.to), held=None)
        if rule.repeat:
            verdict.update({"repeat": rule.repeat, "spent": index in spent})
        verdicts.append(worded(verdict))
    return verdicts


def worded(verdict: Verdict) -> Verdict:
    """The verdict with the words for its `when` and `filled` as they now are, masked ones too."""
    verdict = verdict.copy()
    verdict.pop("filled_words", None)
    if verdict["when"] is None:
        return verdict
    shown = expand(verdict.get("filled", verdict["when"]))
    verdict["words"] = words = describe(verdict["when"])
    if "filled" in verdict and (words := describe(shown)) != verdict["words"]:
        verdict["filled_words"] = words
    if verdict["held"] and list(shown) == ["equals"]:
        verdict["reason"] = f"It gave {quote(shown['equals'], _QUOTED)}"
    elif verdict["held"]:
        verdict["reason"] = words if "of" in shown else f"What it gave {words}"
    return verdict


def with_words(event: dict[str, Json]) -> dict[str, Json]:
    """A stored event whose verdicts all have their words. Release 0.1.0 stored none."""
    if not event.get("rules"):
        return event
    return {**event, "rules": [each if "words" in each else worded(each) for each in event["rules"]]}
