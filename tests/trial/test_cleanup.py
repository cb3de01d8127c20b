"""However a trial ends, it leaves nothing running, and what it could not remove is named."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
import time

import pytest

from rankcheck import ClusterError, try_mapping
from tests.trial.platform import refusal, without_tasks
from tests.trial.shop import ENGLISH, STANDARD, codes, copies_named, scratch_indices, suite_on

# Its standard streams become its controlling terminal, as a shell's are.
ON_A_TERMINAL = """
import os, signal, sys
from rankcheck.cli import main

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # nohup passes on "ignore"
os.login_tty(0)
sys.exit(main())
"""


@pytest.fixture
def large(make_index):
    return make_index({n: {"title": "cup"} for n in range(1500)}, ENGLISH)


def running_copies(server):
    return server.call("GET", "_tasks?actions=*reindex")["nodes"]


def test_closing_the_terminal_removes_the_copies(engine, large, tmp_path):
    suite = suite_on(large).model_dump(include={"index", "request", "cases"}, exclude_none=True)
    for name, content in (("suite", suite), ("mapping", STANDARD)):
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    arguments = ["try", "suite.json", "--mapping", "mapping.json", "--copy-rate", "10", "--url", engine.url]
    terminal, inner = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", ON_A_TERMINAL, *arguments], stdin=inner, cwd=tmp_path, env=os.environ | {"TERM": "xterm"}
    ) as child:
        os.close(inner)
        with os.fdopen(terminal, "rb", buffering=0) as screen:
            shown = b""
            while b"Indexing under" not in shown:
                shown += screen.read(4096)
            assert len(scratch_indices(engine)) == 2
        child.send_signal(signal.SIGHUP)  # the shell passes it on, too
        assert child.wait(60) != 0
    assert not running_copies(engine)


def test_a_second_ctrl_c_does_not_cut_the_removal_short(platform, shop, monkeypatch):
    monkeypatch.setattr("rankcheck.sandbox.lifetime._ECHO_SECONDS", 0)

    def interrupt(call):
        if "_bulk" in call.path or call.method == "DELETE":
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.05)
        return without_tasks(call)

    platform.before = lambda call: None if "scroll" in call.path else interrupt(call)
    said = []
    with pytest.raises(KeyboardInterrupt):
        try_mapping(platform.cluster, suite_on(shop), STANDARD, say=said.append)
    assert not any("left behind" in line for line in said)


def test_the_names_are_said_before_the_indices_exist(cluster, server, shop):
    said = []
    change = try_mapping(
        cluster, suite_on(shop), STANDARD, say=lambda line: said.append((line, scratch_indices(server)))
    )
    names = f"{change.baseline.target.name} and {change.candidate.target.name}"
    assert (f"Making the hidden indices {names}.", {}) in said


@pytest.mark.parametrize("route", [pytest.param("_reindex", marks=pytest.mark.needs("reindex")), "_bulk"])
def test_no_write_makes_a_deleted_copy_again(platform, server, large, route):
    def delete_midway(step, done, total):
        if done:
            server.call("DELETE", f"{copies_named(said)[0]}?ignore_unavailable=true")

    said = []
    if route == "_bulk":
        platform.before = without_tasks
    with pytest.raises(ClusterError, match="it has been deleted"):
        try_mapping(
            platform.cluster, suite_on(large), STANDARD, copy_rate=1000, say=said.append, progress=delete_midway
        )
    assert platform.to(route)
    assert not scratch_indices(server) and not running_copies(server)


def test_what_is_left_behind_is_named_then_and_by_the_next_trial(platform, cluster, server, shop):
    def refuse_deletion(call):
        return refusal(403, "no") if call.method == "DELETE" and re.match(r"/rankcheck-[\w-]+\?", call.path) else None

    platform.before, first, second = refuse_deletion, [], []
    try_mapping(platform.cluster, suite_on(shop), STANDARD, say=first.append)
    left = copies_named(first)
    change = try_mapping(cluster, suite_on(shop), STANDARD, say=second.append)
    server.call("DELETE", ",".join(left))  # they are still there: they might have been a running trial's
    assert sorted(line.rpartition("DELETE /")[2] for line in first if "left behind" in line) == left
    assert second[1].endswith(f"DELETE /{','.join(left)}") and "leftover_indices" in codes(change)
