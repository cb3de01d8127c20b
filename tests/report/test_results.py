"""Each kind of result, in each output where it belongs."""

import csv
import html
import io
import re
from xml.etree import ElementTree

import pytest
from prometheus_client.parser import text_string_to_metric_families

from rankcheck import Finding, compare, render_report
from rankcheck.report import numbers, terminal
from rankcheck.report.sources import view_of
from rankcheck.runs.rankings import CrossChecked, Ranking, Rankings
from rankcheck.runs.scoring import score_rankings
from rankcheck.runs.target import Target
from rankcheck.suite.search import SearchSettings
from tests.report.examples import history_of, night, no_net_change, run_of, undecided, unjudged_change, weighted_run
from tests.support.making import make_run, query_set

FOR_PEOPLE = pytest.mark.parametrize("format", ["text", "md", "html"])
SHORT = pytest.mark.parametrize("format", ["text", "md"])


def read(source, format):
    """The words of a report, without markup, one space apart."""
    text = render_report(source, format)
    if format == "html":
        text = re.sub(r"<(script|style).*?</\1>|<[^>]*>", " ", text, flags=re.DOTALL)
    return " ".join(re.sub(r"[\\\u2060|]", "", html.unescape(text)).split())


def rows(source):
    return list(csv.DictReader(io.StringIO(render_report(source, "csv").removeprefix("\ufeff"))))


def gauges(source):
    samples = (
        one for family in text_string_to_metric_families(render_report(source, "prom")) for one in family.samples
    )
    names = (
        (one.name.removeprefix("rankcheck_"), one.labels.get("metric") or one.labels.get("verdict"), one)
        for one in samples
    )
    return {f"{name} {label}" if label else name: one.value for name, label, one in names}


@FOR_PEOPLE
def test_undecided_is_told_with_its_notes_and_both_judged_shares(format):
    change = undecided()
    change.notes.append("A note from the gate.")
    text = read(change, format)
    assert "undecided" in text.lower()
    assert text.index(change.summary[:30]) < text.index("A note from the gate.")
    assert "100% → 67% of hits judged" in text


def test_undecided_is_never_green():
    change = undecided()
    assert terminal.render(view_of(change), colour=True).startswith("\x1b[1;33mUNDECIDED")
    assert "✅" not in render_report(change, "md")
    failure = ElementTree.fromstring(render_report(change, "xml").encode()).find("*/*[@name='no regression']/failure")
    assert failure.get("message").startswith("UNDECIDED")
    found = gauges(change)
    assert (found["passed"], found["complete"], found["verdict undecided"], found["undecided_hits"]) == (0, 1, 1, 8)
    assert found["baseline_judged_ratio"] == 1


@FOR_PEOPLE
def test_no_net_change_is_said_once_and_in_place_of_unchanged(format):
    text = read(no_net_change(), format)
    assert text.count("No net change: 2,000 better, 2,000 worse") == 1
    assert "unchanged" not in text.lower()


@FOR_PEOPLE
def test_the_p_value_is_the_adjusted_one(format):
    change = compare(make_run([1] * 6), make_run([None] * 6))
    moved = change.metrics["mrr@10"]
    assert (round(moved.p_value, 3), round(moved.adjusted_p_value, 3)) == (0.016, 0.047)
    assert "0.047 0/6/0" in read(change, format)
    assert gauges(change)["adjusted_p_value mrr@10"] == moved.adjusted_p_value


@FOR_PEOPLE
def test_a_move_within_ties_is_shown_as_scored_and_as_gated(format):
    def tied(hits):
        suite = query_set(8)
        return score_rankings(suite, Rankings({case.id: Ranking(hits, [2.0, 2.0, 1.0]) for case in suite.cases}))

    text = read(compare(tied(["good", "bad", "x"]), tied(["bad", "good", "x"])), format)
    assert "as gated" in text.lower()
    assert "-0.5000 to -0.5000 0.0000 1.000 0/8/0" in text


@SHORT
def test_without_judgments_a_report_is_about_what_changed(format):
    text = read(unjudged_change(), format)
    assert "8% overlap in the top 10 by weight (unweighted 56%)" in text
    assert "first hit changed for 98% of queries by weight (unweighted 67%)" in text
    assert re.search(r"query 2.*0% overlap, weight 50.*Title A.*Title X.*query 1.*67% overlap, weight 5 ", text)
    assert not re.search(r"(?i)mrr|\bnone\b|relevant", text)


@FOR_PEOPLE
def test_results_are_set_side_by_side_from_where_they_differ(format):
    text = read(compare(run_of(["abcdefg"]), run_of(["abcdefx"])), format)
    assert re.search(r"7\.? Title G.*7\.? Title X", text)
    assert "Title A" not in text


@FOR_PEOPLE
def test_newly_empty_queries_are_named(format):
    assert re.search(r"Newly empty queries.{1,12}query 2", read(unjudged_change(last=""), format))


def test_overlap_reaches_the_outputs_for_programs():
    change = unjudged_change(last="")
    found = gauges(change)
    assert (found["overlap_ratio"], found["queries_newly_empty"]) == (change.overlap.mean, 1)
    assert found["empty_ratio"] == pytest.approx(1 / 3)
    assert not [name for name in found if "score" in name]
    table = [(row["overlap"][:4], row["first_hit_changed"], row["hits"], row["weight"]) for row in rows(change)]
    assert table == [("1.0", "0", "3", "1.0"), ("0.66", "1", "3", "5.0"), ("0.0", "1", "0", "50.0")]
    assert "mrr@10" not in rows(change)[0]
    properties = ElementTree.fromstring(render_report(change, "xml").encode()).iter("property")
    assert {one.get("name"): one.get("value") for one in properties}["overlap"] == str(change.overlap.mean)


@FOR_PEOPLE
def test_a_run_without_judgments_gives_its_empty_queries_heaviest_first(format):
    text = read(run_of(["", "a", "", "a"], weights=[1, 2, 3, 4]), format)
    assert "50% with no hits" in text
    assert re.search("Queries with no hits.*query 2.*query 0", text)
    assert "mrr" not in text


@SHORT
def test_weights_put_both_means_side_by_side_and_order_the_worst(format):
    run = weighted_run(["bca", "ba"])
    text = read(run, format)
    assert "mrr@10 0.4833 0.4167" in text
    assert "1.2 effective" in text
    assert text.index("query 1") < text.index("query 0")
    text = read(compare(weighted_run(["ab", "ab"]), run), format)
    assert re.search("mrr@10 weighted 1.0000 0.4833.* mrr@10 unweighted 1.0000 0.4167", text)
    assert gauges(run)["unweighted_score mrr@10"] == pytest.approx(5 / 12)


@FOR_PEOPLE
@pytest.mark.parametrize(("before", "after", "order"), [(1, 2, ("drops", "gains")), (2, 1, ("gains", "drops"))])
def test_what_the_verdict_is_about_comes_first(format, before, after, order):
    change = compare(make_run([before] * 20 + [after]), make_run([after] * 20 + [before]))
    for mover in change.movers:
        mover.cause, mover.evidence = "outranked", "Evidence of a gain" if mover.change > 0 else "Evidence of a drop"
        mover.also = "but recall@10 went the other way"
    text = read(change, format)
    assert tuple(re.findall(r"Biggest (\w+)", text)) == order
    told = (
        "Evidence of a gain",
        "Evidence of a drop",
        "went the other way",
        "The right thing",
        change.movers[0].cause_label,
    )
    assert all(part in text for part in told)
    assert rows(change)[0]["document_title"] == "The right thing"


@FOR_PEOPLE
def test_a_count_of_drops_says_which_metric_it_means(format):
    grades = {"a": 1, "b": 1, "c": 0}
    text = read(compare(run_of(["ab"] * 3, grades), run_of(["cab", "ac", "ac"], grades)), format)
    assert "3 of 3: 1 in mrr@10, 2 in other metrics alone" in text


@SHORT
def test_scores_by_tag_have_the_lowest_first(format):
    run = make_run([1, 2, 1, 4])
    assert re.search(r"odd 2 0.3750 .* even 2 1.0000", read(run, format))
    assert re.search(
        r"odd 1.0000 0.3750 -0.6250 0/2/0 even 1.0000 1.0000", read(compare(make_run([1] * 4), run), format)
    )


@SHORT
def test_a_finding_that_comes_with_every_run_is_short_and_a_new_one_is_whole(format):
    usual = Finding(code="unknown_field", message="The request uses a field that is lacking. Long advice.")
    new = Finding(code="index_changed", message="Documents came during the run. Search again.")
    grades = {"a": 1, "b": 0}
    runs = run_of(["abx"], grades, findings=[usual]), run_of(["abx"], grades, findings=[usual, new])
    news, repeated = read(compare(*runs), format).split("As in the baseline")
    assert (new.message in news, "lacking" in news) == (True, False)
    assert ("is lacking" in repeated, "Long advice" in repeated) == (True, False)
    assert repeated.endswith("33.3% of the top 10 hits have no judgment")
    alone = read(runs[1], format)
    assert (usual.message in alone, alone.endswith("have no judgment")) == (True, True)


@FOR_PEOPLE
def test_a_run_says_how_it_was_searched(format):
    checked = CrossChecked(metric="mrr@10", queries=500)
    run = run_of(["a"], {"a": 1}, target=Target(name="films"), route="msearch", cross_checked=checked)
    assert "index films, through _msearch, 500 queries cross-checked" in read(run, format)
    own = read(run_of(["a"], {"a": 1}, route="function", search=SearchSettings(function="app:find")), format)
    assert ("function app:find" in own, "results file" in own) == (True, False)


@FOR_PEOPLE
def test_a_run_that_could_not_measure_shows_no_score(format):
    text = read(run_of(["", ""], {"a": 1}), format)
    assert "Could not measure. No query has a hit." in text
    assert "0.0000" not in text


@FOR_PEOPLE
def test_a_comparison_that_could_not_measure_says_why(format):
    change = compare(make_run([1] * 10), make_run([1]))
    assert not change.complete
    assert change.summary[:40] in read(change, format)


def test_the_trend_reads_each_verdict_as_it_was_given(tmp_path):
    grades = {"a": 1, "b": 0, "c": 0}
    nights = (["abc"] * 8, ["xab"] * 8, [""] * 8, ["abc"], ["abc"] * 8)
    history = history_of(tmp_path, *(run_of(hits, grades) for hits in nights))
    points = view_of(history).trend.runs
    assert [(point.status, point.passed) for point in points] == [
        ("measured", True),
        ("undecided", False),
        ("regressed", False),
        ("incomplete", False),
        ("unchanged", True),
    ]
    assert [row["empty_share"] for row in rows(history)] == ["0.0", "0.0", "1.0", "", "0.0"]
    assert "max_drop mrr@10" in rows(history)[2]["broken_rules"]


@SHORT
def test_the_recent_runs_name_the_rule_that_broke(format, tmp_path):
    history = history_of(tmp_path, night(0, [1], gate={"at_least": {"mrr@10": 0.9}}), night(1, [2], "standard"))
    assert re.search(
        r"2026-03-02 02:30 UTC 0.5000 0% 1 of 1 regressed \(max_drop mrr@10.*english → standard", read(history, format)
    )


def test_a_change_that_is_not_zero_never_looks_like_zero():
    assert list(map(numbers.signed, [0.0, -0.00004, 0.00006, -0.25])) == ["0.0000", "-0.00004", "+0.0001", "-0.2500"]
