"""Markers and defaults for every test. The fixtures are in support/, and docs/development.md lists them."""

import os
import signal

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = [
    f"tests.support.{name}"
    for name in ("browser", "command", "engines", "needs", "proxy", "public", "secured", "two_nodes")
]

settings.register_profile(
    "quick", max_examples=50, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


def pytest_configure(config):
    # A job in the background inherits an ignored SIGINT, and the tests of Ctrl-C need it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    config.addinivalue_line("markers", "integration: uses a real engine (set for any test with an engine fixture)")
    config.addinivalue_line("markers", "needs(*features): skipped where one is lacking; see support/needs.py")
    config.addinivalue_line("markers", "slow: a long simulation that no engine changes; CI runs it on one")
    config.addinivalue_line("markers", "browser: drives Chromium; left out of `make test`")


@pytest.fixture(autouse=True)
def _no_developer_cluster(monkeypatch):
    """No test may pick up the address or credentials of a developer's own cluster."""
    for name in list(os.environ):
        if name.startswith("ELASTICSEARCH_") and name != "ELASTICSEARCH_IMAGE":
            monkeypatch.delenv(name)
