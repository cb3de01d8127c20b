import pytest

from rankcheck import compare
from rankcheck.runs.rankings import Ranking, Rankings
from rankcheck.runs.scoring import score_rankings
from rankcheck.runs.target import Target
from rankcheck.suite.model import QuerySet
from rankcheck.suite.search import SearchSettings

SUITE = QuerySet(cases=[{"id": "q", "ratings": {"r": 1}}], metrics=["mrr@3"])


def run_of(hits, scores, field):
    """With no `field`, it is an application's own search."""
    search = SearchSettings(request={"query": {"match": {field: "x"}}})
    engine = {"route": "rank_eval", "target": Target(name="shop"), "search": search} if field else {}
    return score_rankings(SUITE, Rankings({"q": Ranking(list(hits), scores)}, depth=3, **engine))


@pytest.mark.parametrize(
    ("before", "after", "fields", "is_a_move"),
    [
        (("rab", [2.0, 2.0, 1.0]), ("arb", [3.0, 3.0, 1.0]), "fg", False),
        (("rab", [2.0, 2.0, 1.0]), ("arb", [3.0, 2.0, 1.0]), "ff", True),  # no longer a tie
        (("rab", [3.0, 2.0, 1.0]), ("arb", [2.0, 2.0, 1.0]), "ff", True),  # not one before
        (("abr", [3.0, 2.0, 1.0]), ("abx", [3.0, 2.0, 1.0]), "ff", False),  # across rank k
        (("arb", [3.0, 2.0, 2.0]), ("abx", [3.1, 2.1, 2.1]), "ff", False),
        (("arb", [3.0, 2.137, 2.137]), ("axy", [3.0, 2.137, 2.137]), "fg", False),
        (("rab", [1.0, 1.0, 1.0]), ("xyz", [1.0, 1.0, 1.0]), "fg", True),  # another filter
        (("ar", [2.0, 1.0]), ("ax", [2.0, 1.0]), "ff", True),  # a short list holds every match
        (("abr", [1.0, 1 / 2, 1 / 3]), ("abx", [1.0, 1 / 2, 1 / 3]), (None, None), True),  # scores made from ranks
        (("rab", [1.0, 1.0, 1.0]), ("abr", [1.0, 1.0, 1.0]), (None, None), True),  # scores that say nothing
        (("rab", [2.0, 2.0, 1.0]), ("arb", [2.0, 2.0, 1.0]), (None, None), False),
    ],
)
def test_only_a_tie_on_both_sides_is_no_move(before, after, fields, is_a_move):
    change = compare(run_of(*before, fields[0]), run_of(*after, fields[1]))
    assert change.metrics["mrr@3"].change < 0
    assert change.passed != is_a_move
