"""The change, in the request, the mapping or a document, behind a field that matches or scores differently."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from rankcheck.comparison.mover import Factor
from rankcheck.diagnosis.clause_options import changed, option_changed, options_changed
from rankcheck.diagnosis.conditions import vector_search
from rankcheck.diagnosis.side import Side
from rankcheck.querydsl.fields import clauses

# The options of a clause, and of a field's mapping, that can move each factor.
_MATCHING = ("fuzziness", "prefix_length", "max_expansions", "analyzer", "slop")
_COMPOUNDS = ("bool", "dis_max", "function_score", "script_score", "nested")
_STRICTNESS = ("operator", "default_operator", "minimum_should_match")
_CLAUSE_OPTIONS: dict[Factor, Sequence[str]] = {
    "term_match": _MATCHING,
    "term_frequency": ("analyzer", "slop"),
    "term_statistics": _MATCHING,
    "clause": _MATCHING,
}
_MAPPING_OPTIONS: dict[Factor, dict[str, Any]] = {
    "term_match": {"index": True, "ignore_above": "none"},
    "term_frequency": {"index_options": "positions"},
    "field_length": {"norms": True},
    "similarity": {"similarity": "BM25"},
}
# The other types of `multi_match` only combine the same matches differently.
_MATCHING_TYPES = ("phrase", "prefix", "cross_fields")


class Change(NamedTuple):
    reason: str  # for the tally: "the analyzer of title (english → standard)"
    note: str  # for the evidence: "english → standard"


class FieldChanges:
    """For one query."""

    def __init__(self, old: Side, new: Side, query_id: str) -> None:
        self._sides = old, new
        self._options = old.options[query_id], new.options[query_id]
        self.same_request = old.bodies[query_id] == new.bodies[query_id]

    def of_option(self, field: str, option: str) -> str | None:
        return option_changed(option, *(options.values(field, option) for options in self._options))

    def of_options(self, *names: str) -> str:
        """Wherever in the request they stand: "tie_breaker 0 → 0.5"."""
        return options_changed(names, lambda name: (options.anywhere(name) for options in self._options))

    def _of_field(self, field: str, names: Iterable[str]) -> str:
        return options_changed(names, lambda name: (options.values(field, name) for options in self._options))

    def in_vector_search(self, *names: str) -> str:
        searches = [vector_search(options.body) or {} for options in self._options]
        if not all(searches):
            return ""
        if searches[0].get("query_vector") != searches[1].get("query_vector"):
            return "another query vector"
        return options_changed(("field", *names), lambda name: ([knn[name]] if name in knn else [] for knn in searches))

    def in_combination(self) -> str:
        if note := self.of_options("type", "tie_breaker", "boost_mode", "score_mode"):
            return note
        kinds = ([name for name, _ in clauses(options.body) if name in _COMPOUNDS] for options in self._options)
        return changed(*kinds) or "the clauses are nested differently"

    def in_rescore(self) -> str:
        old, new = ("rescore" in options.body for options in self._options)
        if old != new:
            return "a new rescore" if new else "the rescore is gone"
        return self.of_options("query_weight", "rescore_query_weight", "window_size") or "the window of the rescore"

    def boost_changed(self, field: str) -> bool:
        return all(options.of_field(field) for options in self._options) and bool(self.of_option(field, "boost"))

    def in_strictness(self, field: str, *, lacks_all: bool = False) -> str:
        """A change in how much of the query the field must match. With no word matching, the count is moot."""
        counted = "" if lacks_all else self._of_field(field, _STRICTNESS)
        return counted or ", ".join(change.note for change in self._in_clauses(field, "term_match"))

    def behind(self, document: str, field: str, factor: Factor) -> Change | None:
        """Where the evidence cannot choose between several, all are named."""
        changes = list(self._certain(document, field, factor))[:1]
        if not changes:
            changes = [*self._in_clauses(field, factor)]
            # Other documents make a term's statistics, so this one cannot rule the analysis out.
            if not self._is_read_alike(document, field) or (factor == "term_statistics" and not changes):
                changes += self._in_analysis(document, field, factor)
            if factor != "term_statistics" and self._was_edited(document, field):
                changes.append(Change(f"documents whose {field} changed", "the document changed"))
        if not changes:
            return None
        return Change(" or ".join(one.reason for one in changes), ", or ".join(one.note for one in changes))

    def _certain(self, document: str, field: str, factor: Factor) -> Iterator[Change]:
        """Those that leave no room for another."""
        searched = [bool(options.of_field(field)) for options in self._options]
        if searched[0] != searched[1]:
            verb = "now searches" if searched[1] else "no longer searches"
            yield Change(f"the request {verb} {field}", f"the request {verb} it")
        mappings = [side.texts.mapping(document) for side in self._sides]
        if not all(mapping.mappings for mapping in mappings):
            return
        old, new = (mapping.fields.get(field) for mapping in mappings)
        if old is None or new is None:
            if old != new:
                state = "is now mapped" if old is None else "is no longer mapped"
                yield Change(f"{field} {state}", f"the field {state}")
            return
        for option, default in {"type": "object", **_MAPPING_OPTIONS.get(factor, {})}.items():
            if note := changed([old.get(option, default)], [new.get(option, default)]):
                yield Change(f"{option} {note} in {field}", f"{option} {note}")
        if note := changed(*(mapping.origins(field)[1:] for mapping in mappings)):
            yield Change(f"what is copied to {field} ({note})", f"copied from {note}")

    def _in_clauses(self, field: str, factor: Factor) -> Iterator[Change]:
        if self.same_request or not (names := _CLAUSE_OPTIONS.get(factor)):
            return
        old, new = (Counter(options.values(field, "clause")) for options in self._options)
        if old != new:
            gone, come = " and ".join(old - new), " and ".join(new - old)
            told = f"{gone} → {come}" if gone and come else f"a new {come} clause" if come else f"no {gone} clause"
            yield Change(f"{told} on {field}", told)
            return
        if any(kind in (self.of_option(field, "type") or "") for kind in _MATCHING_TYPES):
            names = (*names, "type")
        if note := self._of_field(field, names):
            yield Change(note, note)
        elif texts := self.of_option(field, "query"):
            yield Change("the text that is searched for", f"the text {texts}")

    def _in_analysis(self, document: str, field: str, factor: Factor) -> Iterator[Change]:
        old, new = (side.texts.mapping(document) for side in self._sides)
        if not (old.mappings and new.mappings):
            return
        for role in ("analyzer",) if factor == "field_length" else ("analyzer", "search analyzer"):
            before, after = (mapping.analyzer(field, searching=role != "analyzer") for mapping in (old, new))
            if before != after:
                note = f"{before} → {after}"
                yield Change(f"the {role} of {field} ({note})", note if role == "analyzer" else f"{role} {note}")
                return
            if before and old.definition("analyzer", before) != new.definition("analyzer", before):
                yield Change(f"the change in analyzer {before}", f"analyzer {before} changed")
                return
        normalizers = [mapping.analyze_options(field, searching=False, on_index=True) for mapping in (old, new)]
        if normalizers[0] != normalizers[1]:
            yield Change(f"the normalizer of {field}", "its normalizer changed")

    def _is_read_alike(self, document: str, field: str) -> bool:
        """Whether both sides are known to make the same terms of the query, and of the document's text."""
        if not self._has_other_candidates(document, field):
            return False  # there is nothing to choose between, so the calls are saved
        query, values = self._options[1].text(field) or "", self._sides[1].texts.values(document, field)
        terms = []
        for side in self._sides:
            asked = side.texts.tokens(document, field, [query], searching=True)
            held = None if values is None else side.texts.tokens(document, field, values)
            terms.append(None if asked is None or held is None else [token.term for token in (*asked, *held)])
        return terms[0] is not None and terms[0] == terms[1]

    def _has_other_candidates(self, document: str, field: str) -> bool:
        others = any(self._in_clauses(field, "term_match")) or self._was_edited(document, field)
        return others and any(self._in_analysis(document, field, "term_match"))

    def _was_edited(self, document: str, field: str) -> bool:
        old, new = (side.texts.values(document, field) for side in self._sides)
        return old is not None and new is not None and old != new
