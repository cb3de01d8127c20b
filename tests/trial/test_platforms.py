"""Managed clusters and strict proxies, replayed before a real engine."""

import pytest

from rankcheck import ClusterError, InputError, try_mapping
from tests.trial.platform import refusal, without_tasks
from tests.trial.shop import ENGLISH, SHOP, STANDARD, codes, proposing, suite_on


def serverless(call):
    if call.creates_index and (keys := [key for key in call.body["settings"] if key.startswith("index.number_of_")]):
        return refusal(400, f"Settings [{','.join(keys)}] are not available when running in serverless mode")
    return without_tasks(call)


def empty_settings(call, answer):
    for index in answer.values():
        if isinstance(index, dict) and "settings" in index:
            index["settings"] = {}


def test_serverless(platform, shop):
    platform.before, platform.after = serverless, empty_settings
    same = try_mapping(platform.cluster, suite_on(shop), proposing())
    assert (same.verdict, "settings_refused" in codes(same)) == ("unchanged", False)
    worse = try_mapping(platform.cluster, suite_on(shop), STANDARD | {"settings": {"number_of_shards": 2}})
    assert (worse.verdict, "settings_refused" in codes(worse)) == ("regressed", True)
    assert worse.differences == ["title: analyzer english → standard"]
    assert not platform.to("_reindex")


def test_a_wrong_shard_count_is_refused_and_not_dropped(cluster, shop):
    with pytest.raises(InputError, match=r"refuses it.*number_of_shards"):
        try_mapping(cluster, suite_on(shop), {"settings": {"number_of_shards": 0}})


def test_replicas_are_given_where_they_are_demanded(platform, shop):
    def three_zones(call):
        if call.creates_index and (call.body["settings"].get("index.number_of_replicas", 1) + 1) % 3:
            reason = "expected total copies needs to be a multiple of total awareness attributes [3];"
            return refusal(400, f"Validation Failed: 1: {reason}")
        return None

    platform.before = three_zones
    assert try_mapping(platform.cluster, suite_on(shop), proposing()).verdict == "unchanged"


def test_a_bulk_that_is_too_large_is_split(platform, make_index):
    source = make_index(SHOP | {f"n{n}": {"title": "cup " * 50} for n in range(40)}, ENGLISH)
    limit = 3000
    platform.before = lambda call: (413, {}) if "_bulk" in call.path and call.size > limit else without_tasks(call)
    change = try_mapping(platform.cluster, suite_on(source), proposing())
    assert (change.verdict, change.candidate.target.documents) == ("unchanged", 43)
    limit = 200
    with pytest.raises(ClusterError, match=r'The document "n0" cannot be copied.*413'):
        try_mapping(platform.cluster, suite_on(source), proposing())


def test_documents_that_the_cluster_is_too_busy_for_are_sent_again(platform, shop):
    def lose_the_first(call):
        if "_bulk" in call.path and len(call.body) == 2 * len(SHOP):
            del call.body[:2]
            call.is_cut = True
        return without_tasks(call)

    def say_so(call, answer):
        if hasattr(call, "is_cut"):
            answer["items"].insert(0, {"create": {"_id": "1", "status": 429, "error": {}}})

    platform.before, platform.after = lose_the_first, say_so
    change = try_mapping(platform.cluster, suite_on(shop), proposing())
    assert (change.verdict, change.candidate.target.documents, len(platform.to("_bulk"))) == ("unchanged", 3, 4)


def test_pages_of_large_documents_are_short(platform, make_index, monkeypatch):
    monkeypatch.setattr("rankcheck.workflows.trial.reading.MAX_BATCH_BYTES", 100_000)
    large = {f"n{n}": {"title": "cup " * 5000} for n in range(30)}
    platform.before = without_tasks
    change = try_mapping(platform.cluster, suite_on(make_index(SHOP | large, ENGLISH)), proposing())
    assert change.candidate.target.documents == 33
    assert 50_000 < max(call.answer_size for call in platform.to("scroll")) < 110_000
