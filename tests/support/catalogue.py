"""The shop in fixtures/."""

import json
from pathlib import Path

FIXTURES = Path(__file__).parents[2] / "fixtures"


def load_catalogue(make_index, mapping="mapping.json", **options):
    rows = map(json.loads, (FIXTURES / "catalogue.jsonl").read_bytes().splitlines())
    documents = {row.pop("_id"): row for row in rows}
    return make_index(documents, **json.loads((FIXTURES / mapping).read_bytes()), **options)
