"""A raw JSON client for a test engine."""

import json
import uuid
from functools import cached_property

import urllib3


class Server:
    def __init__(self, url, headers=None, kill=None, **tls):
        self.url = url.rstrip("/")
        self.kill = kill
        self._headers = headers or {}
        self._pool = urllib3.PoolManager(retries=False, timeout=120, maxsize=8, **tls)
        self._indices = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._pool.clear()

    def request(self, method, path, body=None):
        """The status and JSON of any answer. A list is sent as one JSON value a line, as `_bulk` takes it."""
        kind = "application/json"
        if isinstance(body, list):
            kind, body = "application/x-ndjson", "".join(json.dumps(line) + "\n" for line in body).encode()
        elif isinstance(body, dict):
            body = json.dumps(body).encode()
        headers = {"Content-Type": kind, "Accept": "application/json", **self._headers}
        response = self._pool.request(method, f"{self.url}/{path.lstrip('/')}", body=body, headers=headers)
        return response.status, response.json() if response.data else None

    def call(self, method, path, body=None):
        """The JSON of an answer that must be a success."""
        status, answer = self.request(method, path, body)
        assert status < 300, f"{method} {path} answered {status}: {answer}"
        return answer

    def check_health(self, nodes=1):
        """Raise OSError, which the sandbox's waits take as "not yet", unless the cluster is ready."""
        try:
            self.call("GET", f"_cluster/health?wait_for_status=yellow&wait_for_nodes=ge({nodes})&timeout=1s")
        except (urllib3.exceptions.HTTPError, AssertionError) as error:
            raise OSError(error) from error

    def make_index(self, documents, mappings=None, settings=None, aliases=None, name=None):
        """Create, fill and refresh an index. `aliases` is a list of names, or the API's own object."""
        name = name or f"test-{uuid.uuid4().hex[:12]}"
        body = {
            "settings": {"index.number_of_shards": 1, "index.number_of_replicas": 0, **_dotted(settings or {})},
            "mappings": mappings or {},
            "aliases": aliases if isinstance(aliases, dict) else {alias: {} for alias in aliases or []},
        }
        self.call("PUT", name, body)
        self._indices.append(name)
        items = list(documents.items())
        for start in range(0, len(items), 2000):
            batch = items[start : start + 2000]
            lines = [line for id_, source in batch for line in ({"index": {"_id": str(id_)}}, source)]
            answer = self.call("POST", f"{name}/_bulk", lines)
            assert not answer["errors"], next(item for item in answer["items"] if "error" in item["index"])
        self.call("POST", f"{name}/_refresh")
        return name

    def delete_indices(self):
        while self._indices:
            self.call("DELETE", f"{self._indices.pop()}?ignore_unavailable=true")

    @cached_property
    def _build(self):
        return self.call("GET", "/")["version"]

    @property
    def product(self):
        return "OpenSearch" if self._build.get("distribution") == "opensearch" else "Elasticsearch"

    @property
    def version(self):
        return self._build["number"].removesuffix("-SNAPSHOT")

    @property
    def major(self):
        return int(self.version.split(".")[0])

    @cached_property
    def modules(self):
        nodes = self.call("GET", "_nodes/plugins")["nodes"].values()
        return {module["name"] for node in nodes for module in node["modules"]}


def _dotted(settings, prefix=""):
    """One spelling for each setting, so that a test's own replace the defaults however they are nested."""
    flat = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            flat |= _dotted(value, f"{prefix}{key}.")
        else:
            flat["index." + f"{prefix}{key}".removeprefix("index.")] = value
    return flat
