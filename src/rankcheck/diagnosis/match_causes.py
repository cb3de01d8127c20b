"""The cause of a move in which the document, or its rival, matches on one side alone."""

from dataclasses import replace
from itertools import islice

from rankcheck.comparison.mover import Factor
from rankcheck.diagnosis.conditions import Condition
from rankcheck.diagnosis.evidence import TERMS_TOLD, Evidence
from rankcheck.diagnosis.exclusion import Exclusion
from rankcheck.diagnosis.moves import Cause
from rankcheck.diagnosis.side import Side
from rankcheck.diagnosis.term_changes import TermChange

_FACTORS: dict[str, Factor] = {"filter": "filter", "terms": "term_match"}


def excluded(evidence: Evidence, document: str, side: Side, exclusion: Exclusion) -> Cause:
    """It does not match on this side."""
    move, is_own = evidence.move, document == evidence.move.document
    if exclusion.filters:
        exclusion = replace(exclusion, failed=exclusion.filters, kind="filter")  # which is cause enough
    elif exclusion.text_clause and (changes := _lacking(evidence, document, evidence.other(side), exclusion)):
        if is_own:
            return evidence.own_terms(changes, matches=False)
        return move.rivalry(changes[0].reason, changes[0].about_document(move.names[document]), "term_match")
    reason, note = _reason(evidence, document, side, exclusion)
    told = f"{move.names[document]} {exclusion.describe(document, side.texts, past=side is evidence.old)}"
    told, factor = f"{told} ({note})" if note else told, _FACTORS.get(exclusion.kind)
    cause = (
        Cause(move.code("no_longer_matches"), reason, told, factor) if is_own else move.rivalry(reason, told, factor)
    )
    return cause._replace(cause="approximate_search") if exclusion.kind == "approximate_search" else cause


def _lacking(evidence: Evidence, document: str, matching: Side, exclusion: Exclusion) -> list[TermChange]:
    """The words that it matches on the other side alone. A clause that only became stricter has none."""
    terms, lacking = evidence.terms(document, matching), set(exclusion.lacking)
    tree = evidence.standing(matching, document).tree if evidence.trusts(matching) else None
    if not (tree and tree.terms and lacking):
        return [one for one in terms.by_analysis() if not lacking or lacking.intersection(one.word.split())]
    # With no change in its field, the word may have matched in another clause, and still do.
    changes = islice(terms.among(tree.terms, lacking), 2 * TERMS_TOLD)
    found = [one for one in changes if one.change or (evidence.fields.same_request and matching.texts.mapping_unread)]
    if found or not exclusion.lacks_every_word:
        return found
    # It may match there by a clause that is not about the query's words.
    return [one for one in map(terms.of_term, tree.terms[: 2 * TERMS_TOLD]) if one.change]


def _reason(evidence: Evidence, document: str, side: Side, exclusion: Exclusion) -> tuple[str, str]:
    """For the tally; and what changed, where the clause itself does not say."""
    if exclusion.filters:
        return _filter_reason(evidence, document, side, exclusion.filters[0])
    if clause := exclusion.text_clause:
        notes = (evidence.fields.in_strictness(field, lacks_all=exclusion.lacks_every_word) for field in clause.fields)
        note = next(filter(None, notes), "")
        if not (note or exclusion.lacks_every_word):
            note = evidence.fields.of_options("minimum_should_match")  # that of a `bool` belongs to no field
        return note or "words that a document matches on one side alone", note
    if exclusion.sentence:
        note = evidence.fields.in_vector_search("k", "num_candidates", "similarity", "filter")
        search = f"the {'approximate ' if exclusion.kind == 'approximate_search' else ''}vector search"
        return f"{search} ({note})" if note else search, note
    return exclusion.setting or "a document that matches on one side alone", ""


def _filter_reason(evidence: Evidence, document: str, side: Side, condition: Condition) -> tuple[str, str]:
    if condition not in evidence.other(side).conditions(evidence.move.id):
        return f"filter {condition} is gone" if side is evidence.old else f"filter {condition}", ""
    fields = condition.fields
    change = evidence.fields.behind(document, fields[0], "term_match") if len(fields) == 1 else None
    return change or (f"filter {condition}", "")
