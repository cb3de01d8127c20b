"""A real engine starts on loopback, and is gone afterwards however the program ends."""

import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from testcontainers.core.docker_client import DockerClient
from testcontainers.core.labels import LABEL_SESSION_ID, SESSION_ID

from rankcheck.errors import SandboxError
from rankcheck.sandbox import sandbox
from tests.support.engines import CHOICE, uses_containers
from tests.support.server import Server

pytestmark = pytest.mark.integration

PROGRAM = f"""
import signal, time
from testcontainers.core.labels import SESSION_ID
from rankcheck.sandbox import sandbox

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
print(SESSION_ID, flush=True)
with sandbox(**{CHOICE!r}, say=lambda message: print(message, flush=True)):
    time.sleep(600)
"""


def containers(session):
    with closing(DockerClient().client) as docker:
        return docker.api.containers(all=True, filters={"label": f"{LABEL_SESSION_ID}={session}"})


def processes():
    """The parent and group of each living process."""
    table = subprocess.check_output(["ps", "-A", "-o", "ppid=,pgid=,stat="], text=True)
    return [(int(parent), int(group)) for parent, group, state in map(str.split, table.splitlines()) if state[0] != "Z"]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


@contextmanager
def program(until):
    """A program that has an engine and has said `until`, and a function that tells whether the engine is gone."""
    with subprocess.Popen([sys.executable, "-c", PROGRAM], stdout=subprocess.PIPE, text=True) as child:
        try:
            session = child.stdout.readline().strip()
            assert any(line.startswith(until) for line in child.stdout)
            if uses_containers():
                eventually(lambda: containers(session))
                yield child, lambda: not containers(session)
            else:
                groups = eventually(
                    lambda: {group for parent, group in processes() if parent == child.pid} - {child.pid}
                )
                yield child, lambda: not groups & {group for _, group in processes()}
        finally:
            child.terminate()


def test_it_says_what_it_starts_on_loopback_and_an_exception_removes_it():
    said = []
    with (
        pytest.raises(KeyError),
        sandbox(**CHOICE, settings={"cluster.name": "tea"}, say=said.append) as engine,
        Server(engine.url) as server,
    ):
        assert said[-2].startswith("Starting ")
        assert said[-1].startswith(f"Started {server.product} {server.version} ")
        assert said[-1].endswith(engine.url)
        assert server.call("GET", "/")["cluster_name"] == "tea"
        (node,) = server.call("GET", "_nodes")["nodes"].values()
        if uses_containers():
            port = urlsplit(engine.url).port
            (own,) = (c for c in containers(SESSION_ID) if any(p.get("PublicPort") == port for p in c["Ports"]))
            assert {p["IP"] for p in own["Ports"] if "PublicPort" in p} == {"127.0.0.1"}
        else:
            bound = node["http"]["bound_address"] + node["transport"]["bound_address"]
            assert {address.rpartition(":")[0] for address in bound} == {"127.0.0.1"}
        raise KeyError

    if uses_containers():
        assert own["Id"] not in [container["Id"] for container in containers(SESSION_ID)]
    else:
        eventually(lambda: node["process"]["id"] not in {group for _, group in processes()})
        assert not Path(node["settings"]["path"]["logs"]).parent.exists()


@pytest.mark.parametrize("until", ["Starting", "Started"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_stops_the_engine_and_the_program(number, until):
    with program(until) as (child, gone):
        assert not gone()
        child.send_signal(number)
        assert child.wait(60) == -number
        eventually(gone)


@pytest.mark.needs("opensearch")
def test_a_process_cannot_outlive_a_killed_program():
    with program("Starting") as (child, gone):
        assert not gone()
        child.kill()
        eventually(gone)


def test_an_engine_that_dies_is_explained_by_its_log():
    with pytest.raises(SandboxError, match=r"(?s)stopped while starting.*no\.such_setting"):
        sandbox(**CHOICE, settings={"no.such_setting": 1}).__enter__()
