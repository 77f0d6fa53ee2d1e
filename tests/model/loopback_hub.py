"""A Hugging Face hub, its CDN and a company proxy, on loopback and with faults to order."""

import hashlib
import select
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@dataclass
class Request:
    method: str
    path: str
    headers: dict


class Server(ThreadingHTTPServer):
    def __init__(self, handler, tls=None):
        super().__init__(("127.0.0.1", 0), handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def downloads(self):
        return [request for request in self.requests if request.method == "GET"]


class Hub(Server):
    """Like the real one, it serves JSON itself and redirects large files to another origin."""

    def __init__(self, tls=None):
        super().__init__(_HubHandler, tls)
        self.cdn = Server(_CdnHandler, tls)
        self.cdn.hub = self.hub = self
        self.files = {}  # By "owner/repo/file".
        self.statuses = {}  # By "owner/repo".
        self.gated = {}  # The token that opens each "owner/repo".
        self.hiccups = []  # A status for each coming request, or None to answer it.
        self.retry_after = 0
        self.expired_token = None
        self.gives_hashes = True
        self.honours_ranges = True
        # One for each coming body: ("cut" | "stall" | "flip", at which byte of that body).
        self.faults = []
        self.stalled = threading.Event()
        self.carry_on = threading.Event()

    def __exit__(self, *_):
        self.carry_on.set()
        self.cdn.__exit__()
        super().__exit__()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append(Request(self.command, self.path, dict(self.headers)))
        with suppress(ConnectionError):
            self.answer()

    do_HEAD = do_CONNECT = do_GET

    def reply(self, status, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": 0, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def send_file(self, content, etag):
        hub, status = self.server.hub, 200
        if hub.honours_ranges and "Range" in self.headers:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            content, status = content[start:], 206
        self.reply(status, {"Content-Length": len(content), "ETag": f'"{etag}"'})
        if self.command == "HEAD":
            return
        fault, at = hub.faults.pop(0) if hub.faults else (None, 0)
        self.wfile.write(content[:at])
        if fault == "stall":
            hub.stalled.set()
            hub.carry_on.wait()
        if fault == "flip":
            self.wfile.write(bytes([content[at] ^ 1]) + content[at + 1 :])
        elif fault != "cut":
            self.wfile.write(content[at:])


class _HubHandler(_Handler):
    def answer(self):
        hub = self.server
        repo, _, file = unquote(self.path[1:]).partition("/resolve/main/")
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        content = hub.files.get(f"{repo}/{file}")
        if token == hub.expired_token:
            self.reply(401)
        elif repo in hub.statuses:
            self.reply(hub.statuses[repo], {"Retry-After": hub.retry_after})
        elif status := hub.hiccups and hub.hiccups.pop(0):
            self.reply(status, {"Retry-After": hub.retry_after})
        elif hub.gated.get(repo, token) != token:
            self.reply(403 if token else 401, {"X-Error-Code": "GatedRepo"})
        elif content is None:
            self.reply(404, {"X-Error-Code": "EntryNotFound"})
        elif file.endswith(".json"):
            self.send_file(content, hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest())
        else:
            headers = {"Location": hub.cdn.url + self.path}
            if hub.gives_hashes:
                headers["X-Linked-Etag"] = f'"{hashlib.sha256(content).hexdigest()}"'
                headers["X-Linked-Size"] = len(content)
            self.reply(302, headers)


class _CdnHandler(_Handler):
    def answer(self):
        content = self.server.hub.files[unquote(self.path[1:]).replace("/resolve/main/", "/")]
        # As on the real CDN, this has the shape of a SHA-256 and is not one.
        self.send_file(content, hashlib.sha3_256(content).hexdigest())


class ProxyHandler(_Handler):
    def answer(self):
        port = int(self.path.rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port)) as upstream:
            self.reply(200)
            other = {self.connection: upstream, upstream: self.connection}
            while True:
                for end in select.select(list(other), [], [])[0]:
                    if not (data := end.recv(65536)):
                        return
                    other[end].sendall(data)
