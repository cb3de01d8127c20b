"""The cause of a move in which the document and its rival both match on both sides."""

from collections.abc import Mapping
from functools import cached_property
from math import isclose

from rankcheck.diagnosis.clause_options import changed
from rankcheck.diagnosis.evidence import Evidence
from rankcheck.diagnosis.moves import Cause
from rankcheck.diagnosis.names import arrow
from rankcheck.diagnosis.score_tree import Clause, Term
from rankcheck.diagnosis.shift_wording import ShiftWording, unread
from rankcheck.diagnosis.shifts import COMBINATION, Context, Shift, Swing, Trees
from rankcheck.diagnosis.side import Pair, Side, sorts_by_field
from rankcheck.diagnosis.term_changes import TermChange

Scores = Mapping[Pair, float | None]


class ScoreCauses:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._move = evidence, evidence.move
        self._only_shards = False

    @cached_property
    def _trees(self) -> dict[str, Trees]:
        """Of both documents, or of neither."""
        evidence, trees = self._evidence, {}
        if not (self._move.rival and all(map(evidence.trusts, evidence.sides))):
            return {}
        for document in self._move.documents:
            old, new = (evidence.standing(side, document).tree for side in evidence.sides)
            if not (old and new):
                return {}
            trees[document] = Trees(old, new)
        return trees

    @cached_property
    def _swing(self) -> Swing:
        move, sides, fields = self._move, self._evidence.sides, self._evidence.fields
        assert move.rival
        context = Context(
            lambda document, term, side: sides[side].query_word(move.id, document, term),
            fields.boost_changed,
            bool(fields.of_options("script")),
            not fields.same_request,
        )
        loser, winner = move.better_and_worse(move.document, move.rival)
        return Swing(winner, loser, self._trees, context)

    @cached_property
    def _decisive(self) -> Shift | None:
        # It hides the query's terms, which would seem lost.
        return COMBINATION if "replace" in self._evidence.fields.of_options("boost_mode") else self._swing.decisive()

    def ask_for_words(self) -> None:
        """Before anything else: the terms of the two sides are paired by the words of the query."""
        for document, trees in self._trees.items():
            for field in trees.respelt_fields:
                for side in self._evidence.sides:
                    side.texts.tokens(document, field, [side.options[self._move.id].text(field) or ""], searching=True)

    @property
    def may_be_shards(self) -> bool:
        """Fuzziness and analysis move statistics too, in each shard differently, so then the shards must differ."""
        if not (self._trees and (shift := self._decisive) and shift.factor == "term_statistics"):
            return False
        return bool(self._sharding or not self._evidence.fields.behind(shift.document, shift.field, shift.factor))

    @property
    def _sharding(self) -> str:
        old, new = self._evidence.sides
        if old.target.shards != new.target.shards:
            return f"shard count {old.target.shards} → {new.target.shards}"
        note = changed(*([side.search.search_type or "query_then_fetch"] for side in (old, new)))
        return f"search_type {note}" if note else ""

    def compare_pooled(self, old: Scores, new: Scores) -> None:
        """Takes the scores that each side gives under pooled statistics."""
        scores = [(old.get(pair), new.get(pair)) for pair in self._evidence.pairs]
        self._only_shards = all(before and after and isclose(before, after, rel_tol=1e-4) for before, after in scores)

    def find(self) -> Cause | None:
        move, evidence = self._move, self._evidence
        if not self._trees:
            return None
        if any(sorts_by_field(side.bodies[move.id]) for side in evidence.sides):
            return self._by_sort()
        if self._swing.is_tie or not self._swing.is_shown:
            collapsing = ([side.bodies[move.id].get("collapse", {}).get("field", "none")] for side in evidence.sides)
            if note := changed(*collapsing):
                return move.rivalry(f"collapse {note}", f"collapse {note}", "collapse")
        if not self._swing.is_shown:
            return None
        if self._swing.is_tie:
            rival = move.documents[-1]
            return self._by_sort() or move.tie(evidence.standing(evidence.new, rival).score, move.names[rival])
        if self._only_shards:
            note, both = self._sharding or "the documents in the shards differ", " and ".join(move.names.values())
            told = f"{both} each score the same on both sides once the shards pool their term statistics ({note})"
            return Cause("shard_statistics", f"only shard statistics ({note})", told, "term_statistics")
        return self._by_shift()

    def _by_sort(self) -> Cause | None:
        move, evidence = self._move, self._evidence
        if note := changed(*([side.bodies[move.id].get("sort", "_score")] for side in evidence.sides)):
            return move.rivalry(f"the sort ({note})", f"sort {note}", "sort")
        for document in reversed(move.documents) if sorts_by_field(evidence.new.bodies[move.id]) else ():
            hits = [evidence.standing(side, document).hit for side in evidence.sides]
            # Only the first: a score among the later ones moves with every change.
            if note := changed(*(hit.sort[:1] if hit and hit.sort else [] for hit in hits)):
                return move.rivalry("sort values that changed", f"{move.names[document]} sorts by {note}", "sort")
        return None

    def _by_shift(self) -> Cause:
        move, shift = self._move, self._decisive
        # A part that we cannot read, on one side alone, may hide the very terms that seem lost or new.
        if hidden := sorted({name for old, new in self._trees.values() for name in old.unread ^ new.unread}):
            return move.rivalry(*unread(hidden))
        if shift is None:
            return move.rivalry("several small changes at once", "no one part of their scores accounts for it")
        if shift.factor == "term_match" and (cause := self._by_term(shift)):
            return cause
        wording = ShiftWording(self._evidence).of(shift)
        return move.rivalry(*wording, None if shift.factor == "unread" else shift.factor)

    def _may_match_otherwise(self, document: str, side: Side, change: TermChange) -> bool:
        """Whether the word may match in that field on this side too: as a prefix, alone, or in a phrase."""
        tree, words = self._trees[document][side is self._evidence.new], set(change.word.split())
        if any(isinstance(part, Clause) and part.name.startswith(f"{change.field}:") for part in tree.parts):
            return True
        matched = (side.query_word(self._move.id, document, term) for term in tree.terms if term.field == change.field)
        return words <= {word for text in matched for word in text.split()}

    def _by_term(self, shift: Shift) -> Cause | None:
        move, evidence, is_gained = self._move, self._evidence, shift.after > shift.before
        parts, others = (shift.new, shift.old) if is_gained else (shift.old, shift.new)
        known = {part.terms for part in others if isinstance(part, Term)}
        terms = [part for part in parts if isinstance(part, Term) and part.terms not in known]
        if not terms or (others and not is_gained):
            return None  # the word still matches, and earns less
        matching = evidence.new if is_gained else evidence.old
        change = evidence.terms(shift.document, matching).of_term(max(terms, key=lambda term: term.value))
        if not others and self._may_match_otherwise(shift.document, evidence.other(matching), change):
            return None
        if change.change is None and not evidence.fields.same_request:
            return None  # it may match on both sides, in a clause that scores by its terms on one
        change = change._replace(matched_before=bool(others))
        if shift.document == move.document and is_gained == move.is_gain:
            return evidence.own_terms([change], matches=True)
        why = change.about_document(move.names[shift.document], arrow(shift.before, shift.after))
        return move.rivalry(change.reason, why, "term_match")
