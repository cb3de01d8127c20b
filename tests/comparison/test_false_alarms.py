"""What happens to any real index must pass, and the damage that resembles it must not."""

import random

import pytest

from rankcheck import Run, compare
from rankcheck.runs.reference import Deploys, Reference


def sample(documents, share, seed=0):
    return set(random.Random(seed).sample(sorted(documents), round(share * len(documents))))


def without(documents, ids):
    return {id_: source for id_, source in documents.items() if id_ not in ids}


def judged_from(shop, run):
    """As people judge: the hits of one run, and nothing else."""
    return shop.cases(lambda case: {"ratings": {hit: case.ratings.get(hit, 0) for hit in run.queries[case.id].hits}})


def searching(*fields, **options):
    return {"query": {"multi_match": {"query": "{{query}}", "fields": fields, **options}}}


def rules(change):
    return {broken.rule.split()[0] for broken in change.broken_rules}


@pytest.fixture(scope="module")
def smaller(shop):
    """The shop before a fifth of its products arrived."""
    return shop.run(without(shop.documents, sample(shop.documents, 0.2)))


def test_another_order_of_loading_moves_nothing(shop):
    falls = []
    for seed in range(3):
        shuffled = random.Random(seed).sample(list(shop.documents.items()), len(shop.documents))
        change = compare(shop.today, shop.run(dict(shuffled)))
        assert (change.verdict, change.fell) == ("unchanged", []), change
        assert change.gated_metrics["mrr@10"].same == 48 and "hits that tie" in change.notes[0]
        falls.append(change.metrics["mrr@10"].change)
    assert min(falls) < -0.02


def test_a_tie_across_rank_k_moves_nothing(shop):
    backwards = dict(reversed(shop.documents.items()))
    change = compare(shop.run(metrics=["mrr@1"]), shop.run(backwards, metrics=["mrr@1"]))
    assert change.metrics["mrr@1"].worse and change.gated_metrics["mrr@1"].same == 48


def test_a_collapse_into_ties_fails_even_in_a_lucky_order(cluster, make_index, shop):
    lamps = {f"lamp{number}": {"title": "lamp" + " shade" * number} for number in range(5)}
    cases = [{"id": "lamp", "query": "lamp", "ratings": {"lamp0": 3}}]
    suite, match = shop.suite.changed(index=make_index(lamps), cases=cases), {"match": {"title": "{{query}}"}}
    runs = [cluster.evaluate(suite.changed(request={"query": one})) for one in (match, {"bool": {"filter": match}})]
    change = compare(*runs)
    assert (change.metrics["mrr@10"].change, change.verdict) == (0, "regressed")


def test_growth_passes_and_its_part_of_the_move_is_told(shop, smaller):
    change = compare(smaller, shop.run(cases=judged_from(shop, smaller)))
    assert change.passed and change.turnover_alone and change.metrics["mrr@10"].change < -0.02, change
    part = change.metrics["mrr@10"].change - change.gated_metrics["mrr@10"].change
    assert any(note.startswith("Turnover") and f"mrr@10 by {part:+.4f}" in note for note in change.notes), change


def test_growth_passes_after_a_harmless_deploy_only_in_a_history(shop, smaller):
    cases, deployed = judged_from(shop, smaller), searching("title^2.01", "description")
    last_night, tonight = shop.run(cases=cases), shop.run(cases=cases, request=deployed)
    assert compare(smaller, tonight).verdict == "undecided"
    reference = Reference(**dict(smaller), last_passed=last_night)
    assert compare(reference, tonight).passed
    assert not compare(reference, shop.run(cases=cases, request=searching("description"))).passed


def test_earlier_turnover_does_not_excuse_what_deploys_brought(shop, smaller):
    tonight = shop.run(cases=judged_from(shop, smaller), request=searching("title^2.01", "description"))
    quiet = Reference(**dict(smaller), last_passed=tonight)
    brought = Deploys(newcomers={id_: set(query.hits) for id_, query in tonight.queries.items()})
    assert compare(quiet, tonight).passed
    assert not compare(quiet.model_copy(update={"deploys": brought}), tonight).passed


def test_a_fifth_of_the_relevant_documents_gone_is_stale(shop):
    fewer = shop.run(without(shop.documents, sample(shop.today.relevant_documents, 0.22)))
    change = compare(Reference(**dict(shop.today), last_passed=fewer), fewer)
    assert change.undecided_by == "stale_judgments" and "Remove the judgments" in change.summary, change


def test_stale_judgments_are_undecided(shop):
    half = shop.run(without(shop.documents, sample(shop.documents, 0.45)))
    last_night = shop.run(cases=judged_from(shop, half))
    change = compare(Reference(**dict(half), last_passed=last_night), last_night)
    assert (change.verdict, change.undecided_by) == ("undecided", "stale_judgments"), change


def test_a_broken_feed_fails(shop):
    emptied = {id_: shop.documents[id_] | {"title": ""} for id_ in sample(shop.documents, 0.3)}
    change = compare(shop.today, shop.run(shop.documents | emptied))
    assert (change.verdict, change.turnover_alone) == ("regressed", False)


@pytest.mark.parametrize(("queries", "every"), [(48, 1), (48, 4), (3, 1)])
def test_spam_fails(shop, queries, every):
    cases = shop.suite.cases[:queries]
    spam = {f"spam-{case.id}": {"title": case.query} for case in cases[::every]}
    change = compare(shop.run(cases=cases), shop.run(shop.documents | spam, cases=cases))
    assert (change.verdict, change.passed, change.undecided_by) == ("undecided", False, "flood"), change


def test_spam_does_not_hide_among_arrivals_that_match_no_query(shop):
    spam = {f"spam-{case.id}": {"title": case.query} for case in shop.suite.cases[::2]}
    others = {f"other-{number}": {"title": "xx yy", "description": "zz " * 8} for number in range(70)}
    change = compare(shop.today, shop.run(shop.documents | spam | others))
    assert (change.verdict, change.undecided_by) == ("undecided", "flood"), change


def test_growth_is_turnover_in_small_shards_too(shop):
    grown = shop.index(shards=3)
    for seed in range(3):
        before = shop.run(index=shop.index(without(shop.documents, sample(shop.documents, 0.1, seed)), shards=3))
        change = compare(before, shop.run(index=grown, cases=judged_from(shop, before)))
        assert change.passed and change.turnover_alone, change


@pytest.mark.parametrize("shards", [2, 5, 8])
def test_duplicates_fail_though_other_shards_score_them_differently(shop, shards, tmp_path):
    copies = {f"copy-{id_}": shop.documents[id_] | {"price": 1} for id_ in sorted(sample(shop.documents, 0.3))}
    before = shop.run(index=shop.index(shards=shards))
    shop.run(index=shop.index(copies | shop.documents, shards=shards)).save(tmp_path / "run.json")
    for baseline in (before, before.model_copy(update={"digests": {}})):
        change = compare(baseline, Run.load(tmp_path / "run.json"))
        assert (change.verdict, change.undecided_by) == ("undecided", "copies"), change


def test_duplicates_fail(shop):
    copies = {f"{id_}-copy": shop.documents[id_] for id_ in sorted(sample(shop.documents, 0.4))}
    change = compare(shop.today, shop.run(shop.documents | copies))
    assert (change.verdict, change.undecided_by) == ("undecided", "copies") and "indexed twice" in change.summary


def test_a_sudden_loss_fails_and_the_same_loss_over_many_nights_passes(shop, smaller):
    assert "max_missing" in rules(compare(shop.today, smaller))
    fewer = shop.run(without(shop.documents, sample(shop.documents, 0.1)))
    assert compare(Reference(**dict(shop.today), last_passed=shop.today), fewer).verdict == "regressed"
    assert compare(Reference(**dict(shop.today), last_passed=fewer), fewer).passed


def test_a_history_forgives_the_few_documents_that_chance_takes_in_a_night(shop):
    reference, relevant = Reference(**dict(shop.today), last_passed=shop.today), sorted(shop.today.relevant_documents)
    few, more = (shop.run(without(shop.documents, relevant[:gone])) for gone in (3, 5))
    assert rules(compare(shop.today, few)) == rules(compare(reference, more)) == {"max_missing"}
    assert compare(reference, few).passed


def test_an_improvement_judged_from_the_old_hits_is_undecided_until_the_new_ones_are_graded(shop, cli, tmp_path):
    old = shop.run(request=searching("description"))
    cases = judged_from(shop, old)
    new = shop.run(cases=cases)
    old.save(tmp_path / "old.json")
    new.save(tmp_path / "new.json")
    done = cli("compare", tmp_path / "old.json", tmp_path / "new.json", "--format", "json")
    unjudged = sum(hit not in query.grades for query in new.queries.values() if query.grades for hit in query.hits)
    assert (done.code, done.json()["verdict"], done.json()["hangs_on"]) == (1, "undecided", unjudged)
    assert f"hangs on {unjudged} unjudged hits" in done.json()["summary"]
    assert done.json()["judged_share"] == {"baseline": 1, "candidate": new.judged_share}
    assert compare(old, new, suite=shop.suite).verdict == "improved"


def test_real_harm_judged_from_the_old_hits_has_regressed(shop):
    proposed = shop.run(mapping="mapping-proposed.json")
    assert compare(shop.today, proposed).verdict == "regressed"
    assert (
        compare(shop.today, proposed, suite=shop.suite.changed(cases=judged_from(shop, shop.today))).verdict
        == "regressed"
    )
