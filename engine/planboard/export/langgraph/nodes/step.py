"""One step in one lap, as its node's function sees it."""

from dataclasses import dataclass

from ....plan.errors import StepError
from ....plan.keywords import END
from ....plan.references import Lookup, Names
from ....plan.values import Json
from ....runtime.bindings import Bindings
from ....runtime.failures import no_route
from ....tools.output import as_evidence
from .progress import LOG, Log, LogEntry, State, Update


@dataclass(frozen=True)
class Declared:
    """What a node's decorator says of its step."""

    id: str
    key: str
    save_as: str | None
    on_error: list[str]
    joins_any: bool
    timeout: float | None


class GraphStep:
    """One step in one lap. Its node gives it an output, and returns its `done`, `to` or `end`."""

    def __init__(self, declared: Declared, state: State, log: Log, names: Names, lookup: Lookup) -> None:
        self.declared, self.state, self.log, self.names, self.lookup = declared, state, log, names, lookup
        self.output: Json = None
        """What the tool gave. Set it before returning to keep something else."""
        self.bindings = Bindings()
        self.entry = LogEntry(step=declared.id, status="done")

    def require(self, *names: str) -> None:
        """Fail unless each of these names has a value."""
        self.bindings.values |= {name: self.lookup(name) for name in names if name not in self.bindings.values}

    def give(self, value: Json) -> None:
        """Make the output of a value, with each `#name` in it filled in."""
        self.require(*(each.key for each in self.names.references(value) if each.known))
        self.output = as_evidence("text", self.names.fill(value, self.bindings.lookup))

    def done(self) -> Update:
        """End the step with no route of its own."""
        return {self.declared.key: self.output, LOG: [self.entry]}

    def to(self, *targets: str) -> Update:
        """End the step, and route to these steps."""
        self.entry["to"] = list(targets)
        return self.done()

    def end(self) -> Update:
        """End the step, and this path with it."""
        return self.to(END)

    def no_route(self) -> StepError:
        return no_route(self.output, has_spent_rule=False)
