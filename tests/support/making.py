"""Runs with chosen ranks, scored by the real tally."""

from rankcheck.run import Failure, Target
from rankcheck.suite.model import Case, Yardstick
from rankcheck.tally import query_result, tally

FAILED = "failed"
NASTY = (
    '=1+1 </script><img src="//x.invalid/a" onerror="document.title=1"> | [a](b) `c` *d* @team #12 \x1b[2J\x00\n"\\ é'
)


def yardstick(queries, name="shop", text=None, expect=None, **keys):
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
    return Yardstick(name=name, cases=cases, **keys)


def make_run(ranks, text=None, target=None, **keys):
    """Each of `ranks` is where the one relevant document is found: a rank, None or FAILED."""
    suite = yardstick(len(ranks), text=text, **keys)
    queries, failures = {}, {}
    for case, rank in zip(suite.cases, ranks, strict=True):
        if rank == FAILED:
            failures[case.id] = Failure(type="parse_exception", reason=text or f"cannot parse {case.id}")
        else:
            hits = ["bad"] if rank is None else [*(f"other{above}" for above in range(rank - 1)), "good"]
            queries[case.id] = query_result(case, hits, [None] * len(hits))
    documents = {"good": {"title": text or "The right thing"}, "bad": {"title": "The wrong thing"}}
    return tally(suite, queries, failures=failures, documents=documents, target=target or Target(name="products"))
