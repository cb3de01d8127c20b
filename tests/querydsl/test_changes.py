import pytest

from rankcheck import Case, compare
from rankcheck.querydsl.changes import changes
from rankcheck.runs.rankings import Ranking, Rankings
from rankcheck.runs.scoring import score_rankings
from rankcheck.runs.target import IndexState, Target
from rankcheck.suite.model import QuerySet
from rankcheck.suite.search import SearchSettings

MATCH = {"match": {"title": "tea"}}
VOTES = {"range": {"votes": {"gte": 50}}}
SCRIPT = "double popular = Math.log(2 + doc['votes'].value); return _score * popular * {};"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ({"fields": ["title^2", "overview"]}, {"fields": ["overview^4", "title^2"]}, ["overview boost 1 → 4"]),
        ({"fields": ["title", "name^9"]}, {"fields": ["title", "sku"]}, ["fields - name^9", "fields + sku"]),
        (MATCH, {"match": {"title": {"query": "tea", "boost": 3}}}, ["match.title.boost 1 → 3"]),
        (MATCH, {"match": {"title": {"query": "tea", "operator": "and"}}}, ["match.title.operator unset → and"]),
        ({"filter": VOTES}, {"filter": [{"range": {"votes": {"gte": 800}}}]}, ["filter.0.range.votes.gte 50 → 800"]),
        ({"must": MATCH}, {"must": MATCH, "filter": [VOTES]}, ['filter + {"range": {"votes": {"gte": 50}}}']),
        (MATCH, {"function_score": {"query": MATCH, "weight": 2}}, ['+ {"function_score": {"weight": 2}}']),
        ({"bool": {"must": [MATCH], "boost": 2}}, MATCH, ['- {"bool": {"boost": 2}}']),
        (
            {"filter": ["stop", "lowercase"]},
            {"filter": ["lowercase", "stop"]},
            ['filter ["stop", "lowercase"] → ["lowercase", "stop"]'],
        ),
        ({"source": SCRIPT.format(1.5)}, {"source": SCRIPT.format(3)}, ["source after _score * popular *: 1.5 → 3"]),
    ],
)
def test_a_change_is_said_as_small_as_it_is(old, new, said):
    assert list(map(str, changes(old, new))) == said


def run_with(body=lambda text: None, field=None, texts=("tea", "jam"), **settings):
    cases = [Case(id=text, query=text, ratings={"1": 1}, request=body(text)) for text in texts]
    state = IndexState(mappings={"properties": {"title": {"type": "text", **(field or {})}}}, **settings)
    rankings = Rankings(
        {case.id: Ranking(["1"], [1.0]) for case in cases},
        target=Target(name="shop", indices={"shop": state}),
        search=SearchSettings(request={"query": MATCH}),
    )
    return score_rankings(QuerySet(cases=cases), rankings)


def test_a_similarity_is_held_against_the_default_one():
    flat = run_with(field={"similarity": "flat"}, similarity={"flat": {"type": "BM25", "b": "0.1"}})
    assert "title: in similarity flat, b 0.75 → 0.1" in compare(run_with(), flat).differences


def test_a_new_synonym_is_shown_alone():
    def with_synonyms(*synonyms):
        analysis = {
            "analyzer": {"own": {"tokenizer": "standard", "filter": ["lowercase", "same"]}},
            "filter": {"same": {"type": "synonym", "synonyms": list(synonyms)}},
        }
        return run_with(field={"analyzer": "own"}, analysis=analysis)

    change = compare(with_synonyms("tv, telly"), with_synonyms("tv, telly", "war, battle, fight"))
    assert change.differences == ['title: in analyzer own, filter.1.synonyms + "war, battle, fight"']


def test_one_change_in_every_querys_own_body_is_said_once():
    def body(*fields):
        return lambda text: {"query": {"multi_match": {"query": text, "fields": list(fields)}}}

    change = compare(run_with(body("title")), run_with(body("title^4")))
    assert change.differences == ["request of 2 queries: title boost 1 → 4 (tea, jam)"]


def test_a_change_that_reads_differently_in_each_query_is_said_once():
    before = run_with(lambda text: {"knn": {"query_vector": [ord(text)]}}, texts="abcde")
    after = run_with(lambda text: {"query": {"term": {"code": ord(text)}}}, texts="abcde")
    [sentence] = compare(before, after).differences
    assert sentence.startswith("request of 5 queries: the body differs in each; for a: ")
