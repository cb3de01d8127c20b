"""A proxy before the real engine, for the faults that an engine cannot be made to show."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import urllib3


@pytest.fixture
def proxy(engine):
    """Records `.calls`. `.fault(call)` may give a status, or "drop"; `.edit(call, json)` may alter an answer.

    `.fault_headers` go with a status that `.fault` gave.
    """
    state = SimpleNamespace(calls=[], fault=lambda call: None, edit=lambda call, answer: None, upstream=engine.url)
    state.fault_headers = {}
    state.to = lambda endpoint: [call for call in state.calls if endpoint in call.path]

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            call = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
            state.calls.append(call)
            status, data = state.fault(call), f"<html>{self.headers}</html>".encode()
            if status == "drop":
                return
            extra = state.fault_headers if status else {}
            if status is None:
                headers = {"content-type": self.headers.get("content-type", "application/json")}
                url = state.upstream + self.path.removeprefix("/prefix")
                response = pool.request(self.command, url, body=body or None, headers=headers)
                status, answer = response.status, response.json()
                state.edit(call, answer)
                data = json.dumps(answer).encode()
            self.send_response(status)
            self.send_header("content-length", len(data))
            for name, value in extra.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = do_PUT = do_DELETE = forward

        def log_message(self, *_):
            pass

    with (
        urllib3.PoolManager(retries=False, maxsize=8) as pool,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        state.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield state
        server.shutdown()
