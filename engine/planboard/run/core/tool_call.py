"""One attempt at a call that a tool answers."""

import time

from ...plan.values import Json, quote
from ...runtime.attempts import Attempt, Final, Tried, Wait, Waiting, attempt
from ...tools.context import CallContext, Stream
from ...tools.instant import is_instant_call
from ..model.records import answer_for
from .calls import Calls
from .evidence import evidence_of


class ToolCall:
    def __init__(self, calls: Calls, item: str) -> None:
        self._calls = calls
        self._item = item
        self._call = call = calls.call(item)
        self._run_context = context = calls.frame.context
        self._started = time.time()
        self._why_stopped = ""
        self._is_unanswered = False
        step, path, args = calls.step, calls.key[0], calls.args_of(item)
        tries, spec = call.get("tries", 0), calls.frame.structure.catalog.find(step.tool)
        is_instant = spec is not None and not tries and is_instant_call(spec, args)  # a retry pauses first
        self._context = CallContext(
            idempotency_key=calls.idempotency_key(item),
            run=context.run.id,
            inputs=calls.frame.frame.inputs,
            files=context.files,
            rejections=calls.rejections(item),
            evidence=evidence_of(calls.frame.structure, calls.frame.frame, calls.record),
            given=calls.frame.given(calls.record),
            on_text=lambda text: context.stream(path, Stream(text=text)),
            on_thinking=lambda thinking: context.stream(path, Stream(thinking=thinking)),
            ask=self._ask,
            is_instant=is_instant,
        )
        self._job = context.start(
            lambda: attempt(
                context.toolbox, step.tool, args, self._context, step.timeout, tries=tries, retries=step.retries
            ),
            self._on_ended,
            has_effects=spec is None or spec.origin != "built-in" or spec.reaches not in (None, "person"),
            is_instant=is_instant,
        )

    def stop(self, why: str) -> None:
        self._why_stopped = why
        self._run_context.cancel(self._job)

    def _on_ended(self, tried: Tried | None) -> None:
        if tried is None:
            tried = Tried(Attempt(started=self._started, ended=time.time(), error=self._why_stopped), was_stopped=True)
            tried.take_exchanges(self._context)
        if self._is_unanswered:
            self._calls.note(self._item, unanswered="ask")
        self._calls.on_tried(self._item, tried)

    def _ask(self, question: str, choices: list[str] | None) -> Json:
        if self._call.get("answered"):
            return self._call["answer"]
        answers = self._run_context.run.setup["answers"]
        if answers is None:
            raise Waiting(Wait(id="", kind="ask", question=question, choices=choices))
        if (given := answer_for(answers, self._calls.key)) is None:
            self._is_unanswered = True
            raise Final(f"It asks a person {quote(question)}, and the answers hold none for {self._calls.step.id}.")
        return answers[given]
