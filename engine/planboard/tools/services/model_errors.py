"""What went wrong with a request to a model, in a sentence that says what to do."""

import re
from collections.abc import Callable
from typing import Any

from ...plan.errors import StepError
from ...store.tables.common import ModelSettings
from ..context import CutOff
from .network import TransientError, host_of
from .proxies import unreachable

_TOO_LONG = re.compile(
    "context_length_exceeded|ContextWindowExceeded|prompt is too long|maximum context length"
    "|exceeds the (?:context window|available context)|Input tokens exceed"
)
_PERMANENT = re.compile(
    "invalid|bad_?request|authentication|permission|not_?found|insufficient_quota|billing|arrearage"
    "|content_?(?:filter|policy)|moderation|data_?inspection|too_large",
    re.IGNORECASE,
)
_OPTIONAL = re.compile(r"\b(?:stop|max_tokens|max_completion_tokens|stream_options)\b")
_NO_TOOLS = re.compile(
    r"""(?:not|n't|that)\ support\w*\ (?:the\ )?\W?(?:tools\b|tool[ _](?:use|call)|function[ _]call)
    | (?:\btools|tool[ _](?:use|call\w*)|function[ _]call\w*)\W?
      \ (?:(?:is|are)\ )?(?:not\ (?:supported|enabled)|unsupported)
    | (?:unsupported|unknown|unrecogni[sz]ed)\ [\w ]{0,30}:?\ \W?tools(?![\w.\[])
    | enable-auto-tool-choice | tools\ param\ requires""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_TAKEN = re.compile("unsupported|not supported|unrecogni[sz]ed|unknown|not permitted", re.IGNORECASE)
_BLIND = re.compile(
    r"image_url is only supported|unknown variant .image_url|content.{0,30}(?:must|should) be a (?:valid )?string"
    r"|(?:not|n't|no endpoints found that) support (?:vision|multi-?modal|images|image (?:input|content|url))"
    r"|(?:vision|multi-?modal|images|image input)\w*(?: is| are)? not (?:supported|enabled)"
    r"|not an? (?:multi-?modal|vision|VLM)|missing data required for image input",
    re.IGNORECASE,
)


class _BrokenOff(CutOff, TransientError):
    """A reply that the connection cut off, and not a token limit, so another try may get all of it."""


class Unfinished(Exception):
    """A stream ended with no finish signal."""


class ParameterRefused(StepError):
    """The model does not take a parameter that can be left out or renamed, as OpenAI's newer ones refuse `stop`."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


def explain(error: Exception, model: ModelSettings, text: str, said: Callable[[object], str]) -> StepError:
    """`text` is as much of the reply as had come."""
    import httpx2
    import openai

    name, host = model.model, host_of(model.base_url)
    if isinstance(error, TimeoutError | openai.APITimeoutError | httpx2.TimeoutException):
        message = f"{name} at {host} sent nothing for {model.timeout:g} s."
        return _BrokenOff(message, text) if text else TransientError(message)
    is_lost = isinstance(error, openai.APIConnectionError | httpx2.TransportError)
    if isinstance(error, Unfinished) or (is_lost and text):
        return _BrokenOff(f"The reply of {name} was cut off: the connection to {host} ended early.", text)
    if is_lost:
        return unreachable(host, model.base_url, "that the server is up, and the base URL in Settings")
    if not isinstance(error, openai.APIError):
        return StepError(
            f"{host} did not answer as an OpenAI-compatible server does: check the base URL, which often ends in /v1."
        )
    body = _body_of(error.body)
    words = str(body.get("message") or body.get("detail") or "")
    kinds = f"{body.get('code')} {body.get('type')}"
    if _TOO_LONG.search(f"{kinds} {words}"):
        return StepError(f"The prompt is too long for {name}.")
    detail = f": {said(words)}" if words and not words.lstrip().startswith("<") else ""
    if _NO_TOOLS.search(words):
        return StepError(
            f"{name} at {host} does not take tools, which an agent needs: choose another model, or turn tool calling "
            f"on at the server (it said{detail})."
        )
    if not isinstance(error, openai.APIStatusError):  # an error event, after the status 200
        message = f"{host} failed while {name} was replying{detail}."
        code = str(body.get("code"))
        is_status = re.fullmatch(r"[45]\d\d", code)
        if not _is_passing(int(code), kinds) if is_status else _PERMANENT.search(kinds):
            return StepError(message)
        return _BrokenOff(message, text) if text else TransientError(message)
    status, message = error.status_code, f"{host} answered {error.status_code} for {name}{detail}."
    # Its text is left out, since providers quote part of the key. Gemini answers 400 to a wrong one.
    if status == 401 or (status == 400 and re.search("valid API key|API key not valid", words)):
        which = f"refused the key {model.api_key_env}" if model.api_key_env else "needs a key"
        return StepError(f"{host} {which}: enter a valid one on the Settings page.")
    if status in (400, 422) and (parameter := _refused(body.get("param"), f"{kinds} {words}")):
        return ParameterRefused(message, parameter)
    if status in (400, 422) and "temperature" in f"{body.get('param')} {words}".casefold():
        return StepError(f"{message} Change or remove the temperature, in the step or in the model's settings.")
    if status == 404:
        return StepError(f"{host} has no model {name}, or the base URL is wrong (404{detail}).")
    if not _is_passing(status, kinds):
        return StepError(message)
    limiting = f"{host} is limiting requests (429{detail})."
    return TransientError(limiting if status == 429 else message, error.response.headers.get("retry-after"))


def picture_refusal(error: Exception, model: ModelSettings) -> StepError | None:
    """For a request with pictures. Some servers answer it with a 404 or a 500, or only fail to parse it."""
    body = _body_of(getattr(error, "body", None))
    if _BLIND.search(str(body.get("message") or body.get("detail") or "")[:2000]):
        return StepError(f"{model.model} cannot see images: give this step a model that can, or take the image out.")
    return None


def _body_of(body: object) -> dict[str, Any]:
    """Gemini puts its error in a list."""
    inner = body[0] if isinstance(body, list) and body else body
    inner = inner.get("error", inner) if isinstance(inner, dict) else inner
    return inner if isinstance(inner, dict) else {"message": inner}


def _is_passing(status: int, kinds: str) -> bool:
    return (status in (408, 409, 429) or status >= 500) and "insufficient_quota" not in kinds


def _refused(named: object, words: str) -> str | None:
    optional = _OPTIONAL.search(f"{named} {words}")
    return optional[0] if optional and (named == "stop" or _NOT_TAKEN.search(words)) else None
