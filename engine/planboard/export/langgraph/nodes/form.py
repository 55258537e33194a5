"""A graph's form: the type and the choices of its inputs."""

from ....plan.form import read_form
from ....plan.values import Json
from ....runtime.typed_inputs import as_passed, checked_inputs
from .graph import Invocation


class GraphForm:
    """The service that refuses an input which does not fit."""

    def __init__(self, written: dict[str, Json]) -> None:
        """`written` has the `type` and `choices` of those inputs that have them."""
        self.fields = read_form(written)

    def __call__(self, call: Invocation) -> None:
        if isinstance(call.input, dict):
            declared = call.graph.builder.inputs
            given = as_passed(declared, self.fields, call.input) if call.is_inner else call.input
            call.input = checked_inputs(declared, self.fields, given)
