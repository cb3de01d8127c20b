"""Against responses recorded from real servers."""

import copy
import json
from pathlib import Path

import pytest

from rankcheck import RankEvalRequest, RankEvalResponse, cross_check
from rankcheck.api.errors import deepest_cause

RECORDINGS = sorted((Path(__file__).parents[2] / "fixtures" / "responses").glob("*.json"))


@pytest.fixture(params=RECORDINGS, ids=lambda path: path.stem)
def exchanges(request):
    return json.loads(request.param.read_text())["exchanges"]


def parsed(exchange):
    return RankEvalRequest.model_validate(exchange["request"]), RankEvalResponse.model_validate(exchange["response"])


def test_every_recorded_answer_agrees_with_the_reference(exchanges):
    answered = [exchange for exchange in exchanges.values() if exchange["status"] == 200]
    assert len(answered) == 10
    assert [cross_check(*parsed(exchange)) for exchange in answered] == [[]] * 10


def test_details_are_typed(exchanges):
    def details(name, query="q01"):
        return parsed(exchanges[name])[1].details[query]

    assert details("mean_reciprocal_rank", "q42").metric_details.mean_reciprocal_rank.first_relevant == -1
    assert details("precision").metric_details.precision.docs_retrieved == len(details("precision").hits)
    assert details("normalized_dcg").metric_details.dcg.normalized_dcg == details("normalized_dcg").metric_score
    assert details("dcg").metric_details.dcg.ideal_dcg is None
    assert details("field_sort").hits[0].hit.score is None
    assert "title" in details("summary_fields").hits[0].hit.source
    unrated = [rated.hit.id for rated in details("recall").hits if rated.rating is None]
    assert unrated and [document.id for document in details("recall").unrated_docs] == unrated


def test_a_failure_stands_apart_with_its_deepest_cause(exchanges):
    response = parsed(exchanges["one_failed"])[1]
    assert (response.evaluated, response.total, list(response.failures)) == (2, 3, ["q42"])
    assert response.failures["q42"].type == "number_format_exception"
    assert "all shards failed" not in str(response.failures["q42"])
    assert deepest_cause(exchanges["bad_request"]["response"]["error"]).type != "x_content_parse_exception"


def test_nan_is_none(exchanges):
    assert exchanges["all_failed"]["response"]["metric_score"] == "NaN"
    assert parsed(exchanges["all_failed"])[1].metric_score is None


def test_unknown_keys_are_kept():
    assert RankEvalResponse.model_validate({"metric_score": 1, "took": 3}).took == 3


DOCTORINGS = {
    "score": lambda body: body["details"]["q01"].update(metric_score=body["details"]["q01"]["metric_score"] + 1e-7),
    "mean": lambda body: body.update(metric_score=body["metric_score"] + 1e-7),
    "hits": lambda body: body["details"]["q01"].update(hits=[]),
    "rating": lambda body: body["details"]["q01"]["hits"][0].update(rating=9),
    "query dropped": lambda body: body["details"].pop("q42"),
    "query added": lambda body: body["details"].update(other=body["details"]["q01"]),
    "nan": lambda body: body["details"]["q01"].update(metric_score="NaN"),
}


@pytest.mark.parametrize("doctor", DOCTORINGS.values(), ids=DOCTORINGS)
def test_the_cross_check_notices_a_doctored_response(exchanges, doctor):
    for name in ("mean_reciprocal_rank", "precision", "recall", "dcg", "normalized_dcg", "expected_reciprocal_rank"):
        exchange = copy.deepcopy(exchanges[name])
        doctor(exchange["response"])
        assert "the server gives" in str(cross_check(*parsed(exchange))[0])


@pytest.mark.parametrize(("score", "agrees"), [(1.0, True), (0.46927872602275644, True), (0.6, False)])
def test_either_length_of_the_ideal_list_agrees(score, agrees):
    ratings = [{"_index": "i", "_id": id_, "rating": 1} for id_ in "abc"]
    details = {"q": {"metric_score": score, "hits": [{"hit": {"_index": "i", "_id": "a"}, "rating": 1}]}}
    exchange = {
        "request": {
            "requests": [{"id": "q", "request": {}, "ratings": ratings}],
            "metric": {"dcg": {"normalize": True}},
        },
        "response": {"metric_score": score, "details": details},
    }
    assert (not cross_check(*parsed(exchange))) == agrees
