"""Drawing, moving and labelling the edges that choose what runs: routes, `repeat` rules and `on_error`."""

import re
from itertools import chain, count

from ..conditions import describe, expand, leaves
from ..errors import InputError
from ..model import DEFAULT_REPEATS, END
from ..values import Json, as_list, quote
from .arguments import likely_outputs
from .draft import WorkingCopy, spelled
from .failures import set_error_targets, with_error_targets
from .flow import leads_back
from .labels import label_of, parse_label
from .rules import RawRule, equal_to, is_fallback, retargeted, rules_of, with_key, with_rules
from .vocabulary import Vocabulary

_TIMES = re.compile(r"(.*?)[\s,]*(?:×|\brepeat\s|(?<!\S)x)\s*([0-9]{1,4})\s*", re.DOTALL)


def save_rules(draft: WorkingCopy, step_id: str, rules: list[RawRule]) -> None:
    draft.replace_step(step_id, with_rules(draft.step(step_id), rules))


def find_rule(
    draft: WorkingCopy, source: str, index: int | None, target: str | None = None
) -> tuple[list[RawRule], int]:
    rules = rules_of(draft.step(source))
    for at, rule in enumerate(rules):
        if index in (None, at) and (target is None or target in as_list(rule.get("to"))):
            return rules, at
    raise InputError(f"{source} no longer has that route.")


def add_rule(draft: WorkingCopy, source: str, target: str, when: Json = None) -> None:
    """The first route is plain, the second makes a choice with a fallback, and later ones go before that fallback."""
    rules = rules_of(draft.step(source))
    if when is None and len(rules) == 1 and target in as_list(rules[0].get("to")) and is_fallback(rules[0]):
        return
    new = with_key({"to": target}, "when", when)
    fallback = next((at for at, rule in enumerate(rules) if is_fallback(rule)), None)
    if leads_back(draft.structure, source, target):
        if fallback is None:
            fallback = len(rules)
            rules.append({"to": END})
        rules.insert(fallback if when is None else _end_of_tests(rules), with_key(new, "repeat", DEFAULT_REPEATS))
    elif when is not None:
        rules.insert(_end_of_tests(rules), new)
    elif fallback is None:
        rules.append(new)
    elif rules[fallback].get("to") == END and all(rule.get("repeat") for rule in rules[:fallback]):
        rules[fallback] = new
    else:
        guess = {"equals": _likely_output(draft, source, rules)}
        if all(rule.get("repeat") for rule in rules[:fallback]):
            rules[fallback : fallback + 1] = [with_key(rules[fallback], "when", guess), new]
        else:
            rules.insert(fallback, with_key(new, "when", guess))
    save_rules(draft, source, rules)


def point_rule(draft: WorkingCopy, source: str, index: int, target: str, instead_of: str = END) -> None:
    """Leads a rule to the target too. A rule cannot lead both back and on, so such a pair becomes two rules."""
    rules, at = find_rule(draft, source, index)
    rule = rules[at]
    others = [each for each in as_list(rule.get("to")) if each != instead_of]
    back = leads_back(draft.structure, source, target)
    aimed = with_key(with_key(rule, "to", target), "repeat", (rule.get("repeat") or DEFAULT_REPEATS) if back else None)
    if target in others and instead_of == END:
        return
    if not others:
        rules[at] = aimed
    elif not back and not rule.get("repeat"):
        rules[at] = with_key(rule, "to", spelled([*others, target]))
    else:
        rules[at] = with_key(rule, "to", spelled(others))
        rules.insert(at if back else at + 1, aimed)
    if back and rules[-1].get("repeat"):
        rules.append({"to": END})
    save_rules(draft, source, rules)


def cut_rule(draft: WorkingCopy, source: str, index: int | None, target: str) -> None:
    rules, at = find_rule(draft, source, index, target)
    rules[at : at + 1] = [] if target == END else retargeted([rules[at]], lambda to: [] if to == target else [to])
    save_rules(draft, source, [] if rules == [{"to": END}] else rules)


def point_error(draft: WorkingCopy, source: str, target: str | None, instead_of: str = END) -> None:
    rest = with_error_targets(draft.step(source), lambda each: [] if each == instead_of else [each])
    set_error_targets(draft, source, [*as_list(rest.get("on_error")), *as_list(target)])


def label_rule(draft: WorkingCopy, source: str, index: int | None, target: str | None, label: str) -> None:
    rules, at = find_rule(draft, source, index, target)
    rule, before = rules[at], rules[at].get("when")
    rules[at] = _labelled(draft, source, rule, label)
    if before is not None and is_fallback(rules[at]):
        # There is one fallback, and it is last: the two rules trade places.
        old = next((other for other, each in enumerate(rules) if other != at and is_fallback(each)), None)
        if old is None:
            rules.append(rules.pop(at))
        else:
            rules[at], rules[old] = with_key(rules[old], "when", before), rules[at]
    elif is_fallback(rule) and not is_fallback(rules[at]) and _end_of_tests(rules) < at:
        # The way out of a loop is tested on every lap, and is still taken when the laps are spent.
        tested, rules[at] = rules[at], rule
        rules.insert(_end_of_tests(rules), tested)
    save_rules(draft, source, rules)


def read_label(draft: WorkingCopy, source: str, index: int | None, label: str) -> str:
    """How the label would be understood, as a sentence."""
    rules, at = find_rule(draft, source, index)
    rule = _labelled(draft, source, rules[at], label)
    times = f", at most {rule['repeat']} times" if rule.get("repeat") else ""
    if rule.get("when") is None:
        return f"Taken when no other rule holds{times}."
    tests = expand(rule["when"])
    if (text := equal_to(rule)) is not None:
        return f"Taken when the output is exactly {quote(text, 200)}{times}."
    is_of_output = not any(key == "of" for key, _ in leaves(tests))
    return f"Taken when {'the output ' * is_of_output}{describe(tests)}{times}."


def _end_of_tests(rules: list[RawRule]) -> int:
    """The place of the first rule with no condition. A test after one that repeats is not tried while laps remain."""
    return next((at for at, rule in enumerate(rules) if rule.get("when") is None), len(rules))


def _labelled(draft: WorkingCopy, source: str, rule: RawRule, label: str) -> RawRule:
    if rule.get("repeat") and (times := _TIMES.fullmatch(label)):
        label, rule = times[1], with_key(rule, "repeat", max(1, int(times[2])))
    if label.strip() == label_of(rule.get("when")):
        return rule
    return with_key(rule, "when", parse_label(label, Vocabulary(draft.structure, draft.structure.steps[source])))


def _likely_output(draft: WorkingCopy, step_id: str, rules: list[RawRule]) -> str:
    step = draft.step(step_id)
    tool = draft.tool_of(step)
    usual = ("true", "false") if tool and tool.name == "python" else ("yes", "no")
    guesses = chain(likely_outputs(step.get("args"), tool) or usual, (f"case {number}" for number in count(len(rules))))
    taken = set(map(equal_to, rules))
    return next(guess for guess in guesses if guess not in taken)
