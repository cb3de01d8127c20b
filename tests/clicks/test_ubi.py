"""User Behavior Insights events give what the same searches give as a table."""

import gzip
import json
import random

import pytest

from rankcheck import InputError, judgments_from_clicks

# The id of each search, its results in order, and the one that was clicked.
SEARCHES = [(f"search-{n}", "abc" if n % 3 else "bac", "bbac"[n % 4]) for n in range(60)]


def event(action, search, document, ordinal=None, **keys):
    attributes = {"object": {"object_id": document}, "position": {"ordinal": ordinal}}
    return {"action_name": action, "query_id": search, "session_id": "private", "event_attributes": attributes, **keys}


def queries(**keys):
    return [
        {"query_id": id_, "user_query": "tea", "query_response_hit_ids": [*hits]} | keys for id_, hits, _ in SEARCHES
    ]


def shown(searches=SEARCHES, start=1, **keys):
    return [
        event("impression", id_, hit, at, **keys) for id_, hits, _ in searches for at, hit in enumerate(hits, start)
    ]


def clicks(action="click", **keys):
    return [event(action, id_, clicked, **keys) for id_, _, clicked in SEARCHES]


@pytest.fixture
def judge(tmp_path):
    def read(*files, text=lambda records: "\n".join(map(json.dumps, records)), **options):
        paths = [tmp_path / str(number) for number in range(len(files))]
        for path, records in zip(paths, files, strict=True):
            path.write_text(text(records))
        return judgments_from_clicks(paths, **options)

    return read


@pytest.fixture
def expected(judge):
    rows = [
        {"query": "tea", "doc_id": hit, "position": at, "clicked": hit == clicked}
        for _, hits, clicked in SEARCHES
        for at, hit in enumerate(hits, 1)
    ]
    return list(judge(rows).rows())


def test_events_join_their_queries_in_any_order_and_from_any_file(judge, expected):
    events = shown() + clicks()
    random.Random(1).shuffle(events)
    assert list(judge(events, queries()).rows()) == expected
    assert list(judge(shown(user_query="tea") + clicks()).rows()) == expected


def test_the_listed_hits_stand_in_for_impression_events(judge, expected):
    judgments = judge(clicks() + queries())
    assert list(judgments.rows()) == expected
    assert "the hits that each query lists" in str(judgments)


def test_each_application_counts_positions_in_its_own_way(judge, expected):
    web, app = shown(SEARCHES[:30], 0, application="web"), shown(SEARCHES[30:], 1, application="app")
    judgments = judge(queries() + web + app + clicks())
    assert list(judgments.rows()) == expected
    assert 'Positions start at 0 in application "web".' in judgments.notes


def test_the_position_may_be_under_the_object(judge, expected):
    events = shown()
    for attributes in (one["event_attributes"] for one in events):
        attributes["object"]["position"] = attributes.pop("position")
    assert list(judge(queries() + events + clicks()).rows()) == expected


def test_repeats_count_once_and_strays_are_told(judge, expected):
    strays = [event("click", "search-1", "z"), event("hover", "search-1", "c"), event("click", None, "c")]
    judgments = judge(queries() + shown() * 2 + clicks() * 3 + strays)
    assert list(judgments.rows()) == expected
    assert sum(note.startswith("Left out 1 ") for note in judgments.notes) == 3


def test_another_action_can_be_the_click(judge, expected):
    records = queries() + clicks("add_to_cart")
    with pytest.raises(InputError, match="no impression was clicked"):
        judge(records)
    assert list(judge(records, click_actions=["add_to_cart"]).rows()) == expected


def test_the_response_to_a_search(judge, expected):
    def response(records):
        return json.dumps({"hits": {"hits": [{"_source": record} for record in records]}}, indent=2)

    assert list(judge(queries(), clicks(), text=response).rows()) == expected


def test_the_public_demo_data(cli, public_data, tmp_path):
    path = public_data / "ubi" / "ubi_queries_events.ndjson.gz"
    done = cli("clicks", path, "-o", tmp_path / "judgments.csv")
    assert 'start at 0 in application "esci_ubi_sample"' in done.stderr
    assert 'start at 1 in application "Chorus"' in done.stderr
    assert "Left out 67 impressions" in done.stderr
    assert "Counted 1,932 impressions" in done.stderr
    written = (tmp_path / "judgments.csv").read_text(encoding="utf-8")
    assert "wireless earbuds,B07ZCRSVBB," in written
    records = list(map(json.loads, gzip.decompress(path.read_bytes()).splitlines()))
    ids = {record.get(key) for record in records for key in ("session_id", "client_id", "user_id", "query_id")}
    assert not [id_ for id_ in ids if id_ and id_ in written + done.stderr]
