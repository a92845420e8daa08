import json
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

# As a status, it closes the connection without a word.
DROPPED = 0


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    body: bytes
    method: str = "GET"
    at: float = field(default_factory=time.monotonic)


def as_reply(reply):
    status, body, headers = (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
    if isinstance(body, dict | list):
        return status, json.dumps(body).encode(), headers | {"Content-Type": "application/json"}
    return status, body.encode() if isinstance(body, str) else body, headers


class Server(ThreadingHTTPServer):
    request_queue_size = 128


class StandIn(ABC):
    """`respond` returns a body, or (status, body), or (status, body, headers).

    `faults` maps a request's number to a reply, or to a function that is called in place of `respond`.
    `trouble` is called with every other request, and may return a fault of either kind.
    """

    def __init__(self):
        self.requests, self.faults, self.lock = [], {}, threading.Lock()
        self.trouble = lambda request: None

    def __enter__(self):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, content, headers = stand_in.handle(
                    Request(unquote(url.path), dict(parse_qsl(url.query)), self.headers, body, self.command)
                )
                if status == DROPPED:
                    return
                with suppress(ConnectionError):
                    self.send_response(status)
                    for name, value in ({"Content-Length": len(content)} | headers).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(b"" if self.command == "HEAD" else content)

            do_POST = do_HEAD = do_GET

            def log_message(self, *_):
                pass

        self.server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def handle(self, request):
        with self.lock:
            self.requests.append(request)
            fault = self.faults.get(len(self.requests))
            if fault is None:
                fault = self.trouble(request) or self.respond
        return as_reply(fault(request) if callable(fault) else fault)

    def cut_short(self, request):
        """A fault: the connection breaks half way through the body."""
        status, body, headers = as_reply(self.respond(request))
        return status, body[: len(body) // 2], headers | {"Content-Length": len(body)}

    @abstractmethod
    def respond(self, request):
        """The service's own behaviour."""
