"""The alert rules of docs/recipes, run by promtool on real reports."""

import json
import subprocess
from pathlib import Path

import pytest

from rankcheck import compare, render_report
from rankcheck.runs.rankings import Rankings
from rankcheck.runs.scoring import score_rankings
from tests.report.examples import undecided, unjudged_change
from tests.support.making import make_run, query_set

RULES = Path(__file__).parents[2] / "docs" / "recipes" / "alerts.yml"


def promtool(*arguments, **options):
    return subprocess.run(["promtool", *arguments], capture_output=True, text=True, **options)


@pytest.mark.needs("linters")
@pytest.mark.parametrize(
    ("result", "hours_later", "alerts"),
    [
        (lambda: make_run([1]), 1, []),
        (lambda: make_run([1]), 28, ["SearchQualityStale"]),
        (lambda: compare(make_run([1]), make_run([2])), 1, ["SearchQualityGateFailed"]),
        (lambda: make_run([2], gate={"at_least": {"mrr@10": 0.9}}), 1, ["SearchQualityGateFailed"]),
        (undecided, 1, ["SearchQualityUndecided"]),
        (unjudged_change, 1, ["SearchQualityUndecided"]),
        (lambda: compare(make_run([1] * 10), make_run([1])), 1, ["SearchQualityNotMeasured"]),
        (lambda: score_rankings(query_set(1), Rankings(error="down")), 1, ["SearchQualityNotMeasured"]),
    ],
)
def test_the_alerts_fire_on_real_reports(result, hours_later, alerts, tmp_path):
    text = render_report(result(), "prom")
    linted = promtool("check", "metrics", input=text)
    assert linted.returncode == 0, linted.stderr
    samples = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    # promtool's clock starts at zero.
    series = [{"series": name, "values": f"{0 if 'timestamp' in name else value}x1700"} for name, value in samples]
    firing = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": f"{hours_later}h",
        "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in alerts],
    }
    case = {"interval": "1m", "input_series": series, "promql_expr_test": [firing]}
    (tmp_path / "test.yml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": [case]}))
    done = promtool("test", "rules", tmp_path / "test.yml")
    assert done.returncode == 0, done.stdout + done.stderr
