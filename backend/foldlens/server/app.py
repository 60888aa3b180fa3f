"""The web application: the API, the built pages, and the guards around both."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.database import UNAVAILABLE
from foldlens.errors import NotFound, Refusal
from foldlens.jobs.queue import Jobs, QueueFull
from foldlens.logs import log_failure
from foldlens.provenance import installed_version
from foldlens.records import Record
from foldlens.server.guards import MAX_BODY, TOO_LARGE, Access, Guard
from foldlens.server.request_log import RequestLog
from foldlens.server.routes import (
    atlases,
    circuits,
    exports,
    features,
    health,
    jobs,
    labels,
    proteins,
    showcase,
    sites,
    submission_files,
)
from foldlens.server.served_atlases import ServedAtlases
from foldlens.settings import Settings

PAGES = Path(__file__).parent / "pages"
_THREADS = 6
_ROUTES = (health, atlases, showcase, features, proteins, labels, sites, circuits, exports, jobs, submission_files)


class Problem(Record):
    detail: str


def _status(error: Exception) -> int:
    if isinstance(error, NotFound):
        return 404
    if isinstance(error, QueueFull):
        return 429
    return 422


async def _refused(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        detail = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    else:
        detail = request.app.state.served.without_paths(str(error))
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, _status(error))


async def _unavailable(_: Request, error: Exception) -> JSONResponse:
    log_failure("The catalog is unavailable", error)
    cause = "The catalog cannot be reached, or its disk is full. Try again shortly."
    return JSONResponse({"detail": cause}, 503, {"Retry-After": "5"})


async def _too_large(_: Request, __: Exception) -> JSONResponse:
    return JSONResponse({"detail": TOO_LARGE}, 413)


async def _follow_growth_again(app: FastAPI) -> None:
    """After a quick restart, the workers of an earlier atlas seem alive until their lease is over."""
    await asyncio.sleep(app.state.jobs.lease)
    await to_thread.run_sync(app.state.served.follow_growth, app.state.jobs)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    # Each thread keeps memory of its own, and more of them only contend for the interpreter.
    to_thread.current_default_thread_limiter().total_tokens = _THREADS
    following = asyncio.create_task(_follow_growth_again(app))
    yield
    following.cancel()


def api_only() -> FastAPI:
    """The routes alone, which is enough for their OpenAPI description."""
    # FastAPI's own documentation pages load from a CDN.
    app = FastAPI(
        title="foldlens",
        version=installed_version(),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
    )
    problems = (400, 401, 403, 404, 413, 422, 429, 503)
    for routes in _ROUTES:
        app.include_router(routes.router, responses={status: {"model": Problem} for status in problems})
    for fault in UNAVAILABLE:
        app.add_exception_handler(fault, _unavailable)
    for kind in (Refusal, RequestValidationError):
        app.add_exception_handler(kind, _refused)
    app.add_exception_handler(413, _too_large)
    return app


def create_app(opened: Sequence[Atlas], queue: Jobs, settings: Settings, host: str = "127.0.0.1") -> FastAPI:
    app = api_only()
    served = ServedAtlases(opened, settings.home)
    served.follow_growth(queue)
    app.state.served = served
    app.state.jobs = queue
    app.state.access = Access(host, settings)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY)
    app.add_middleware(Guard, access=app.state.access)
    app.add_middleware(RequestLog)
    if (PAGES / "assets").is_dir():
        app.mount("/assets", StaticFiles(directory=PAGES / "assets"))

    @app.get("/{page:path}", include_in_schema=False)
    async def index(page: str, request: Request, atlas: str = "") -> Response:
        if page.split("/")[0] == "api":
            raise NotFound("There is no such route; /api/openapi.json lists them.")
        if atlas in served.successors:  # The pages know an atlas by its current key only.
            return RedirectResponse("?" + request.url.include_query_params(atlas=served.current_key(atlas)).query)
        if not (PAGES / "index.html").is_file():
            raise NotFound("The pages have not been built: run `make pages`.")
        return FileResponse(PAGES / "index.html", headers={"Cache-Control": "no-cache"})

    return app
