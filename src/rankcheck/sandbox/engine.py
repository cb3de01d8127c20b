"""Choose an engine, start it and stop it. The package root imports this, so all else is imported on use."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from rankcheck.errors import InputError, SandboxError

DEFAULT_IMAGE = "docker.elastic.co/elasticsearch/elasticsearch:8.19.21"
OPENSEARCH_VERSIONS = ("3.5", "2.19")
DEFAULT_SETTINGS = {
    "discovery.type": "single-node",
    # A nearly full disk would otherwise leave every new index unassigned.
    "cluster.routing.allocation.disk.threshold_enabled": False,
}


class Engine(NamedTuple):
    """A running engine. `stop()` kills it before the `with` block ends."""

    url: str
    product: str
    version: str
    description: str
    stop: Callable[[], None]


def _to_stderr(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def sandbox(
    image: str | None = None,
    *,
    opensearch: str | None = None,
    settings: Mapping[str, object] | None = None,
    heap: str = "512m",
    say: Callable[[str], object] = _to_stderr,
) -> Iterator[Engine]:
    """Start an empty engine on loopback, and remove it when the block ends.

    By default that is Elasticsearch in a container where Docker runs, and OpenSearch as a process elsewhere.
    A caller who names an `image` (or sets ELASTICSEARCH_IMAGE) or an `opensearch` version gets that, or an error.
    `settings` are node settings, as in elasticsearch.yml; None removes one of the defaults.
    """
    from importlib.util import find_spec

    if image and opensearch:
        raise InputError("sandbox: both an image and an OpenSearch version are named. Keep one.")
    if opensearch and opensearch not in OPENSEARCH_VERSIONS:
        raise InputError(f"sandbox: no OpenSearch {opensearch!r}. Choose one of {OPENSEARCH_VERSIONS}.")
    if not (find_spec("testcontainers") and find_spec("rattler")):
        raise SandboxError(
            "A throwaway engine needs the sandbox extra, which is not installed. "
            'In a clone of rankcheck, run: pip install ".[sandbox]"'
        )

    from rankcheck.sandbox.lifetime import cleanup_stack
    from rankcheck.sandbox.node import node_settings

    chosen = node_settings({**DEFAULT_SETTINGS, **(settings or {})})
    image = None if opensearch else _usable_image(image or os.environ.get("ELASTICSEARCH_IMAGE"), say)
    with cleanup_stack() as cleanup:
        if image:
            from rankcheck.sandbox.container import start_container

            url, version = start_container(image, chosen, heap, say, cleanup)
            product, place = "Elasticsearch", f"in a container ({image})"
        else:
            from rankcheck.sandbox.process import start_process

            url, version = start_process(opensearch or OPENSEARCH_VERSIONS[0], chosen, heap, say, cleanup)
            product, place = "OpenSearch", "as a local process"
        engine = Engine(url, product, version, f"{product} {version} {place}", cleanup.close)
        say(f"Started {engine.description} at {url}")
        yield engine


def _usable_image(named: str | None, say: Callable[[str], object]) -> str | None:
    from rankcheck.sandbox.container import docker_problem

    problem = docker_problem()
    if not problem:
        return named or DEFAULT_IMAGE
    if named:
        raise SandboxError(
            f"Cannot start the image {named}: {problem}. Start Docker on this machine, "
            "or name no image (unset ELASTICSEARCH_IMAGE) to get OpenSearch as a process."
        )
    say(f"Using OpenSearch in place of Elasticsearch: {problem}.")
    return None
