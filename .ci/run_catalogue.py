"""Load ./fixtures into a new engine, and score its suite with each `rankcheck` command named."""

import json
import subprocess
import sys
from pathlib import Path

from rankcheck import sandbox
from tests.support.server import Server

rows = map(json.loads, Path("fixtures/catalogue.jsonl").read_bytes().splitlines())
documents = {row.pop("_id"): row for row in rows}
with sandbox() as engine, Server(engine.url) as server:
    server.make_index(documents, name="catalogue", **json.loads(Path("fixtures/mapping.json").read_bytes()))
    for command in sys.argv[1:]:
        arguments = ["run", "fixtures/suite.yaml", "--url", engine.url, "--format", "json"]
        run = json.loads(subprocess.check_output([command, *arguments]))
        print(command, run["scores"])
        assert run["evaluated"] == run["total"] > 0
        assert 0 < run["scores"]["mrr@10"] < 1
