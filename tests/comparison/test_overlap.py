"""Suites with no judgments."""

import pytest

from rankcheck import compare
from rankcheck.comparison.overlap import overlap_of
from rankcheck.runs.rankings import Ranking, Rankings
from rankcheck.runs.scoring import score_rankings
from rankcheck.suite.model import QuerySet


def run_of(lists, weights=None, **keys):
    cases = [{"id": f"q{number}", "weight": weights and weights[number]} for number in range(len(lists))]
    found = {case["id"]: Ranking(list(hits), [None] * len(hits)) for case, hits in zip(cases, lists, strict=True)}
    return score_rankings(QuerySet(cases=cases, **keys), Rankings(found))


def rules(change):
    return [broken.rule for broken in change.broken_rules]


@pytest.mark.parametrize(
    ("before", "after", "overlap"), [("", "", 1), ("ab", "ba", 1), ("a", "abcd", 0.25), ("a", "", 0)]
)
def test_overlap_is_the_common_hits_over_the_longer_list(before, after, overlap):
    assert overlap_of(list(before), list(after)) == overlap


@pytest.mark.parametrize(
    ("after", "verdict", "broken"),
    [
        (["ba"] * 2 + ["ab"] * 8, "unchanged", []),
        (["ba"] * 3 + ["ab"] * 7, "undecided", ["max_first_hit_changed"]),
        (["ax"] * 2 + ["ab"] * 8, "unchanged", []),
        (["ax"] * 3 + ["ab"] * 7, "undecided", ["min_overlap"]),
        ([""] + ["ab"] * 9, "unchanged", []),  # a lone empty query is never enough
        ([""] * 2 + ["ab"] * 8, "regressed", ["max_newly_empty", "min_overlap"]),
    ],
)
def test_the_limits(after, verdict, broken):
    change = compare(run_of(["ab"] * 10), run_of(after))
    assert (change.verdict, change.passed, rules(change), change.paired) == (verdict, not broken, broken, 10)


def test_the_heaviest_query_alone_breaks_no_limit_and_is_listed_first():
    weights, before = [1] * 18 + [30, 50], run_of(["ab"] * 20)
    one = compare(before, run_of(["ab"] * 19 + ["xy"], weights))
    assert one.passed and (one.overlap.mean, one.overlap.unweighted_mean) == pytest.approx((48 / 98, 0.95))
    two = compare(before, run_of(["ab"] * 18 + ["xy", "ay"], weights))
    assert two.verdict == "undecided" and [query.id for query in two.overlap.most_changed] == ["q19", "q18"]


def test_a_real_index_without_judgments(shop):
    cases = shop.cases(lambda case: {"ratings": {}})
    today = shop.run(cases=cases)
    assert today.passed and {finding.code for finding in today.findings} <= {"no_hits"}
    reloaded = compare(today, shop.run(dict(reversed(shop.documents.items())), cases=cases))
    assert reloaded.verdict == "unchanged" and reloaded.overlap.first_hit_changed > 0
    proposed = shop.run(mapping="mapping-proposed.json", cases=cases)
    emptied = [id_ for id_, query in proposed.queries.items() if today.queries[id_].hits and not query.hits]
    worse, better = compare(today, proposed), compare(proposed, today)
    assert (worse.verdict, worse.overlap.newly_empty) == ("regressed", emptied)
    assert (better.verdict, better.undecided_by, better.movers) == ("undecided", "overlap", [])


def test_with_judgments_the_limits_hold_only_where_they_are_set(shop):
    worse = shop.run(mapping="mapping-proposed.json")
    assert compare(worse, shop.today).verdict == "improved"
    assert compare(worse, shop.today, gate={"min_overlap": 0.9}).verdict == "undecided"
