"""Every address of the site, and the one way in which its failures are told."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.resources import files

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from protorun import ProtorunError, translate
from protorun_plugins.commands.serve import acting, reading, starting, watching
from protorun_plugins.commands.serve.site import Site
from protorun_plugins.commands.serve.words import language_of, words_for

_PAGES = {
    "/": starting.new_form,
    "/runs": reading.run_list,
    "/runs/{run}": reading.run_page,
    "/runs/{run}/now": watching.now,
    "/runs/{run}/revise": starting.revise_form,
    "/runs/{run}/export/{format}": reading.export,
}
_FORMS = {
    "/preview": starting.preview,
    "/runs": starting.start,
    "/runs/{run}/revise": starting.revise,
    "/runs/{run}/answer": acting.answer,
    "/runs/{run}/reply": acting.reply,
    "/runs/{run}/stop": acting.stop,
    "/runs/{run}/resume": acting.resume,
    "/runs/{run}/ask": acting.ask,
    "/runs/{run}/decide": acting.decide,
}
_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def _static(site: Site) -> list[Route]:
    """Read once, so that no request names a file."""
    shared = files("protorun_plugins.exporters.html") / "templates" / "page.css"

    async def send(content: bytes, media_type: str, _: Request) -> Response:
        return Response(content, media_type=media_type)

    return [
        Route(f"{site.root}/static/{one.name}", partial(send, one.read_bytes(), media_type))
        for one in (shared, *(files(__package__) / "static").iterdir())
        if (media_type := _MEDIA_TYPES.get(one.name.rpartition(".")[2]))
    ]


async def _failure(site: Site, request: Request, error: Exception) -> Response:
    words, field = words_for(request), None
    if isinstance(error, ProtorunError):
        status = 404 if error.code in ("no_run", "no_protocol") else 400
        message = translate(str(error), language_of(request))
        field = error.about.get("input") and f"input.{error.about['input']}"
    elif isinstance(error, HTTPException):
        status = error.status_code
        message = words["no_page"] if status in (404, 405) else error.detail
    else:
        status, message = 500, words["own_fault"].format(repr(error))
    if request.method == "POST":
        return JSONResponse({"error": message, "field": field}, status)
    return HTMLResponse(site.filled(request, "error.html", message=message), status)


def application(site: Site) -> Starlette:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        await site.aclose()

    routes = [
        Route(site.root + path, partial(handler, site), methods=[method])
        for method, handlers in (("GET", _PAGES), ("POST", _FORMS))
        for path, handler in handlers.items()
    ]
    failures = dict.fromkeys((ProtorunError, HTTPException, Exception), partial(_failure, site))
    return Starlette(routes=routes + _static(site), exception_handlers=failures, lifespan=lifespan)
