"""What the server answers with. The models describe the JSON to OpenAPI."""

import json
from collections.abc import Iterable, Mapping
from typing import Literal

from pydantic import BaseModel, Field
from pydantic_core import PydanticSerializationError, to_json
from starlette.responses import JSONResponse

from ..plan.problems import Problem
from ..plan.values import Json
from ..run.model.events import RunStatus, StepStatus


class PlanProblem(BaseModel):
    severity: Literal["error", "warning"]
    code: str
    step: str | None
    line: int | None
    message: str


class Refusal(BaseModel):
    error: str
    problems: list[PlanProblem]


class PlanBody(BaseModel):
    name: str
    title: str
    description: str
    inputs: dict[str, Json] = Field(description="The JSON Schema of its inputs.")
    chat: str | None = Field(description="For a conversation, the input that takes each message.")
    runnable: bool
    problems: list[PlanProblem]
    missing_setup: list[str] = Field(description="The models and keys that it needs and the workspace lacks.")


class FileBody(BaseModel):
    id: str = Field(alias="$file", description="The SHA-256 of its content.")
    name: str
    type: str
    size: int


class WaitBody(BaseModel):
    id: str
    step: str
    kind: Literal["approve", "ask"]
    args: dict[str, Json] | None = Field(description="The arguments to approve.")
    again: bool = Field(description="The call was approved before, and may already have had its effect.")
    question: str | None
    choices: list[Json] | None


class StepBody(BaseModel, extra="allow"):
    id: str
    lap: int
    status: StepStatus
    tool: str
    args: Json
    output: Json = Field(description="Evidence only when the step is done.")
    error: str | None
    why: str
    item: int | None = Field(None, description="On a child of a step with `for_each`: the index of its item.")
    steps: list["StepBody"] = Field([], description="On a step that has children: those of all its items.")


class ListedRun(BaseModel):
    run: str
    plan: str
    status: RunStatus
    error: str | None
    started: float | None = Field(description="Unix seconds.")
    ended: float | None


class RunBody(ListedRun, extra="allow"):
    result: Json
    inputs: dict[str, Json]
    chat: str | None = Field(None, description="On a turn of a conversation: its name.")
    history_cut: bool = Field(False, description="On a turn: whether earlier turns were left out of its history.")
    waits: list[WaitBody] = Field(description="What waits for a person, child steps included.")
    steps: list[StepBody]


def encode(content: Json) -> bytes:
    try:
        return to_json(content)
    except PydanticSerializationError:  # half of a character, which UTF-8 cannot hold and a JSON escape can
        return json.dumps(content).encode()


class JsonReply(JSONResponse):
    """Its content is a value, or the bytes that `encode` has made of one."""

    def render(self, content: Json) -> bytes:
        return content if isinstance(content, bytes) else encode(content)


def problems_json(problems: Iterable[Problem]) -> list[dict[str, Json]]:
    return [{name: getattr(problem, name) for name in PlanProblem.model_fields} for problem in problems]


def refusal(
    status: int, sentence: str, problems: Iterable[Problem] = (), headers: Mapping[str, str] | None = None
) -> JsonReply:
    return JsonReply({"error": sentence, "problems": problems_json(problems)}, status, headers)
