"""The OpenAPI document, with an operation of its own for each plan that can run."""

from collections.abc import Iterable
from urllib.parse import quote

from ..plan.values import Json
from .offers import CHAT_HELP, ServedPlan, identifier
from .replies import Refusal
from .routes import START_PATH


def with_plans(general: dict[str, Json], offers: Iterable[ServedPlan]) -> dict[str, Json]:
    start = general["paths"][START_PATH]["post"]
    own = {
        START_PATH.format(plan=quote(offer.name)): {"post": _operation(start, offer)}
        for offer in offers
        if offer.runnable
    }
    refusal = Refusal.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas = general["components"]["schemas"] | refusal.pop("$defs") | {"Refusal": refusal}
    return general | {
        "paths": general["paths"] | own,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}],
    }


def _operation(start: dict[str, Json], offer: ServedPlan) -> dict[str, Json]:
    inputs = offer.input_schema
    needs_inputs = bool(inputs["required"])
    body = {
        "type": "object",
        "properties": {"inputs": inputs}
        | ({"chat": {"type": "string", "description": CHAT_HELP}} if offer.plan.chat else {}),
        "required": ["inputs"] if needs_inputs else [],
        "additionalProperties": False,
    }
    return start | {
        "operationId": f"start-{identifier(offer.name)}",
        "summary": offer.title,
        "description": offer.plan.description,
        "tags": ["plans"],
        "parameters": [each for each in start["parameters"] if each["in"] != "path"],
        "requestBody": {"required": needs_inputs, "content": {"application/json": {"schema": body}}},
    }
