"""A local HTTP server that stands in for an outside service."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Reply(NamedTuple):
    body: str | bytes | Iterator[bytes] = ""
    """An iterator is sent a piece at a time."""
    status: int = 200
    headers: dict | None = None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self)
        route = self.server.routes.get(self.path.partition("?")[0], Reply(status=404))
        body, status, headers = route(self) if callable(route) else route
        self.send_response(status)
        for header in (headers or {}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            body = body.encode() if isinstance(body, str) else body
            with suppress(ConnectionError):  # The client may have given up.
                self.wfile.writelines([body] if isinstance(body, bytes) else body)

    do_POST = do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def local_server():
    """`routes` maps a path to a reply or to a function of the request, and `seen` lists the requests."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.routes = {}
        server.seen = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()
