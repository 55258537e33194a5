"""The HTTP routes."""

from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from anyio import to_thread
from fastapi import APIRouter, Body, Depends, Header, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, StrictFloat, model_validator

from ..plan.errors import InputError
from ..plan.files import file_name
from ..plan.values import Json
from ..run.model.budgets import checked_budget
from ..run.model.events import RunStatus
from . import replies
from .offers import CHAT_HELP, Offers, ServedPlan
from .replies import JsonReply, encode
from .runs import ServedRuns
from .transfer import download, uploaded

START_PATH = "/plans/{plan}/runs"
FILES_PATH = "/files"
_LONGEST_WAIT = 300
_LARGEST_NUMBER = 2**31 - 1
"""What fits an integer column."""
_COMMAND_SECONDS = 5
_MINIMAL = "return=minimal"
_EVENT_STREAM = "text/event-stream"
_UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}

Seconds = Annotated[
    float,
    Query(ge=0, le=_LONGEST_WAIT, description="Hold the reply for up to so many seconds, until the run ends or waits."),
]


class Budgeted(BaseModel, extra="forbid"):
    budget: dict[Literal["tokens", "cost"], StrictFloat | None] = Field(
        {}, description="The most that the run may use, in tokens or US dollars. Null is no limit."
    )


class Start(Budgeted):
    inputs: dict[str, Json] = {}
    chat: str | None = Field(None, description=CHAT_HELP)


class AnswerBody(BaseModel, extra="forbid", strict=True):
    """Either `approve` or `answer`."""

    approve: bool | None = Field(None, description="True approves the step, and false rejects it.")
    args: dict[str, Json] | None = Field(None, description="With an approval: all the arguments, corrected.")
    answer: Json = Field(None, description="The answer to a question.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.approve is None) == (self.answer is None) or (self.args is not None and not self.approve):
            raise ValueError('give "approve" (with "args" only if it is true) or "answer"')
        return self


def _refusals(meanings: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    # Given as a model, it would take its route's media type, which may be that of a stream.
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    return {status: {"content": content, "description": meaning} for status, meaning in meanings.items()}


def routes(offers: Offers, runs: ServedRuns) -> APIRouter:
    router = APIRouter(
        responses=_refusals(
            {
                400: "The body cannot be read.",
                401: "The token is missing or wrong.",
                404: "There is no such thing, or the token cannot reach it.",
                422: "The request or an input is wrong.",
                503: "The workspace's files or database cannot be used.",
            }
        ),
        generate_unique_id_function=lambda route: route.name,
    )

    def reachable(run: str) -> str:
        runs.check_reach(run)
        return run

    reached = Depends(reachable)

    async def run_reply(request: Request, run: str, wait: float, status: int = 200) -> JsonReply:
        await runs.settle(run, wait)
        if any(_MINIMAL in each for each in request.headers.getlist("Prefer")):
            return JsonReply(await to_thread.run_sync(runs.line, run), status, {"Preference-Applied": _MINIMAL})
        return JsonReply(await to_thread.run_sync(runs.encoded, run), status)

    @lru_cache(maxsize=1)
    def listing(plans: tuple[ServedPlan, ...]) -> bytes:
        return encode([plan.as_json() for plan in plans])

    @router.get("/plans", response_model=list[replies.PlanBody])
    def list_plans() -> JsonReply:
        return JsonReply(listing(offers.all()))

    @router.get("/plans/{plan}", response_model=replies.PlanBody)
    def read_plan(plan: str) -> JsonReply:
        return JsonReply(offers.named(plan).as_json())

    @router.post(
        START_PATH,
        status_code=201,
        response_model=replies.RunBody,
        responses={
            200: {"model": replies.RunBody, "description": "The run that this Idempotency-Key started before."},
            **_refusals(
                {409: "The plan has errors, the Idempotency-Key was used for another request, or the chat is busy."}
            ),
        },
    )
    async def start_run(
        request: Request,
        plan: str,
        body: Annotated[Start, Body(default_factory=Start)],
        wait: Seconds = 0,
        key: Annotated[str | None, Header(alias="Idempotency-Key", min_length=1, max_length=255)] = None,
    ) -> JsonReply:
        run, is_new = await to_thread.run_sync(
            runs.start, plan, body.inputs, key, checked_budget(body.budget), body.chat
        )
        reply = await run_reply(request, run, wait, 201 if is_new else 200)
        reply.headers["Location"] = f"/runs/{run}"
        return reply

    @router.get("/runs", response_model=list[replies.ListedRun])
    def list_runs(
        plan: Annotated[str | None, Query(pattern=r"^[^\x00]*$")] = None,
        status: RunStatus | None = None,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        offset: Annotated[int, Query(ge=0, le=_LARGEST_NUMBER)] = 0,
    ) -> JsonReply:
        """The runs that were started through the server, newest first."""
        return JsonReply(runs.listed(plan, status, limit, offset))

    @router.get("/runs/{run}", response_model=replies.RunBody)
    async def read_run(request: Request, run: Annotated[str, reached], wait: Seconds = 0) -> JsonReply:
        return await run_reply(request, run, wait)

    event = {"type": "object", "properties": {name: {"type": "string"} for name in ("data", "event", "id")}}

    # FastAPI's own event stream would encode and send each event apart, for each client.
    @router.get(
        "/runs/{run}/events",
        response_class=StreamingResponse,
        responses={200: {"content": {_EVENT_STREAM: {"itemSchema": event}}}},
    )
    async def stream_events(
        run: Annotated[str, reached],
        after: Annotated[int, Header(alias="Last-Event-ID", ge=0, le=_LARGEST_NUMBER)] = 0,
    ) -> StreamingResponse:
        """Server-sent events: `run`, `step`, `call`, `plan`, `text`, `thinking`, `waits`, and at last `end`."""
        return StreamingResponse(runs.streams.follow(run, after), headers=_UNBUFFERED, media_type=_EVENT_STREAM)

    conflict = _refusals({409: "The run cannot do that as it stands."})

    @router.post("/runs/{run}/waits/{wait_id}", response_model=replies.RunBody, responses=conflict)
    async def answer_wait(
        request: Request, run: Annotated[str, reached], wait_id: str, body: AnswerBody, wait: Seconds = 0
    ) -> JsonReply:
        """Approve or reject a step, or answer a question."""
        reply = {name: value for name, value in body if value is not None}
        await to_thread.run_sync(runs.answer, run, wait_id, reply)
        return await run_reply(request, run, wait)

    @router.post("/runs/{run}/cancel", response_model=replies.RunBody, responses=conflict)
    async def cancel_run(request: Request, run: Annotated[str, reached], wait: Seconds = _COMMAND_SECONDS) -> JsonReply:
        await to_thread.run_sync(runs.cancel, run)
        return await run_reply(request, run, wait)

    @router.post("/runs/{run}/resume", response_model=replies.RunBody, responses=conflict)
    async def resume_run(
        request: Request,
        run: Annotated[str, reached],
        body: Annotated[Budgeted, Body(default_factory=Budgeted)],
        wait: Seconds = 0,
    ) -> JsonReply:
        """Go on with a run that failed, was cancelled or was interrupted. No finished step runs again."""
        await to_thread.run_sync(runs.resume, run, checked_budget(body.budget))
        return await run_reply(request, run, wait)

    binary = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

    @router.post(
        FILES_PATH,
        status_code=201,
        response_model=replies.FileBody,
        responses=_refusals({413: "The file is over the limit."}),
        openapi_extra={"requestBody": {"content": binary}},
    )
    async def upload_file(request: Request, name: Annotated[str, Query(min_length=1)]) -> JsonReply:
        """Store the body as a file. The reply is the value for an input. It lasts a day, unless a run takes it."""
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise InputError("Send the file's bytes as the body, as curl's --data-binary does, and not as a form.")
        try:
            data = await uploaded(request, name)
        except InputError as error:
            return replies.refusal(413, str(error))
        return JsonReply(await to_thread.run_sync(runs.files.add, name, data), 201)

    @router.get(FILES_PATH + "/{file}", response_class=Response, responses={200: {"content": {"*/*": {}}}})
    def download_file(file: str, name: str = "file") -> Response:
        """A file's content, by the `$file` of its value."""
        return download(file_name(name), runs.files.content(file))

    return router
