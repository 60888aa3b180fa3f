"""Replies of outside services, checked before they are kept on disk for a month."""

import gzip
import hashlib
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import httpx

from foldlens.errors import NotFound, Refusal
from foldlens.files import atomic
from foldlens.proteins.services import http_client

_KEPT_SECONDS = 30 * 24 * 3600

Contents = TypeVar("Contents")


class CachedPage(NamedTuple):
    body: bytes
    following: str
    """The address of the next page, if there is one."""


def _load(path: Path) -> CachedPage | None:
    """None if the entry is absent, or fails gzip's checksum."""
    try:
        following, body = gzip.decompress(path.read_bytes()).split(b"\n", 1)
        return CachedPage(body, following.decode())
    except (OSError, EOFError, ValueError, zlib.error):
        return None


def _store(path: Path, page: CachedPage) -> None:
    # The cache only saves time, so a full or read-only home is no reason to fail.
    with suppress(OSError), atomic(path) as partial:
        partial.write_bytes(gzip.compress(page.following.encode() + b"\n" + page.body, compresslevel=1))


def _is_web_page(reply: httpx.Response) -> bool:
    """Nothing that is asked for is XML, so any markup is a page."""
    return "html" in reply.headers.get("content-type", "") or reply.content.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"<"


def _failure(error: httpx.HTTPError, service: str, what: str) -> Refusal:
    cause = str(error).partition("\n")[0] or type(error).__name__
    if isinstance(error, httpx.HTTPStatusError):
        reply = error.response
        if reply.status_code in (400, 404):
            explained = reply.status_code == 400 and not _is_web_page(reply)
            return NotFound(f"{service} has no {what}." + (f" It says: {reply.text[:300]}" if explained else ""))
        cause = f"status {reply.status_code}, {reply.reason_phrase}"
        if wait := http_client.retry_after(error):
            cause += f"; it asks for a wait of {wait:.0f} seconds"
    return Refusal(f"Cannot fetch {what} from {service} ({cause}). A downloaded file works too.")


class Downloads:
    """Those of one look-up, which share a deadline."""

    def __init__(self, home: Path) -> None:
        self._folder = home.expanduser() / "downloads"
        self._deadline = time.monotonic() + http_client.DEADLINE_SECONDS

    def _download(self, url: str, service: str, what: str) -> CachedPage:
        try:
            reply = http_client.request(url, deadline=self._deadline)
        except httpx.HTTPError as error:
            raise _failure(error, service, what) from error
        if _is_web_page(reply):
            raise Refusal(f"A web page (HTML) came in place of {what} from {service}: is there a proxy or a login?")
        return CachedPage(reply.content, reply.links.get("next", {}).get("url", ""))

    def get(self, url: str, service: str, what: str, read: Callable[[CachedPage], Contents]) -> Contents:
        """A reply is kept only if `read` takes it. `read` raises as a parser does when given some other thing."""
        path = self._folder / hashlib.sha256(url.encode()).hexdigest()
        kept = _load(path)
        with suppress(OSError):
            if kept and time.time() - path.stat().st_mtime < _KEPT_SECONDS:
                return read(kept)
        try:
            page = self._download(url, service, what)
        except NotFound:
            raise
        except Refusal as refusal:
            if kept:
                return read(kept)
            with suppress(OSError):
                if path.exists():
                    raise Refusal(f"{refusal} The cached copy, downloads/{path.name}, is damaged.") from refusal
            raise
        try:
            contents = read(page)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            start = page.body[:60].decode(errors="replace")
            raise Refusal(f"The reply from {service} is not the {what}. It begins: {start!r}") from error
        _store(path, page)
        return contents
