"""A conversation, in which each call on a thread is the next turn."""

from contextlib import suppress
from typing import Any

from ....plan.chat import HISTORY, Chat
from ....plan.errors import StepError
from ....plan.values import Json
from ....runtime.turns import carried, history_after
from .graph import Invocation
from .progress import State
from .steps import Steps


class Conversation:
    """The thread's state after a turn has all that the next one needs, so nothing else is stored."""

    def __init__(self, steps: Steps, input: str, **options: Any) -> None:
        """`options` are the other fields of `Chat`."""
        self._steps, self._chat = steps, Chat(input, **options)
        steps.lacks = self._chat.lacks

    def __call__(self, call: Invocation) -> None:
        """A call on a thread starts with what the thread's last turn hands on."""
        settings = call.settings
        has_thread = "thread_id" in settings and settings.get("__pregel_checkpointer", call.graph.checkpointer)
        if isinstance(call.input, dict) and has_thread and not settings.get("checkpoint_ns"):
            call.input = self._handed_on(call.get_state().values) | call.input

    def _handed_on(self, state: State) -> dict[str, Json]:
        """The inputs that the last turn hands on. One that gave no reply adds no history, and changes no kept value."""
        steps, chat = self._steps, self._chat
        inputs = {name: state[name] for name in steps.inputs if name in state}
        if state.get("result") is None or chat.input not in inputs:
            return {name: value for name, value in inputs.items() if name != chat.input}
        saved = {}
        for name in chat.keep:
            with suppress(StepError):
                saved[name] = steps.result(state, f"#{{{name}}}")
        return carried(chat, inputs, saved) | {HISTORY: history_after(chat, inputs, state["result"])}
