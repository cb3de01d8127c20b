"""Noisy rankings: no verdict from noise alone, a real fall caught, and a steady ranking hardly searched again."""

import random
from collections import Counter

import pytest

from rankcheck import Case, History, Suite
from rankcheck.runs.rankings import Ranking, Rankings
from rankcheck.suite.model import QuerySet
from rankcheck.workflows.live import compare_live, measure_live
from rankcheck.workflows.measure import measure
from rankcheck.workflows.measurement import Measurement
from rankcheck.workflows.repeats import compare_with_repeats
from tests.support.catalogue import FIXTURES, load_catalogue

DOCUMENTS = [f"d{number}" for number in range(14)]


def queries(number, judged=True, tags=1):
    ratings = {document: int(document in ("d0", "d3")) for document in DOCUMENTS} if judged else {}
    return QuerySet(cases=[Case(id=f"q{at}", ratings=ratings, tags=[f"t{at % tags}"]) for at in range(number)])


class Jittery:
    """Ranks d0, d1, ... a point apart, with normal noise on each score. `harm` is taken off the relevant ones."""

    def __init__(self, jitter, seed=0, harm=0.0):
        self.jitter, self.harm, self.random, self.searched = jitter, harm, random.Random(seed), []

    def search(self, cases, progress):
        self.searched += [case.id for case in cases]
        return Rankings({case.id: Ranking(self.hits(case)[:10], [None] * 10) for case in cases})

    def hits(self, case):
        places = {id_: at + self.harm * (id_ in ("d0", "d3")) for at, id_ in enumerate(DOCUMENTS)}
        return sorted(DOCUMENTS, key=lambda id_: places[id_] + self.random.gauss(0, self.jitter))


class Flipping(Jittery):
    """Only the first query is noisy: now and then its two best hits trade places."""

    def hits(self, case):
        flipped = case.id == "q0" and self.random.random() < self.jitter
        return ["d1", "d0", *DOCUMENTS[2:]] if flipped else DOCUMENTS


def verdicts(query_set, before, after, trials, live=False, **options):
    def once():
        baseline, candidate = Measurement.take(query_set, before), Measurement.take(query_set, after)
        return compare_with_repeats(baseline if live else baseline.run, candidate, **options).verdict

    return Counter(once() for _ in range(trials))


def called(counts):
    return (counts["regressed"] + counts["improved"] + counts["undecided"]) / counts.total()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query_set", "searcher", "live"),
    [
        (queries(8), Jittery(2), False),
        (queries(8), Jittery(2), True),
        (queries(50, tags=10), Jittery(4), False),
        (queries(150), Jittery(2), False),
        (queries(10), Flipping(0.5), False),
        (queries(10), Flipping(0.85), False),
        (queries(30, judged=False), Jittery(2), False),
    ],
    ids=["8 stored", "8 live", "50 in 10 tags", "150", "one flips", "one flips seldom", "no judgments"],
)
def test_noise_alone_gets_a_verdict_at_most_one_time_in_twenty(query_set, searcher, live):
    assert called(verdicts(query_set, searcher, searcher, 100, live)) <= 0.05
    assert called(verdicts(query_set, searcher, searcher, 40, live, confirm=False)) > 0.05


@pytest.mark.parametrize("live", [False, True])
def test_a_real_move_shows_through_the_noise(live):
    assert verdicts(queries(100), Jittery(2), Jittery(2, seed=1, harm=1.5), 5, live) == {"regressed": 5}
    assert verdicts(queries(100), Jittery(2, harm=1.5), Jittery(2, seed=1), 5, live) == {"improved": 5}


def test_a_change_shows_through_the_noise_without_judgments():
    assert verdicts(queries(30, judged=False), Jittery(1), Jittery(1, harm=20), 3) == {"undecided": 3}


@pytest.mark.parametrize(("harm", "confirm", "again"), [(0, None, 0), (1.5, None, 20), (1.5, False, 0)])
def test_a_steady_ranking_is_hardly_searched_again(harm, confirm, again):
    searcher = Jittery(0, harm=harm)
    change = measure(queries(500), searcher, measure(queries(500), Jittery(0)), confirm=confirm)
    assert (change.passed, len(searcher.searched)) == (not harm, 500 + again)
    assert "noisy" not in [finding.code for finding in change.findings]


def test_the_scores_are_those_of_the_first_search_and_every_query_is_repeated_alike():
    searcher, first = Jittery(2, seed=1, harm=3), []
    change = measure(queries(300), searcher, measure(queries(300), Jittery(2)), on_measured=first.append)
    assert change.candidate.scores == first[0].scores
    assert searcher.searched[320:] == searcher.searched[:300]
    assert "noisy" in [finding.code for finding in change.findings]


@pytest.mark.parametrize(("before", "after", "verdict"), [(0, 3, "regressed"), (3, 0, "improved")])
def test_a_failed_repeat_is_said_and_neither_lifts_an_alarm_nor_moves_the_reference(tmp_path, before, after, verdict):
    class Once(Jittery):
        def search(self, cases, progress):
            return Rankings(error="The service is down.") if self.searched else super().search(cases, progress)

    history = History(tmp_path)
    first = measure(queries(50), Jittery(1, harm=before), history)
    change = measure(queries(50), Once(1, harm=after), history)
    assert (change.verdict, history.reference()) == (verdict, first)
    assert any(one.code == "not_repeated" and "is down" in one.message for one in change.findings)


def test_noise_never_moves_the_reference_and_the_history_shows_the_verdict_that_was_given(tmp_path):
    history, searcher = History(tmp_path), Jittery(2)
    unlucky = min((measure(queries(40), searcher) for _ in range(40)), key=lambda run: run.scores["mrr@10"])
    history.record(unlucky)
    for _ in range(30):
        change = measure(queries(40), searcher, history)
        assert history.latest().comparison.model_dump() == change.model_dump()
    assert history.reference() == unlucky
    assert measure(queries(40), Jittery(0.1), history).verdict == "improved"
    assert history.reference() != unlucky


def jittered(suite, fields):
    query = {"multi_match": {"query": "{{query}}", "fields": fields}}
    body = {"function_score": {"query": query, "functions": [{"random_score": {}, "weight": 4}], "boost_mode": "sum"}}
    return suite.changed(request={"query": body})


def test_random_score_on_a_real_engine(cluster, make_index):
    shop = Suite.load(FIXTURES / "suite.yaml", index=load_catalogue(make_index)).changed(summary_fields=[])
    suite, harmed = jittered(shop, ["title^2", "description"]), jittered(shop, ["title^0.1"])
    baselines = [cluster.evaluate(suite) for _ in range(5)]
    assert len({run.scores["mrr@10"] for run in baselines}) > 1
    # The engine's noise cannot be seeded. At one in twenty, four alarms in five would come once in 30,000 runs.
    assert sum(not measure_live(cluster, suite, baseline).passed for baseline in baselines) < 4
    change = compare_live(cluster, harmed, suite)
    assert (change.passed, "noisy" in [finding.code for finding in change.findings]) == (False, True)


def test_documents_rewritten_in_place_move_the_reference_only_after_a_repeat(cluster, server, make_index, tmp_path):
    index = make_index({"good": {"title": "tea and more"}, "bad": {"title": "tea pot"}})
    cases = [{"id": f"q{number}", "query": "tea", "ratings": {"good": 1, "bad": 0}} for number in range(12)]
    suite, history = (
        Suite(index=index, request={"query": {"match": {"title": "{{query}}"}}}, cases=cases),
        History(tmp_path),
    )
    first = history.record(cluster.evaluate(suite))
    server.call("PUT", f"{index}/_doc/good?refresh=true", {"title": "tea"})
    change = history.record(cluster.evaluate(suite))
    assert (change.verdict, history.reference()) == ("improved", first) and "may be noise" in change.notes[-1]
    assert "with itself" not in str(compare_live(cluster, suite, first))
    assert measure_live(cluster, suite, history).candidate.created == history.reference().created
