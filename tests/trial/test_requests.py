"""The request changes along with the mapping, or comes from the application's own function."""

import json
import sys

import pytest

from rankcheck import InputError, try_mapping
from tests.trial.shop import ENGLISH, SHOP, STANDARD, proposing, searching, suite_on

# On title.plain, "kettles" no longer finds the kettle.
WITH_PLAIN = proposing(title=ENGLISH["properties"]["title"] | {"fields": {"plain": {"type": "text"}}})


@pytest.fixture
def command(cli, engine, shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, field in (("old", "title"), ("new", "title.plain")):
        suite = suite_on(shop, searching(field)).model_dump(include={"index", "request", "cases"}, exclude_none=True)
        (tmp_path / f"{name}.json").write_text(json.dumps(suite))
    (tmp_path / "mapping.json").write_text(json.dumps(WITH_PLAIN))
    return lambda *args: cli("try", *args, "--mapping", "mapping.json", "--url", engine.url, "--format", "json")


def test_a_field_that_only_the_new_mapping_has_needs_the_old_suite(command):
    refused = command("new.json")
    assert (refused.code, "title.plain" in refused.stderr, "--baseline-suite" in refused.stderr) == (2, True, True)
    assert "Copying" not in refused.stderr
    done = command("new.json", "--baseline-suite", "old.json")
    assert (done.code, done.json()["verdict"], done.json()["metrics"]["mrr@10"]["baseline"]) == (1, "regressed", 1)


def test_also_one_that_dynamic_mapping_adds(cluster, tmp_path):
    documents = tmp_path / "documents.json"
    documents.write_text(json.dumps([{"_id": id_, **source} for id_, source in SHOP.items()]))
    suite, dynamic = suite_on("absent", searching("title.keyword")), {"mappings": {"dynamic": True}}
    with pytest.raises(InputError, match=r"title\.keyword, which only the proposed mapping has.*`baseline_suite=`"):
        try_mapping(cluster, suite, dynamic, documents=documents, baseline_mapping=ENGLISH)


def test_a_wildcard_that_takes_in_a_new_field_is_todays_request(cluster, shop):
    request = {"query": {"multi_match": {"query": "{{query}}", "fields": ["title*"]}}}
    assert try_mapping(cluster, suite_on(shop, request), WITH_PLAIN).verdict == "regressed"


def test_two_suites_must_agree_on_the_index(cluster, shop):
    with pytest.raises(InputError, match="copied from one index"):
        try_mapping(cluster, suite_on(shop), STANDARD, baseline_suite=suite_on("other"))


def test_a_function_builds_each_request_once_for_both_sides(cluster, shop):
    def build(case):
        built.append(case.id)
        return {"query": {"match": {"title": case.query}}}

    built = []
    change = try_mapping(cluster, suite_on(shop, searching("size")), STANDARD, request=build)
    assert (change.verdict, change.baseline.scores["mrr@10"], built) == ("regressed", 1, ["q"])
    assert '"kettles" no longer matches "Kettle"' in change.movers[0].evidence


def test_the_command_takes_a_function(command, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "trial_app.py").write_text('build = lambda case: {"query": {"match": {"title.plain": case.query}}}')
    assert command("old.json", "--request", "trial_app:build").code == 2
    done = command("old.json", "--request", "trial_app:build", "--baseline-suite", "old.json")
    assert (done.code, done.json()["metrics"]["mrr@10"]["candidate"]) == (1, 0)
