"""A cluster of two nodes: the master "first", which answers at `.url`, and the data node "second"."""

import socket

import pytest

from rankcheck.sandbox.container import address, launch, wait_for_container
from rankcheck.sandbox.lifetime import cleanup_stack
from rankcheck.sandbox.node import LOOPBACK

from .engines import new_container, started, uses_containers
from .server import Server


class TwoNodes(Server):
    def __init__(self, url, stop_second):
        super().__init__(url)
        self._stop_second = stop_second

    def kill_second(self):
        """Kill the data node, and wait until the master has noticed."""
        self._stop_second()
        self.call("GET", "_cluster/health?wait_for_nodes=1&timeout=60s")


def _settings(port):
    both = {"discovery.type": None, "discovery.seed_hosts": f"{LOOPBACK}:{port}"}
    first = {"node.name": "first", "transport.port": port, "cluster.initial_master_nodes": "first"}
    return both | first, both | {"node.name": "second", "node.roles": "data"}


def _processes(cleanup):
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    first, second = (cleanup.enter_context(started(settings)) for settings in _settings(port))
    return TwoNodes(first.url, second.kill)


def _containers(cleanup):
    first, second = _settings(9300)
    first, second = new_container(first), new_container(second | {"http.port": 9201, "transport.port": 9301})
    launch(first, cleanup)
    # On one loopback, the nodes skip the production checks that a development machine fails.
    second.ports.clear()
    launch(second.with_kwargs(network_mode=f"container:{first.get_container_id()}"), cleanup)
    server = TwoNodes(f"http://{address(first)}", second.get_wrapped_container().kill)
    wait_for_container(first, server.check_health)
    wait_for_container(second, lambda: server.check_health(nodes=2))
    return server


@pytest.fixture
def two_nodes():
    """For this test alone. An index of two shards gets one on each node; `.kill_second()` loses one."""
    with cleanup_stack() as cleanup, (_containers if uses_containers() else _processes)(cleanup) as server:
        yield server
