"""The examples in the docs run as they are written, and all links lead somewhere."""

import re
import shutil

import pytest

from rankcheck import Suite
from tests.support.catalogue import FIXTURES, load_catalogue
from tests.support.clicks import POSITIONS, simulate
from tests.support.inner_pytest import run_pytest
from tests.support.pages import PAGES, blocks


@pytest.fixture
def clone(engine, make_index, tmp_path, monkeypatch):
    load_catalogue(make_index, name="catalogue")
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ELASTICSEARCH_URL", engine.url)


# The last would start another engine. The others have tests of their own, below or in test_getting_started.py.
NOT_RUN_HERE = ("README.md", "clicks.md", "pytest.md", "sandbox.md")


@pytest.mark.parametrize(
    "doc",
    [page for page in PAGES if blocks(page, "python") and page.name not in NOT_RUN_HERE],
    ids=lambda doc: doc.name,
)
def test_the_python_examples(clone, doc):
    for name in ("suite.yaml", "judgments.csv", "format-1/run.json"):
        shutil.copy(FIXTURES / name, ".")
    for block in blocks(doc, "python"):
        exec(block, {})


def test_the_clicks_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate(1 / POSITIONS, skill=1, shuffle=0.3, queries=5).save(tmp_path / "log.csv")
    names = {}
    exec(blocks("docs/clicks.md", "python")[0], names)
    assert len(names["suite"].cases) == 5


def test_the_pytest_examples(clone, tmp_path):
    (tmp_path / "test_search.py").write_text("\n".join(blocks("docs/pytest.md", "python")))
    assert run_pytest(tmp_path, "--rankcheck-update").returncode == 0
    assert (tmp_path / "baselines/test_search/test_search.json").is_file()


def test_the_example_suite_loads(tmp_path):
    shutil.copy(FIXTURES / "judgments.csv", tmp_path)
    (tmp_path / "suite.yaml").write_text(blocks("docs/suite.md", "yaml")[0])
    assert Suite.load(tmp_path / "suite.yaml").cases[-1].expect.within == {"sku-1": 3}


@pytest.mark.parametrize("doc", PAGES, ids=lambda doc: doc.name)
def test_links(doc):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", doc.read_text(encoding="utf-8")):
        target = doc.parent / file if file else doc
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
