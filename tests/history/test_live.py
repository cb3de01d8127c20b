"""Comparing on a cluster, and the judging loop that settles a verdict."""

import csv

import pytest
import yaml

from rankcheck import Case, Suite
from rankcheck.suite.rules import Expect
from rankcheck.workflows.live import compare_live
from tests.support.catalogue import FIXTURES, load_catalogue

QUERIES = [f"topic{number}" for number in range(12)]


@pytest.fixture(scope="module")
def shop(make_session_index):
    return Suite.load(FIXTURES / "suite.yaml", index=load_catalogue(make_session_index))


def in_titles(case):
    return {"query": {"match": {"title": case.query}}}


def test_a_function_builds_the_requests_of_a_baseline_that_has_none(cluster, shop):
    bare = shop.changed(request=None)
    change = compare_live(cluster, bare, bare, request=in_titles)
    assert change.baseline.scores == change.candidate.scores == cluster.evaluate(shop, request=in_titles).scores
    assert compare_live(cluster, bare, shop, request=in_titles).baseline.scores == cluster.evaluate(shop).scores


def test_the_baseline_is_searched_as_deep_as_the_candidate(cluster, shop):
    deep = Case(id="deep", query="with and for", ratings={"sku-001": 2}, expect=Expect(within={"sku-001": 30}))
    baseline = shop.changed(cases=[*shop.cases, deep.model_copy(update={"expect": None})], metrics=["mrr@3"])
    change = compare_live(cluster, shop.changed(cases=[*shop.cases, deep]), baseline)
    assert (change.baseline.depth, list(change.baseline.scores)) == (30, list(change.candidate.scores))


@pytest.fixture(scope="module")
def topics(make_session_index):
    """For each topic, ten documents have it in `old`, and three others in `new`. Shorter texts rank higher."""
    return make_session_index(
        {
            f"{topic}-{field}{number}": {field: topic + " and" * number}
            for topic in QUERIES
            for field, documents in (("old", 10), ("new", 3))
            for number in range(documents)
        }
    )


@pytest.fixture
def run(cli, engine, topics, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "queries.txt").write_text("\n".join(QUERIES))

    def run(fields, judgments, *arguments):
        request = {"query": {"multi_match": {"query": "{{query}}", "fields": fields}}}
        suite = {"index": topics, "queries": "queries.txt", "request": request}
        (tmp_path / "suite.yaml").write_text(yaml.safe_dump(suite | ({"judgments": judgments} if judgments else {})))
        return cli("run", "suite.yaml", "--url", engine.url, "--format", "json", *arguments).json()

    return run


def fill_in(path, grade):
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *([*row[:3], grade(row[2]), *row[4:]] for row in rows)])
    return len(rows)


def test_a_sheet_leads_from_queries_alone_to_the_first_judgments(run, tmp_path):
    assert run(["old"], [], "--unrated", "first.csv")["evaluated"] == 0
    assert fill_in(tmp_path / "first.csv", lambda hit: "1" if hit in ("topic0-old0", "topic1-old1") else "") == 120
    judged = run(["old"], ["first.csv"])
    assert (judged["evaluated"], judged["total"], judged["scores"]["mrr@10"]) == (2, 12, 0.75)


@pytest.mark.parametrize(("truth", "verdict"), [(3, "improved"), (0, "regressed")])
def test_once_the_sheet_is_graded_an_undecided_verdict_becomes_the_true_one(run, tmp_path, truth, verdict):
    run(["old"], [], "--unrated", "first.csv", "-o", "before.json")
    fill_in(tmp_path / "first.csv", lambda hit: int(hit.endswith("old1")))
    changed, baseline = ["old", "new^9"], ("--baseline", "before.json")
    assert run(changed, ["first.csv"], *baseline, "--unrated", "second.csv")["verdict"] == "undecided"
    assert fill_in(tmp_path / "second.csv", lambda hit: truth) == 3 * len(QUERIES)
    assert run(changed, ["first.csv", "second.csv"], *baseline)["verdict"] == verdict
