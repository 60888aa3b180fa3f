"""One HTTP request, tried again after a passing failure, and ended at a deadline."""

import time
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

import anyio
import httpx
from anyio.from_thread import start_blocking_portal
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, stop_before_delay

DEADLINE_SECONDS = 60.0
"""For a request, with its retries and the waits between them."""

_ATTEMPTS = 4
_FIRST_WAIT_SECONDS = 0.5
_CONNECT_SECONDS = 10


def on_host_of(base: str, url: str) -> str:
    """An address from a reply, moved to the host that was configured."""
    configured = urlsplit(base)
    return urlsplit(url)._replace(scheme=configured.scheme, netloc=configured.netloc).geturl()


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code == 429 or error.response.is_server_error
    return isinstance(error, httpx.TransportError)


def retry_after(error: BaseException | None) -> float:
    """The seconds that a service asks us to wait, which it gives as a number or as a date."""
    asked = error.response.headers.get("retry-after", "") if isinstance(error, httpx.HTTPStatusError) else ""
    try:
        return float(asked) if asked.isdecimal() else max(parsedate_to_datetime(asked).timestamp() - time.time(), 0)
    except ValueError:
        return 0


def _wait(state: RetryCallState) -> float:
    asked = retry_after(state.outcome.exception() if state.outcome else None)
    return max(asked, _FIRST_WAIT_SECONDS * 2.0 ** (state.attempt_number - 1))


async def _send(url: str, body: object, headers: dict[str, str] | None, deadline: float) -> httpx.Response:
    # httpx's own timeouts start again at each byte, so only cancelling ends a reply that trickles.
    with anyio.move_on_after(deadline - time.monotonic()):
        timeout = httpx.Timeout(None, connect=_CONNECT_SECONDS)
        async with httpx.AsyncClient(timeout=timeout, follow_redirects=body is None) as client:
            reply = await client.request("GET" if body is None else "POST", url, json=body, headers=headers)
            return reply.raise_for_status()
    raise httpx.ReadTimeout(f"no whole reply within {DEADLINE_SECONDS:g} seconds")


def request(
    url: str, body: object = None, headers: dict[str, str] | None = None, *, deadline: float | None = None
) -> httpx.Response:
    """A body is posted, and goes to no other address than the one given.

    Several requests can share a `deadline`, which is a value of `time.monotonic()`.
    """
    deadline = deadline or time.monotonic() + DEADLINE_SECONDS
    stop = stop_after_attempt(_ATTEMPTS) | stop_before_delay(deadline - time.monotonic())
    retrying = Retrying(retry=retry_if_exception(_is_transient), stop=stop, wait=_wait, reraise=True)
    # The portal's event loop has a thread of its own, because a notebook already runs one in this thread.
    with start_blocking_portal() as portal:
        return retrying(lambda: portal.call(_send, url, body, headers, deadline))
