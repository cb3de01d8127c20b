import json

import pytest

from rankcheck import Suite

BODY = {"query": {"multi_match": {"query": "{{query}}", "fields": ["body", "title.english^2"]}}}


@pytest.fixture
def init(cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def init(content, *options, body=BODY):
        write(content, "input")
        write(body if isinstance(body, str) else json.dumps(body), "body.json")
        return cli("init", "input", "--index", "shop", "--request", "body.json", *options)

    return init


def test_from_a_log(init):
    done = init("lamp\nrug\nlamp")
    assert done.code == 0 and "query = each line; weight = the number of repeats" in done.stderr
    assert [(case.query, case.weight) for case in Suite.load("suite.yaml").cases] == [("lamp", 2), ("rug", 1)]


def test_a_column_named_weight_is_used(init):
    init("query,doc_id,grade,weight\nlamp,a,2.37,40\nlamp,b,0.12,40\nrug,a,1.5,3")
    suite = Suite.load("suite.yaml")
    assert ([case.weight for case in suite.cases], suite.findings) == ([40, 3], [])


def test_a_column_like_a_weight_is_offered(init, tmp_path):
    assert "`weight: searches`" in init("query,searches\nlamp,40").stderr
    path = tmp_path / "suite.yaml"
    path.write_text(path.read_text().replace("# weight:", "weight:"))
    assert Suite.load(path).cases[0].weight == 40


def test_named_columns_go_into_the_suite(init):
    table = "id,query,objectID,rating,n\n1,lamp,a,3,7"
    assert init(table).code == 2
    assert "document = objectID" in init(table, "--column", "document=objectID", "--weight", "n").stderr
    [case] = Suite.load("suite.yaml").cases
    assert (case.ratings, case.weight) == ({"a": 3}, 7)


def test_a_log_with_a_column_of_documents_can_be_said_to_hold_only_queries(init):
    assert init("query,doc_id\nlamp,/a\nlamp,/b", "--column", "document=").code == 0
    assert [(case.ratings, case.weight) for case in Suite.load("suite.yaml").cases] == [({}, 2)]


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (BODY, ["title"]),
        ({"query": {"match": {"summary": "{{query}}"}}}, ["summary"]),
        ({"_source": ["sku", "name"], "query": {"match": {"all": "{{query}}"}}}, ["name"]),
        ({"source": BODY}, ["title"]),
        ('{"size": {{#n}}{{n}}{{/n}}{{^n}}5{{/n}}, "query": {"match": {"title": "{{query}}"}}}', ["title"]),
        ({"query": {"query_string": {"query": "{{query}}"}}}, []),
    ],
)
def test_summary_fields_are_told_from_the_request(init, tmp_path, body, shown):
    assert init("lamp", body=body).code == 0
    assert (
        Suite.load("suite.yaml").summary_fields == shown and "summary_fields" in (tmp_path / "suite.yaml").read_text()
    )


def test_a_templates_wrapper_is_taken_off(init):
    init("lamp", body={"script": {"lang": "mustache", "source": BODY}})
    assert Suite.load("suite.yaml").template.source == BODY


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ({"query": {"match": {"title": "{{words}}"}}}, "rename it to {{query}}"),
        (f"curl localhost:9200/_search -d '{json.dumps(BODY)}'", "seems to be a curl command"),
        (f"GET shop/_search\n{json.dumps(BODY)}", "Remove its first line"),
    ],
)
def test_a_request_that_cannot_work_is_told_how_to(init, tmp_path, body, advice):
    assert advice in init("lamp", body=body).stderr and not (tmp_path / "suite.yaml").exists()


def test_semantic_text_is_kept_out_of_multi_match(cli, write, make_index, proxy, engine, tmp_path):
    """Elasticsearch 8.18 calls such a field text in `_field_caps`, and only the mapping says what it is."""
    fields = {name: {"type": "text"} for name in ("title", "meaning")}
    index = make_index({"a": {"title": "lamp"}, "b": {"meaning": "rug"}}, mappings={"properties": fields})

    def call_it_semantic(call, answer):
        if isinstance(state := answer.get(index), dict) and "mappings" in state:
            state["mappings"]["properties"]["meaning"]["type"] = "semantic_text"

    proxy.edit, path = call_it_semantic, tmp_path / "suite.yaml"
    cli("init", write("query,expected_id\nlamp,a\nrug,b"), "--index", index, "--url", proxy.url, "-o", path)
    suite = Suite.load(path)
    assert suite.summary_fields == ["title"]
    assert suite.request["query"]["bool"]["should"] == [
        {"multi_match": {"query": "{{query}}", "fields": ["title"]}},
        {"match": {"meaning": "{{query}}"}},
    ]
    assert cli("run", path, "--url", engine.url, "--format", "json").json()["scores"]["mrr@10"] == 1
