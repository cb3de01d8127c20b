"""A small shop, and a proxy before the real engine for the faults that an engine cannot be made to show."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import urllib3
from tenacity import wait_none

from rankcheck import Suite

TITLES = {
    "1": "green tea",
    "2": "black tea leaves",
    "3": "tea pot with green lid",
    "4": "coffee beans",
    "5": "dark roast ground coffee",
    "6": "milk jug",
}


@pytest.fixture
def documents():
    return {id_: {"title": title, "price": int(id_), "sku": f"SKU-{id_}"} for id_, title in TITLES.items()}


@pytest.fixture
def shop(make_index, documents):
    return make_index(documents)


@pytest.fixture
def suite_for():
    """On the shop, its first relevant ranks are 2 and 1: MRR 0.75 and recall 1."""

    def build(index, **changes):
        cases = [
            {"id": "tea", "query": "tea", "ratings": {"2": 2, "3": 1, "1": 0}},
            {"id": "coffee", "query": "coffee", "ratings": {"4": 1}},
        ]
        search = {} if "template" in changes else {"request": {"query": {"match": {"title": "{{query}}"}}}}
        return Suite(**{"index": index, "cases": cases, **search, **changes})

    return build


@pytest.fixture
def findings():
    return lambda run: {finding.code: finding for finding in run.findings}


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("rankcheck.cluster.connection.BACKOFF", wait_none())


@pytest.fixture
def proxy(engine):
    """Records `.calls`. `.fault(call)` may give a status, or "drop"; `.edit(call, json)` may alter an answer."""
    state = SimpleNamespace(calls=[], fault=lambda call: None, edit=lambda call, answer: None, upstream=engine.url)
    state.to = lambda endpoint: [call for call in state.calls if endpoint in call.path]

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            call = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
            state.calls.append(call)
            status, data = state.fault(call), f"<html>{self.headers}</html>".encode()
            if status == "drop":
                return
            if status is None:
                headers = {"content-type": self.headers["content-type"]}
                url = state.upstream + self.path.removeprefix("/prefix")
                response = pool.request(self.command, url, body=body or None, headers=headers)
                status, answer = response.status, response.json()
                state.edit(call, answer)
                data = json.dumps(answer).encode()
            self.send_response(status)
            self.send_header("content-length", len(data))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = forward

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
