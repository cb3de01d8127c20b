"""Nights in the life of a film catalogue."""

import pytest

from rankcheck.report.unrated import unrated_table
from tests.history.films import Catalogue, read_films, request

pytestmark = pytest.mark.slow

HARMLESS = request(fields=("title^3.1", "overview", "actors"))
BAD = request(fields=("overview", "actors"))


@pytest.fixture(scope="module")
def films(public_data):
    return read_films(public_data)


@pytest.fixture
def catalogue(films, make_index, server, cluster, tmp_path):
    catalogue = Catalogue(films, make_index, server, cluster, tmp_path / "history")
    assert catalogue.night(0, 0).passed
    return catalogue


def alarms(results):
    return {night: result.summary for night, result in enumerate(results) if not result.passed}


def test_sixty_nights_alarm_only_while_a_bad_deploy_is_live(catalogue):
    deploys, results = {20: HARMLESS, 40: BAD, 48: HARMLESS}, []
    for night in range(60):
        if night in deploys:
            catalogue.deploy(deploys[night])
        if night == 30:
            catalogue.server.call(
                "PUT", f"{catalogue.suite.index}/_mapping", {"properties": {"year": {"type": "long"}}}
            )
        results.append(catalogue.night())
    assert list(alarms(results)) == list(range(40, 48)), alarms(results)
    # As scored, turnover alone has cost far more than the gate allows.
    assert results[-1].metrics["recall@10"].change < -0.05
    assert catalogue.history.reference().created == results[0].baseline.created


def test_small_deploys_do_not_hide_behind_earlier_turnover(catalogue):
    *_, last = (catalogue.night(0.015, 0.015) for _ in range(8))
    assert last.passed, last
    perfect = [id_ for id_, query in last.candidate.queries.items() if query.first_relevant == 1]
    results = []
    for query in perfect[:10]:
        catalogue.pin_an_unjudged_film(query)  # it costs 0.006 of mrr@10
        results.append(catalogue.night(0.001, 0.001))
    assert (results[0].passed, results[-1].passed) == (True, False)


def test_a_bad_deploy_is_red_until_it_is_accepted(catalogue):
    catalogue.deploy(BAD)
    assert not any(catalogue.night().passed for _ in range(3))
    catalogue.history.accept()
    assert alarms([catalogue.night() for _ in range(3)]) == {}


def test_a_steady_loss_is_green_and_a_sudden_one_stays_red(catalogue):
    assert alarms([catalogue.night(arriving=0) for _ in range(15)]) == {}
    for result in [catalogue.night(leaving=0.1), *(catalogue.night() for _ in range(3))]:
        assert result.verdict == "regressed"
        assert "max_missing" in [broken.rule for broken in result.broken_rules]


def test_stale_judgments_are_said_with_what_to_judge(catalogue):
    while (result := catalogue.night(leaving=0.005, arriving=0.06)).passed:
        pass
    for _ in range(8):
        assert (result.verdict, result.undecided_by) == ("undecided", "stale_judgments"), result
        result = catalogue.night(leaving=0.005)
    assert "stale" in result.summary
    assert "--unrated" in result.summary
    assert "rankcheck accept" in result.notes[-1]
    catalogue.judge((row[0], row[2]) for row in unrated_table(result)[1:])
    assert catalogue.night(0, 0).verdict != "undecided"
