"""A proxy that replays, before a real engine, what the platforms that we cannot run are known to do."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    method: str
    path: str
    body: object  # a list, where it came one value a line
    size: int
    answer_size: int = 0

    @property
    def creates_index(self):
        return self.method == "PUT" and self.path.count("/") == 1


def refusal(status, reason, type="illegal_argument_exception"):
    return status, {"error": {"type": type, "reason": reason}, "status": status}


class Platform:
    """`before(call)` may alter the call, or give a status and an answer. `after(call, answer)` may alter the answer."""

    def __init__(self, server):
        self.calls, self.before, self.after = [], lambda call: None, lambda call, answer: None
        platform = self

        class Handler(BaseHTTPRequestHandler):
            def relay(self):
                sent = self.rfile.read(int(self.headers.get("content-length", 0)))
                is_lines = "ndjson" in self.headers.get("content-type", "")
                body = [*map(json.loads, sent.splitlines())] if is_lines else json.loads(sent or "null")
                platform.calls.append(call := Call(self.command, self.path, body, len(sent)))
                status, answer = platform.before(call) or server.request(call.method, call.path, call.body)
                platform.after(call, answer)
                data = json.dumps(answer).encode()
                call.answer_size = len(data)
                self.send_response(status)
                self.send_header("content-length", len(data))
                self.end_headers()
                with suppress(BrokenPipeError):  # the caller was interrupted
                    self.wfile.write(data)

            do_GET = do_POST = do_PUT = do_DELETE = relay

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def to(self, endpoint):
        return [call for call in self.calls if endpoint in call.path]


def without_tasks(call):
    """As Serverless, and any user without the `monitor` privilege: the copy is then scrolled and bulk-indexed."""
    if "/_tasks" in call.path or "/_stats" in call.path:
        return refusal(410, "is not available when running in serverless mode", "api_not_available_exception")
    return None
