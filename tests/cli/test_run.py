"""The command on the shop catalogue, as a user would drive it."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from rankcheck import History, Run
from tests.support.catalogue import FIXTURES, load_catalogue


@pytest.fixture(scope="module")
def indices(make_session_index):
    return [load_catalogue(make_session_index, name) for name in ("mapping.json", "mapping-proposed.json")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES, tmp_path / "shop"))


@pytest.fixture
def run(cli, engine, indices, folder):
    def run(*arguments, bad=False, suite="suite.yaml"):
        return cli("run", suite, "--url", engine.url, "--index", indices[bad], *arguments)

    return run


def test_the_summary_and_the_json_tell_the_same_run(run):
    text, stored = run("-o", "run.json"), run("--format", "json").json()
    assert (text.code, text.stderr) == (0, "")
    assert all(part in text.stdout for part in ("0.7934", "48 of 48 queries", "first relevant rank", "Worst queries"))
    assert stored["scores"] == Run.load("run.json").scores and stored["queries"]["q01"]["scores"]
    assert list(run("--metric", "map@5", "--metric", "err@3", "--format", "json").json()["scores"]) == [
        "map@5",
        "err@3",
    ]


def test_a_stored_baseline_and_a_live_one_give_one_verdict(run, indices):
    run("-o", "before.json")
    stored = run("--baseline", "before.json", "--format", "json", "-o", "after.json", bad=True)
    live = run("--baseline-index", indices[0], "--format", "json", bad=True)
    assert (stored.code, live.code, stored.json()["verdict"]) == (1, 1, "regressed")
    assert stored.json() == live.json() and Run.load("after.json").complete
    assert run("--baseline", "before.json").code == 0


def test_another_version_of_the_suite(run, indices):
    Path("new.yaml").write_text(Path("suite.yaml").read_text().replace("title^2, ", ""))
    done = run("--baseline-suite", "suite.yaml", "--baseline-index", indices[0], suite="new.yaml")
    assert done.code == 1 and "the request no longer searches it" in done.stdout


def test_a_history_stays_red_until_the_drop_is_accepted(run, cli):
    codes = [run("--history", "h", bad=bad).code for bad in (False, True, True)]
    codes += [cli("accept", "h").code, run("--history", "h", bad=True).code]
    assert codes == [0, 1, 1, 0, 0] and len(History("h").contents().entries) == 4


def test_a_run_that_cannot_be_compared_is_kept_and_is_not_green(run):
    run("-o", "before.json")
    done = run("--baseline", "before.json", "--metric", "mrr@20", "-o", "after.json", "-o", "r.prom")
    assert (done.code, Run.load("after.json").complete) == (2, True)
    assert [line[-3:] for line in Path("r.prom").read_text().splitlines() if line.startswith("rankcheck_passed")] == [
        "0.0"
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--baseline", "absent.json"], "absent.json: cannot be read"),
        (["--baseline", "mapping.json"], "is not a stored run"),
        (["--baseline", "a.json", "--history", "h"], "more than one baseline"),
        (["--metric", "mrr"], "needs a depth"),
        (["-o", "judgments.csv"], "is also an input"),
        (["--api-key=s3cr3t"], "--api-key"),
        (["--api-key", "s3cr3t"], "--api-key"),
        (["user:s3cr3t@localhost"], "--help"),
    ],
)
def test_bad_usage_gets_one_message_and_loses_nothing(run, arguments, message):
    done = run(*arguments)
    assert (done.code, done.stderr.count("\n")) == (2, 1) and message in done.stderr and "s3cr3t" not in done.stderr
    assert Path("judgments.csv").read_bytes() == (FIXTURES / "judgments.csv").read_bytes()


def test_an_unreachable_cluster_exits_3_and_keeps_the_last_complete_run(run, cli):
    run("-o", "run.json")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://user:s3cr3t@127.0.0.1:{closed.getsockname()[1]}"
        done = cli("run", "suite.yaml", "--url", url, "-o", "run.json")
    assert (done.code, Run.load("run.json").passed, Run.load("run.last-complete.json").passed) == (3, False, True)
    assert "Cannot connect" in done.stderr and "s3cr3t" not in done.stderr + Path("run.json").read_text()


@pytest.mark.parametrize("own_request", [False, True])
def test_from_a_judgments_file_to_a_score_in_two_commands(cli, engine, indices, folder, own_request):
    env, init = {"ELASTICSEARCH_URL": engine.url}, ["init", "judgments.csv", "--index", indices[0], "-o", "new/s.yaml"]
    Path("body.json").write_text('{"query": {"match": {"title": "{{query}}"}}}')
    assert cli(*init, *["--request", "body.json"] * own_request, env=env).code == 0
    assert cli("run", "new/s.yaml", "--format", "json", env=env).json()["scores"]["mrr@10"] > 0.5
    assert "exists already" in cli(*init, env=env).stderr


@pytest.mark.integration
def test_the_demo_tells_its_story_on_one_screen(cli, folder):
    done = cli("demo")
    assert done.code == 0 and len(done.stdout.splitlines()) <= 55
    assert '"kettles" no longer matches "Kettle"' in done.stdout
    assert "Search got worse" in Path("rankcheck-demo.html").read_text(encoding="utf-8")


def test_a_baseline_suite_keeps_its_own_index(run, indices):
    Path("old.yaml").write_text(Path("suite.yaml").read_text().replace("index: catalogue", f"index: {indices[0]}"))
    assert run("--baseline-suite", "old.yaml", "--format", "json", bad=True).json()["verdict"] == "regressed"
    Path("old.yaml").write_text(Path("suite.yaml").read_text().replace("index: catalogue", ""))
    assert run("--baseline-suite", "old.yaml", "--format", "json", bad=True).json()["verdict"] == "unchanged"


def test_a_baseline_on_another_cluster_is_diagnosed_there_with_its_own_secrets(cli, proxy, own_server, indices, folder):
    load_catalogue(own_server.make_index, "mapping-proposed.json", name=indices[0])
    arguments = ["run", "suite.yaml", "--index", indices[0], "--url", own_server.url, "--baseline-url", proxy.url]
    secrets = {"ELASTICSEARCH_API_KEY": "new", "BASELINE_ELASTICSEARCH_API_KEY": "old"}
    change = cli(*arguments, "--format", "json", env=secrets).json()
    assert change["verdict"] == "regressed" and "english → standard" in change["movers"][0]["evidence"]
    assert any(b'"explain":true' in call.body for call in proxy.calls)
    assert {call.headers["authorization"] for call in proxy.calls} == {"ApiKey old"}


APPLICATION = """
def body(case):
    return {"query": {"multi_match": {"query": case.query, "fields": ["title^2", "description"]}}}

async def best(case):
    print("searching")
    return sorted(case.ratings, key=case.ratings.get, reverse=True)

def worst(case):
    return sorted(case.ratings, key=case.ratings.get)
"""


@pytest.fixture
def application(folder, monkeypatch):
    Path("shop_app.py").write_text(APPLICATION)
    monkeypatch.setattr("sys.path", list(sys.path))
    yield
    sys.modules.pop("shop_app", None)


def test_the_applications_own_request_is_compared_and_diagnosed(run, indices, application):
    assert "0.7934" in run("--request", "shop_app:body").stdout
    done = run("--request", "shop_app:body", "--baseline-index", indices[0], bad=True)
    assert done.code == 1 and "english → standard" in done.stdout


def test_the_applications_own_search_needs_no_cluster(cli, application):
    first = cli("run", "suite.yaml", "--search", "shop_app:best", "--history", "history", "--format", "json")
    second = cli("run", "suite.yaml", "--search", "shop_app:worst", "--history", "history")
    assert (first.json()["scores"]["mrr@10"], second.code) == (
        1,
        1,
    ) and "shop_app:best → shop_app:worst" in second.stdout


@pytest.mark.parametrize("name", ["shop_app", "shop_app:absent", "absent:best", "shop_app:__name__"])
def test_a_function_that_is_not_there_is_bad_input(cli, application, name):
    done = cli("run", "suite.yaml", "--search", name)
    assert done.code == 2 and name in done.stderr


def test_a_message_names_the_option_not_the_argument(cli, folder):
    assert (
        "Check --ca-file." in cli("run", "suite.yaml", "--url", "https://127.0.0.1:1", "--ca-file", "suite.yaml").stderr
    )


def test_a_full_disk_on_stdout_is_no_traceback(folder):
    program = "import sys; from rankcheck.cli import main; sys.exit(main(['report', 'format-1/run.json']))"
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([sys.executable, "-c", program], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (
        2,
        "Error: stdout cannot be written: No space left on device. Send it to another place.\n",
    )
