"""Following a tool's new name wherever a plan names it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from ..model import Document
from ..offered import listed, offers_tools
from ..signature import Catalog
from ..values import Json

_OFFERS = ("tools", "approve")


@dataclass(frozen=True)
class ToolRenaming:
    names: Mapping[str, str]
    """The new ones, by the old."""
    catalog: Catalog
    """With the old names."""

    def in_plan(self, plan: Document) -> Document:
        steps = plan.get("steps")
        return plan | {"steps": list(map(self._in_step, steps))} if isinstance(steps, list) else plan

    def in_condition(self, condition: Json) -> Json:
        if isinstance(condition, list):
            return list(map(self.in_condition, condition))
        return self._changed(condition, {"tool": self._name, "not": self.in_condition, "any": self.in_condition})

    def _in_step(self, step: Json) -> Json:
        if not isinstance(step, dict):
            return step
        changes: dict[str, Callable[[Json], Json]] = {
            "tool": self._name,
            "accept": lambda check: self._name(self.in_condition(check)),
        }
        if isinstance(step.get("route"), list):
            changes["route"] = lambda rules: [self._changed(rule, {"when": self.in_condition}) for rule in rules]
        if (spec := self.catalog.find(str(step.get("tool")))) and offers_tools(spec):
            changes["args"] = partial(self._in_offers, [each.name for each in spec.parameters])
        return self.in_plan(self._changed(step, changes))

    def _in_offers(self, parameters: list[str], args: Json) -> Json:
        if isinstance(args, list):
            places = [parameters.index(each) for each in _OFFERS]
            return [self._in_list(each) if at in places else each for at, each in enumerate(args)]
        return self._changed(args, dict.fromkeys(_OFFERS, self._in_list))

    def _in_list(self, written: Json) -> Json:
        if isinstance(written, list):
            return list(map(self._name, written))
        new = list(map(self._name, old := listed(written)))
        return written if new == old else new

    def _name(self, written: Json) -> Json:
        spec = self.catalog.find(written) if isinstance(written, str) else None
        return self.names.get(spec.name, written) if spec else written

    @staticmethod
    def _changed(mapping: Json, changes: Mapping[str, Callable[[Json], Json]]) -> Json:
        if not isinstance(mapping, dict):
            return mapping
        return {key: changes[key](each) if key in changes else each for key, each in mapping.items()}
