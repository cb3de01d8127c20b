import json

import pytest

from rankcheck import InputError, try_mapping
from rankcheck.workflows.trial import checks
from rankcheck.workflows.trial.definitions import Definition
from tests.trial.shop import ENGLISH, SHOP, STANDARD, proposing, scratch_indices, suite_on


def take_kept_copy(server, change):
    """Its definition. It is deleted by its own name, since another trial may be running on this engine."""
    name = change.candidate.target.name
    copy = scratch_indices(server)[name]
    server.call("DELETE", name)
    return copy


def test_a_harmful_mapping_is_caught_and_the_source_is_untouched(cluster, server, shop):
    def state():
        return server.call("GET", shop), server.call("GET", f"{shop}/_search?version=true")["hits"]

    before, said = state(), []
    change = try_mapping(cluster, suite_on(shop), STANDARD, say=said.append)
    assert change.verdict == "regressed" and '"kettles" no longer matches "Kettle"' in change.movers[0].evidence
    assert state() == before and said[0].startswith("Copying 3 documents (at most")


@pytest.mark.needs("reindex")
def test_the_copy_is_a_throttled_reindex(cluster, shop, monkeypatch):
    call, calls = cluster.call, []
    monkeypatch.setattr(cluster, "call", lambda *path, **keys: calls.append((path, keys)) or call(*path, **keys))
    assert try_mapping(cluster, suite_on(shop), proposing(), copy_rate=777).verdict == "unchanged"
    assert [keys["params"]["requests_per_second"] for path, keys in calls if "_reindex" in path] == [777, 777]
    assert not any("_bulk" in path for path, _ in calls)


def test_the_copy_inherits_settings_and_nothing_that_acts(cluster, server, make_index):
    analysis = {"analyzer": {"own": {"tokenizer": "standard", "filter": ["lowercase"]}}}
    source = make_index(SHOP, ENGLISH, {"number_of_shards": 2, "analysis": analysis}, aliases=["trial-alias"])
    file = server.call("GET", source)  # with its UUID and alias
    file[source]["settings"]["index"] |= {"number_of_replicas": "1", "blocks": {"write": True}}
    del file[source]["settings"]["index"]["number_of_shards"], file[source]["settings"]["index"]["analysis"]
    change = try_mapping(cluster, suite_on("trial-alias"), file, keep=True)
    copy = take_kept_copy(server, change)
    settings = copy["settings"]["index"]
    assert (change.verdict, copy["aliases"], settings["analysis"]) == ("unchanged", {}, analysis)
    wanted = {"hidden": "true", "number_of_shards": "2", "number_of_replicas": "0", "default_pipeline": "_none"}
    assert settings.items() >= wanted.items()


def test_an_index_template_cannot_put_the_copy_behind_an_alias(cluster, server, shop):
    server.call("PUT", "_index_template/trial", {"index_patterns": ["rank*"], "template": {"aliases": {"live": {}}}})
    try:
        change = try_mapping(cluster, suite_on(shop), STANDARD, keep=True)
    finally:
        server.call("DELETE", "_index_template/trial")
    copy = take_kept_copy(server, change)
    assert copy["aliases"] == {}


def test_the_same_mapping_changes_nothing_behind_a_filter_or_over_two_indices(cluster, make_index):
    hidden = {f"h{n}": {"title": "kettle", "size": "hidden"} for n in range(30)}
    shown = {"filter": {"bool": {"must_not": {"term": {"size": "hidden"}}}}}
    make_index(SHOP | hidden, ENGLISH, aliases={"trial-both": shown})
    make_index({"9": {"title": "a kettle lid"}, "8": {"title": "cup"}}, ENGLISH, aliases=["trial-both"])
    change = try_mapping(cluster, suite_on("trial-both"), proposing())
    assert (change.movers, change.differences, change.candidate.target.documents) == ([], [], 5)
    assert "baseline_copied" in [finding.code for finding in change.findings]


@pytest.mark.needs("data_streams")
def test_a_data_stream_is_copied(cluster, server):
    template = {"index_patterns": ["trial-stream"], "data_stream": {}, "template": {"mappings": ENGLISH}}
    server.call("PUT", "_index_template/trial-stream", template)
    try:
        for id_, source in SHOP.items():
            server.call("PUT", f"trial-stream/_create/{id_}?refresh=true", source | {"@timestamp": "2027-01-01"})
        verdicts = [try_mapping(cluster, suite_on("trial-stream"), one).verdict for one in (proposing(), STANDARD)]
    finally:
        server.call("DELETE", "_data_stream/trial-stream")
        server.call("DELETE", "_index_template/trial-stream")
    assert verdicts == ["unchanged", "regressed"]


def test_every_rejected_document_is_reported_and_the_rest_are_copied(cluster, make_index):
    many = {f"n{n}": {"title": "cup", "size": "large" if n % 400 == 0 else "1"} for n in range(1200)}
    change = try_mapping(cluster, suite_on(make_index(SHOP | many, ENGLISH)), proposing(size={"type": "integer"}))
    assert (change.passed, change.complete, change.candidate.target.documents) == (False, True, 1199)
    assert "rejects 4 documents (2, n0, n400, n800)" in change.summary and "[size]" in change.summary


def test_a_mapping_that_rejects_every_document_fails_the_gate(cluster, shop):
    change = try_mapping(cluster, suite_on(shop), proposing(title={"type": "integer"}))
    assert (change.verdict, change.complete, change.movers[0].cause) == ("regressed", True, "missing")


def test_a_mapping_that_the_server_refuses(cluster, shop):
    with pytest.raises(InputError, match=r"refuses it.*nonsense"):
        try_mapping(cluster, suite_on(shop), proposing(title={"type": "text", "analyzer": "nonsense"}))


@pytest.mark.parametrize("source", [{"enabled": False}, {"excludes": ["tit*"]}, {"includes": ["size"]}])
def test_a_source_that_omits_a_searched_field_is_refused(cluster, make_index, source):
    with pytest.raises(InputError, match="_source"):
        try_mapping(cluster, suite_on(make_index(SHOP, ENGLISH | {"_source": source})), STANDARD)


def test_a_large_copy_or_inference_needs_a_yes(cluster, shop, monkeypatch):
    with pytest.raises(InputError, match=r"inference.*`yes=True`"):
        try_mapping(cluster, suite_on(shop), proposing(about={"type": "semantic_text"}))
    monkeypatch.setattr(checks, "LARGE_DOCUMENTS", 2)
    with pytest.raises(InputError, match="`yes=True`"):
        try_mapping(cluster, suite_on(shop), STANDARD)
    assert try_mapping(cluster, suite_on(shop), STANDARD, yes=True).verdict == "regressed"


def test_ctrl_c_during_the_copy_stops_it_and_removes_it(cluster, server, make_index):
    def interrupt(step, done, total):
        raise KeyboardInterrupt

    source = make_index({n: {"title": "cup"} for n in range(1500)}, ENGLISH)
    with pytest.raises(KeyboardInterrupt):
        try_mapping(cluster, suite_on(source), STANDARD, copy_rate=10, progress=interrupt)
    assert not server.call("GET", "_tasks?actions=*reindex")["nodes"]


LINES = {
    "with _id": lambda: [{"_id": id_, **source} for id_, source in SHOP.items()],
    "with id": lambda: [{"id": int(id_), **source} for id_, source in SHOP.items()],
    "hits": lambda: [{"_index": "x", "_id": id_, "_source": source} for id_, source in SHOP.items()],
    "bulk": lambda: [line for id_, one in SHOP.items() for line in ({"index": {"_index": "x", "_id": id_}}, one)],
}


@pytest.fixture
def from_files(cli, engine, tmp_path):
    def run(lines, proposed):
        files = {"suite": suite_on("absent").model_dump(include={"index", "request", "cases"}, exclude_none=True)}
        for name, content in (files | {"old": ENGLISH, "new": proposed}).items():
            (tmp_path / f"{name}.json").write_text(json.dumps(content))
        (tmp_path / "documents.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return cli(
            *("try", tmp_path / "suite.json", "--url", engine.url, "--format", "json"),
            *("--mapping", tmp_path / "new.json", "--baseline-mapping", tmp_path / "old.json"),
            *("--documents", tmp_path / "documents.jsonl"),
        )

    return run


@pytest.mark.parametrize("form", LINES)
def test_both_sides_are_built_from_files(from_files, form):
    done = from_files(LINES[form](), STANDARD)
    assert (done.code, done.json()["metrics"]["mrr@10"]["baseline"]) == (1, 1)


@pytest.mark.parametrize(
    ("lines", "proposed", "message"),
    [
        ([{"_id": "1"}, {"title": "x"}], STANDARD, 'line 2: this document has no "_id"'),
        ([{"_id": "1"}, {"_id": 1}], STANDARD, 'line 2: the id "1" is also on line 1'),
        ([{"_id": "1"}], {"mapings": {}}, 'Did you mean "mappings"?'),
        ([{"_id": "1"}], {"properties": {"title": "text"}}, "each field must be an object"),
    ],
)
def test_bad_files_are_named(from_files, lines, proposed, message):
    done = from_files(lines, proposed)
    assert (done.code, message in done.stderr) == (2, True), done.stderr


def test_an_analyzer_in_the_file_replaces_the_sources_whole():
    def analyzers(**named):
        return Definition.read({"settings": {"analysis": {"analyzer": named}}})

    merged = analyzers(a={"tokenizer": "x"}).over(analyzers(a={"tokenizer": "y", "filter": ["z"]}, b={"type": "stop"}))
    assert merged.settings == {"analysis.analyzer.a.tokenizer": "x", "analysis.analyzer.b.type": "stop"}
