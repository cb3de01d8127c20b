"""The examples in the README and the docs run as they are written, and their links lead somewhere."""

import re
import shlex
import shutil

import pytest

from rankcheck import Suite
from tests.support.catalogue import FIXTURES, load_catalogue

ROOT = FIXTURES.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(doc, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / doc).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def clone(engine, make_index, tmp_path, monkeypatch):
    load_catalogue(make_index, name="catalogue")
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ELASTICSEARCH_URL", engine.url)


def test_the_readmes_commands(cli, clone):
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines() if line.startswith("rankcheck")]
    codes = [cli(*shlex.split(line, comments=True)[1:]).code for line in lines]
    assert codes == [0, 0, 0, 1]


@pytest.mark.parametrize(
    "doc", ["README.md", "docs/library.md", "docs/offline.md", "docs/history.md", "docs/reports.md"]
)
def test_the_python_examples(clone, doc):
    for name in ("suite.yaml", "judgments.csv", "format-1/run.json"):
        shutil.copy(FIXTURES / name, ".")
    assert blocks(doc, "python")
    for block in blocks(doc, "python"):
        exec(block, {})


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
