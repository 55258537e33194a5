"""The graphs that `plan` steps run."""

import threading
from collections.abc import Mapping
from typing import Any, TypeAlias

from langgraph.pregel import Pregel

from ....plan.errors import InputError, StepError
from ....plan.values import Json, quote
from ....tools.threads import on_thread

Graphs: TypeAlias = Mapping[str, Pregel[Any, Any, Any, Any]]
"""By the name that `plan` steps give as `file`."""


class InnerGraphs:
    def __init__(self, graphs: Graphs) -> None:
        self._graphs = graphs

    async def result(self, file: str, inputs: dict[str, Json]) -> Json:
        """Once the outer step has timed out, no further inner step starts."""
        given_up = threading.Event()

        def run() -> Json:
            state: Json = {}
            for state in self._graphs[file].stream(inputs, stream_mode="values"):  # noqa: B007
                if given_up.is_set():
                    break
            return state.get("result")

        if file not in self._graphs:
            raise StepError(f"The plan {quote(file)} is not part of this graph.")
        try:
            return await on_thread(run)
        except InputError as error:
            raise StepError(f"The plan {quote(file)} cannot run. {error}") from error
        except StepError as error:
            raise StepError(f"The plan {quote(file)} failed. {error}") from error
        finally:
            given_up.set()
