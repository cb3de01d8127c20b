"""What a column holds, by the usual spellings of its header. In each list, an earlier spelling wins."""

import re
from collections.abc import Sequence
from functools import lru_cache

QUERY_ID = ("queryid", "qid", "topicid", "questionid", "queryno", "querynumber")
TEXT = (
    *("query", "querytext", "querystring", "searchquery", "userquery", "queryentryquery", "searchterm", "searchterms"),
    *("searchphrase", "searchtext", "searchkeyword", "question", "queries", "topqueries", "search", "keyword"),
    *("keywords", "term", "q"),
)
EXPECTED = (
    *("expectedid", "expecteddocid", "expecteddocumentid", "expecteddoc", "expecteddocument", "expectedproductid"),
    *("expectedsku", "expectedresult", "expectedurl", "expected", "relevantid", "relevantdocid", "relevantdoc"),
    *("expectedids", "relevantids", "relevantdocids", "relevantdocs"),
    *("targetid", "correctid", "answerid", "bestresult"),
)
# Where both stand, `docno` is the collection's id and `docid` is a number inside one index.
DOCUMENT = (
    *("docno", "docid", "documentid", "corpusid", "productid", "itemid", "passageid", "articleid", "resultid"),
    *EXPECTED,
    *("queryentrytargetsuri", "pid", "did", "sku", "asin", "doc", "document"),
    *("docids", "documentids", "productids", "skus", "docs", "documents"),
)
# These name a document only where nothing above does.
MAYBE_DOCUMENT = ("id", "url", "uri", "link")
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
WEIGHT = (
    *("weight", "queryweight", "count", "querycount", "searchcount", "searches", "totalsearches", "numsearches"),
    *("frequency", "queryfrequency", "freq", "volume", "searchvolume", "occurrences", "traffic", "impressions"),
    *("eventcount", "doccount", "uniquesearches", "totaluniquesearches", "searchfrequency", "popularity", "cnt", "n"),
)
# The same text under two values of one of these is two queries.
CONTEXT = tuple(
    prefix + name + suffix
    for name in (
        *("locale", "language", "lang", "market", "marketplace", "country", "region"),
        *("site", "store", "shop", "tenant"),
    )
    for prefix in ("", "query", "search")
    for suffix in ("", "id", "code")
)

_EXPECTED = re.compile(r"(?:expected|relevant|gold|correct|positive|groundtruth)\w*(?:id|doc|document|url|sku)s?")
_PERSONAL = re.compile(rf"{'|'.join(JUDGE)}|email|(?:rated|judged)by")
_OF_A_LOG = re.compile(
    r"\w*(?:time|timestamp|date|createdat|updatedat|latency|took|tookms|hits|clicks|ctr|count)|day|ts|row|index|unnamed0"
    r"|(?:num|n|total|zero|no)results|(?:request|search|event|trace|log)id"
)
_VISITOR = re.compile(r"(?:user|session|visitor|client|customer|account|device)(?:id|name|ip|agent)?|\w*ipaddress|ip")


def is_expected(name: str) -> bool:
    """Whether the column lists right answers, which need no grade."""
    return name in EXPECTED or bool(_EXPECTED.fullmatch(name))


def is_personal(header: str) -> bool:
    """Whether the column may say who judged."""
    return "@" in header or bool(_PERSONAL.search(plain(header)))


def is_visitor(header: str) -> bool:
    """Whether the column may say who searched."""
    return bool(_VISITOR.fullmatch(plain(header)))


def is_of_a_log(header: str) -> bool:
    """Whether the column tells of one search or one row: when it was, or how it went."""
    return is_visitor(header) or bool(_OF_A_LOG.fullmatch(plain(header)))


@lru_cache(maxsize=1000)
def plain(header: str) -> str:
    """`Query ID`, `query-id` and `Query id (required)` are all `queryid`."""
    return re.sub(r"\([^()]*\)|[\W_]", "", header[:200].lower())


def find(names: Sequence[str], spellings: Sequence[str]) -> int | None:
    return next((names.index(spelling) for spelling in spellings if spelling in names), None)


def names_a_role(header: str) -> bool:
    return plain(header) in {*QUERY_ID, *TEXT, *DOCUMENT, *MAYBE_DOCUMENT, *GRADE, *JUDGE, *TAGS, *RANK}
