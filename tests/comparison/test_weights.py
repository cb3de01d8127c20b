import numpy as np
import pytest

from rankcheck import compare
from rankcheck.comparison.statistics import interval, permutation_test
from tests.support.making import make_run, query_set

ZIPF = [1 / rank for rank in range(1, 301)]


def weighted(before, after, weights=ZIPF):
    suite = query_set(len(before))
    for case, weight in zip(suite.cases, weights, strict=True):
        case.weight = weight
    return compare(make_run(before), make_run(after), metrics=["mrr@10"], suite=suite)


def test_the_heaviest_query_alone_does_not_fail():
    change = weighted([1] * 300, [2] + [1] * 299)
    assert change.verdict == "inconclusive"
    assert change.metrics["mrr@10"].change == pytest.approx(-0.5 / sum(ZIPF))
    assert change.unweighted_metrics["mrr@10"].change == pytest.approx(-0.5 / 300)
    assert change.effective_queries == pytest.approx(sum(ZIPF) ** 2 / sum(weight**2 for weight in ZIPF))


def test_a_fall_that_survives_without_it_fails():
    change = weighted([1] * 300, [2, 2, None] + [1] * 297)
    assert change.verdict == "regressed" and change.summary.startswith("weighted mrr@10 fell")
    assert [mover.id for mover in change.movers] == ["q0", "q2", "q1"]


def test_a_significant_weighted_fall_fails():
    change = weighted([1] * 2000, [2] * 6 + [1] * 1994, [10] * 6 + [1] * 1994)
    assert [broken.rule for broken in change.broken_rules] == ["min_drop mrr@10"]


def test_the_plain_mean_is_still_gated():
    change = weighted([2] + [1] * 299, [1] * 270 + [2] * 30)
    assert change.metrics["mrr@10"].change > 0 and change.summary.startswith("unweighted mrr@10 fell")


def test_a_tag_whose_queries_weigh_nothing_has_no_weighted_change():
    change = weighted([1] * 4, [2, 1, 2, 1], [0, 1, 0, 1])
    assert (change.tags["even"]["mrr@10"].change, change.verdict) == (None, "regressed")


def test_equal_weights_change_nothing():
    changes = np.random.default_rng(0).normal(size=20)
    assert interval(changes, np.full(20, 7.0)) == pytest.approx(interval(changes))


@pytest.mark.parametrize("head_moves", [0.15, 0.6])
@pytest.mark.parametrize("tail", ["zipf", "pareto"])
def test_the_test_and_the_interval_hold_under_heavy_tails(tail, head_moves):
    random, trials, size = np.random.default_rng(0), 500, 60
    covered = significant = 0
    for _ in range(trials):
        weights = np.array(ZIPF[:size]) if tail == "zipf" else -np.sort(-random.pareto(1, size) - 1)
        moved = random.random(size) < np.where(np.arange(size) < 6, head_moves, 0.15)
        changes = moved * random.choice([1 / 2, 1 / 6, 1 / 12], size) * random.choice([-1, 1], size)
        low, high = interval(changes, weights)
        covered += low <= 0 <= high
        significant += permutation_test(changes * weights).fall <= 0.05
    assert covered / trials >= 0.93 and significant / trials <= 0.07


def test_weights_on_a_real_index(shop):
    cases = shop.cases(lambda case: {"weight": 1 / int(case.id[1:])})
    new = shop.run(mapping="mapping-proposed.json", cases=cases)
    change, plain = compare(shop.today, new), compare(shop.today, new, suite=shop.suite)
    assert change.metrics["mrr@10"].candidate == new.scores["mrr@10"] != plain.metrics["mrr@10"].candidate
    assert (change.verdict, change.unweighted_metrics) == ("regressed", plain.metrics)
