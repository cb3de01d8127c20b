"""The plugin in a user's pytest session."""

import tomllib
from importlib import import_module

from rankcheck import compare
from tests.support.inner_pytest import run_pytest
from tests.support.making import make_run
from tests.support.pages import ROOT

CHECKS = """
import os, pytest
from tests.support.making import make_run

@pytest.mark.parametrize("shop", ["en", "EN", "../de::at"])
def test_search(rankcheck_baseline, shop):
    rankcheck_baseline.check(make_run([1] * 9))
    rankcheck_baseline.check(make_run([int(os.environ["RANK"]) if shop == "en" else 2] * 9))
"""
ASSERTIONS = """
from rankcheck import compare
from tests.support.making import make_run

def test_comparison():
    change = compare(make_run([1] * 9), make_run([2] * 9))
    unrelated = make_run([7])
    assert change.passed, change

def test_run():
    runs = [make_run([3] * 9, expect={"within": {"good": 1}})]
    assert runs[0].passed, runs[0]
"""


def lines_of(account):
    return [line.strip() for line in str(account).splitlines()]


def test_from_no_baseline_to_a_regression(tmp_path):
    (tmp_path / "test_shop.py").write_text(CHECKS)
    done = run_pytest(tmp_path, RANK="1")
    assert "3 failed" in done.stdout
    assert (
        "no baseline at baselines/test_shop/test_search[en].json. Write it with `pytest --rankcheck-update`"
        in done.stdout
    )
    assert not (tmp_path / "baselines").exists()

    done = run_pytest(tmp_path, "--rankcheck-update", RANK="1")
    assert (done.returncode, done.stdout.count("Wrote baselines/test_shop/")) == (0, 6), done.stdout
    assert len({path.name.lower() for path in (tmp_path / "baselines/test_shop").iterdir()}) == 6

    done = run_pytest(tmp_path, RANK="2")
    assert "1 failed, 2 passed" in done.stdout
    assert "test_search[en].2.json. If the change is intended" in done.stdout
    assert all(line in done.stdout for line in lines_of(compare(make_run([1] * 9), make_run([2] * 9))))


def test_a_plain_assertion_prints_the_whole_account(tmp_path):
    (tmp_path / "test_shop.py").write_text(ASSERTIONS)
    done = run_pytest(tmp_path)
    change, run = compare(make_run([1] * 9), make_run([2] * 9)), make_run([3] * 9, expect={"within": {"good": 1}})
    assert min(len(str(change)), len(str(run))) > 500
    assert [line for line in lines_of(change) + lines_of(run) if line not in done.stdout] == []
    assert str(make_run([7])) not in done.stdout


def test_a_session_that_does_not_use_it_imports_nothing_heavy(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test_fails(): assert 0\n"
        "def test_modules(): assert not {'pydantic', 'numpy', 'elasticsearch', 'orjson', 'yaml'} & set(sys.modules)"
    )
    assert "1 failed, 1 passed" in run_pytest(tmp_path).stdout


def test_the_entry_point_names_the_plugin():
    entry_points = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    assert import_module(entry_points["pytest11"]["rankcheck"]).rankcheck_baseline
