"""An index's own mapping changes nothing; and where a copy could not show that, the trial is refused."""

import random

import pytest

from rankcheck import InputError, Suite, try_mapping
from tests.trial.platform import refusal, without_tasks
from tests.trial.shop import ENGLISH, SHOP, STANDARD, codes, copies_named, proposing, searching, suite_on


def assert_nothing_moved(change):
    assert change.verdict == "unchanged"
    old, new = ({id_: query.hits for id_, query in run.queries.items()} for run in (change.baseline, change.candidate))
    assert old == new and all(old.values())


def test_writes_during_the_copy_change_nothing(cluster, server, shop):
    def write(step, done, total):
        steps.append(step)
        server.call("PUT", f"{shop}/_doc/new{len(steps)}?refresh=true", {"title": "kettle kettle"})

    steps = []
    assert_nothing_moved(try_mapping(cluster, suite_on(shop), proposing(), progress=write))
    assert steps


def test_deleted_documents_change_nothing(cluster, server, make_index):
    gone = {f"gone{n}": {"title": "kettle"} for n in range(5)}
    rest = {f"cup{n}": {"title": "cup"} for n in range(60)}
    source = make_index(
        {"1": {"title": "pan"}, "2": {"title": "kettle"}, "3": {"title": "pan lid"}} | gone | rest, ENGLISH
    )
    server.call("POST", f"{source}/_bulk?refresh=true", [{"delete": {"_id": id_}} for id_ in gone])
    suite = suite_on(source, {"query": {"match": {"title": "{{query}} pan"}}})
    change = try_mapping(cluster, suite, proposing())
    assert_nothing_moved(change)
    assert cluster.evaluate(suite).scores["mrr@10"] == 1 > change.baseline.scores["mrr@10"]
    assert "deleted_documents" in codes(change)


def test_ties_change_nothing(cluster, make_index):
    source = make_index({str(n): {"title": "kettle"} for n in range(600)}, ENGLISH, {"number_of_shards": 2})
    assert_nothing_moved(try_mapping(cluster, suite_on(source), proposing()))


VECTOR = {"type": "dense_vector", "dims": 16, "index_options": {"type": "hnsw", "m": 4, "ef_construction": 8}}
KNN = {"knn": {"field": "vector", "query_vector": "{{vector}}", "k": 10, "num_candidates": 10}}


@pytest.fixture
def vectors(make_index):
    """`vectors(**mappings)` gives a suite whose every query looks for one of an index's random vectors."""

    def make(size=1500, **mappings):
        draw = random.Random(1)
        points = [[round(draw.gauss(0, 1), 3) for _ in range(16)] for _ in range(size)]
        documents = {str(n): {"title": "kettle", "vector": point} for n, point in enumerate(points)}
        index = make_index(documents, proposing(vector=VECTOR)["mappings"] | mappings)
        cases = [{"id": f"q{n}", "params": {"vector": points[n]}, "ratings": {str(n): 1}} for n in range(0, size, 10)]
        return Suite(index=index, request=KNN, cases=cases)

    return make


@pytest.mark.needs("vectors")
def test_approximate_search_changes_nothing_however_the_segments_fall(cluster, server, vectors):
    def flush_one_side(step, done, total):
        if "proposed" in step:
            server.call("POST", f"{copies_named(said)[1]}/_refresh")

    suite, said = vectors(), []
    change = try_mapping(cluster, suite, server.call("GET", suite.index), say=said.append, progress=flush_one_side)
    assert_nothing_moved(change)
    assert "exact_vectors" in codes(change)


@pytest.mark.needs("vectors")
def test_a_change_of_the_vector_index_is_measured_on_real_graphs(cluster, vectors):
    denser = VECTOR | {"index_options": {"type": "hnsw", "m": 32, "ef_construction": 100}}
    change = try_mapping(cluster, vectors(), proposing(vector=denser))
    assert (change.verdict, "rebuilt_vectors" in codes(change)) == ("improved", True)


@pytest.mark.needs("vectors")
def test_without_flat_vectors_both_graphs_are_built_alike(platform, vectors):
    def before_8_13(call):
        is_flat = call.creates_index and "'flat'" in str(call.body)
        return refusal(400, "Unknown vector index options type [flat]") if is_flat else None

    platform.before = before_8_13
    change = try_mapping(platform.cluster, vectors(), proposing(vector=VECTOR))
    assert_nothing_moved(change)
    assert "rebuilt_vectors" in codes(change)


def hide_vectors(unless_asked):
    def after(call, answer):
        nonlocal is_asked
        if "_search?scroll" in call.path:
            is_asked = call.body.get("_source") == {"exclude_vectors": False}
        if "scroll" in call.path and not (unless_asked and is_asked):
            for hit in answer.get("hits", {}).get("hits", []):
                hit["_source"].pop("vector", None)

    is_asked = False
    return after


@pytest.mark.needs("vectors")
def test_vectors_that_elasticsearch_9_2_leaves_out_are_asked_for(platform, vectors):
    platform.before, platform.after = without_tasks, hide_vectors(unless_asked=True)
    assert_nothing_moved(try_mapping(platform.cluster, vectors(60), proposing(vector=VECTOR)))


@pytest.mark.needs("vectors")
def test_an_engine_that_does_not_know_exclude_vectors_is_read_without(platform, vectors):
    platform.before = lambda call: refusal(400, "Unknown key") if "exclude_vectors" in str(call.body) else None
    assert_nothing_moved(try_mapping(platform.cluster, vectors(60), proposing(vector=VECTOR)))


@pytest.mark.needs("vectors")
def test_values_that_do_not_come_along_are_noticed(platform, vectors):
    platform.before, platform.after = without_tasks, hide_vectors(unless_asked=False)
    with pytest.raises(InputError, match=r"has values in vector.*the copy lacks them"):
        try_mapping(platform.cluster, vectors(60), proposing(vector=VECTOR))


@pytest.mark.needs("vectors")
def test_vectors_that_the_mapping_leaves_out_matter_only_if_they_are_searched(cluster, server, vectors):
    suite = vectors(60, _source={"excludes": ["vector"]})
    own = server.call("GET", suite.index)
    every_field = {"query": {"multi_match": {"query": "{{query}}", "lenient": True}}}
    assert_nothing_moved(try_mapping(cluster, suite_on(suite.index, every_field), own))
    with pytest.raises(InputError, match="omits vector"):
        try_mapping(cluster, suite, own)


def scored_by(script):
    return {"query": {"script_score": {"query": searching("title")["query"], "script": script}}}


READS_SIZE = "doc['size'].value.length()"


def test_a_script_that_reads_an_omitted_field_is_refused(cluster, make_index):
    source = make_index(SHOP, ENGLISH | {"_source": {"excludes": ["size"]}})
    with pytest.raises(InputError, match="omits size, which is searched"):
        try_mapping(cluster, suite_on(source, scored_by({"source": READS_SIZE})), STANDARD)
    with pytest.raises(InputError, match="omits size, which a stored script that you may not see"):
        try_mapping(cluster, suite_on(source, scored_by({"id": "unseen"})), STANDARD)


@pytest.mark.needs("painless")
def test_a_stored_script_is_read(cluster, server, make_index):
    suite = suite_on(make_index(SHOP, ENGLISH | {"_source": {"excludes": ["size"]}}), scored_by({"id": "trial"}))
    try:
        server.call("PUT", "_scripts/trial", {"script": {"lang": "painless", "source": "2 * _score"}})
        assert_nothing_moved(try_mapping(cluster, suite, proposing()))
        server.call("PUT", "_scripts/trial", {"script": {"lang": "painless", "source": READS_SIZE}})
        with pytest.raises(InputError, match="omits size, which is searched"):
            try_mapping(cluster, suite, proposing())
    finally:
        server.call("DELETE", "_scripts/trial")


def test_a_request_that_goes_by_the_name_of_the_index_is_refused(cluster, shop):
    with pytest.raises(InputError, match="a copy has another name"):
        try_mapping(cluster, suite_on(shop, searching("title") | {"indices_boost": [{shop: 2}]}), STANDARD)
