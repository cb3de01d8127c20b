"""Fails when search/mapping.json or search/suite.yaml makes search worse than search/baseline.json."""

import json
from pathlib import Path

import pytest

from rankcheck import Cluster, Run, Suite, compare, sandbox

SEARCH = Path("search")


@pytest.fixture(scope="session")
def cluster():
    with sandbox() as engine, Cluster(engine.url) as cluster:
        yield cluster


def test_search_is_no_worse(cluster):
    suite = Suite.load(SEARCH / "suite.yaml")
    cluster.call("PUT", suite.index, body=json.loads((SEARCH / "mapping.json").read_bytes()))
    actions = []
    for document in map(json.loads, (SEARCH / "documents.jsonl").read_bytes().splitlines()):
        actions += [{"index": {"_id": document.pop("_id")}}, document]
    assert not cluster.call("POST", suite.index, "_bulk", body=actions, params={"refresh": "true"})["errors"]

    change = compare(Run.load(SEARCH / "baseline.json"), cluster.evaluate(suite))

    assert change.passed, change
