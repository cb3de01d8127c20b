import pytest

from rankcheck import InputError, compare, score
from rankcheck.comparison.compare import compare_runs
from tests.support.making import FAILED, make_run

MRR = {"metrics": ["mrr@10"]}


def ranked(before, after, **keys):
    return compare(make_run(before, **MRR), make_run(after, **MRR | keys))


def rules(change):
    return [broken.rule for broken in change.broken_rules]


@pytest.mark.parametrize(
    ("before", "after", "verdict", "broken"),
    [
        ([1, 2, 3], [1, 2, 3], "unchanged", []),
        ([1] * 10, [2] + [1] * 9, "regressed", ["max_drop mrr@10"]),
        ([1] * 400, [2] * 6 + [1] * 394, "regressed", ["min_drop mrr@10"]),
        ([9] * 400, [10] * 20 + [9] * 380, "unchanged", []),  # significant, and too small to matter
        ([2] * 10, [1] * 10, "improved", []),
        ([1, 2, 1, 1], [2, 1, 1, 1], "inconclusive", []),
        ([1] * 25, [2] + [1] * 24, "inconclusive", []),  # exactly max_drop
    ],
)
def test_verdicts(before, after, verdict, broken):
    change = ranked(before, after)
    assert (change.verdict, change.passed, rules(change)) == (verdict, not broken, broken)


def test_the_numbers_and_the_movers():
    change = ranked([1, 2, 1, 3], [4, 1, None, 3])
    moved = change.metrics["mrr@10"]
    assert (moved.better, moved.worse, moved.same, moved.change) == (1, 2, 1, pytest.approx(-1.25 / 4))
    assert [(one.id, one.ranks) for one in change.movers] == [("q2", "1 → not found"), ("q0", "1 → 4"), ("q1", "2 → 1")]
    assert change.tags["odd"]["mrr@10"].change == 0.25


def test_an_inconclusive_verdict_says_what_it_could_have_missed():
    assert "could have missed a drop of up to 0.6496 in mrr@10" in ranked([1, 2, 1, 1], [2, 1, 1, 1]).summary


def test_floors_tag_rules_and_expectations_each_get_a_sentence():
    gate = {"max_drop": 1, "at_least": {"mrr@10": 0.9}, "tags": {"even": {"max_drop": 0.1}}}
    change = ranked([1, 2], [2, 1], gate=gate, expect={"within": {"good": 1}})
    assert rules(change) == ['max_drop mrr@10 for tag "even"', "at_least mrr@10", "expect q0: good within 1"]
    assert all(broken.message in repr(change) for broken in change.broken_rules)


def test_a_failed_query_neither_raises_the_mean_nor_passes():
    change = ranked([1, 1, None], [1, 1, FAILED])
    assert (change.metrics["mrr@10"].change, change.passed, change.complete) == (0, False, False)


def test_changed_judgments_rescore_both_sides():
    results = {"q": ["a", "b"], "gone": ["a"], "added": ["a"]}
    baseline = score({"q": ["a"], "gone": ["a"]}, results)
    change = compare(baseline, score({"q": ["b"], "added": ["a"]}, results))
    assert (change.verdict, change.metrics["mrr@10"].baseline, baseline.scores["mrr@10"]) == ("unchanged", 0.5, 1)
    assert (change.only_in_baseline, change.only_in_candidate) == (["gone"], ["added"])
    assert "judgments_changed" in [finding.code for finding in change.findings]


def test_another_k_or_threshold_is_never_compared_silently():
    judgments, results = {"q": {"a": 1, "c": 2}}, {"q": list("abc")}
    with pytest.raises(InputError, match="holds only the top 2"):
        compare(score(judgments, results, ["mrr@2"]), score(judgments, results, ["mrr@10"]))
    change = compare(score(judgments, results), score(judgments, results, ["mrr@5"], threshold=2))
    assert change.metrics["mrr@5"].baseline == 1 / 3
    assert {"metrics_changed", "threshold_changed"} <= {finding.code for finding in change.findings}


def test_runs_of_other_queries_are_refused():
    with pytest.raises(InputError, match="no query in common"):
        compare(score({"a": ["1"]}, {"a": ["1"]}), score({"b": ["1"]}, {"b": ["1"]}))


@pytest.mark.parametrize(
    ("before", "after", "code"), [([1], [1], 0), ([1], [2], 1), ([1, 1], [2, FAILED], 3), ([1, FAILED], [1, 1], 3)]
)
def test_the_command_exits_by_the_verdict(cli, tmp_path, before, after, code):
    make_run(before).save(tmp_path / "a.json")
    make_run(after).save(tmp_path / "b.json")
    done = cli("compare", tmp_path / "a.json", tmp_path / "b.json", "--format", "json")
    assert (done.code, done.json()["passed"]) == (code, code == 0)
    assert done.json()["metrics"]["mrr@10"].keys() >= {"baseline", "candidate", "change", "p_value", "interval"}


def test_much_movement_with_no_net_change_is_said_so():
    change = ranked([9] * 116 + [8] * 70 + [1] * 114, [8] * 116 + [10] * 70 + [1] * 114)
    assert (change.verdict, change.label) == ("unchanged", "No net change: 116 better, 70 worse")
    assert change.summary.startswith(change.label) and repr(change).startswith(change.summary)
    assert ranked([9] * 300, [8] + [9] * 299).label == "unchanged"


def test_the_p_value_shown_is_the_one_that_the_gate_used():
    change = compare(make_run([1] * 400), make_run([2] * 6 + [1] * 394))
    moved = change.metrics["mrr@10"]
    assert moved.adjusted_p_value == 3 * moved.p_value
    assert "adjusted p = 0.047" in change.summary and "adjusted p = 0.047" in str(moved)


def test_a_rise_that_costs_another_metric_names_the_one_that_fell():
    change = compare(make_run([None] * 10 + [1] * 290), make_run([10] * 10 + [2] * 3 + [1] * 287))
    assert (change.verdict, change.fell) == ("improved", ["mrr@10"])


def test_a_gate_may_be_a_mapping():
    runs = make_run([1] * 10), make_run([2] + [1] * 9)
    assert compare(*runs, gate={"max_drop": 0.1}).passed
    with pytest.raises(InputError, match="max_dorp"):
        compare(*runs, gate={"max_dorp": 0.1})


@pytest.mark.parametrize("after", [[2] * 10, [1] * 10])
def test_a_verdict_must_hold_in_the_repeat(after):
    before = make_run([3 - after[0]] * 10)
    first = compare_runs(before, make_run(after))
    assert compare_runs(before, make_run(after), repeat=first).verdict == first.verdict != "inconclusive"
    calm = compare_runs(before, make_run(after), repeat=compare_runs(before, before))
    assert (calm.verdict, calm.passed) == ("inconclusive", True) and "did not hold in a repeat" in calm.summary
