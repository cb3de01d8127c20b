"""On several shards, a run records which of some hits have the same searched text."""

import json

import pytest

from rankcheck import Cluster

SHARDS = {"number_of_shards": 3}
TEXT = {"type": "text", "copy_to": "all", "fields": {"raw": {"type": "keyword"}}}
MAPPINGS = {"properties": {"title": TEXT, "all": {"type": "text"}, "sku": {"type": "keyword"}}}
TEAS = {"1": {"title": "tea", "sku": "a"}, "2": {"title": "tea", "sku": "b"}, "3": {"title": "tea pot", "sku": "c"}}


@pytest.mark.parametrize("field", ["title", "ti*", "all"])
def test_copies_share_a_digest_whatever_else_differs(cluster, make_index, suite_for, field):
    request = {"query": {"multi_match": {"query": "{{query}}", "fields": [field]}}, "sort": ["_score", "sku"]}
    index = make_index(TEAS, mappings=MAPPINGS, settings=SHARDS)
    digests = cluster.evaluate(suite_for(index, request=request)).digests
    assert digests["1"] == digests["2"] != digests["3"]


def test_digests_go_by_the_id_field_across_indices(cluster, make_index, suite_for):
    indices = [make_index({id_: TEAS[id_] for id_ in ids}, mappings=MAPPINGS) for ids in ("1", "23")]
    cases = [{"query": "tea", "ratings": {"a": 1}}]
    digests = cluster.evaluate(suite_for(",".join(indices), cases=cases, id_field="sku")).digests
    assert digests["a"] == digests["b"] != digests["c"]


def test_one_shard_needs_none(cluster, shop, suite_for):
    assert cluster.evaluate(suite_for(shop)).digests == {}


def test_few_large_documents_are_fetched(proxy, make_index, suite_for):
    index = make_index({n: {"title": f"w{n // 10} " + "long " * 40_000} for n in range(150)}, settings=SHARDS)
    cases = [{"query": f"w{n}", "ratings": {str(10 * n): 1}} for n in range(15)]
    sizes = []
    proxy.edit = lambda call, answer: sizes.append(len(json.dumps(answer)))
    with Cluster(proxy.url) as cluster:
        assert len(cluster.evaluate(suite_for(index, cases=cases)).digests) >= 40
    assert max(sizes) < 5e6 and sum(sizes) < 14e6


def test_a_run_says_when_the_text_could_not_be_fetched(proxy, make_index, suite_for, findings):
    proxy.fault = lambda call: 403 if b'"_source":["title"]' in call.body else None
    with Cluster(proxy.url) as cluster:
        run = cluster.evaluate(suite_for(make_index(TEAS, settings=SHARDS)))
    assert run.complete and "indexed twice" in findings(run)["check_not_made"].message
