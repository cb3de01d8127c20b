import pytest

from rankcheck.querydsl.bodies import without_fetching
from rankcheck.querydsl.fields import is_approximate, searched_fields

MATCH = {"match": {"title": "tea"}}
TERM = {"term": {"colour": "red"}}
STANDARD = {"standard": {"query": MATCH}}


def scored_by(source, **params):
    return {"query": {"script_score": {"query": MATCH, "script": {"source": source, "params": params}}}}


@pytest.mark.parametrize(
    ("body", "fields", "approximate"),
    [
        ({"knn": {"field": "v", "query_vector": [1], "filter": TERM}}, "v colour", True),
        ({"query": {"knn": {"v": {"vector": [1], "k": 3, "filter": TERM}}}}, "v colour", True),
        ({"query": {"neural": {"v": {"query_text": "tea", "filter": TERM}}}}, "v colour", True),
        ({"query": {"semantic": {"field": "body", "query": "tea"}}}, "body", True),
        ({"retriever": {"rrf": {"retrievers": [STANDARD, {"knn": {"field": "v"}}]}}}, "title v", True),
        ({"retriever": {"rrf": {"query": "tea", "fields": ["a", "b"]}}}, "a b", False),
        ({"retriever": {"linear": {"retrievers": [{"retriever": STANDARD, "weight": 2}]}}}, "title", False),
        ({"retriever": {"linear": {"query": "tea", "fields": ["a^2"], "normalizer": "minmax"}}}, "a", False),
        ({"retriever": {"text_similarity_reranker": {"retriever": STANDARD, "field": "body"}}}, "title body", False),
        ({"query": {"function_score": {"linear": {"price": {"origin": 0, "scale": 9}}}}}, "price", False),
        ({"query": {"match": {"knn": {"query": "a field of that name"}}}}, "knn", False),
        (scored_by("doc['a'].value * doc[\"b.c\"].value + doc.d.value"), "title a b.c d", False),
        (scored_by("cosineSimilarity(params.q, 'v') + $('a', 0)", q=[1]), "title v a", False),
        (scored_by("doc.containsKey('x') ? doc[params.f].value : params._source.s", f="a"), "title a s", False),
        ({"query": {"bool": {"filter": {"script": {"script": "doc['a'].value > 1"}}}}}, "a", False),
        (
            {"sort": [{"_script": {"type": "number", "script": {"source": "doc['a'].value"}}}, {"b": "asc"}]},
            "a b",
            False,
        ),
        ({"runtime_mappings": {"r": {"type": "long", "script": "emit(doc['a'].value)"}}}, "a", False),
    ],
)
def test_the_fields_of_modern_bodies(body, fields, approximate):
    assert (searched_fields(body), is_approximate(body)) == (set(fields.split()), approximate)


def test_what_only_adds_to_hits_is_left_out():
    nested = {"path": "parts", "query": {"term": {"inner_hits": "a field of that name"}}}
    body = {"query": {"bool": {"must": [{"nested": nested | {"inner_hits": {}}}]}}, "fields": ["*"]}
    assert without_fetching(body) == {"query": {"bool": {"must": [{"nested": nested}]}}}
