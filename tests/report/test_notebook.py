"""Runs and comparisons in a notebook."""

import re

import pytest

from rankcheck import compare
from rankcheck.report import notebook
from tests.support.making import FAILED, NASTY, make_run


def test_a_runs_frame_has_a_row_for_each_query_and_no_score_for_a_failure():
    run = make_run([1, 2, None, FAILED], text="=1+1")
    frame = run.to_frame().set_index("id")
    assert frame["mrr@10"].dropna().to_dict() == {"q0": 1, "q1": 0.5, "q2": 0}
    assert frame["mrr@10"].mean() == run.scores["mrr@10"]
    assert frame.loc["q3", ["query", "state"]].tolist() == ["=1+1", "failed"]


def test_a_comparisons_frame_has_both_sides():
    frame = compare(make_run([1, 2]), make_run([4, 2])).to_frame()
    assert frame[["baseline_mrr@10", "mrr@10", "change_mrr@10"]].values.tolist() == [[1, 0.25, -0.75], [0.5, 0.5, 0]]


def test_without_pandas_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setattr(notebook, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match="pip install pandas"):
        make_run([1]).to_frame()


def test_the_html_is_short_and_users_text_stays_text():
    run = make_run([2] * 500 + [FAILED], text=NASTY, name=NASTY)
    change = compare(make_run([1] * 500, text=NASTY), make_run([2] * 500, text=NASTY))
    for result, status in ((run, "INCOMPLETE"), (change, "REGRESSED")):
        html = result._repr_html_()
        assert (status in html, "0.5000" in html, "&lt;img" in html, len(html) < 8000) == (True,) * 4
        assert not {"img", "script"} & set(re.findall(r"</?(\w+)", html))
