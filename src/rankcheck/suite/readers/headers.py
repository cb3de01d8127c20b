"""What a column holds, by the usual spellings of its header. In each list, an earlier spelling wins."""

import re
from collections.abc import Sequence
from functools import lru_cache

QUERY_ID = ("queryid", "qid", "topicid", "questionid", "queryno", "querynumber")
TEXT = (
    *("query", "querytext", "querystring", "searchquery", "userquery", "queryentryquery", "searchterm", "searchterms"),
    *("searchphrase", "searchtext", "question", "queries", "search", "keyword", "keywords", "term", "q"),
)
EXPECTED = (
    *("expectedid", "expecteddocid", "expecteddocumentid", "expecteddoc", "expecteddocument", "expectedproductid"),
    *("expectedsku", "expectedresult", "expectedurl", "expected", "relevantid", "relevantdocid", "relevantdoc"),
    *(
        "expectedids",
        "relevantids",
        "relevantdocids",
        "relevantdocs",
        "targetid",
        "correctid",
        "answerid",
        "bestresult",
    ),
)
DOCUMENT = (
    *("docid", "documentid", "corpusid", "docno", "productid", "itemid", "passageid", "articleid", "resultid"),
    *EXPECTED,
    *("queryentrytargetsuri", "pid", "did", "sku", "asin", "doc", "document", "id", "url", "uri", "link"),
)
FINAL_GRADE = ("finalrating", "finalgrade", "finallabel", "finalscore", "finaljudgment", "final", "consensus")
GRADE = (
    *FINAL_GRADE,
    *("grade", "relevance", "relevancegrade", "relevancerating", "relevancelabel", "relevancescore", "relevancy"),
    *("judgment", "judgement", "escilabel", "rating", "label", "rel", "gain", "relevant", "isrelevant"),
    *("queryentrytargetsscore", "score"),
)
JUDGE = tuple(
    role + suffix
    for role in ("judge", "rater", "annotator", "assessor", "grader", "reviewer", "labeler", "worker")
    for suffix in ("", "id", "name", "email")
)
TAGS = ("tags", "tag")
RANK = ("rank", "position", "docposition", "pos")
REMARKS = ("title", "name", "description", "note", "notes", "comment", "comments", "informationneed")

_PERSONAL = re.compile(rf"{'|'.join(JUDGE)}|email|(?:rated|judged)by")


def is_personal(header: str) -> bool:
    """Whether the column may say who judged."""
    return "@" in header or bool(_PERSONAL.search(plain(header)))


@lru_cache(maxsize=1000)
def plain(header: str) -> str:
    """`Query ID`, `query-id` and `Query id (required)` are all `queryid`."""
    return re.sub(r"\([^()]*\)|[\W_]", "", header[:200].lower())


def find(names: Sequence[str], spellings: Sequence[str]) -> int | None:
    return next((names.index(spelling) for spelling in spellings if spelling in names), None)


def names_a_role(header: str) -> bool:
    return plain(header) in {*QUERY_ID, *TEXT, *DOCUMENT, *GRADE, *JUDGE, *TAGS, *RANK}
