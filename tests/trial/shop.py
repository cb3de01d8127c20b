"""A shop of three products, and mappings to propose for it."""

import re

from rankcheck import Suite

SHOP = {
    "1": {"title": "Kettle", "size": "2"},
    "2": {"title": "kettles and pans, a book", "size": "large"},
    "3": {"title": "pan", "size": "3"},
}
ENGLISH = {"properties": {"title": {"type": "text", "analyzer": "english"}, "size": {"type": "keyword"}}}


def proposing(**fields):
    return {"mappings": {"properties": ENGLISH["properties"] | fields}}


STANDARD = proposing(title={"type": "text"})


def searching(field):
    return {"query": {"match": {field: "{{query}}"}}}


def suite_on(index, request=None):
    cases = [{"id": "q", "query": "kettles", "ratings": {"1": 1}}]
    return Suite(index=index, request=request or searching("title"), cases=cases)


def scratch_indices(server):
    return server.call("GET", "rankcheck-*?expand_wildcards=all")


def copies_named(said):
    """The current and the proposed copy, from what a trial said."""
    return re.findall(r"rankcheck-\w+-\w+", next(line for line in said if line.startswith("Making")))


def codes(change):
    return [finding.code for finding in change.findings]
