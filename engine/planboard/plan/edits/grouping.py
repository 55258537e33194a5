"""Putting steps into a group, so that every run goes as it did. Where it would not, the edit says why."""

from ..conditions import fillable, step_operands
from ..errors import InputError
from ..flow import Flow
from ..groups import inner_names
from ..model import END, Rule, Step
from ..read import STEP_KEYS, numbered_name
from ..values import Json, as_list
from ..ways import Ways
from .draft import RawStep, WorkingCopy, put, spelled
from .moving import redirected, with_readers
from .naming import rewrite_plan
from .rules import retargeted, rules_of, with_rules


def group(draft: WorkingCopy, ids: list[str]) -> None:
    if not ids:
        raise InputError("Select the steps to group.")
    positions = sorted({*map(draft.index, ids)})
    part = _Part(draft, {*ids})
    part.require_whole_loops()
    joins_any = part.entry_joins_any()
    leaver, onward = part.exit()
    outputs, saver = part.outputs(leaver)
    result = part.result(outputs, leaver)

    taken = {*draft.structure.names.all, *inner_names(draft.structure.plan)}
    name = numbered_name("group", taken) if "group" in taken else "group"
    names = {*draft.structure.names.all, name}
    rewrite_plan(draft, names, {})
    givers = dict.fromkeys(outputs.values())
    renames = {read: name if len(givers) == 1 else f"{name}.{giver}" for read, giver in outputs.items()}
    made: RawStep = {"id": name, "steps": [], "join": "any" if joins_any else None}
    made |= {"route": draft.step(leaver.id)["route"] if leaver else spelled(onward), "save_as": saver and saver.save_as}
    inside = [_cut_loose(draft.steps[at], part, leaver, saver) for at in positions]
    written = (as_list(draft.step(step.id).get("depends_on")) for step in part.steps)
    awaited = (each for needs in written for each in needs if each not in part.ids)
    made["depends_on"] = list(dict.fromkeys(awaited)) or None

    made = {key: made[key] for key in STEP_KEYS if made.get(key) is not None}
    outside = [made if at == positions[-1] else step for at, step in enumerate(draft.steps) if at not in positions[:-1]]
    moved = {each: [name] for each in part.ids}
    with_readers(draft, [redirected(step, moved, moved) for step in outside], names, renames)
    draft.set_step(name, "steps", inside)
    draft.set_step(name, "result", result)
    _place(draft, part.ids, name)
    if any(Flow(each).has_cycle for each in (draft.structure, draft.structure.groups[name])):
        raise _refusal("steps outside would both follow the group and come before it. Select the steps between too")


class _Part:
    """The steps to be grouped, in the plan as it still is."""

    def __init__(self, draft: WorkingCopy, ids: set[str]) -> None:
        self.ids = ids
        self._structure = structure = draft.structure
        self._flow = Flow(structure, all_on=True)
        self.steps = [step for step in structure.plan.steps if step.id in ids]
        self._others = [step for step in structure.plan.steps if step.id not in ids]
        if self._flow.has_cycle:
            raise _refusal("some steps of the plan wait for each other. Mend that first")
        for step in self._others:
            if all(any(structure.precedes(*pair) for pair in pairs) for pairs in self._pairs(step.id)):
                raise _refusal(f"{step.id} lies between them. Select it too")
        for solver in filter(structure.is_solver, structure.plan.steps):
            if read := [each for each in structure.captions(solver.id) if (each in ids) != (solver.id in ids)]:
                raise _refusal(f"{solver.id} answers from the evidence of {read[0]}, which it would no longer see")
        for step in (each for each in self.steps if each.disabled):
            raise _refusal(f"{step.id} is switched off. Switch it on first, or leave it out")
        self._roots = [step for step in self.steps if ids.isdisjoint(structure.graph.pred[step.id])]
        self._entry = self._flow.may.starts[self._roots[0].id]
        self._loops = [loop for loop in structure.loops if loop.body > ids]
        """Those around the whole part."""

    def _pairs(self, other: str) -> list[list[tuple[str, str]]]:
        return [[(each, other) for each in self.ids], [(other, each) for each in self.ids]]

    def require_whole_loops(self) -> None:
        for loop in self._structure.loops:
            lies_in_it = loop.body > self.ids and not (loop.head in self.ids and self.ids.intersection(loop.tails))
            if loop.body & self.ids and not (loop.body <= self.ids or lies_in_it):
                raise _refusal(f"they hold only part of the loop that starts at {loop.head}. Select all of it")
        for step in self.steps if self._loops else ():
            for name in self._structure.lookups[step.id]:
                if self._reads_across_laps(step, name):
                    raise _refusal(f"{step.id} reads #{name} from earlier laps, and a group starts afresh in each")

    def _reads_across_laps(self, reader: Step, name: str) -> bool:
        structure, (bare, _, every_lap) = self._structure, name.partition("@")
        sources = self.ids.intersection(structure.makers(bare))
        is_ordinary = not every_lap and bare not in structure.variables
        return bool(sources) and not (is_ordinary and all(structure.precedes(each, reader.id) for each in sources))

    def entry_joins_any(self) -> bool:
        """A group runs or is skipped as a whole, so its first steps must do so together."""
        structure, may, first = self._structure, self._flow.may, self._roots[0].id
        for step in self.steps:
            routers = [each for each in structure.routed_from[step.id] if each not in self.ids]
            if routers and step not in self._roots:
                raise _refusal(f"{routers[0]} routes to {step.id}, in their middle. Select {routers[0]} too")
            is_with_first = self._always(may.starts[step.id]) or step not in self._roots
            if not (is_with_first and self._only_within(may.starts[step.id])):
                raise _refusal(f"{first} and {step.id} run in different cases. Select the step that chooses too")
        own_needs = {step.id: {*structure.needs[step.id], *structure.needed_starts(step.id)} for step in self.steps}
        needs = {need: may.done[need] for each in own_needs.values() for need in sorted(each - self.ids)}
        needs |= {
            name: may.saved(name)
            for step in self.steps
            for name in structure.needed_variables(step.id)
            if self.ids.isdisjoint(structure.writers[name])
        }
        unsure = {need for need, ways in needs.items() if not self._always(ways)}
        is_routed = any(structure.routed_from[step.id] for step in self._roots)
        for step in self.steps:
            own = {*own_needs[step.id], *structure.needed_variables(step.id)}
            if (lacked := own & unsure) and not structure.joins_any(step):
                raise _refusal(f"{step.id} needs {min(lacked)}, which is not done in every case in which {first} runs")
            is_started_from_outside = structure.joins_any(step) and own - self.ids and own & self.ids
            if is_started_from_outside and not any(self._always(may.done[each]) for each in own & self.ids):
                raise _refusal(f"{step.id} can be started by {min(own - self.ids)} alone. Select that too")
        if unsure:
            start = [may.led_to(step.id) for step in self._roots] if is_routed else list(needs.values())
            if not self._only_within(may.choices.any_of(*start)):
                raise _refusal(f"they can do without {min(unsure)}, but not without their other needs")
        return bool(unsure)

    def exit(self) -> tuple[Step | None, list[str]]:
        """The step whose rules the group takes over, or else where the group always leads."""
        structure, may = self._structure, self._flow.may
        for step in self.steps:
            if outside := [each for each in step.error_targets if self._is_outside(each)]:
                raise _refusal(f"the errors of {step.id} lead to {outside[0]}. Select {outside[0]} too")
        leaving = [step for step in self.steps if any(map(self._leaves, step.rules))]
        if not leaving:
            return None, []
        ways = [(step, at, rule) for step in self.steps for at, rule in enumerate(step.rules)]
        targets = {(*filter(self._is_outside, rule.to), rule.repeat) for _, _, rule in ways if self._leaves(rule)}
        onward = (may.taking(step, at) for step, at, rule in ways if self._leaves(rule) or rule.repeat)
        if len(targets) == 1 and not (only := targets.pop())[-1] and self._always(may.choices.any_of(*onward)):
            return None, list(map(str, only[:-1]))
        last = leaving[0]
        is_plain = self.ids.isdisjoint(to for rule in last.rules for to in rule.to) and self._always(may.done[last.id])
        if len(leaving) > 1 or not is_plain:
            names = " and ".join(step.id for step in leaving[:2])
            raise _refusal(f"the routes of {names} leave in some cases only. Select the steps that they lead to too")
        tested = structure.names.references([fillable(rule.when) for rule in last.rules])
        for name in (each.name for each in tested if each.name not in (last.id, last.save_as)):
            if not self.ids.isdisjoint(structure.makers(name)):
                raise _refusal(f"the routes of {last.id} test #{name}, which would be inside the group")
        return last, []

    def outputs(self, leaver: Step | None) -> tuple[dict[str, str], Step | None]:
        """For each name that is read outside, the name that gives it. And the step whose save the group takes over."""
        structure, may = self._structure, self._flow.may
        read = {name for step in self._others for name in structure.lookups[step.id]}
        read |= {each.key for each in structure.result_references}
        found = (
            {name: leaver.id for name in (leaver.id, leaver.save_as) if name and structure.step_named(name)}
            if leaver
            else {}
        )
        saver = None
        for name in sorted(read | structure.variables):
            bare, _, every_lap = name.partition("@")
            writers = [each for each in structure.makers(bare) if each in self.ids]
            is_shared = bare in structure.variables and (
                len(writers) < len(structure.writers[bare]) or bare in structure.plan.inputs or bool(self._loops)
            )
            if not writers or not (name in read or len(writers) < len(structure.writers[name])):
                continue
            if every_lap and (is_shared or structure.loops_around[writers[0]] != self._loops):
                raise _refusal(f"#{{{name}}} is read outside, and a group gives only its last lap")
            if not self._always(may.choices.any_of(*(may.done[each] for each in writers))):
                raise _refusal(f"#{name} is read outside, and has no value in some cases. Select its readers too")
            if is_shared:
                readers = (step.id for step in self.steps if name in structure.reads[step.id])
                in_own_loop = structure.loops_around[writers[0]] != self._loops
                if saver or len(writers) > 1 or in_own_loop or any(structure.precedes(writers[0], r) for r in readers):
                    raise _refusal(f"#{name} is saved among them and used outside. Select all its steps, or none")
                saver = structure.steps[writers[0]]
                found[saver.id] = saver.id
            else:
                found[bare] = structure.step_named(bare) or bare
        for step in self._others:
            for need in self.ids.intersection(step.depends_on).difference(structure.routed_from[step.id]):
                if not self._always(may.done[need]):
                    raise _refusal(f"{step.id} waits for {need}, which is skipped in some cases. Select {step.id} too")
        if len(givers := sorted({*found.values()})) > 1:
            self._require_parts_will_do(found, read, leaver or saver, givers)
        return found, saver

    def _require_parts_will_do(
        self, found: dict[str, str], read: set[str], sole: Step | None, givers: list[str]
    ) -> None:
        """Several outputs become the fields of one mapping."""
        structure = self._structure
        if sole:
            other = next(each for each in givers if each != sole.id)
            raise _refusal(f"the group would have to give the output of {sole.id} alone, and {other} is read too")
        if laps := [name for name in read if "@" in name and name.partition("@")[0] in found]:
            raise _refusal(f"#{{{laps[0]}}} is read outside along with another of them")
        for step in self._others:
            for name in (each.name for each in structure.names.references(step_operands(step)) if each.name in found):
                specs = (structure.catalog.find(structure.steps[each].source_tool) for each in structure.makers(name))
                if any(spec and spec.reaches == "model" for spec in specs):
                    raise _refusal(f"{step.id} tests #{name} as a model's reply, which it would no longer be")

    def result(self, outputs: dict[str, str], leaver: Step | None) -> Json:
        structure, may = self._structure, self._flow.may
        givers = sorted({*outputs.values()}, key=lambda name: structure.steps[name].position if name in self.ids else 0)
        ends = [step for step in structure.plan.steps if structure.may_end(step)]
        own = [step for step in ends if step.id in self.ids and step is not leaver]
        ways = [may.done[step.id] for step in own if structure.is_last(step.id)]
        ways += [may.taking(s, at) for s in own for at, rule in enumerate(s.rules) if END in rule.to or rule.repeat]
        always_ends = self._always(may.choices.any_of(*ways))
        if structure.plan.result is None and own:
            is_followed = any(not self.ids.issuperset(structure.graph.succ[each]) for each in self.ids)
            last = self.steps[-1].position
            is_parted = any(own[0].position < step.position < last for step in ends if step.id not in self.ids)
            if is_followed or leaver or is_parted or not always_ends:
                raise _refusal(
                    f"the plan has no result, so it may give the output of {own[0].id}. Set its result first"
                )
        if len(givers) == 1:
            return f"#{givers[0]}"
        if givers:
            return {name: f"#{name}" for name in givers}
        sure = (step.id for step in reversed(self.steps) if self._always(may.done[step.id]))
        return None if always_ends else next((f"#{each}" for each in sure), "done")

    def _always(self, ways: Ways) -> bool:
        """Whether that happens in every run that starts the part."""
        return self._flow.may.choices.exact and self._flow.may.choices.implies(self._entry, ways)

    def _only_within(self, ways: Ways) -> bool:
        return self._flow.may.choices.implies(ways, self._entry)

    def _is_outside(self, target: str) -> bool:
        return target != END and target not in self.ids

    def _leaves(self, rule: Rule) -> bool:
        return any(map(self._is_outside, rule.to))


def _cut_loose(step: RawStep, part: _Part, leaver: Step | None, saver: Step | None) -> RawStep:
    """The step without what the group takes over."""
    if any(each not in part.ids for each in as_list(step.get("depends_on"))):
        step = put(step, "depends_on", [each for each in as_list(step["depends_on"]) if each in part.ids] or None)
    if saver and step["id"] == saver.id:
        step = put(step, "save_as", None)
    if leaver and step["id"] == leaver.id:
        return put(step, "route", None)
    before = rules_of(step)
    rules = retargeted(before, lambda target: [target] if target == END or target in part.ids else [])
    return step if rules == before else with_rules(step, [] if rules == [{"to": END}] else rules)


def _place(draft: WorkingCopy, ids: set[str], name: str) -> None:
    """The group's card takes the place of its leftmost step."""
    places = draft.mapping("layout")
    if own := [at for each, at in places.items() if each in ids and isinstance(at, list)]:
        draft.set("layout", {each: at for each, at in places.items() if each not in ids} | {name: min(own)})


def _refusal(reason: str) -> InputError:
    return InputError(f"These steps cannot be grouped: {reason}.")
