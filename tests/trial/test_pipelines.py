"""An ingest pipeline is applied or refused, and never ignored."""

import json
import uuid

import pytest

from rankcheck import InputError, try_mapping
from tests.trial.shop import ENGLISH, SHOP, codes, suite_on

BLANK_THE_KETTLE = {"gsub": {"field": "title", "pattern": "Kettle", "replacement": "thing"}}


@pytest.fixture
def pipeline(server):
    """Makes one, and gives the settings that name it."""
    names = []

    def make(*processors, setting="default_pipeline"):
        names.append(f"trial-{uuid.uuid4().hex[:8]}")
        server.call("PUT", f"_ingest/pipeline/{names[-1]}", {"processors": processors})
        return {setting: names[-1]}

    yield make
    for name in names:
        server.call("DELETE", f"_ingest/pipeline/{name}")


def test_a_pipeline_that_the_cluster_lacks_is_refused(cluster, shop):
    with pytest.raises(InputError, match='"absent", which this cluster lacks'):
        try_mapping(cluster, suite_on(shop), {"settings": {"final_pipeline": "absent"}})


@pytest.mark.needs("opensearch")
class TestWithProcessors:
    @pytest.mark.parametrize("setting", ["default_pipeline", "final_pipeline"])
    def test_a_new_pipeline_is_applied(self, cluster, shop, pipeline, setting):
        change = try_mapping(cluster, suite_on(shop), {"settings": pipeline(BLANK_THE_KETTLE, setting=setting)})
        assert (change.verdict, "pipeline_applied" in codes(change)) == ("regressed", True)

    def test_a_filled_copy_names_it(self, cluster, server, shop, pipeline):
        settings = pipeline(BLANK_THE_KETTLE)
        name = try_mapping(cluster, suite_on(shop), {"settings": settings}, keep=True).candidate.target.name
        kept = server.call("GET", name)[name]["settings"]["index"]
        server.call("DELETE", name)
        assert kept.items() >= settings.items()

    def test_the_indexs_own_is_not_run_again_and_cannot_be_undone(self, pipeline, cluster, server, make_index):
        once = {"rename": {"field": "name", "target_field": "title"}}
        source = make_index({"1": {"name": "kettle"}}, ENGLISH, pipeline(once))
        assert try_mapping(cluster, suite_on(source), server.call("GET", source)).verdict == "unchanged"
        for settings in ({"default_pipeline": "_none"}, pipeline(BLANK_THE_KETTLE)):
            with pytest.raises(InputError, match="cannot undo"):
                try_mapping(cluster, suite_on(source), {"settings": settings})

    def test_files_go_through_each_sides_own(self, cluster, pipeline, tmp_path):
        documents = tmp_path / "documents.json"
        documents.write_text(json.dumps([{"_id": id_, **source} for id_, source in SHOP.items()]))
        old = {"mappings": ENGLISH, "settings": pipeline(BLANK_THE_KETTLE)}
        new = {"settings": {"default_pipeline": "_none"}}
        change = try_mapping(cluster, suite_on("absent"), new, documents=documents, baseline_mapping=old)
        assert (change.baseline.scores["mrr@10"], change.candidate.scores["mrr@10"]) == (0, 1)

    def test_a_failure_is_a_rejection_and_a_drop_is_not(self, cluster, shop, pipeline):
        settings = pipeline({"drop": {"if": "ctx.title == 'pan'"}}, {"convert": {"field": "size", "type": "integer"}})
        change = try_mapping(cluster, suite_on(shop), {"settings": settings})
        assert (change.passed, change.candidate.target.documents) == (False, 1)
        assert "rejects 1 document (2)" in change.summary

    def test_one_that_writes_elsewhere_is_refused_unrun(self, cluster, server, shop, pipeline):
        settings = pipeline({"set": {"field": "_index", "value": f"{shop}-elsewhere"}})
        with pytest.raises(InputError, match="sends documents to another index"):
            try_mapping(cluster, suite_on(shop), {"settings": settings})
        assert not server.call("GET", f"{shop}-else*")

    def test_one_that_may_run_inference_needs_a_yes(self, cluster, shop, pipeline):
        inner = pipeline(BLANK_THE_KETTLE)["default_pipeline"]
        with pytest.raises(InputError, match=r"may run inference.*`yes=True`"):
            try_mapping(cluster, suite_on(shop), {"settings": pipeline({"pipeline": {"name": inner}})})
