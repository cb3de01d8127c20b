"""What `@pytest.mark.needs(...)` can ask for."""

import os
import shutil
from pathlib import Path

import pytest

from .engines import has_docker

ENGINE_FIXTURES = {"engine", "own_server", "busy_server", "two_nodes"}
SECURED_FIXTURES = {"secured_server", "mutual_tls_server"}
LINTERS = ("actionlint", "promtool")
LEDGER = os.environ.get("RANKCHECK_TEST_LEDGER")

# Asked of the engine itself: builds of one version differ in their modules.
OF_ENGINE = {
    "analysis": lambda engine: "analysis-common" in engine.modules,
    "data_streams": lambda engine: (
        engine.product == "OpenSearch" or bool({"data-streams", "x-pack-data-streams"} & engine.modules)
    ),
    "elasticsearch": lambda engine: engine.product == "Elasticsearch",
    "opensearch": lambda engine: engine.product == "OpenSearch",
    "painless": lambda engine: "lang-painless" in engine.modules,
    "reindex": lambda engine: "reindex" in engine.modules,
    "render_template": lambda engine: "lang-mustache" in engine.modules,
    "search_pipelines": lambda engine: "search-pipeline-common" in engine.modules,
    "vectors": lambda engine: engine.product == "Elasticsearch" and engine.major >= 8,
}
OF_MACHINE = {
    "docker": has_docker,
    "linters": lambda: all(map(shutil.which, LINTERS)),
    "security": has_docker,
}


def wanted(item):
    names = [name for marker in item.iter_markers("needs") for name in marker.args]
    if unknown := set(names) - {*OF_ENGINE, *OF_MACHINE}:
        raise pytest.UsageError(f"{item.nodeid} needs {unknown}: choose from {sorted([*OF_ENGINE, *OF_MACHINE])}")
    return names


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if SECURED_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.needs("security"))
        if "page" in item.fixturenames:
            item.add_marker("browser")
        names = set(wanted(item))
        if names & set(OF_ENGINE) and "engine_needs" not in item.fixturenames:
            item.fixturenames.insert(0, "engine_needs")
        if names - {"linters"} or ENGINE_FIXTURES & set(item.fixturenames):
            item.add_marker("integration")


def pytest_runtest_setup(item):
    for name in wanted(item):
        if name in OF_MACHINE and not OF_MACHINE[name]():
            pytest.skip(f"needs {name}, which this machine lacks")


def pytest_runtest_logreport(report):
    """Note what ran and what was skipped, so that CI can find a test that ran on no engine."""
    if LEDGER and "needs" in report.keywords and (report.skipped or report.when == "call"):
        with Path(LEDGER).open("a", encoding="utf-8") as ledger:
            print("skipped" if report.skipped else "ran", report.nodeid, file=ledger)


@pytest.fixture
def engine_needs(request, engine):
    for name in wanted(request.node):
        if name in OF_ENGINE and not OF_ENGINE[name](engine):
            pytest.skip(f"needs {name}, which this build of {engine.product} {engine.version} lacks")
