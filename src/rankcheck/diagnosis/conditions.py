"""What a document must satisfy to match a body, clause by clause."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rankcheck.diagnosis.clause_options import shown
from rankcheck.querydsl.fields import clauses, field_uses
from rankcheck.querydsl.placeholders import strings
from rankcheck.wording import cut, quoted, some

_COMPARISONS = {"gte": ">=", "gt": ">", "lte": "<=", "lt": "<"}
# These match whatever the clause under this key matches.
_WRAPPERS = {"function_score": "query", "script_score": "query", "constant_score": "filter", "boosting": "positive"}
_WORD_CLAUSES = {"match", "match_phrase", "multi_match", "combined_fields"}
_NEEDS_SEVERAL = {"minimum_should_match", "match_phrase", "phrase", "phrase_prefix", "and", "AND", "must", "filter"}
_LONGEST_CLAUSE, _MOST_WORDS = 120, 16

Query = dict[str, Any]


class Condition(NamedTuple):
    query: Query
    excludes: bool = False  # it stands under `must_not`
    text: str | None = None  # the words of the user that it searches for; None for a filter

    @property
    def as_query(self) -> Query:
        return {"bool": {"must_not": [self.query]}} if self.excludes else self.query

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(use.field for use in field_uses(self.query) if use.clause != "nested"))

    @property
    def _searches_words(self) -> bool:
        return bool(self.text) and {use.clause for use in field_uses(self.query)} <= _WORD_CLAUSES

    @property
    def takes_any_word(self) -> bool:
        """Whether one word of its text is enough to match it."""
        return self._searches_words and not _NEEDS_SEVERAL.intersection(strings(self.query))

    def word_queries(self) -> dict[str, Query]:
        """For each word, a query for it alone in any of the fields, where that tells more than the whole does."""
        if not (self.text and self._searches_words) or self.takes_any_word:
            return {}
        text = self.text
        leaves = [{name: options} for name, options in clauses(self.query) if name in _WORD_CLAUSES]
        leaves = [leaf for leaf in leaves if text in strings(leaf)]
        return {word: {"bool": {"should": _for_word(leaves, text, word)}} for word in text.split()[:_MOST_WORDS]}

    def __str__(self) -> str:
        return cut(f"not {_described(self.query)}" if self.excludes else _described(self.query), _LONGEST_CLAUSE)


def conditions_of(body: Mapping[str, Any], query_text: str | None) -> list[Condition]:
    """Those of a vector search are its filters: what else it finds depends on the other documents."""
    required = [*_required(body.get("query")), *_required(body.get("post_filter"))]
    if "query" not in body and len(searches := _listed(body.get("knn"))) == 1:
        required += _required({"knn": searches[0]})
    return [one if one.excludes else one._replace(text=_text_of(one.query, query_text)) for one in required]


def vector_search(body: Mapping[str, Any]) -> Query | None:
    """Its one `knn`, if it has just one, in Elasticsearch's form."""
    found = [options for name, options in clauses(body) if name == "knn"]
    return found[0] if len(found) == 1 and "field" in found[0] else None


def with_filter(query: Query | list[Query] | None, only: Query) -> Query:
    return {"bool": {"filter": [only, *_listed(query)]}}


def _listed(node: Any) -> list[Query]:
    return node if isinstance(node, list) else [node] if node else []


def _required(node: Any) -> Iterator[Condition]:
    for query in _listed(node):
        clause = next(iter(query), "match_all")
        options = query.get(clause, {})
        if clause in _WRAPPERS:
            yield from _required(options.get(_WRAPPERS[clause]))
        elif clause == "knn" and "field" in options:
            yield from _required(options.get("filter"))
        elif clause == "bool":
            yield from _required(options.get("must"))
            yield from _required(options.get("filter"))
            yield from (Condition(one, excludes=True) for one in _listed(options.get("must_not")))
            least = {key: value for key, value in options.items() if key == "minimum_should_match"}
            if options.get("should") and (least or not (options.get("must") or options.get("filter"))):
                yield Condition({"bool": {"should": _listed(options["should"]), **least}})
        elif clause != "match_all":
            yield Condition(query)


def _text_of(query: Query, query_text: str | None) -> str | None:
    """An application may tidy the text, or add to it, before it searches."""
    texts = [use.text for use in field_uses(query) if use.text]
    if not query_text:
        return next(iter(texts), None)
    words = set(query_text.casefold().split())
    exact = (text for text in strings(query) if text.casefold() == query_text.casefold())
    return next((text for text in texts if words & set(text.casefold().split())), None) or next(exact, None)


def _for_word(node: Any, text: str, word: str) -> Any:
    """A stop word matches every document here, so that none is said to lack it."""
    if isinstance(node, list):
        return [_for_word(item, text, word) for item in node]
    if not isinstance(node, dict):
        return node
    alone = {"query": word, "zero_terms_query": "all"}
    if node.get("query") == text:
        return node | alone
    return {key: alone if value == text else _for_word(value, text, word) for key, value in node.items()}


def _described(query: Query) -> str:
    [(clause, options)] = query.items()
    if clause == "exists":
        return f"{options['field']} exists"
    if clause == "nested":
        return _described(options["query"])
    if clause == "bool" and options.keys() == {"should"}:
        return " or ".join(map(_described, _listed(options["should"])))
    if clause not in ("range", "term", "terms", "match", "match_phrase", "prefix", "wildcard") or not options:
        return shown(query)
    field = min(options, key=lambda name: name in ("boost", "_name"))
    value = options[field]
    if clause == "range":
        bounds = [f"{field} {sign} {shown(value[key])}" for key, sign in _COMPARISONS.items() if key in value]
        return " and ".join(bounds) or shown(query)
    if clause == "terms":
        return f"{field} in {some(list(map(literal, value)), 4)}" if isinstance(value, list) else shown(query)
    value = value.get("value", value.get("query", value)) if isinstance(value, dict) else value
    relation = {"term": "=", "prefix": "starts with"}.get(clause, "matches")
    return f"{field} {relation} {literal(value)}"


def literal(value: Any) -> str:
    return quoted(cut(value, 40)) if isinstance(value, str) else cut(shown(value), 40)
