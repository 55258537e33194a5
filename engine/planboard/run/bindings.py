"""The values behind the names that one step reads."""

from dataclasses import dataclass, field

from ..plan.errors import StepError
from ..plan.values import Json
from .paths import Key


@dataclass
class Bindings:
    """They cannot change while the step runs."""

    values: dict[str, Json] = field(default_factory=dict)
    sources: dict[str, Key] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    """Why a name has no value."""

    def lookup(self, name: str) -> Json:
        if name not in self.values:
            raise StepError(self.faults.get(name, f"#{name} has no value here."))
        return self.values[name]

    def plus(self, values: dict[str, Json]) -> "Bindings":
        return Bindings(self.values | values, self.sources, self.faults)
