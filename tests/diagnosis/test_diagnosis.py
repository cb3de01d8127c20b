"""Each cause comes from a change made to produce it. Every test names all the causes that may be claimed."""

import pytest

from rankcheck import Cluster, Suite, compare, compare_live

TITLES = {"good": "Buckle of steel", "steel": "steel steel bar", "belt": "steel belt for a long long coat", "x": "tea"}
MATCH = {"query": {"match": {"title": "{{query}}"}}}


def text(analyzer="english", **options):
    return {"properties": {"title": {"type": "text", "analyzer": analyzer, **options}}}


def documents(titles=TITLES):
    return {id_: {"title": title} for id_, title in titles.items()}


def suite_on(index, query="buckling steel", request=MATCH, **keys):
    return Suite(index=index, request=request, cases=[{"id": "q", "query": query, "ratings": {"good": 1}}], **keys)


def codes(change):
    return {finding.code for finding in change.findings}


@pytest.fixture
def diagnosed(cluster):
    def run(old, new, **keys):
        change = compare_live(cluster, suite_on(new, **keys), suite_on(old, **keys))
        assert not codes(change) & {"not_diagnosed", "check_not_made", "baseline_not_live"}, change
        [mover] = change.movers
        return change, mover

    return run


def test_a_lost_term_with_its_words_and_true_rank(make_index, diagnosed):
    crowd = documents({f"n{n}": "steel" for n in range(120)} | TITLES)
    change, mover = diagnosed(make_index(crowd, text()), make_index(crowd, text("standard")))
    assert (mover.cause, mover.ranks, mover.candidate_rank) == ("lost_term", "1 → 122", 122)
    assert mover.evidence == 'title: "buckling" no longer matches "Buckle" (english → standard)'
    assert change.causes == ["1 of 1 drop in mrr@10: the analyzer of title (english → standard)."]
    assert change.differences == ["title: analyzer english → standard"]


def test_words_are_found_after_characters_of_two_utf16_units(make_index, diagnosed):
    shop = documents(TITLES | {"good": ["😀😀 new", "😀 Buckle"]})
    _, mover = diagnosed(make_index(shop, text()), make_index(shop, text("standard")), query="a buckling")
    assert (mover.cause, mover.ranks) == ("no_longer_matches", "1 → no match")
    assert '"buckling" no longer matches "Buckle"' in mover.evidence


def test_the_one_word_that_breaks_an_and_is_named(make_index, diagnosed):
    request = {"query": {"match": {"title": {"query": "{{query}}", "operator": "and"}}}}
    _, mover = diagnosed(make_index(documents(), text()), make_index(documents(), text("standard")), request=request)
    assert (mover.cause, "buckling" in mover.evidence, "steel" in mover.evidence) == ("no_longer_matches", True, False)


def test_a_missing_document(make_index, diagnosed):
    rest = {id_: source for id_, source in documents().items() if id_ != "good"}
    change, mover = diagnosed(make_index(documents(), text()), make_index(rest, text("standard")))
    assert (mover.cause, mover.ranks) == ("missing", "1 → missing")
    assert "max_missing" in [broken.rule for broken in change.broken_rules]


def test_outranked_by_a_new_unjudged_document(make_index, diagnosed):
    more = documents(TITLES | {"spam": "buckle buckle steel steel"})
    _, mover = diagnosed(make_index(documents(), text()), make_index(more, text()), summary_fields=["title"])
    assert (mover.cause, mover.outranked_by) == ("outranked", "spam")
    assert mover.evidence == '"Buckle of steel" is outranked by "buckle buckle steel steel" (unjudged, new)'


def test_a_new_analyzer_that_loses_no_term_is_not_blamed_for_one(make_index, diagnosed):
    shop = documents({"long": "steel steel and six more words here", "good": "steel", "x": "tea"})
    _, mover = diagnosed(make_index(shop, text()), make_index(shop, text("standard", norms=False)), query="steel")
    assert (mover.cause, mover.factor, mover.reason) == ("outranked", "field_length", "norms true → false in title")
    assert mover.evidence.startswith("good is outranked by long (unjudged, was at 2): long has a field length of 6 → 1")


def test_a_term_lost_in_a_field_that_did_not_count_is_not_blamed(make_index, diagnosed):
    request = {"query": {"multi_match": {"query": "{{query}}", "fields": ["title", "name^9"]}}}
    shop = {"good": {"title": "buckle", "name": "buckling"}, "x": {"name": "buckling of bars"}}
    moved = shop | {"good": {"title": "buckle", "name": "buckling of many long steel bars"}}
    _, mover = diagnosed(
        make_index(shop, text()), make_index(moved, text("standard")), request=request, query="buckling"
    )
    assert mover.cause == "outranked"


def test_only_a_tie(cluster, make_index, diagnosed):
    shop = documents({"good": "steel", "twin": "steel", "x": "tea"})
    old, new = make_index(shop, text()), make_index(dict(reversed(shop.items())), text())
    change, mover = diagnosed(old, new)
    assert (mover.cause, change.differences) == ("tie", [])
    assert compare(change.baseline, change.candidate).movers[0].cause == "tie"


def test_a_tie_that_the_change_made_is_not_only_a_tie(make_index, diagnosed):
    shop = documents({"twin": "steel bar", "good": "steel", "x": "tea"})
    _, mover = diagnosed(make_index(shop, text()), make_index(shop, text(norms=False)))
    assert mover.cause == "outranked"


def test_new_matches_at_the_same_score_are_not_only_a_tie(make_index, diagnosed):
    shop, request = (
        documents({"plural": "steels", "good": "steel"}),
        {"query": {"constant_score": {"filter": MATCH["query"]}}},
    )
    _, mover = diagnosed(make_index(shop, text("standard")), make_index(shop, text()), request=request)
    assert (mover.cause, mover.outranked_by) == ("outranked", "plural")


def test_a_term_is_traced_through_copy_to_where_the_explanation_names_none(make_index, diagnosed):
    request = {"query": {"constant_score": {"filter": {"match": {"all": "{{query}}"}}}}}
    indices = []
    for analyzer in ("english", "standard"):
        fields = text(copy_to="all")["properties"] | {"all": {"type": "text", "analyzer": analyzer}}
        indices.append(make_index(documents(), {"properties": fields}))
    _, mover = diagnosed(*indices, request=request, query="buckling")
    assert mover.evidence == 'all: "buckling" no longer matches "Buckle" (english → standard)'


@pytest.mark.needs("analysis")
def test_a_lost_synonym(make_index, diagnosed):
    filters = {"same": {"type": "synonym", "synonyms": ["clasp, buckle"]}}
    settings = {
        "analysis": {"filter": filters, "analyzer": {"own": {"tokenizer": "standard", "filter": ["lowercase", "same"]}}}
    }
    old = make_index(documents(), text("standard", search_analyzer="own"), settings)
    _, mover = diagnosed(old, make_index(documents(), text("standard")), query="clasp")
    assert mover.evidence == 'title: "clasp" no longer matches "Buckle" (search analyzer own → standard)'


def test_a_key_with_only_read_gets_ranks_and_is_told_what_was_not_checked(secured_server):
    for analyzer in ("english", "standard"):
        secured_server.make_index(documents(), text(analyzer), aliases=[f"read-{analyzer}"])
    key = secured_server.api_key({"reader": {"indices": [{"names": ["read-*"], "privileges": ["read"]}]}})
    with Cluster(secured_server.url, api_key=key, ca_file=secured_server.ca_file) as cluster:
        change = compare_live(cluster, suite_on("read-standard"), suite_on("read-english"))
    assert (change.movers[0].ranks, change.movers[0].cause, codes(change)) == ("1 → 2", "lost_term", {"check_not_made"})
    assert change.movers[0].evidence == 'title: "buckling" no longer matches "buckl"'


def test_a_field_that_the_request_dropped(cluster, make_index):
    index = make_index({"good": {"title": "belt", "name": "steel"}, "x": {"title": "steel bar"}}, text())
    old, new = (
        {"query": {"multi_match": {"query": "{{query}}", "fields": f}}} for f in (["title", "name^9"], ["title"])
    )
    change = compare_live(cluster, suite_on(index, request=new), suite_on(index, request=old))
    assert change.movers[0].evidence == 'name: "steel" no longer matches "steel" (the request no longer searches it)'
    assert change.differences == ["request: query.multi_match.fields - name^9"]


def test_differences_are_limited_to_what_the_request_touches(make_index, diagnosed):
    mappings = text("standard", norms=True)
    mappings["properties"]["colour"] = {"type": "keyword"}
    change, _ = diagnosed(make_index(documents(), text()), make_index(documents(), mappings))
    assert change.differences == ["title: analyzer english → standard"]


@pytest.mark.parametrize("rebuilt_under_its_name", [False, True])
def test_a_baseline_that_is_gone_is_read_from_its_run(cluster, server, make_index, rebuilt_under_its_name):
    settings = {"analysis": {"analyzer": {"own": {"tokenizer": "standard", "filter": ["lowercase"]}}}}
    old = make_index(documents(), text("own"), settings)
    baseline = cluster.evaluate(suite_on(old, "BUCKLE steel"))
    server.call("DELETE", old)
    settings["analysis"]["analyzer"]["own"]["filter"] = []
    new = make_index(documents(), text("own"), settings, name=old if rebuilt_under_its_name else None)
    change = compare_live(cluster, suite_on(new, "BUCKLE steel"), baseline)
    assert change.movers[0].evidence == 'title: "BUCKLE" no longer matches "Buckle" (analyzer own changed)'
    assert "baseline_not_live" in codes(change)
    assert change.differences[0] == 'title: in analyzer own, filter - "lowercase"'


def test_an_index_that_changed_in_place_does_not_speak_for_its_past(cluster, server, make_index):
    index = make_index(documents(), text())
    baseline = cluster.evaluate(suite_on(index))
    server.call("PUT", f"{index}/_doc/spam?refresh=true", {"title": "buckle buckle steel steel"})
    change = compare_live(cluster, suite_on(index), baseline)
    assert change.movers[0].evidence == (
        "good is outranked by spam (unjudged, was not among the baseline's hits): "
        "the baseline's request now puts them in this order too (4 → 5 documents)"
    )
    assert "baseline_not_live" in codes(change)


def test_two_stored_runs_say_unknown_where_they_cannot_tell(cluster, make_index):
    crowd = documents({f"n{n}": "steel" for n in range(20)} | TITLES)
    runs = [cluster.evaluate(suite_on(make_index(crowd, text(name)))) for name in ("english", "standard")]
    [mover] = compare(*runs).movers
    assert (mover.cause, mover.ranks) == ("unknown", "1 → below 10")


def test_it_works_through_an_alias_over_two_indices_and_an_id_field(make_index, diagnosed):
    aliases = []
    for analyzer in ("english", "standard"):
        aliases.append(f"diagnosis-{analyzer}")
        shop = {n: {"title": title, "sku": id_} for n, (id_, title) in enumerate(TITLES.items())}
        make_index(shop, text(analyzer), aliases=aliases[-1:])
        make_index({0: {"title": "tea", "sku": "other"}}, text(analyzer), aliases=aliases[-1:])
    _, mover = diagnosed(*aliases, id_field="sku")
    assert (mover.cause, mover.ranks) == ("lost_term", "1 → 2")
