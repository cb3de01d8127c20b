import json

import pytest

from rankcheck import Suite
from tests.support.catalogue import FIXTURES


class Shop:
    """The catalogue in fixtures/, to be indexed with changes."""

    def __init__(self, cluster, make_index):
        rows = map(json.loads, (FIXTURES / "catalogue.jsonl").read_bytes().splitlines())
        self.documents = {row.pop("_id"): row for row in rows}
        self._cluster, self._make_index = cluster, make_index
        self.suite = Suite.load(FIXTURES / "suite.yaml", index=self.index()).changed(summary_fields=[])
        self.today = self.run()

    def index(self, documents=None, mapping="mapping.json", shards=1):
        definition = json.loads((FIXTURES / mapping).read_bytes())
        definition["settings"]["number_of_shards"] = shards
        return self._make_index(documents or self.documents, **definition)

    def run(self, documents=None, mapping=None, **changes):
        if documents or mapping:
            changes["index"] = self.index(documents, mapping or "mapping.json")
        return self._cluster.evaluate(self.suite.changed(**changes))

    def cases(self, change):
        """Each case, updated by what `change(case)` returns."""
        return [case.model_copy(update=change(case)) for case in self.suite.cases]


@pytest.fixture(scope="module")
def shop(engine, make_session_index):
    from rankcheck import Cluster

    with Cluster(engine.url) as cluster:
        yield Shop(cluster, make_session_index)
