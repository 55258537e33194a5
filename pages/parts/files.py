"""The routes for files, and for the whole of a large value. Like every route, they are behind the access check."""

import json

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from streamlit import config

from planboard.plan.errors import InputError, PlanboardError, StorageError
from planboard.plan.files import file_name
from planboard.run.inspect.previews import whole_at
from planboard.serve.transfer import download, uploaded
from planboard.store.file_store import MissingFile

from . import engine


def routes() -> list[Route]:
    path = "/".join(["", *filter(None, [config.get_option("server.baseUrlPath").strip("/")]), "planboard"])
    return [
        Route(path + "-files", _upload, methods=["POST"]),
        Route(path + "-files/{id}/{name}", _download),
        Route(path + "-values/{address}", _value),
    ]


async def _upload(request: Request) -> Response:
    name = file_name(request.query_params.get("name", ""))
    try:
        data = await uploaded(request, name)
        return JSONResponse(await run_in_threadpool(lambda: engine.runner().files.add(name, data)), 201)
    except PlanboardError as error:
        return PlainTextResponse(str(error), 413 if isinstance(error, InputError) else 503)
    except ClientDisconnect:
        return Response(status_code=400)


def _download(request: Request) -> Response:
    name = file_name(request.path_params["name"])
    try:
        data = engine.runner().files.content(request.path_params["id"])
    except PlanboardError as error:
        return PlainTextResponse(str(error), 503)
    if data is None:
        return PlainTextResponse(str(MissingFile(name)), 404)
    return download(name, data)


def _value(request: Request) -> Response:
    try:
        whole = whole_at(engine.runner(), request.path_params["address"])
    except PlanboardError as error:
        return PlainTextResponse(str(error), 503 if isinstance(error, StorageError) else 404)
    return download("value.json", json.dumps(whole, ensure_ascii=False).encode(errors="backslashreplace"))
