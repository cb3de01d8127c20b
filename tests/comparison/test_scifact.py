"""The published score, and the right verdict on each known change to the index."""

import random
import re

import pytest

from rankcheck import Suite, compare, compare_live, read_judgments
from tests.support.public import ENGLISH

REQUEST = {"query": {"multi_match": {"query": "{{query}}", "fields": ["title", "text"], "tie_breaker": 0.5}}}


@pytest.fixture(scope="module")
def suite(public_data, scifact_index):
    cases = read_judgments(public_data / "scifact/qrels/test.tsv", queries=public_data / "scifact/queries.jsonl")
    return Suite(index=scifact_index(), request=REQUEST, cases=cases)


@pytest.fixture
def against_english(cluster, suite):
    return lambda index: compare_live(cluster, suite.changed(index=index), suite)


def changed(**fields):
    return {"properties": {name: old | fields.get(name, {}) for name, old in ENGLISH["properties"].items()}}


def causes(change):
    return [mover.cause for mover in change.movers if mover.change < 0]


def test_the_published_score(cluster, suite):
    run = cluster.evaluate(suite)
    assert run.scores == pytest.approx({"mrr@10": 0.658085, "ndcg@10": 0.690638, "recall@10": 0.819778}, abs=5e-7)
    assert (run.evaluated, run.total) == (300, 300)


def test_another_order_of_documents_passes(scifact_index, scifact_documents, against_english):
    change = against_english(scifact_index(documents=dict(reversed(scifact_documents.items()))))
    assert change.passed and set(causes(change)) <= {"tie"}, change


def test_three_shards_pass_and_are_named_as_the_cause(scifact_index, against_english):
    change = against_english(scifact_index(settings={"number_of_shards": 3}))
    assert change.passed and change.differences == ["shard count: 1 → 3"], change
    assert set(causes(change)) == set(causes(compare(change.baseline, change.candidate))) == {"shard_statistics"}


@pytest.mark.parametrize(
    ("mappings", "drop", "loses_terms"),
    [
        (changed(title={"analyzer": "standard"}, text={"analyzer": "standard"}), -0.033, True),
        (changed(title={"analyzer": "whitespace"}, text={"analyzer": "whitespace"}), -0.170, True),
        ({"properties": ENGLISH["properties"] | {"title": {"type": "keyword"}}}, -0.026, True),
        (changed(text={"index_options": "docs"}), -0.017, False),
        (changed(text={"norms": False}), -0.013, False),
    ],
)
def test_a_harmful_mapping_fails(scifact_index, against_english, mappings, drop, loses_terms):
    change = against_english(scifact_index(mappings))
    assert (change.verdict, change.metrics["mrr@10"].change) == ("regressed", pytest.approx(drop, abs=0.001))
    if loses_terms:
        assert re.search("analyzer of|type text → keyword", change.causes[0]) and "lost_term" in causes(change), change
    else:
        assert set(causes(change)) == {"outranked"}, change
    assert not {"missing", "shard_statistics"} & set(causes(change))


def test_lost_documents_fail_and_are_named(scifact_index, scifact_documents, against_english):
    lost = set(random.Random(1).sample(sorted(scifact_documents), len(scifact_documents) // 10))
    change = against_english(scifact_index(documents={k: v for k, v in scifact_documents.items() if k not in lost}))
    assert change.verdict == "regressed" and "missing from the index" in change.causes[0]
    assert all((mover.cause == "missing") == (mover.document in lost) for mover in change.movers if mover.change < 0)
