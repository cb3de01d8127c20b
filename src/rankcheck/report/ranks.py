"""How many queries have their first relevant hit at each rank."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from rankcheck.runs.run import QueryResult

_STEPS = (1, 2, 3, 5, 10, 20, 50, 100, 1_000)


class Bucket(NamedTuple):
    label: str  # the ranks, such as `4-5`
    queries: int


def first_relevant_ranks(queries: Iterable[QueryResult], k: int) -> list[Bucket]:
    ranks = Counter([query.first_relevant for query in queries])
    buckets = []
    for above, last in pairwise([0, *(step for step in _STEPS if step < k), k]):
        first = above + 1
        label = str(first) if first == last else f"{first}-{last}"
        buckets.append(Bucket(label, sum(ranks[rank] for rank in range(first, last + 1))))
    return [*buckets, Bucket("none", ranks.total() - sum(bucket.queries for bucket in buckets))]
