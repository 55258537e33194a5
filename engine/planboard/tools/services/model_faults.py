"""What went wrong with a request to a model, in a sentence that says what to do."""

from collections.abc import Callable

from ...plan.errors import StepError
from ...store.settings import ModelSettings
from .service import PassingFault, host_of


class CutOff(StepError):
    """A reply ended before the model had finished it."""

    at_limit = False
    """Whether the token limit ended it, so that all is well with the server."""

    def __init__(self, message: str, text: str) -> None:
        super().__init__(message)
        self.text = text


class _BrokenOff(CutOff, PassingFault):
    """Cut off by the connection, not by a limit, so that another try may get all of it."""


class StopRefused(StepError):
    """The model takes no stop sequences, as OpenAI's reasoning models do not."""


def explain(error: Exception, model: ModelSettings, text: str, said: Callable[[object], str]) -> StepError:
    """`text` is as much of the reply as had come."""
    import httpx2
    import openai
    from langchain_core.exceptions import ContextOverflowError, IncompleteStreamError

    name, host = model.model, host_of(model.base_url)
    if isinstance(error, ContextOverflowError) or getattr(error, "code", None) == "context_length_exceeded":
        return StepError(f"The prompt is too long for {name}.")
    if isinstance(error, openai.APIStatusError):
        body = error.body.get("message") or error.body.get("detail") if isinstance(error.body, dict) else error.body
        detail = f": {said(body)}" if body and not str(body).lstrip().startswith("<") else ""
        status = error.status_code
        if status == 401:  # its text is left out, since providers quote part of the key
            which = f"refused the key {model.api_key_env}" if model.api_key_env else "needs a key"
            return StepError(f"{host} {which}: enter a valid one on the Settings page.")
        if status == 400 and error.param == "stop":
            return StopRefused(f"{name} takes no stop sequences.")
        if status == 404:
            return StepError(f"{host} has no model {name}, or the base URL is wrong (404{detail}).")
        if status == 429 and error.code != "insufficient_quota":
            return PassingFault(
                f"{host} is limiting requests (429{detail}).", error.response.headers.get("retry-after")
            )
        message = f"{host} answered {status} for {name}{detail}."
        passing = status in (408, 409) or status >= 500
        return PassingFault(message, error.response.headers.get("retry-after")) if passing else StepError(message)
    if isinstance(error, TimeoutError | openai.APITimeoutError | httpx2.TimeoutException):
        message = f"{name} at {host} sent nothing for {model.timeout:g} s."
        return _BrokenOff(message, text) if text else PassingFault(message)
    if isinstance(error, IncompleteStreamError | openai.APIConnectionError | httpx2.TransportError) and text:
        return _BrokenOff(f"The reply of {name} was cut off: the connection to {host} ended early.", text)
    if isinstance(error, openai.APIConnectionError | httpx2.TransportError):
        return PassingFault(f"{host} cannot be reached: check that the server is up, and the base URL in Settings.")
    if isinstance(error, openai.APIError):
        message = f"{host} failed while {name} was replying: {said(error.message)}."
        return _BrokenOff(message, text) if text else PassingFault(message)
    return StepError(
        f"{host} did not answer as an OpenAI-compatible server does: check the base URL, which often ends in /v1."
    )
