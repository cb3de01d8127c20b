"""Runs with chosen ranks, scored by the real scoring."""

from rankcheck.runs.rankings import Failure, Ranking, Rankings
from rankcheck.runs.scoring import score_rankings
from rankcheck.runs.target import Target
from rankcheck.suite.model import Case, QuerySet

FAILED = "failed"
NASTY = (
    '=1+1 </script><img src="//x.invalid/a" onerror="document.title=1"> | [a](b) `c` *d* @team #12 \x1b[2J\x00\n"\\ é'
)


def query_set(queries, name="shop", text=None, expect=None, **keys):
    cases = [
        Case(
            id=f"q{number}",
            query=text or f"query {number}",
            ratings={"good": 2, "bad": 0},
            tags=[text or ("odd" if number % 2 else "even")],
            expect=expect,
        )
        for number in range(queries)
    ]
    return QuerySet(name=name, cases=cases, **keys)


def make_run(ranks, text=None, target=None, **keys):
    """Each of `ranks` is where the one relevant document is found: a rank, None or FAILED."""
    suite = query_set(len(ranks), text=text, **keys)
    queries, failures = {}, {}
    for case, rank in zip(suite.cases, ranks, strict=True):
        if rank == FAILED:
            failures[case.id] = Failure(type="parse_exception", reason=text or f"cannot parse {case.id}")
        else:
            hits = ["bad"] if rank is None else [*(f"other{above}" for above in range(rank - 1)), "good"]
            queries[case.id] = Ranking(hits, [None] * len(hits))
    documents = {"good": {"title": text or "The right thing"}, "bad": {"title": "The wrong thing"}}
    return score_rankings(
        suite, Rankings(queries, failures, documents=documents, target=target or Target(name="products"))
    )
