"""Putting a group's steps in its place, so that every run goes as it did. Where it would not, the edit says why."""

from collections.abc import Iterable

from ..conditions import step_operands
from ..errors import InputError
from ..flow import Flow
from ..groups import result_steps
from ..model import END, ERROR, ITEM, Step
from ..read import STEP_KEYS, numbered_name
from ..values import Json, as_list
from ..ways import ALWAYS, Ways
from .draft import RawStep, WorkingCopy, id_of, put
from .frames import entered, leave
from .moving import redirected, with_readers
from .naming import rename, rewrite_plan
from .rules import retargeted, rules_of, with_rules

_OF_THE_WHOLE = {
    "for_each": "runs them for each item",
    "accept": "checks their result",
    "retries": "tries them again as a whole",
    "timeout": "gives them one time-out",
    "approve": "asks for one approval for them all",
    "on_error": "handles their errors",
    "disabled": "is switched off",
}


def ungroup(draft: WorkingCopy, step: str) -> None:
    entered(draft, step)
    for key, does in _OF_THE_WHOLE.items():
        if draft.step(step).get(key):
            raise _refusal(step, f'it {does}. Remove "{key}" first')
    _rename_clashes(draft, step)
    names = draft.structure.groups[step].names.all | draft.structure.names.all
    rewrite_plan(draft, names - {ITEM, ERROR} | draft.structure.names.all, {})
    whole, raw = _Whole(draft, step), draft.step(step)
    inside = {step["id"]: step for step in raw["steps"] if id_of(step)}
    for root in whole.roots:
        if needs := [each for each in whole.gates(root) if each not in as_list(inside[root.id].get("depends_on"))]:
            needs = [*as_list(inside[root.id].get("depends_on")), *needs]
            inside[root.id] = put(inside[root.id], "depends_on", needs, STEP_KEYS)
    renames = whole.renames()
    if renames is None or not whole.hands_over(inside):
        renames, awaited, inside[step] = {}, [step], whole.collector()
    else:
        awaited = [each.id for each in whole.sinks]

    at, roots = draft.index(step), [root.id for root in whole.roots]
    others = [each for each in draft.steps if id_of(each) != step]
    others = [redirected(each, {step: roots}, {step: awaited}) for each in others]
    own = [redirected(each, {step: roots}, {}) for each in inside.values()]
    with_readers(draft, [*others[:at], *own, *others[at:]], names, renames)
    if step in draft.mapping("layout"):  # the steps need more room than the one card had
        draft.set("layout", None)


def _rename_clashes(draft: WorkingCopy, group: str) -> None:
    inner = entered(draft, group)
    own, around = [*inner.structure.steps, *inner.structure.writers], inner.structure.plan.around or {}
    for name in (each for each in own if each in around and each not in inner.structure.plan.inputs):
        rename(inner, name, numbered_name(name, inner.structure.names.all))
    leave(draft, group, inner)


class _Whole:
    """The group, in the plan as it still is."""

    def __init__(self, draft: WorkingCopy, group: str) -> None:
        self._outer = outer = draft.structure
        self._group, self._raw = outer.steps[group], draft.step(group)
        self.inner = inner = outer.groups[group]
        flow, inner_flow = Flow(outer, all_on=True), Flow(inner)
        if flow.has_cycle or inner_flow.has_cycle or not inner.steps:
            raise _refusal(group, "some steps wait for each other. Mend that first" if inner.steps else "it is empty")
        self._may, self._entry = flow.may, flow.may.starts[group]
        self._sure = {each for each, ways in inner_flow.can.done.items() if ways == ALWAYS}
        """The inner steps that are done in every run of the group."""
        self.roots = [step for step in inner.plan.steps if not inner.graph.pred[step.id]]
        self.sinks = [step for step in inner.plan.steps if inner.is_last(step.id)]
        self._require_same_reads()

    def _require_same_reads(self) -> None:
        outer, inner, group = self._outer, self.inner, self._group
        for structure, solver in ((each, step) for each in (outer, inner) for step in each.plan.steps):
            if structure.is_solver(solver) and (
                outer.precedes(group.id, solver.id) if structure is outer else len(outer.steps) > 1
            ):
                raise _refusal(group.id, f"{solver.id} would answer from other evidence")
        for name in inner.variables:
            is_read = {*outer.readers_of(name)} - {group.id} or name in outer.writers
            if name in inner.plan.inputs and is_read:
                raise _refusal(group.id, f"what it saves as {name} would be seen outside. Rename that first")
        remembers = inner.variables or inner.loops or inner.lookups != inner.reads
        if outer.loops_around[group.id] and (remembers or len(self.roots) > 1):
            raise _refusal(group.id, "it is in a loop, and its steps start afresh in each lap")
        for step in inner.plan.steps:
            needs = self._outer_needs(step)
            if step.join != "any" and (lacked := [each for each, ways in needs.items() if not self._always(ways)]):
                raise _refusal(group.id, f"it can run without {lacked[0]}, and {step.id} alone could not")
            is_started_from_outside = step.join == "any" and step not in self.roots and not inner.routed_from[step.id]
            if (
                is_started_from_outside
                and needs
                and (self._entry != ALWAYS or self._sure.isdisjoint(inner.needs[step.id]))
            ):
                raise _refusal(group.id, f"{min(needs)} alone would start {step.id}")

    def gates(self, root: Step) -> list[str]:
        """What a first step must wait for, to run exactly when the group did."""
        outer, group, choices = self._outer, self._group, self._may.choices
        own, joins_any = self._outer_needs(root), root.join == "any"
        if outer.routed_from[group.id]:
            gates = [each for each in group.depends_on if each not in outer.routed_from[group.id]]
            if gates and joins_any != (group.join == "any"):
                raise _refusal(group.id, f"it and {root.id} join their needs in different ways")
            return gates
        start = choices.any_of(*own.values()) if joins_any and own else choices.all_of(*own.values())
        loops = outer.loops_around[group.id]
        gates = [
            need
            for need in outer.needs[group.id]
            if need not in own
            and (need in group.depends_on or loops or not choices.implies(start, self._may.done[need]))
        ]
        if not (joins_any or group.join == "any"):
            start = choices.all_of(start, *(self._may.done[each] for each in gates))
        elif gates and {*gates} & {*group.depends_on}:
            raise _refusal(group.id, f"it and {root.id} join their needs in different ways")
        else:
            gates = []
        if not (self._always(start) and choices.implies(start, self._entry)):
            raise _refusal(group.id, f"{root.id} would run in other cases than the group does")
        return gates

    def renames(self) -> dict[str, str] | None:
        """What the group's readers can read in its place. None if the result has to be put together."""
        group, result = self._group, self.inner.plan.result
        if giver := self._giver():
            return {group.id: giver.id}
        fields = {key: self._source(each) for key, each in result.items()} if isinstance(result, dict) else {}
        keys = self._fields_read([self._outer.plan.result, *map(_texts, self._outer.plan.steps)])
        if not all(map(fields.get, keys)):
            return None
        return {f"{group.id}.{key}": name for key, name in fields.items() if name}

    def hands_over(self, inside: dict[str, RawStep]) -> bool:
        """Gives the group's routes and saved name to its last steps, if they then mean what they did."""
        outer, inner, group, giver = self._outer, self.inner, self._group, self._giver()
        is_alone = (
            giver is not None and self.sinks == [giver] and not (giver.rules or (giver.save_as and group.save_as))
        )
        is_plain = all(rule.when is None and not rule.repeat for rule in group.rules)
        onward = group.rules[0].targets if group.rules else ()
        is_awaited = any(group.id in step.depends_on for step in outer.plan.steps)
        is_end = outer.may_end(group)
        ends = {step.id for step in inner.plan.steps if inner.may_end(step)}
        fields = inner.plan.result if isinstance(inner.plan.result, dict) else {}
        read = {self._source(fields.get(key)) for key in self._fields_read(map(_texts, outer.plan.steps))}
        are_all_read = all(each in read and not inner.steps[each].rules for each in ends)
        gives_as_ending = inner.plan.result is None if is_end else bool(onward) or are_all_read
        if (
            (not is_alone and (group.save_as or not is_plain or (outer.loops_around[group.id] and not onward)))
            or (is_awaited and not (self.sinks and self._sure.issuperset(step.id for step in self.sinks)))
            or (outer.plan.result is None and not ((giver and ends == {giver.id}) or gives_as_ending))
            or (outer.plan.result is None and is_end and not outer.is_last(group.id) and not is_alone)
            or (onward and any(END in step.on_error for step in inner.plan.steps))
        ):
            return False
        if giver and is_alone:
            for key in filter(self._raw.get, ("route", "save_as")):
                inside[giver.id] = put(inside[giver.id], key, self._raw[key], STEP_KEYS)
            return True
        for step in inner.plan.steps if onward else ():
            rules = rules_of(inside[step.id]) or [{"to": END}] * (step in self.sinks)
            inside[step.id] = with_rules(
                inside[step.id], retargeted(rules, lambda to: [*onward] if to == END else [to])
            )
        return True

    def collector(self) -> RawStep:
        """A `text` step with the group's id, which gives its result once all its steps have ended."""
        group, inner, giver = self._group, self.inner, self._giver()
        result = f"#{giver.id}" if giver and inner.plan.result is None else inner.plan.result
        if result is None:
            raise _refusal(group.id, "several of its steps can give its output. Set its result first")
        if group.gives and any(rule.when is not None for rule in group.rules):
            raise _refusal(group.id, "its routes test a model's reply, and no one step gives that last")
        read = {each.name for each in inner.names.references(result)}
        is_sure = bool(self.sinks) and self._sure.issuperset(step.id for step in self.sinks)
        if not is_sure and (not read.isdisjoint(inner.plan.inputs) or self._sure.isdisjoint(inner.steps)):
            raise _refusal(group.id, "no step can be found after which its result is ready")
        awaited = [step.id for step in (self.sinks if is_sure else inner.plan.steps) if step.id not in read]
        made = {key: value for key, value in self._raw.items() if key in ("id", "name", "description", "output")}
        made |= {"tool": "text", "args": {"value": result}, "depends_on": awaited, "join": None if is_sure else "any"}
        made |= {key: self._raw.get(key) for key in ("save_as", "route")}
        return {key: value for key, value in made.items() if value}

    def _fields_read(self, texts: Iterable[Json]) -> set[str]:
        read = (each for each in self._outer.names.references(list(texts)) if each.name == self._group.id)
        return {each.path[1:].partition(".")[0].partition("[")[0] for each in read}

    def _giver(self) -> Step | None:
        steps, sole = result_steps(self.inner), self.inner.names.sole(self.inner.plan.result)
        is_one = len(steps) == 1 and not (sole and sole.name in self.inner.variables)
        return steps[0] if is_one and steps[0].id in self._sure else None

    def _source(self, written: Json) -> str | None:
        sole = self.inner.names.sole(written)
        return sole.name if sole and not sole.path and self.inner.step_named(sole.name) in self._sure else None

    def _outer_needs(self, step: Step) -> dict[str, Ways]:
        outer, read = self._outer, [*self.inner.reads[step.id], *step.awaits]
        sources = (outer.step_named(name) for name in read if name not in self.inner.steps)
        needs = {
            each: self._may.done[each]
            for each in sources
            if each in (*outer.needs[self._group.id], *outer.collects[self._group.id]) and each
        }
        return needs | {name: self._may.saved(name) for name in outer.needed_variables(self._group.id) if name in read}

    def _always(self, ways: Ways) -> bool:
        return self._may.choices.exact and self._may.choices.implies(self._entry, ways)


def _texts(step: Step) -> Json:
    return [step.args, step.for_each, step_operands(step)]


def _refusal(group: str, reason: str) -> InputError:
    return InputError(f"{group} cannot be ungrouped: {reason}.")
