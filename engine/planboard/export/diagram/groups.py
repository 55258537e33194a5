"""The groups that a diagram draws, by names such as `outer/inner`."""

from collections.abc import Mapping

from ...plan.structure import Structure
from ...plan.view import PlanView, view_plan


def view_groups(structure: Structure) -> dict[str, PlanView]:
    views: dict[str, PlanView] = {}
    for group, inner in structure.groups.items():
        views |= {group: view_plan(inner)} | {f"{group}/{name}": each for name, each in view_groups(inner).items()}
    return views


def groups_in(groups: Mapping[str, PlanView], group: str) -> dict[str, PlanView]:
    """Those inside one group, by their names there."""
    return {name.partition("/")[2]: view for name, view in groups.items() if name.startswith(f"{group}/")}
