"""The exceptions that users see without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_answering_request = ContextVar("answering_request", default=False)


class Refusal(Exception):
    """Input, a file or the machine cannot do what was asked. The message names the cause and, if known, the fix."""


class NotFound(Refusal):
    """A feature, protein, atlas or job that does not exist."""


@contextmanager
def answering_request() -> Iterator[None]:
    """Within the block, refusals are worded for a page or a client of the API, which have no command line."""
    token = _answering_request.set(True)
    try:
        yield
    finally:
        _answering_request.reset(token)


def remedy(*, here: str, in_request: str) -> str:
    """How to set an option, for whoever will read the refusal: on this machine, or at the other end of a request."""
    return in_request if _answering_request.get() else here
