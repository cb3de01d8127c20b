import json
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
import yaml

from rankcheck import InputError, Suite
from rankcheck.inputs.suite_file import schema_text

HEAD = 'index: shop\nrequest: {query: {match: {title: "{{query}}"}}}\n'
CASES = "cases:\n  - {id: 010, query: no, ratings: {007: 1, 12:30: 2, 1e3: 0, null: 1}}\n"


def test_ids_in_yaml_stay_as_they_are_spelt(write):
    [case] = Suite.load(write(HEAD + CASES, "s.yaml")).cases
    assert (case.id, case.query, list(case.ratings)) == ("010", "no", ["007", "12:30", "1e3", "null"])


def test_paths_are_relative_to_the_suite_and_options_override_it(write):
    named = [write('{"query": {"match": {"t": "{{query}}"}}}', "body.json"), write("query,id,grade\nq,a,1", "j.csv")]
    suite = Suite.load(write("index: a\njudgments: j.csv\nrequest: body.json", "s.yaml"), index="b", metrics=["MAP@5"])
    assert (suite.name, suite.index, suite.metrics, suite.files) == ("s", "b", ["map@5"], named)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("metrcs: [mrr@10]", 'line 5: "metrcs" is not a key here. Did you mean "metrics"?'),
        ("gate:\n  max_dorp: 1", 'line 6: "max_dorp" is not a key here. Did you mean "max_drop"?'),
        ("metrics: [mmr@10]", 'Did you mean "mrr"?'),
        ("index: again", 'line 5: the key "index" is repeated'),
        ("password: s3cr3t", "is a connection setting"),
        ("judgments: absent.csv", "absent.csv: cannot be read"),
        ("  - {id: 010}", "line 5: an earlier case is also"),
        ("  - {id: x}", "{{query}} has no value in 1 case: x"),
        ("gate: {tags: {nope: {max_drop: 0}}}", 'no query has the tag "nope"'),
    ],
)
def test_mistakes_are_named(write, extra, message):
    with pytest.raises(InputError) as caught:
        Suite.load(write(HEAD + CASES + extra, "s.yaml"))
    assert message in str(caught.value) and "s3cr3t" not in str(caught.value)


ITEM = {
    "id": "q",
    "request": {"query": {"match": {"t": "{{x}}"}}},
    "ratings": [{"_index": "v1", "_id": "7", "rating": 2}],
}
BODY = {"requests": [ITEM], "metric": {"dcg": {"k": 5, "normalize": True}}}
SNIPPET = f"# notes\nGET _cat/indices\n\nPOST /v1/_rank_eval\n{{ // why\n{json.dumps(BODY)[1:]}\nGET v1/_search\n{{}}"


@pytest.mark.parametrize("text", [json.dumps(BODY), yaml.safe_dump(BODY), SNIPPET], ids=["json", "yaml", "snippet"])
def test_a_plain_body_is_a_suite(write, text):
    suite = Suite.load(write(text))
    assert (suite.index, suite.metrics, suite.cases[0].ratings) == ("v1", ["es_ndcg@5"], {"7": 2})
    assert suite.verbatim and suite.cases[0].request == ITEM["request"]


def test_the_shipped_schema_is_current_and_tells_right_from_wrong():
    shipped = files("rankcheck").joinpath("suite.schema.json").read_text()
    assert json.loads(shipped)["properties"].keys() == json.loads(schema_text())["properties"].keys()
    suite = yaml.safe_load((Path(__file__).parents[2] / "fixtures/suite.yaml").read_text())
    jsonschema.validate(suite, json.loads(shipped))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(suite | {"metrcs": []}, json.loads(shipped))
