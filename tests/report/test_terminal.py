import os
import subprocess
import sys

import pytest

from rankcheck import compare, render_report
from rankcheck.report import numbers
from tests.support.making import FAILED, NASTY, make_run


def words(text):
    return [line.split() for line in text.splitlines()]


def test_a_score_comes_with_its_denominator_depth_threshold_and_spread():
    text = render_report(make_run([1, 3, None, 2, 5], relevant_rating_threshold=2), "text")
    assert ["mrr@10", "0.4067"] in words(text)
    assert "5 of 5 queries, k=10, relevant from grade 2" in text
    assert ["first", "relevant", "rank", "1", "2", "3", "4-5", "6-10", "none"] in words(text)
    assert ["queries", "1", "1", "1", "1", "0", "1"] in words(text)
    assert '0.0000  q2 "query 2": none relevant in the top 10' in text
    assert "have no judgment" in text


@pytest.mark.parametrize(("k", "labels"), [(1, "1 none"), (4, "1 2 3 4 none"), (15, "1 2 3 4-5 6-10 11-15 none")])
def test_the_spread_ends_at_k(k, labels):
    assert f"first relevant rank {labels}".split() in words(render_report(make_run([1], metrics=[f"mrr@{k}"]), "text"))


def test_an_incomplete_run_says_so_first_and_groups_its_failures():
    text = render_report(make_run([1, *[FAILED] * 40]), "text")
    assert text.startswith("INCOMPLETE  40 of 41 queries got no score")
    assert text.count("parse_exception") == 1
    assert "1 of 41 queries" in text


def test_a_comparison_fits_a_screen_and_counts_only_paired_queries():
    text = render_report(compare(make_run([1] * 500), make_run([2] * 400)), "text")
    assert text.startswith("REGRESSED")
    assert ["baseline", "400", "0", "0", "0", "0", "0"] in words(text)
    assert ["candidate", "0", "400", "0", "0", "0", "0"] in words(text)
    assert len(text.splitlines()) <= 35


def test_users_text_cannot_steer_the_terminal():
    text = render_report(make_run([2, FAILED], text=NASTY, name=NASTY), "text")
    assert "onerror" in text
    assert all(line.isprintable() for line in text.split("\n"))


def test_an_ascii_terminal_gets_a_summary_without_heavy_imports(tmp_path):
    make_run([2], text="thé").save(tmp_path / "run.json")
    program = "import sys; from rankcheck.cli import main; main(['report', 'run.json']); print(sorted(sys.modules))"
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "th\\xe9" in done.stdout
    assert not [name for name in ("jinja2", "numpy", "prometheus_client") if f"'{name}'" in done.stdout]


def test_only_all_is_a_hundred_percent():
    assert list(map(numbers.percent, [0, 0.0001, 0.9999, 1])) == ["0%", "1%", "99%", "100%"]


def test_a_share_that_is_not_known_does_not_read_as_zero():
    assert numbers.percent(None) == "?"
