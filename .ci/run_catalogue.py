"""Load ./fixtures into a new engine, and score its suite with each `rankcheck` command named."""

import json
import subprocess
import sys

from rankcheck import sandbox
from tests.support.catalogue import load_catalogue
from tests.support.server import Server

with sandbox() as engine, Server(engine.url) as server:
    load_catalogue(server.make_index, name="catalogue")
    for command in sys.argv[1:]:
        arguments = ["run", "fixtures/suite.yaml", "--url", engine.url, "--format", "json"]
        run = json.loads(subprocess.check_output([command, *arguments]))
        print(command, run["scores"])
        assert run["evaluated"] == run["total"] > 0
        assert 0 < run["scores"]["mrr@10"] < 1
