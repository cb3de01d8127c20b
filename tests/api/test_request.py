import pytest

from rankcheck import (
    DiscountedCumulativeGain,
    ExpectedReciprocalRank,
    MeanReciprocalRank,
    RankEvalRequest,
    RatedDocument,
    RatedRequest,
    Template,
)
from rankcheck.querydsl.mustache import missing_parameters

TEA = {"query": {"match": {"title": "tea"}}}
RATING = {"_index": "books", "_id": "7", "rating": 2}


def item(**changes):
    return {"id": "q1", "request": TEA, "ratings": [RATING], **changes}


def templated(**params):
    return item(request=None, template_id="t", params=params)


def test_the_body_and_url_options_are_what_the_server_takes():
    request = RankEvalRequest(
        requests=[
            RatedRequest(
                id="q1", request=TEA, summary_fields=["title"], ratings=[RatedDocument(index="books", id="7", rating=2)]
            ),
            RatedRequest(id="q2", template_id="t", params={"text": "tea", "unused": None}, ratings=[]),
        ],
        templates=[
            Template(id="t", source='{"query":{"match":{"title":"{{text}}"}}}'),
            Template(id="s", stored_id="shop"),
        ],
        metric=MeanReciprocalRank(k=5, relevant_rating_threshold=2),
        max_concurrent_searches=3,
        search_type="dfs_query_then_fetch",
        ignore_unavailable=True,
        expand_wildcards=["open", "hidden"],
    )
    assert request.to_body() == {
        "requests": [
            {"id": "q1", "request": TEA, "summary_fields": ["title"], "ratings": [RATING]},
            {"id": "q2", "template_id": "t", "params": {"text": "tea", "unused": None}, "ratings": []},
        ],
        "templates": [
            {"id": "t", "template": {"source": '{"query":{"match":{"title":"{{text}}"}}}'}},
            {"id": "s", "template": {"id": "shop"}},
        ],
        "metric": {"mean_reciprocal_rank": {"k": 5, "relevant_rating_threshold": 2}},
        "max_concurrent_searches": 3,
    }
    assert request.to_params() == {
        "search_type": "dfs_query_then_fetch",
        "ignore_unavailable": "true",
        "expand_wildcards": "open,hidden",
    }
    assert RankEvalRequest.model_validate(request.to_body()).to_body() == request.to_body()


def test_an_unset_metric_option_is_left_out_since_null_is_refused():
    assert DiscountedCumulativeGain(normalize=True).to_body() == {"dcg": {"k": 10, "normalize": True}}
    assert ExpectedReciprocalRank(maximum_relevance=3).to_body() == {
        "expected_reciprocal_rank": {"k": 10, "maximum_relevance": 3}
    }


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"requests": [item(), item()]}, 'request id "q1" is used twice'),
        ({"requests": [item(ratings=[RATING, RATING])]}, '"q1": document "7" is rated twice'),
        ({"requests": [item(ratings=[RATING | {"rating": 1.9}])]}, '"q1", ratings.0.rating: document "7" is rated 1.9'),
        ({"requests": [item(ratings=[RATING | {"rating": 2**31}])]}, '"q1", ratings.0.rating'),
        ({"requests": [item(request={"stored_fields": "_none_"})]}, '"q1".*never answers'),
        ({"requests": [item(request={"stored_fields": ["_none_"]})]}, '"q1".*never answers'),
        ({"requests": [item(request={"from": 10})]}, '"q1".*skips the best hits'),
        ({"requests": [item(request={"aggs": {}})]}, '"q1".*"aggs"'),
        ({"requests": [item(template_id="t")]}, '"q1": give either'),
        ({"requests": [templated()]}, '"q1".*params'),
        ({"requests": [templated(a=1)]}, '"q1": add "t" to templates'),
        ({"requests": [templated(a=1)], "templates": [{"id": "t", "source": '{"q":"{{b}}"}'}]}, '"q1".*needs "b"'),
        ({"requests": [item()], "templates": [{"id": "t", "source": "{}"}] * 2}, 'template id "t" is used twice'),
        (
            {"requests": [item()], "templates": [{"id": "t", "source": {"stored_fields": "_none_"}}]},
            '"t".*never answers',
        ),
        ({"requests": [item()], "metric": {"dcg": {"k": 0}}}, "greater than or equal to 1"),
        ({"requests": [item()], "metric": {"recall": {"k": 1.9}}}, "fractional"),
        ({"requests": [item()], "metric": {"f1": {}}}, "name exactly one of"),
        ({"requests": [item()], "filter_path": "metric_score"}, "filter_path"),
        ({"requests": []}, "at least 1"),
    ],
)
def test_what_the_server_would_mangle_is_refused_by_name(body, message):
    with pytest.raises(ValueError, match=message):
        RankEvalRequest.model_validate(body)


@pytest.mark.parametrize(
    ("source", "params", "missing"),
    [
        ('{"a":"{{x}}","b":{"c":"{{{y}}}"}}', {"x": ""}, ["y"]),
        ('{"size":{{n}}{{^n}}10{{/n}}}', {}, []),
        ('{"v":{{#toJson}} vector {{/toJson}}}', {}, ["vector"]),
        ('{ {{#brand}}"t":"{{brand}} {{model}}"{{/brand}} }', {}, []),
        ('{ {{#brand}}"t":"{{brand}} {{model}}"{{/brand}} }', {"brand": "a"}, ["model"]),
        ('[{{#items}}"{{name}}"{{/items}}]', {"items": [{"name": "a"}]}, []),
        ('"{{user.city}} {{tags.0}} {{user.age}}"', {"user": {"city": "a"}, "tags": ["b"]}, ["user.age"]),
        ('"{{#url}}{{x}}{{/url}}{{! a note }}"', {}, ["x"]),
    ],
)
def test_only_parameters_that_would_be_rendered_are_needed(source, params, missing):
    assert missing_parameters(source, params) == missing
