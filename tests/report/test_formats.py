import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from prometheus_client.parser import text_string_to_metric_families

from rankcheck import History, InputError, Run, compare, render_report, write_report
from rankcheck.report.formats import FORMATS
from rankcheck.report.plain_words import meaning
from rankcheck.runs.rankings import Ranking, Rankings
from rankcheck.runs.scoring import score_rankings
from rankcheck.scoring.metrics import DEFINITIONS
from rankcheck.suite.model import Case, QuerySet
from tests.support.making import FAILED, NASTY, make_run, query_set


def unjudged_run():
    case = Case(id="q")
    return score_rankings(QuerySet(cases=[case]), Rankings({"q": Ranking([], [])}))


def history(folder, *runs):
    made = History(folder)
    for run in runs:
        made.record(run)
    return made


SOURCES = {
    "run": lambda _: make_run([1, 2, None]),
    "unjudged": lambda _: unjudged_run(),
    "unmeasured": lambda _: score_rankings(query_set(2), Rankings(error="down")),
    "all failed": lambda _: make_run([FAILED]),
    "comparison": lambda _: compare(make_run([1, 2, 1]), make_run([2, FAILED])),
    "one run of history": lambda folder: history(folder, make_run([1])),
    "only a gap": lambda folder: history(folder, make_run([FAILED])),
    "history": lambda folder: history(folder, make_run([1]), make_run([FAILED]), make_run([None])),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_every_format_renders_every_kind_of_result(kind, tmp_path):
    paths = [tmp_path / f"REPORT{suffix.upper()}" for suffix in FORMATS if suffix != ".trec"]
    write_report(SOURCES[kind](tmp_path / "history"), *paths)
    for path in paths:
        text = path.read_text(encoding="utf-8")
        assert text
        assert not re.search(r"\b(None|nan|NaN)\b", text), path


def test_an_unknown_format_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match=r"b\.pdf.*\.html"):
        write_report(make_run([1]), tmp_path / "a.md", tmp_path / "b.pdf")
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="pdf"):
        render_report(make_run([1]), "pdf")


def test_json_is_the_run_or_the_comparison():
    run = make_run([2, 1])
    assert Run.model_validate_json(render_report(run, "json")) == run
    assert json.loads(render_report(compare(make_run([1, 1]), run), ".json"))["verdict"] == "regressed"


def test_trec_has_the_candidates_hits():
    lines = render_report(compare(make_run([1]), make_run([2])), "trec").splitlines()
    assert [line.split()[:4] for line in lines] == [["q0", "Q0", "other0", "1"], ["q0", "Q0", "good", "2"]]


def test_every_metric_is_put_in_plain_words():
    assert all(meaning(f"{name}@5") for name in DEFINITIONS)


def test_markdown_stays_short():
    text = render_report(compare(make_run([1] * 2000, text="x" * 5000), make_run([3] * 2000, text="x" * 5000)), "md")
    assert "regressed" in text.splitlines()[0]
    assert len(text) < 6000


@pytest.mark.parametrize(
    "text", [NASTY, "- a", "# a", "1. a", "a\\|b", "![a](b) _c_ ~~d~~ &lt; www.a.org http://a.org"]
)
def test_markdown_keeps_users_text_as_text(text):
    def tags(text):
        source = render_report(make_run([2, FAILED], text=text, name=text), "md")
        page = MarkdownIt().enable(["table", "strikethrough"]).render(source)
        assert not re.search(r"@team|#12|://|www\.", page)
        return re.findall(r"<(\w+)", page), page

    found, page = tags(text)
    assert found == tags("plain")[0]
    cells = [cell.text.replace("\u2060", "") for cell in ElementTree.fromstring(f"<p>{page}</p>").iter("td")]
    assert text.replace("\x1b", "\\x1b").replace("\0", "\\x00").replace("\n", "\\n") in cells


def outcomes(source):
    root = ElementTree.fromstring(render_report(source, "xml").encode())
    found = {case.get("name"): case[0].tag if len(case) else "passed" for case in root.iter("testcase")}
    assert int(root.get("tests")) == len(found)
    assert int(root.get("failures")) == list(found.values()).count("failure")
    assert int(root.get("errors")) == list(found.values()).count("error")
    return found


def test_a_junit_case_keeps_its_name_whether_it_passes_or_fails():
    rules = {
        "gate": {"at_least": {"mrr@10": 0.5}, "tags": {"even": {"at_least": {"mrr@10": 0.5}}}},
        "expect": {"within": {"good": 1}, "absent": ["bad"]},
    }
    good, bad = outcomes(make_run([1], **rules)), outcomes(make_run([None], **rules))
    assert list(good) == list(bad)
    assert list(good.values()) == ["passed"] * 5
    assert list(bad.values()) == ["passed", *["failure"] * 4]


def test_junit_has_an_error_for_each_failed_query_and_passes_no_rule_on_part_of_them():
    assert outcomes(make_run([1, FAILED], gate={"at_least": {"mrr@10": 0.5}})) == {
        "every query is measured": "error",
        "at_least mrr@10": "skipped",
        'q1 "query 1"': "error",
    }


def test_junit_follows_the_verdict_and_survives_any_text():
    assert set(outcomes(compare(make_run([1]), make_run([1]))).values()) == {"passed"}
    assert "failure" in outcomes(compare(make_run([1]), make_run([2]))).values()
    assert len(outcomes(make_run([2, FAILED], text=NASTY, name=NASTY))) == 2


def table(source):
    return list(csv.DictReader(io.StringIO(render_report(source, "csv"))))


def test_csv_has_every_query_and_no_score_for_a_failed_one():
    rows = table(compare(make_run([1, 1, 1]), make_run([2, FAILED])))
    assert [(row["state"], row["mrr@10"], row["baseline_mrr@10"], row["change_mrr@10"]) for row in rows] == [
        ("scored", "0.5", "1.0", "-0.5"),
        ("failed", "", "", ""),
    ]
    assert rows[1]["error"] == "parse_exception: cannot parse q1"


@pytest.mark.parametrize("text", [NASTY, "+1", "-1+1", "@SUM(A1)", " =1"])
def test_csv_cells_are_no_formulas(text):
    [row] = table(make_run([1], text=text))
    assert row["query"].startswith("'" + text[:2])
    assert row["tags"] == row["query"]
    assert row["query"].isprintable()


def test_csv_is_marked_as_utf_8_where_that_matters():
    assert [render_report(make_run([1], text=text), "csv")[0] for text in ("tea", "thé")] == ["i", "\ufeff"]


def samples(source):
    families = text_string_to_metric_families(render_report(source, "prom"))
    return {
        (sample.name, sample.labels.get("metric") or sample.labels.get("verdict")): sample.value
        for family in families
        for sample in family.samples
    }


def test_prometheus_has_scores_denominators_verdict_and_time():
    run = make_run([2, 2], name=NASTY)
    found = samples(compare(make_run([1, 1], name=NASTY), run))
    assert found["rankcheck_score", "mrr@10"] == 0.5
    assert found["rankcheck_score_change", "mrr@10"] == -0.5
    assert found["rankcheck_queries_evaluated", None] == found["rankcheck_queries", None] == 2
    assert (found["rankcheck_verdict", "regressed"], found["rankcheck_verdict", "improved"]) == (1, 0)
    assert (found["rankcheck_passed", None], found["rankcheck_complete", None]) == (0, 1)
    assert found["rankcheck_run_timestamp_seconds", None] == run.created.timestamp()
    assert len(samples(make_run([1] * 50))) == len(samples(make_run([1])))


def test_prometheus_gives_no_score_for_an_incomplete_run():
    found = samples(make_run([1, FAILED]))
    assert (found["rankcheck_complete", None], found["rankcheck_queries_failed", None]) == (0, 1)
    assert ("rankcheck_score", "mrr@10") not in found
