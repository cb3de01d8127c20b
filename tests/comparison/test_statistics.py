import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rankcheck.comparison.statistics import holm, interval, permutation_test

CHANGES = st.lists(st.sampled_from([0, 1, -1, 0.5, -0.5, 1 / 3, -1 / 6, 0.1]), min_size=2, max_size=10)


def scipys(changes, alternative, draws=np.inf):
    options = {"permutation_type": "samples", "vectorized": True, "n_resamples": draws, "random_state": 1}
    # Rounded, so that sums which are equal on paper are equal.
    total = lambda values, axis: values.sum(axis=axis).round(9)  # noqa: E731
    return stats.permutation_test([np.array(changes, float)], total, alternative=alternative, **options).pvalue


@given(CHANGES)
def test_a_small_suite_gets_scipys_exact_p_values(changes):
    assert permutation_test(changes) == pytest.approx([scipys(changes, side) for side in ("less", "greater")])


@pytest.mark.filterwarnings("ignore:overflow encountered")  # where an older scipy counts the permutations
@pytest.mark.parametrize("size", [40, 300, 900])
@pytest.mark.parametrize("values", [[1, -1], [1, -1, 0.5, -0.5, 0.1, -0.12]])
def test_a_large_suite_agrees_with_scipy_whatever_its_order(size, values):
    changes = np.random.default_rng(size).choice(values, size).tolist()
    found = permutation_test(changes)
    assert found.fall == pytest.approx(scipys(changes, "less", 20_000), abs=0.015)
    assert found == permutation_test(changes[::-1])


@pytest.mark.parametrize("size", [2, 5, 8, 9, 30, 1000])
def test_the_interval_is_students(size):
    changes = np.random.default_rng(size).normal(size=size)
    assert interval(changes.tolist()) == pytest.approx(stats.ttest_1samp(changes, 0).confidence_interval(), abs=1e-4)


def test_holm_steps_down():
    assert holm({"a": 0.01, "b": 0.04, "c": 0.03}) == pytest.approx({"a": 0.03, "b": 0.06, "c": 0.06})
