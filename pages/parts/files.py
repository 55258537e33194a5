"""The routes by which the browser sends and fetches files. Like every route, they are behind the access check."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from streamlit import config

from planboard.plan.errors import InputError, PlanboardError
from planboard.plan.files import file_name
from planboard.serve.transfer import download, uploaded
from planboard.store.file_store import MissingFile

from . import engine


def routes() -> list[Route]:
    path = "/".join(["", *filter(None, [config.get_option("server.baseUrlPath").strip("/")]), "planboard-files"])
    return [Route(path, _upload, methods=["POST"]), Route(path + "/{id}/{name}", _download)]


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
