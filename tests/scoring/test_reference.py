import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from rankcheck import InputError, mean_reciprocal_rank
from rankcheck.scoring.formulas import judge
from rankcheck.scoring.metrics import DEFINITIONS, GradeScale, Metric


def score(name, hits, grades, **scale):
    return Metric.parse(name).score(judge(hits, grades), grades.values(), GradeScale(**scale))


def test_known_means():
    ranking = list(range(1, 11))
    assert mean_reciprocal_rank([ranking] * 5, [1, 3, 99, 2, 5], k=10, ndigits=None) == pytest.approx(61 / 150)
    assert mean_reciprocal_rank([ranking] * 4, [1, 2, 4, 99], k=10) == 0.4375
    assert mean_reciprocal_rank([ranking] * 4, [1, 2, 4, 99], k=3) == 0.375
    assert mean_reciprocal_rank([[3, 1, 2], [0, 5, 4]], [1, 4]) == 0.4167


def test_a_text_id_is_one_id_and_a_collection_is_many():
    assert mean_reciprocal_rank([["a", "ab"], ["x", "y"], ["x"], []], ["ab", {"y", "z"}, [], "x"]) == 0.25
    assert mean_reciprocal_rank([["a", "b"]], [{"a": 0, "b": 2}]) == 0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rankings": [[1]], "relevant": [1, 2]}, "one per ranking"),
        ({"rankings": [], "relevant": []}, "no queries"),
        ({"rankings": [[1]], "relevant": [1], "k": 0}, "k is 0"),
        ({"rankings": ["abc"], "relevant": ["a"]}, "list of ids"),
        ({"rankings": {"q": [1]}, "relevant": {"q": 1}}, "by position"),
        ({"rankings": [["1"]], "relevant": [1]}, "never match"),
    ],
)
def test_input_without_a_true_mean_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        mean_reciprocal_rank(**arguments)


IDS = st.sampled_from("abcdefghijklmno")


@given(
    hits=st.lists(IDS, unique=True, min_size=1),
    grades=st.dictionaries(IDS, st.integers(0, 4), min_size=1),
    k=st.integers(1, 12),
    threshold=st.integers(1, 3),
)
def test_the_reference_equals_trec_eval(hits, grades, k, threshold):
    names = {"mrr": "recip_rank"} | {
        ours: f"{theirs}_{k}"
        for ours, theirs in {
            "ndcg": "ndcg_cut",
            "precision": "P",
            "map": "map_cut",
            "recall": "recall",
            "success": "success",
        }.items()
    }
    evaluator = pytrec_eval.RelevanceEvaluator({"q": grades}, set(names.values()), relevance_level=threshold)
    expected = evaluator.evaluate({"q": {hit: -float(rank) for rank, hit in enumerate(hits[:k])}})["q"]
    for ours, theirs in names.items():
        assert score(f"{ours}@{k}", hits, grades, threshold=threshold) == pytest.approx(expected[theirs], abs=1e-12)


def test_the_two_conventions_differ_on_a_short_list():
    grades = dict.fromkeys("abc", 1)
    scores = [score(name, ["a"], grades) for name in ("es_precision@10", "precision@10", "es_ndcg@10", "ndcg@10")]
    assert scores == pytest.approx([1, 0.1, 1, 0.4693], abs=1e-4)


def test_a_negative_grade_is_judged_and_has_no_gain():
    grades = {"a": -1, "b": 1}
    assert score("judged@10", ["a", "b", "c", "d"], grades) == 0.5
    assert (
        score("ndcg@10", ["a", "b"], grades)
        == score("es_ndcg@10", ["a", "b"], grades)
        == pytest.approx(0.6309, abs=1e-4)
    )
    assert score("err@10", ["a", "b"], grades, maximum=1) == 0.25


def test_a_repeated_hit_fills_its_rank_and_earns_once():
    grades = {"a": 1, "b": 1}
    assert score("recall@2", ["a", "a", "b"], grades) == 0.5
    assert score("map@3", ["a", "a", "b"], grades) == pytest.approx((1 + 2 / 3) / 2)


@pytest.mark.parametrize("name", DEFINITIONS)
def test_no_hits_score_zero_and_the_name_parses_back(name):
    assert score(f"{name}@7", [], {"a": 1}) == 0
    assert str(Metric.parse(f" {name.upper()}@7")) == f"{name}@7"


@pytest.mark.parametrize(("text", "message"), [("ndgc@10", 'mean "ndcg"'), ("mrr", "mrr@10"), ("mrr@0", "from 1")])
def test_a_wrong_metric_name_says_the_mend(text, message):
    with pytest.raises(InputError, match=message):
        Metric.parse(text)
