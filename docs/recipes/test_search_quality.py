"""Fails when search/mapping.json or search/suite.yaml makes search worse. `--rankcheck-update` writes the baseline."""

import json
from pathlib import Path

from rankcheck import Suite

SEARCH = Path("search")


def test_search_is_no_worse(rankcheck_cluster, rankcheck_baseline):
    suite = Suite.load(SEARCH / "suite.yaml")
    rankcheck_cluster.call("PUT", suite.index, body=json.loads((SEARCH / "mapping.json").read_bytes()))
    actions = []
    for document in map(json.loads, (SEARCH / "documents.jsonl").read_bytes().splitlines()):
        actions += [{"index": {"_id": document.pop("_id")}}, document]
    assert not rankcheck_cluster.call("POST", suite.index, "_bulk", body=actions, params={"refresh": "true"})["errors"]

    rankcheck_baseline.check(rankcheck_cluster.evaluate(suite))
