"""A small shop."""

import pytest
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
    monkeypatch.setattr("rankcheck.cluster.retry.BACKOFF", wait_none())
