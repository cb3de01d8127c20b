"""On simulated clicks, the grades are held to the attractiveness that the documents really have."""

import numpy as np
import pytest

from rankcheck import judgments_from_clicks
from tests.support.clicks import POSITIONS, grades_of, simulate

BIASES = {"1/p": 1 / POSITIONS, "shallow": POSITIONS**-0.5, "geometric": 0.7 ** (POSITIONS - 1)}


def mistakes(simulation, tmp_path, **options):
    """The judgments, and the shares of pairs that they and the click rate put in the wrong order."""
    judgments = judgments_from_clicks(simulation.save(tmp_path / "log.csv"), **options)
    estimates = grades_of(judgments, simulation), simulation.click_rates
    return judgments, *(1 - simulation.agreement(values) for values in estimates)


@pytest.mark.parametrize("skill", [-1, 0, 1])
@pytest.mark.parametrize("bias", BIASES)
def test_a_varied_ranking_gives_the_true_order_far_better_than_the_click_rate(bias, skill, tmp_path):
    _, ours, of_click_rate = mistakes(simulate(BIASES[bias], skill=skill, shuffle=0.3), tmp_path)
    assert ours < min(0.6 * of_click_rate, 0.11)


def test_the_rankers_skill_is_not_taken_for_position_bias(tmp_path):
    simulation = simulate(BIASES["shallow"], skill=2, shuffle=0.5)
    by_position = simulation.clicks.sum(axis=(0, 1)) / simulation.impressions.sum(axis=(0, 1))
    assert by_position[-1] / by_position[0] < BIASES["shallow"][-1] / 3
    judgments, _, _ = mistakes(simulation, tmp_path)
    assert judgments.bias_is_measured
    assert judgments.position_bias == pytest.approx(BIASES["shallow"], rel=0.15)


@pytest.mark.parametrize(("bias", "skill"), [("1/p", 0), ("1/p", 1), ("shallow", 0), ("geometric", 1)])
def test_a_ranking_that_never_varied_is_corrected_on_an_assumption_that_is_told(bias, skill, tmp_path):
    judgments, ours, of_click_rate = mistakes(simulate(BIASES[bias], skill=skill, shuffle=0), tmp_path)
    assert ours < 0.7 * of_click_rate
    assert not judgments.bias_is_measured
    assert "largely assumed" in str(judgments)


def test_a_known_bias_mends_what_a_fixed_ranking_cannot_show(tmp_path):
    simulation = simulate(BIASES["shallow"], skill=1, shuffle=0)
    _, assumed, of_click_rate = mistakes(simulation, tmp_path)
    judgments, given, _ = mistakes(simulation, tmp_path, bias_exponent=0.5)
    assert given < 0.6 * min(assumed, of_click_rate)
    assert "as given: 1.00 at 1, 0.71 at 2" in str(judgments)


def test_the_default_threshold_parts_the_attractive_from_the_rest(tmp_path):
    simulation = simulate(BIASES["1/p"], skill=1, shuffle=0.3)
    grades = grades_of(mistakes(simulation, tmp_path)[0], simulation)
    assert np.all(grades[simulation.attractiveness > 0.55] >= 1)
    assert np.all(grades[simulation.attractiveness < 0.15] < 1)
    assert 0 <= grades.min() < grades.max() < 3


def test_thin_evidence_is_left_unjudged(tmp_path):
    (tmp_path / "log.csv").write_text(
        "query,doc_id,position,impressions,clicks\n"
        "tea,loved,1,1000,400\ntea,shunned,2,1000,0\ntea,lucky,3,2,2\ntea,unseen,90,12,0\ntea,dug out,91,12,3\n"
    )
    judgments = judgments_from_clicks(tmp_path / "log.csv", bias_exponent=1)
    [case] = judgments.cases()
    assert (case.ratings.keys(), case.weight) == ({"loved", "shunned", "dug out"}, 1000)
    assert case.ratings["shunned"] < 0.01
    assert "left 2 with too little evidence" in str(judgments)
