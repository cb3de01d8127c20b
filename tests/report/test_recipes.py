"""Each file in docs/recipes is run or linted."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
import yaml

from rankcheck import History
from tests.support.inner_pytest import run_pytest

RECIPES = Path(__file__).parents[2] / "docs" / "recipes"
GOOD = {"properties": {"title": {"type": "text"}}}
BAD = {"properties": {"title": {"type": "keyword"}}}
DOCUMENTS = {"1": {"title": "green tea"}, "2": {"title": "black coffee"}}


def recipe(name):
    return yaml.safe_load((RECIPES / name).read_bytes())


def execute(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def lay_out(folder, index="drinks", mappings=GOOD):
    suite = {
        "name": "drinks",
        "index": index,
        "request": {"query": {"match": {"title": "{{query}}"}}},
        "cases": [{"id": "tea", "query": "tea", "ratings": {"1": 1}}],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "suite.yaml").write_text(json.dumps(suite))
    (folder / "mapping.json").write_text(json.dumps({"mappings": mappings}))
    lines = (json.dumps({"_id": id_, **source}) for id_, source in DOCUMENTS.items())
    (folder / "documents.jsonl").write_text("\n".join(lines))


def test_cron_is_silent_until_search_gets_worse(engine, make_index, tmp_path):
    folder = tmp_path / "search-quality"
    lay_out(folder, make_index(DOCUMENTS, GOOD))
    shutil.copy(RECIPES / "nightly.sh", folder)
    (folder / ".venv").symlink_to(sys.prefix)
    command = (RECIPES / "crontab").read_text().splitlines()[-1].split(maxsplit=5)[-1]
    environment = os.environ | {"HOME": str(tmp_path), "ELASTICSEARCH_URL": engine.url}

    def night():
        done = execute("sh", "-c", command, env=environment)
        passed = (folder / "metrics/rankcheck.prom").read_text().split("\nrankcheck_passed")[1].split()[1]
        return done.returncode, done.stdout + done.stderr, passed

    assert night() == (0, "", "1.0")
    lay_out(folder, make_index(DOCUMENTS, BAD))
    code, mail, passed = night()
    assert (code, "REGRESSED" in mail, passed) == (1, True, "0.0")
    lay_out(folder, "no-such-index")
    code, mail, passed = night()
    assert (code, mail.count("Error:"), passed) == (3, 1, "0.0")
    trend = (folder / "public/index.html").read_text(encoding="utf-8")
    assert "Over 3 runs" in trend
    assert "Search could not be measured" in trend


@pytest.mark.needs("linters")
def test_the_workflow_passes_actionlint():
    done = execute("actionlint", RECIPES / "pull-request.yml")
    assert done.returncode == 0, done.stdout


def test_the_workflow_fails_a_bad_mapping(cli, engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lay_out(tmp_path / "base/search")
    lay_out(tmp_path / "search", mappings=BAD)
    steps = recipe("pull-request.yml")["jobs"]["gate"]["steps"]
    [command] = [step["run"] for step in steps if step.get("run", "").startswith("rankcheck")]
    done = cli(*shlex.split(command.replace("--sandbox", f"--url {engine.url}"))[1:])
    assert done.code == 1, done.stderr
    assert "regressed" in (tmp_path / "report.md").read_text(encoding="utf-8")


def test_the_cronjob_fits_the_kubernetes_schema():
    done = execute(sys.executable, "-m", "kubernetes_validate", "--strict", RECIPES / "cronjob.yaml")
    assert (done.returncode, "cronjob/search-quality" in done.stdout) == (0, True), done


def test_the_cronjobs_command_keeps_a_history_on_its_volume(cli, engine, make_index, tmp_path):
    lay_out(tmp_path / "suite", make_index(DOCUMENTS, GOOD))
    [container] = recipe("cronjob.yaml")["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
    arguments = [f"{tmp_path}{word}" if word.startswith("/") else word for word in container["args"]]
    assert cli(*arguments, env={"ELASTICSEARCH_URL": engine.url}).code == 0
    assert History(tmp_path / "data/history").reference().scores["mrr@10"] == 1


def test_the_pytest_check_passes_a_good_mapping_and_fails_a_bad_one(engine, tmp_path):
    shutil.copy(RECIPES / "test_search_quality.py", tmp_path)
    lay_out(tmp_path / "search")
    done = run_pytest(tmp_path, "--rankcheck-update")
    assert (done.returncode, "Wrote baselines" in done.stdout) == (0, True), done.stdout
    # That was the real sandbox. The shared engine saves starting two more.
    (tmp_path / "conftest.py").write_text(
        "import pytest, types\n@pytest.fixture(scope='session')\n"
        f"def rankcheck_sandbox(): return types.SimpleNamespace(url={engine.url!r})"
    )
    for mappings, code, sign in ((GOOD, 0, "1 passed"), (BAD, 1, "mrr@10")):
        index = f"drinks-{uuid.uuid4().hex}"
        lay_out(tmp_path / "search", index, mappings)
        done = run_pytest(tmp_path)
        engine.call("DELETE", f"/{index}")
        assert (done.returncode, sign in done.stdout) == (code, True), done.stdout
