"""What both sides show about one move."""

from functools import cached_property

from rankcheck.diagnosis.field_changes import FieldChanges
from rankcheck.diagnosis.moves import Cause, Move
from rankcheck.diagnosis.side import Side, Standing
from rankcheck.diagnosis.term_changes import TermChange, TermChanges

TERMS_TOLD = 2


class Evidence:
    def __init__(self, move: Move, old: Side, new: Side) -> None:
        self.move, self.old, self.new, self.sides = move, old, new, (old, new)
        self.better, self.worse = move.better_and_worse(old, new)
        self.has_bodies = move.id in old.bodies and move.id in new.bodies

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(self.move.id, document) for document in self.move.documents]

    @cached_property
    def fields(self) -> FieldChanges:
        return FieldChanges(self.old, self.new, self.move.id)

    def other(self, side: Side) -> Side:
        return self.old if side is self.new else self.new

    def standing(self, side: Side, document: str) -> Standing:
        return side.standings[self.move.id, document]

    def agrees_with_run(self, side: Side) -> bool:
        """Whether the side can be asked, and still treats both documents as it did in its run."""
        askable = side.live and not side.is_opaque(self.move.id)
        return askable and all(side.agrees_with_run(*pair) for pair in self.pairs)

    def trusts(self, side: Side) -> bool:
        """Where two requests order the documents differently on one index, scores that have drifted still show why."""
        return self.agrees_with_run(side) or (side is self.old and self.old_request_orders_as() is self.old)

    def old_request_orders_as(self) -> Side | None:
        """The run whose order of the two documents the baseline's request gives on the candidate's index."""
        move, old = self.move, self.old
        if not (move.rival and self.has_bodies and old.shares_index_with(self.new)) or old.is_opaque(move.id):
            return None
        own, rivals = (self.standing(old, document).score for document in move.documents)
        if own is None or rivals is None or own == rivals or not old.is_in_score_order(move.id):
            return None
        return self.better if own > rivals else self.worse

    def terms(self, document: str, matching: Side) -> TermChanges:
        """For a document that matches more on the side `matching`."""
        pair = self.move.id, document
        return TermChanges(matching, self.other(matching), pair, self.fields, is_gained=matching is self.new)

    def own_terms(self, changes: list[TermChange], *, matches: bool) -> Cause:
        """The relevant document lost or gained these terms. It `matches` on both sides, or on one."""
        evidence = "; ".join(change.about_field() for change in changes[:TERMS_TOLD])
        code = self.move.code("lost_term" if matches else "no_longer_matches")
        return Cause(code, changes[0].reason, evidence, "term_match", list(dict.fromkeys(one.field for one in changes)))
