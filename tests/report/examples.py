"""Results of every kind for the report tests, made by the real scoring and the real gate."""

from datetime import UTC, datetime, timedelta

from rankcheck import History, compare
from rankcheck.runs.rankings import Ranking, Rankings
from rankcheck.runs.scoring import score_rankings
from rankcheck.runs.target import IndexState, Target
from rankcheck.suite.model import Case, QuerySet
from rankcheck.suite.search import SearchSettings
from tests.support.making import make_run

NIGHT = datetime(2026, 3, 1, 2, 30, tzinfo=UTC)


def run_of(hits, grades=None, weights=None, texts=None, **facts):
    """`hits` has a string of one-letter documents for each query. Document `a` has the title "Title A"."""
    cases = [
        Case(
            id=f"q{number}",
            query=texts[number] if texts else f"query {number}",
            ratings=grades or {},
            weight=weights[number] if weights else None,
        )
        for number in range(len(hits))
    ]
    rankings = {case.id: Ranking(list(one), [None] * len(one)) for case, one in zip(cases, hits, strict=True)}
    documents = {id_: {"title": f"Title {id_.upper()}"} for id_ in {*"".join(hits), *(grades or ())}}
    return score_rankings(QuerySet(name="shop", cases=cases), Rankings(rankings, documents=documents, **facts))


def undecided():
    """An unjudged hit has come above a top that was judged in full."""
    grades = {"a": 1, "b": 0, "c": 0}
    return compare(run_of(["abc"] * 8, grades), run_of(["xab"] * 8, grades))


def no_net_change():
    return compare(make_run([1, 1, 2, 2] * 1000), make_run([2, 2, 1, 1] * 1000))


def unjudged_change(last="xyz"):
    """No judgments. The first query stays, and the last, the heaviest, changes most."""
    weights = [1, 5, 50]
    return compare(run_of(["abc"] * 3, weights=weights), run_of(["abc", "bax", last], weights=weights))


def weighted_run(hits):
    return run_of(hits, {"a": 1, "b": 0, "c": 0}, weights=[1, 9])


def night(number, ranks, analyzer="english", boost=1, **keys):
    """A run on a cluster, `number` days after the first."""
    mappings = {"properties": {"title": {"type": "text", "analyzer": analyzer}}}
    target = Target(name="products", indices={"products": IndexState(mappings=mappings)})
    run = make_run(ranks, target=target, **keys)
    search = SearchSettings(request={"query": {"match": {"title": {"query": "{{query}}", "boost": boost}}}})
    facts = {"created": NIGHT + timedelta(days=number), "search": search, "route": "rank_eval"}
    return score_rankings(run.query_set(), Rankings(**vars(run.rankings()) | facts))


def history_of(folder, *runs):
    history = History(folder)
    for run in runs:
        history.record(run)
    return history


def listed(page):
    """The queries in the page's table."""
    return page.locator(".opener").all_inner_texts()
