"""A line of log and a timing for each request, and a plain reply for one that fails unexpectedly."""

import time

from fastapi.responses import JSONResponse
from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foldlens.logs import log, log_failure

_REQUESTS = Histogram("foldlens_request_seconds", "Time to answer a request", ["method", "route", "status"])


class RequestLog:
    """Records a request by its route's pattern, never its address: a job's address is the key to it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start = time.perf_counter()
        status = None

        async def send_and_note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note_status)
        except Exception as error:
            log_failure("A request failed", error)
            if status is None:
                failure = JSONResponse({"detail": "The server failed."}, 500)
                await failure(scope, receive, send_and_note_status)
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in ("GET", "POST", "DELETE") else "other"
        seconds = time.perf_counter() - start
        _REQUESTS.labels(method, route, status).observe(seconds)
        log.info("request", extra={"method": method, "route": route, "status": status, "seconds": round(seconds, 4)})
