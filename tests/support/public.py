"""Public collections, read in place from ../shared/data beside the checkout."""

import gzip
import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data"
ENGLISH = {"properties": {name: {"type": "text", "analyzer": "english"} for name in ("title", "text")}}


@pytest.fixture(scope="session")
def public_data():
    if not FOLDER.is_dir():
        pytest.skip("the public collections are not in ../shared/data")
    return FOLDER


@pytest.fixture(scope="session")
def scifact_documents(public_data):
    with gzip.open(public_data / "scifact" / "corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
        return {row["_id"]: {"title": row["title"], "text": row["text"]} for row in map(json.loads, lines)}


@pytest.fixture(scope="session")
def scifact_index(scifact_documents, make_session_index):
    """`scifact_index(mappings=english, settings=None, documents=all)` returns a name. Equal calls share one index."""
    names = {}

    def load(mappings=ENGLISH, settings=None, documents=None):
        if documents is not None:
            return make_session_index(documents, mappings, settings)
        key = json.dumps([mappings, settings], sort_keys=True)
        if key not in names:
            names[key] = make_session_index(scifact_documents, mappings, settings)
        return names[key]

    return load
