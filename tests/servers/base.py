"""An HTTP server on a free loopback port, which records its requests and answers from a script."""

import json
import socket
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Raw:
    """An answer as it is sent. A body that is not text or bytes goes as JSON; an iterator of bytes is streamed."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def prompt(self):
        """The text of all the messages of a chat request."""
        return "\n".join(message["content"] or "" for message in self.json["messages"])


class Server:
    """Answers with what `script` queued, in order, and after that with `respond(request)`."""

    variables = ""

    def __init__(self, respond=None, tls=None):
        self._first_respond = respond or self.default
        self.reset()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self._http.owner = self
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        self.respond = self._first_respond
        self.requests = []
        self._script = deque()

    def script(self, *answers):
        self._script.extend(answers)

    def default(self, request):
        return Raw("ok")

    def encode(self, answer, request):
        """A subclass's own kind of answer, as a Raw."""
        return Raw(answer)

    def answer(self, request):
        self.requests.append(request)
        try:
            answer = self._script.popleft()
        except IndexError:
            answer = self.respond
        answer = answer(request) if callable(answer) else answer
        return answer if isinstance(answer, Raw) else self.encode(answer, request)

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Http(ThreadingHTTPServer):
    request_queue_size = socket.SOMAXCONN
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        body = self.rfile.read(size := int(self.headers.get("Content-Length", 0)))
        if len(body) < size:  # the client was killed
            return
        raw = self.server.owner.answer(Request(self.command, self.path, self.headers, body))
        content, kind = raw.body, "text/plain; charset=utf-8"
        if isinstance(content, dict | list):
            content, kind = json.dumps(content), "application/json"
        content = content.encode() if isinstance(content, str) else content
        length = {"Content-Length": len(content)} if isinstance(content, bytes) else {}
        with suppress(ConnectionError):
            self.send_response(raw.status)
            for name, value in {"Content-Type": kind, **length, **raw.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [content] if length else content:
                self.wfile.write(piece)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = _serve

    def log_message(self, *_):
        pass
