import json

import pytest

from rankcheck import ClusterError, History, InputError, Run, compare
from rankcheck.cli.messages import say
from rankcheck.cli.output import Output
from rankcheck.wording import quoted
from tests.support.making import FAILED, make_run, query_set

FLOOR = {"at_least": {"mrr@10": 0.9}}
STATUS_FILES = {
    "a.html": "could not be measured",
    "a.md": "incomplete",
    "a.xml": "<error",
    "a.prom": "rankcheck_passed",
}


@pytest.fixture
def green(tmp_path):
    """Outputs that yesterday's run has written."""
    output = Output(output=tuple(tmp_path / name for name in [*STATUS_FILES, "a.json", "a.csv"]))
    assert output.publish(make_run([1, 1])) == 0
    return output


def assert_none_is_green(folder):
    for name, sign in STATUS_FILES.items():
        text = (folder / name).read_text(encoding="utf-8")
        assert sign in text
        assert "1.0000" not in text
        assert "rankcheck_score" not in text


@pytest.mark.parametrize(("ranks", "code"), [([1], 0), ([2], 1), ([2, FAILED], 3)])
def test_files_are_written_whatever_the_exit_code(ranks, code, tmp_path):
    run = make_run(ranks, gate=FLOOR)
    assert Output(output=(tmp_path / "new" / "run.json",)).publish(run) == code
    assert Run.load(tmp_path / "new" / "run.json") == run


def test_json_holds_the_run_or_the_comparison_as_asked(tmp_path, capsys):
    change, output = compare(make_run([1]), make_run([2])), Output(output=(tmp_path / "a.json",), format="json")
    assert output.publish(change, store_run=True) == 1
    assert Run.load(tmp_path / "a.json").scores["mrr@10"] == 0.5
    assert json.loads(capsys.readouterr().out)["verdict"] == "regressed"
    output.publish(change)
    assert json.loads((tmp_path / "a.json").read_bytes())["verdict"] == "regressed"


def test_one_unwritable_output_does_not_lose_the_others(tmp_path, capsys):
    (tmp_path / "file").touch()
    output = Output(output=(tmp_path / "file" / "a.md", tmp_path / "b.md"))
    assert output.publish(make_run([1])) == 2
    assert (tmp_path / "b.md").exists()
    assert "a.md: cannot be written" in capsys.readouterr().err
    assert output.publish(make_run([2], gate=FLOOR)) == 1


def test_incomplete_runs_never_destroy_the_last_complete_one(tmp_path):
    output, complete = Output(output=(tmp_path / "a.json",)), make_run([1])
    for run in (complete, make_run([FAILED]), make_run([FAILED])):
        output.publish(run, store_run=True)
    assert not Run.load(tmp_path / "a.json").complete
    assert Run.load(tmp_path / "a.last-complete.json") == complete


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.pdf", "no format"), ("in.csv/a.md", "not a folder"), ("folder.md", "is a folder"), ("link.csv", "an input")],
)
def test_a_bad_output_is_refused_and_nothing_is_touched(name, cause, tmp_path):
    (tmp_path / "in.csv").write_text("judgments")
    (tmp_path / "link.csv").symlink_to("in.csv")
    (tmp_path / "folder.md").mkdir()
    output = Output(output=(tmp_path / "fine.md", tmp_path / name))
    with pytest.raises(InputError, match=cause), output.guard():
        output.check(None, tmp_path / "absent", tmp_path / "in.csv")
    assert (tmp_path / "in.csv").read_text() == "judgments"
    assert not (tmp_path / "fine.md").exists()


def test_an_unreachable_cluster_leaves_outputs_that_say_so(green, tmp_path, capsys):
    history = History(tmp_path / "history")
    with pytest.raises(ClusterError), green.guard(query_set(2), history):
        raise ClusterError("The cluster is down.")
    assert_none_is_green(tmp_path)
    assert Run.load(tmp_path / "a.json").error == "The cluster is down."
    assert Run.load(tmp_path / "a.last-complete.json").complete
    assert [entry.complete for entry in history.contents().entries.values()] == [False]
    assert "is down" not in "".join(capsys.readouterr())  # the command says it, once


@pytest.mark.parametrize("error", [InputError("A typo."), KeyboardInterrupt(), ZeroDivisionError()])
def test_other_failures_replace_the_status_but_no_data(error, green, tmp_path):
    before = [(tmp_path / name).read_bytes() for name in ("a.json", "a.csv")]
    with pytest.raises(type(error)), green.guard(history=History(tmp_path / "history")):
        raise error
    assert_none_is_green(tmp_path)
    assert [(tmp_path / name).read_bytes() for name in ("a.json", "a.csv")] == before
    assert not (tmp_path / "history").exists()


def test_report_renders_again_and_exits_0_whatever_it_shows(cli, tmp_path):
    make_run([2], gate=FLOOR).save(tmp_path / "run.json")
    done = cli("report", "-o", tmp_path / "a.html", tmp_path / "run.json", "-o", tmp_path / "a.md")
    assert (done.code, done.stdout.split()[0]) == (0, "FAILED")
    assert "below its floor" in (tmp_path / "a.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["absent.json", "empty", "comparison.json"])
def test_report_refuses_what_is_no_run(name, cli, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "comparison.json").write_text('{"verdict": "unchanged"}')
    done = cli("report", tmp_path / name, "-o", tmp_path / "a.html")
    assert (done.code, done.stdout) == (2, "")
    assert name in done.stderr
    assert not (tmp_path / "a.html").exists()


def test_an_error_names_the_commands_option_in_every_report(tmp_path, capsys):
    run = make_run([1, FAILED]).model_copy(update={"error": "No answer. Raise `timeout=`."})
    assert Output(output=(tmp_path / "a.xml",)).publish(run) == 3
    assert "Raise --timeout." in capsys.readouterr().out
    assert "Raise --timeout." in (tmp_path / "a.xml").read_text(encoding="utf-8")


def test_users_text_that_looks_like_an_argument_is_printed_as_it_is(capsys):
    text = "what is `batch_size=`"
    Output().publish(make_run([2, None, FAILED], text=text))
    say(f"No query is {quoted(text)}. Check `query=`.")
    printed = capsys.readouterr()
    assert text in printed.out and "--batch-size" not in printed.out
    assert printed.err == f'No query is "{text}". Check --query.\n'
