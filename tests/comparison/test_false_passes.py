"""What a mean hides, and what cannot be measured, must not pass."""

import json

import pytest

from rankcheck import InputError, Run, compare
from tests.support.catalogue import FIXTURES

NOTHING = {"query": {"match_none": {}}}


@pytest.fixture
def command(cli, tmp_path):
    def run(baseline, candidate, *options):
        baseline.save(tmp_path / "old.json")
        candidate.save(tmp_path / "new.json")
        done = cli("compare", tmp_path / "old.json", tmp_path / "new.json", "--format", "json", *options)
        return done.code, done.json()

    return run


def rules(change):
    return [broken.rule for broken in change.broken_rules]


def padded(shop, cases):
    """With so many steady queries that a few cannot move the means."""
    steady = [case.model_copy(update={"tags": ["steady"]}) for case in shop.suite.cases]
    return [*cases, *(case.model_copy(update={"id": f"{case.id}-{copy}"}) for copy in range(6) for case in steady)]


@pytest.fixture(scope="module")
def unmeasurable(shop):
    others = {id_: source for id_, source in shop.documents.items() if id_ not in shop.today.relevant_documents}
    return {"no_hits": shop.run(request=NOTHING), "no_relevant_documents": shop.run(others)}


@pytest.mark.parametrize("kind", ["no_hits", "no_relevant_documents"])
def test_a_run_with_nothing_to_measure_is_no_baseline_and_has_regressed(shop, unmeasurable, command, kind):
    run = unmeasurable[kind]
    assert (run.complete, run.passed, run.unmeasurable) == (False, False, kind) and run.error in repr(run)
    code, change = command(run, shop.today)
    assert code == 3 and run.error in change["summary"]
    code, change = command(shop.today, run)
    assert (code, change["verdict"], change["broken_rules"][0]["rule"]) == (1, "regressed", kind)
    assert command(run, run)[0] == 3


def test_a_stored_run_with_no_hits_is_not_believed_to_be_complete(tmp_path):
    stored = json.loads((FIXTURES / "format-1/run.json").read_bytes())
    for query in stored["queries"].values():
        query.update(hits=[], hit_scores=[])
    (tmp_path / "run.json").write_text(json.dumps(stored | {"complete": True, "passed": True, "failures": {}}))
    assert Run.load(tmp_path / "run.json").unmeasurable == "no_hits"


def test_a_threshold_above_every_grade_cannot_measure_until_it_is_mended(shop):
    run = shop.run(relevant_rating_threshold=4)
    assert run.unmeasurable == "no_relevant_documents" and not compare(shop.today, run).complete
    assert compare(run, shop.today).passed
    assert shop.run(relevant_rating_threshold=4, metrics=["ndcg@10"]).passed


def test_pairing_under_half_cannot_measure_unless_a_subset_is_meant(shop, command):
    code, change = command(shop.today, shop.run(cases=shop.suite.cases[:23]))
    assert code == 3 and "Only 23 of the baseline's 48 queries" in change["summary"]
    assert compare(shop.today, shop.run(cases=shop.suite.cases[:24])).passed
    assert compare(shop.today, shop.run(cases=shop.suite.cases[:1], gate={"min_paired": 0})).passed
    ungraded = [shop.suite.cases[0], *shop.cases(lambda case: {"ratings": {}})[1:]]
    assert not compare(shop.today, shop.run(cases=ungraded)).complete


@pytest.mark.parametrize(
    ("tag", "request_", "rule"),
    [
        ("steady", NOTHING, "max_newly_empty"),
        ("brand", {"query": {"ids": {"values": ["sku-257"]}}}, 'max_tag_loss mrr@10 for tag "brand"'),
    ],
)
def test_five_ruined_queries_fail_though_the_mean_holds(shop, tag, request_, rule):
    best = [case for case in shop.suite.cases if shop.today.queries[case.id].first_relevant == 1][:5]
    before, after = (
        shop.run(cases=padded(shop, [case.model_copy(update={"tags": [tag], "request": own}) for case in best]))
        for own in (None, request_)
    )
    change = compare(before, after, gate={"min_drop": 1})
    assert (change.verdict, rules(change)) == ("regressed", [rule]), change
    assert f'The tag that fell most is "{tag}"' in change.notes[-1]
    assert compare(before, after, gate={"min_drop": 1, "max_newly_empty": 0.02, "max_tag_loss": None}).passed


def test_comparing_a_thing_with_itself_is_said(shop):
    assert "same run" in compare(shop.today, shop.today).notes[0]
    assert "same index" in compare(shop.today, shop.run()).notes[0]
    assert compare(shop.today, shop.run(shop.documents)).notes == []


def test_the_suite_option_brings_its_judgments(shop, command):
    unjudged = shop.cases(lambda case: {"ratings": {}})
    old, new = shop.run(cases=unjudged), shop.run(mapping="mapping-proposed.json", cases=unjudged)
    code, change = command(old, new, "--suite", FIXTURES / "suite.yaml")
    assert (code, change["paired"], change["metrics"]["mrr@10"]["baseline"]) == (1, 48, shop.today.scores["mrr@10"])
    with pytest.raises(InputError, match="has none of the candidate's queries"):
        compare(old, new, suite=shop.suite.changed(cases=shop.cases(lambda case: {"query": "other"})))


def test_judgments_with_other_ids_cannot_measure(shop):
    cases = shop.cases(lambda case: {"ratings": {f"other-{id_}": grade for id_, grade in case.ratings.items()}})
    change = compare(shop.today, shop.today, suite=shop.suite.changed(cases=cases))
    assert not change.complete and "No hit on either side is judged" in change.summary


def test_a_sudden_loss_of_documents_fails_without_judgments(shop):
    cases, documents = shop.cases(lambda _: {"ratings": {}}), list(shop.documents.items())
    before, few, many = (shop.run(dict(documents[lost:]), cases=cases) for lost in (0, 2, 13))
    assert compare(before, few).passed
    assert rules(compare(before, many))[0] == "max_missing"
