"""The engine that the tests share, and plain engines of a test's own."""

import os
from contextlib import contextmanager
from functools import cache

import pytest

from rankcheck.sandbox import sandbox
from rankcheck.sandbox.container import configure, docker_problem, download
from rankcheck.sandbox.engine import DEFAULT_IMAGE, DEFAULT_SETTINGS
from rankcheck.sandbox.node import node_settings

from .server import Server

IMAGE = os.environ.get("ELASTICSEARCH_IMAGE")
OPENSEARCH = os.environ.get("RANKCHECK_TEST_OPENSEARCH")
URL = os.environ.get("RANKCHECK_TEST_URL")
CHOICE = {"opensearch": OPENSEARCH} if OPENSEARCH else {"image": IMAGE}


@cache
def has_docker():
    return docker_problem() is None


def uses_containers():
    return not OPENSEARCH and bool(IMAGE or has_docker())


def new_container(settings):
    """An Elasticsearch container, not yet started, for a set-up that `sandbox` does not offer."""
    container = configure(IMAGE or DEFAULT_IMAGE, node_settings({**DEFAULT_SETTINGS, **settings}), "512m")
    download(container, print)
    return container


@contextmanager
def started(settings=None):
    """A new engine of the kind that this test run is about."""
    with (
        sandbox(**CHOICE, settings=settings, say=lambda _: None) as engine,
        Server(engine.url, kill=engine.stop) as server,
    ):
        yield server


@pytest.fixture(scope="session")
def engine():
    """The shared engine: `.url`, `.product` ("Elasticsearch" or "OpenSearch"), `.version` and `.major`."""
    with Server(URL) if URL else started() as server:
        yield server


@pytest.fixture(scope="session")
def server(engine):
    """Raw calls to the shared engine: `.call(method, path, body)`, or `.request(...)` for status and body."""
    return engine


@pytest.fixture
def make_index(engine):
    """`make_index({id: source}, mappings, settings, aliases, name)` returns the name; deleted after the test."""
    with Server(engine.url) as server:
        yield server.make_index
        server.delete_indices()


@pytest.fixture(scope="session")
def make_session_index(engine):
    """As `make_index`, for an index that several tests share."""
    with Server(engine.url) as server:
        yield server.make_index
        server.delete_indices()


@pytest.fixture
def cluster(engine):
    from rankcheck import Cluster

    with Cluster(engine.url) as cluster:
        yield cluster


@pytest.fixture
def own_server():
    """An engine for this test alone, which it may `.kill()`."""
    with started() as server:
        yield server


@pytest.fixture(scope="module")
def busy_server():
    """An engine that runs one shard search at a time, lets two wait, and rejects the rest."""
    with started({"thread_pool.search.size": 1, "thread_pool.search.queue_size": 2}) as server:
        yield server
