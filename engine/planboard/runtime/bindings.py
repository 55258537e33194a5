"""The values behind the names that one step reads."""

from dataclasses import dataclass, field

from ..plan.errors import StepError
from ..plan.references import Lookup, Names
from ..plan.values import Json


@dataclass
class Bindings:
    """The values of the names that one step reads. They cannot change while the step runs."""

    values: dict[str, Json] = field(default_factory=dict)
    sources: dict[str, tuple[str, int]] = field(default_factory=dict)
    """The step and lap behind each name."""
    missing: dict[str, str] = field(default_factory=dict)
    """Why a name has no value."""

    def lookup(self, name: str) -> Json:
        if name not in self.values:
            raise StepError(self.missing.get(name, f"#{name} has no value here."))
        return self.values[name]

    def plus(self, values: dict[str, Json]) -> "Bindings":
        return Bindings(self.values | values, self.sources, self.missing)


def fill_result(names: Names, written: Json, lookup: Lookup) -> Json:
    try:
        return names.fill(written, lookup)
    except StepError as error:
        raise StepError(f"The result cannot be filled in. {error}") from error
