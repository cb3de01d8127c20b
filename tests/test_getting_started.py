"""The getting-started page and the README run as they are typed, and print what they show."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.pages import blocks

ROOT = Path(__file__).parents[1]


def follow(page, skipped=()):
    """Run each `sh` block. Every line of the `text` block after it must be in its output."""
    output, checked = "", 0
    for language, block in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL):
        if language == "sh" and not block.startswith(skipped):
            done = subprocess.run(["sh", "-ec", block], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            output = done.stdout
            assert done.returncode == output.count("REGRESSED") * ("|| echo" not in block), output
        elif language == "text":
            assert set(block.splitlines()) - {""} <= set(output.splitlines()), output
            checked += 1
    return checked


def test_both_pages_run_from_an_empty_folder(engine, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ELASTICSEARCH_URL", engine.url)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    request.addfinalizer(lambda: engine.call("DELETE", "shop?ignore_unavailable=true"))
    assert follow("docs/getting-started.md") == 5

    Path("judgments.csv").write_text(blocks("README.md", "csv")[0])
    Path("suite.yaml").write_text(blocks("README.md", "yaml")[0])
    assert follow("README.md", skipped="make") == 2
    exec(blocks("README.md", "python")[0], {})


@pytest.mark.needs("vectors")
def test_the_recall_of_a_vector_index(cli, engine, make_index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chance = random.Random(1)
    vectors = [[chance.gauss(0, 1) for _ in range(32)] for _ in range(1030)]
    field = {"type": "dense_vector", "dims": 32, "index_options": {"type": "hnsw", "m": 4, "ef_construction": 8}}
    documents = {n: {"embedding": vector} for n, vector in enumerate(vectors[30:])}
    index = make_index(documents, {"properties": {"embedding": field}}, name="passages")
    lines = (json.dumps({"query": f"query {n}", "vector": vector}) for n, vector in enumerate(vectors[:30]))
    Path("queries.jsonl").write_text("\n".join(lines))
    approximate, exact = map(yaml.safe_load, blocks("docs/recipes.md", "yaml"))
    exact["request"] = {"knn": approximate["request"]["knn"] | {"num_candidates": 1000}}
    Path("approximate.yaml").write_text(json.dumps(approximate))
    Path("exact.yaml").write_text(json.dumps(exact))

    def top(vector, suite):
        body = {"knn": suite["request"]["knn"] | {"query_vector": vector}}
        return {hit["_id"] for hit in engine.call("POST", f"{index}/_search", body)["hits"]["hits"]}

    recall = sum(len(top(vector, approximate) & top(vector, exact)) for vector in vectors[:30]) / 300
    done = cli("run", "approximate.yaml", "--baseline-suite", "exact.yaml", "--url", engine.url, "--format", "json")
    assert done.json()["overlap"]["mean"] == pytest.approx(recall) and recall < 0.95 and done.code == 1
