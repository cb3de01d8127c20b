"""The pytest plugin. Every pytest session loads this module, so all else is imported on use."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from rankcheck.cluster.client import Cluster
    from rankcheck.pytest_plugin.baseline import Baseline
    from rankcheck.sandbox.engine import Engine

# Notes travel as properties of a test's report, which also reach the summary from a pytest-xdist worker.
_NOTE = "rankcheck"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("rankcheck").addoption(
        "--rankcheck-update", action="store_true", help="Write the baselines of rankcheck_baseline from these runs."
    )


@pytest.fixture
def rankcheck_baseline(request: pytest.FixtureRequest) -> "Baseline":
    """`check(run)` fails if the run is worse than this test's committed baseline."""
    from rankcheck.pytest_plugin.baseline import Baseline

    return Baseline(
        request.path,
        request.node.nodeid.partition("::")[2],
        update=request.config.getoption("--rankcheck-update"),
        note=lambda message: request.node.user_properties.append((_NOTE, message)),
    )


@pytest.fixture(scope="session")
def rankcheck_sandbox() -> "Iterator[Engine]":
    """An empty, real search engine for the whole session. It needs the sandbox extra."""
    from rankcheck.sandbox.engine import sandbox

    with sandbox() as engine:
        yield engine


@pytest.fixture(scope="session")
def rankcheck_cluster(rankcheck_sandbox: "Engine") -> "Iterator[Cluster]":
    """A `Cluster` that is connected to `rankcheck_sandbox`."""
    from rankcheck.cluster.client import Cluster

    with Cluster(rankcheck_sandbox.url) as cluster:
        yield cluster


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> None:
    # Until its module is imported, no run can exist.
    if call.excinfo and isinstance(call.excinfo.value, AssertionError) and "rankcheck.runs.run" in sys.modules:
        from rankcheck.pytest_plugin.assertions import add_accounts

        add_accounts(call.excinfo.value)


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    notes = [note for report in reports for name, note in getattr(report, "user_properties", ()) if name == _NOTE]
    if notes:
        terminalreporter.section("rankcheck")
        for note in notes:
            terminalreporter.line(note)
