"""Why a document that the index holds is not among a search's matches."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from rankcheck.cluster.inspection import Body, Hit
from rankcheck.diagnosis.clause_options import shown
from rankcheck.diagnosis.conditions import Condition, Query, literal, with_filter
from rankcheck.diagnosis.texts import Texts, words_of
from rankcheck.wording import cut, quoted, some

Kind = Literal["filter", "terms", "approximate_search", "not_nearest", "unknown"]

_NAME = "rankcheck:"
_PAST = {"is": "was", "does": "did", "matches": "matched"}


@dataclass
class Exclusion:
    kind: Kind
    failed: list[Condition] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)  # words of the query that it matches in no searched field
    setting: str = ""  # what shuts it out, if that is no clause
    sentence: str = ""  # about a vector search

    @property
    def filters(self) -> list[Condition]:
        return [condition for condition in self.failed if condition.text is None]

    @property
    def text_clause(self) -> Condition | None:
        return next((condition for condition in self.failed if condition.text is not None), None)

    @property
    def lacks_every_word(self) -> bool:
        if not (self.lacking and self.text_clause):
            return False
        return set(self.lacking) >= set(words_of(self.text_clause.text or ""))

    def describe(self, document: str, texts: Texts, *, past: bool = False) -> str:
        """To follow the document's name."""
        told = [self.sentence, self._lacking_words(), f"is shut out by {self.setting}" if self.setting else ""]
        if self.filters:
            filters = " and ".join(_describe_filter(one, document, texts) for one in self.filters[:3])
            told.append(f"is shut out by {filters}")
        told = [phrase for phrase in told if phrase] or ["does not match, though it fails no single clause"]
        return ", and ".join(map(_in_the_past, told) if past else told)

    def _lacking_words(self) -> str:
        if (clause := self.text_clause) is None:
            return ""
        fields, text = some(clause.fields) or "the fields searched", clause.text or ""
        if len(self.lacking) > 1 and self.lacks_every_word:
            return f"matches no word of {quoted(cut(text, 80))} in {fields}"
        if self.lacking:
            return f"does not match {some([quoted(cut(word, 40)) for word in self.lacking])} in {fields}"
        return f"does not match {quoted(cut(text, 80))} in {fields} as the clause requires"


def _in_the_past(phrase: str) -> str:
    verb, _, rest = phrase.partition(" ")
    return f"{_PAST[verb]} {rest}"


def _describe_filter(condition: Condition, document: str, texts: Texts) -> str:
    """`filter votes >= 800 (it has 512)`."""
    values = texts.values(document, condition.fields[0]) if len(condition.fields) == 1 else None
    held = "" if values is None else f" (it has {some(list(map(literal, values)), 3) or 'none'})"
    return f"filter {condition}{held}"


def clause_probe(body: Body, conditions: list[Condition], only: Query) -> Body:
    """Each hit names the conditions and words that it matches. Of a document's chunks, the best comes first."""
    named = {f"{_NAME}{number}": condition.as_query for number, condition in enumerate(conditions)}
    for number, condition in enumerate(conditions):
        named |= {f"{_NAME}{number}:{word}": query for word, query in condition.word_queries().items()}
    should = [{"constant_score": {"filter": query, "_name": name}} for name, query in named.items()]
    runtime = {key: body[key] for key in ("runtime_mappings",) if key in body}
    return {"query": {"bool": {"filter": [only], "should": should}}, "track_total_hits": False, **runtime}


def exclusion_from(body: Body, conditions: list[Condition], matched: Collection[str]) -> Exclusion:
    exclusion = Exclusion("unknown")
    for number, condition in enumerate(conditions):
        if f"{_NAME}{number}" in matched:
            continue
        if condition.text is not None and exclusion.text_clause is None:
            exclusion.lacking = _lacking(condition, number, matched)
        exclusion.failed.append(condition)
    if exclusion.failed:
        exclusion.kind = "terms" if exclusion.text_clause else "filter"
    elif (least := _min_score(body)) is not None:
        exclusion.kind, exclusion.setting = "filter", f"min_score {shown(least)}"
    return exclusion


def _lacking(condition: Condition, number: int, matched: Collection[str]) -> list[str]:
    if words := condition.word_queries():
        return words_of(" ".join(word for word in words if f"{_NAME}{number}:{word}" not in matched))
    return words_of(condition.text or "") if condition.takes_any_word else []


def _min_score(body: Body) -> object:
    inner: Query = next(iter(body.get("query", {}).values()), {})
    return body.get("min_score", inner.get("min_score"))


def vector_probes(body: Body, knn: Query, only: Query, size: int) -> tuple[Body, Body]:
    """The vector search alone; and the same over one document, which makes it exact."""
    exact = knn | {"filter": with_filter(knn.get("filter"), only)}
    if "knn" in body:
        return {"knn": knn, "size": int(knn.get("k", size))}, {"knn": exact, "size": 1}
    return {"query": {"knn": knn}, "size": int(knn.get("k", size))}, {"query": {"knn": exact}, "size": 1}


def vector_exclusion(knn: Mapping[str, object], found: list[Hit], exact: list[Hit]) -> Exclusion:
    if not exact or exact[0].score is None:
        limit = f", or one below similarity {shown(knn['similarity'])}" if "similarity" in knn else ""
        return Exclusion("terms", sentence=f"does not match: it has no vector in {knn['field']}{limit}")
    score, last = exact[0].score, (found[-1].score if found else None) or 0.0
    scores = f"its vector in {knn['field']} scores {score:.4g}, and the last one found {last:.4g}"
    if score > last:
        return Exclusion("approximate_search", sentence=f"is missed by the approximate search: {scores}")
    return Exclusion("not_nearest", sentence=f"is not among the {len(found):,} nearest: {scores}")
