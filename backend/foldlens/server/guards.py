"""Who may reach the server, and who may write to it."""

import hashlib
import ipaddress
import secrets
import socket
from contextlib import suppress
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foldlens.settings import Settings

MAX_BODY = 20_000_000
TOO_LARGE = f"A request may hold up to {MAX_BODY // 10**6} MB."

_OWNER = "foldlens_owner"
_HEADERS = {
    # Mol* and React set styles on elements, and Mol* compiles WebAssembly of its own.
    "Content-Security-Policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:; "
    "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(host)
    return None


class Access:
    """A server is `shared` unless only this machine can reach it."""

    def __init__(self, host: str, settings: Settings) -> None:
        named = {name.strip().lower() for name in settings.hosts.split(",")} - {""}
        address = _address(host)
        local = host == "localhost" or bool(address and address.is_loopback)
        self.shared = bool(named or settings.token) or not local
        self.token = settings.token
        self.public = settings.public_submissions
        self._names = {"localhost", *named}
        if not local:
            self._names |= {host.lower(), socket.gethostname().lower()}
        self.rate = RateLimitItemPerMinute(settings.writes_a_minute)
        self.limiter = MovingWindowRateLimiter(MemoryStorage())

    def refusal(self, method: str, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "")
        origin = headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
            sender = origin and urlsplit(origin).netloc
        except ValueError:
            return 400, "The Host or Origin header is malformed."
        # Another site can point its own name at this machine, but cannot do so with an address.
        if name not in self._names and not _address(name):
            return 400, "This server does not answer to that name: add it to FOLDLENS_HOSTS."
        if method not in ("GET", "HEAD") and origin is not None and sender != host:
            return 403, "Another site's page cannot write to this server."
        return None


def _as_problem(start: Message) -> JSONResponse | None:
    """Starlette answers a few faults, such as a body that is too large or a bad range, in plain text."""
    status = start["status"]
    headers = Headers(raw=start.get("headers", []))
    if status < 400 or headers.get("content-type") == "application/json":
        return None
    kept = {name: value for name, value in headers.items() if name not in ("content-type", "content-length")}
    return JSONResponse({"detail": TOO_LARGE if status == 413 else HTTPStatus(status).phrase}, status, kept)


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        problem: JSONResponse | None = None

        async def with_problems(message: Message) -> None:
            nonlocal problem
            if message["type"] == "http.response.start" and (problem := _as_problem(message)):
                await problem(scope, receive, with_headers)
            elif problem is None:
                await with_headers(message)

        app = self._app
        if scope["type"] == "http" and (refusal := self._access.refusal(scope["method"], Headers(scope=scope))):
            app = JSONResponse({"detail": refusal[1]}, refusal[0])
        await app(scope, receive, with_problems)


Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _admit(request: Request, given: Bearer, *, anyone: bool) -> None:
    access: Access = request.app.state.access
    if not access.limiter.hit(access.rate, request.client.host if request.client else ""):
        cause = f"The limit is {access.rate.amount} writes a minute: try again shortly."
        raise HTTPException(429, cause, {"Retry-After": "60"})
    if anyone or not access.shared:
        return
    if access.token is None:
        raise HTTPException(403, "This server is read-only, until its operator sets FOLDLENS_TOKEN.")
    if not (given and secrets.compare_digest(given.credentials.encode(), access.token.get_secret_value().encode())):
        raise HTTPException(401, "Writing here needs this server's token.", {"WWW-Authenticate": "Bearer"})


async def _writer(request: Request, given: Bearer) -> None:
    _admit(request, given, anyone=False)


async def _client(request: Request, response: Response) -> str:
    """Tells one client's jobs from another's, by a random cookie."""
    if not request.app.state.access.shared:
        return ""
    if not (secret := request.cookies.get(_OWNER)):
        secret = secrets.token_hex(16)
        response.set_cookie(_OWNER, secret, httponly=True, samesite="strict", path="/api")
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


async def _submitter(request: Request, response: Response, given: Bearer) -> str:
    _admit(request, given, anyone=request.app.state.access.public)
    return await _client(request, response)


SETS_COOKIE = [Depends(_client)]
"""For a route that the pages call first, so that even a visitor's first two jobs are known to be one client's."""
MAY_WRITE = [Depends(_writer)]
Owner = Annotated[str, Depends(_submitter)]
