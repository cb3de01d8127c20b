"""A change of settings alone is a change of search, and no turnover of documents."""

from rankcheck import try_mapping
from tests.trial.shop import ENGLISH, SHOP, suite_on


def test_another_default_field(cluster, make_index):
    others = {f"n{n}": {"title": "cup", "size": "kettles"} for n in range(20)}
    source = make_index(SHOP | others, ENGLISH, {"query.default_field": "title"})
    suite = suite_on(source, {"query": {"simple_query_string": {"query": "{{query}}"}}})
    change = try_mapping(cluster, suite, {"settings": {"query.default_field": "size"}})
    assert change.verdict == "regressed"
    assert any("default_field" in sentence for sentence in change.differences)
