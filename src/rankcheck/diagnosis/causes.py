"""Name the cause of a move from the evidence of both sides, and only where that evidence supports it."""

from rankcheck.diagnosis.clause_options import changed
from rankcheck.diagnosis.evidence import Evidence
from rankcheck.diagnosis.match_causes import excluded
from rankcheck.diagnosis.moves import Cause, Move
from rankcheck.diagnosis.score_causes import ScoreCauses
from rankcheck.diagnosis.side import Side
from rankcheck.diagnosis.stored import StoredCauses


class CauseFinder:
    """For one move. `old_holds_same` says that the baseline's index has the documents that it had."""

    def __init__(self, evidence: Evidence, stored: StoredCauses, old_holds_same: bool) -> None:
        self.evidence, self.scores = evidence, ScoreCauses(evidence)
        self._stored, self._old_holds_same = stored, old_holds_same

    def find(self) -> Cause:
        evidence, move = self.evidence, self.evidence.move
        if self._lacks(evidence.worse, move.document) or (move.is_gain and self._stored.is_present(move) is False):
            return move.missing()
        standing = evidence.standing(evidence.worse, move.document)
        if standing.exclusion and evidence.has_bodies:
            return excluded(evidence, move.document, evidence.worse, standing.exclusion)
        cause = _cut_by_size(move) or (self._by_rival() or self._by_analysis() if evidence.has_bodies else None)
        if cause and cause.cause != "tie":
            return cause
        matches = bool(standing.matches) and (standing.rank is not None or evidence.trusts(evidence.worse))
        stored = self._stored.cause(move, matches=matches)
        # The runs can show a tie with every hit that passed it, which says more than one with the rival.
        return stored if cause is None or stored.cause == "tie" else cause

    def _lacks(self, side: Side, document: str) -> bool:
        is_known = side is self.evidence.new or self._old_holds_same
        return is_known and self.evidence.standing(side, document).present is False

    def _by_rival(self) -> Cause | None:
        evidence, move = self.evidence, self.evidence.move
        if move.rival is None:
            return None
        if self._lacks(evidence.better, move.rival):
            reason, past = ("a document that is gone", "gone") if move.is_gain else ("a new document", "new")
            return move.rivalry(reason, factor="documents", past=past)
        if exclusion := evidence.standing(evidence.better, move.rival).exclusion:
            return excluded(evidence, move.rival, evidence.better, exclusion)
        return self.scores.find() or self._by_rescore() or self._by_index()

    def _by_rescore(self) -> Cause | None:
        """A document that is tried alone is always rescored, so its explanation cannot show the window."""
        evidence = self.evidence
        old, new = (side.bodies[evidence.move.id] | {"rescore": None} for side in evidence.sides)
        is_same_index = self._old_holds_same and evidence.old.shares_index_with(evidence.new)
        if evidence.fields.same_request or old != new or not is_same_index:
            return None
        note = evidence.fields.in_rescore()
        return evidence.move.rivalry(note, f"the requests differ in their rescore alone ({note})", "clause")

    def _by_index(self) -> Cause | None:
        """The baseline's index has changed or is gone, and it takes no new request to give the new order."""
        evidence = self.evidence
        if evidence.old_request_orders_as() is not evidence.new or not evidence.trusts(evidence.new):
            return None
        told = "the baseline's request now puts them in this order too"
        before, after = (run.target.documents if run.target else None for run in evidence.move.runs)
        if before and after and before != after:
            note = f"{before:,} → {after:,} documents"
            return evidence.move.rivalry(f"a change in the index ({note})", f"{told} ({note})", "documents")
        if evidence.agrees_with_run(evidence.old):
            return None
        return evidence.move.rivalry("something other than the request, such as edited documents", told)

    def _by_analysis(self) -> Cause | None:
        """A baseline that cannot be asked has left its analysis settings in its run."""
        evidence = self.evidence
        if evidence.trusts(evidence.old):
            return None
        changes = list(evidence.terms(evidence.move.document, evidence.better).by_analysis())
        return evidence.own_terms(changes, matches=True) if changes else None


def _cut_by_size(move: Move) -> Cause | None:
    sizes = [run.queries[move.id].size for run in move.runs]
    if sizes[0] == sizes[1] or (move.better_rank or 0) <= (move.better_and_worse(*sizes)[1] or move.k):
        return None
    note = f"size {changed(*([size or f'{move.k} or more'] for size in sizes))}"
    verb = "lay" if move.is_gain else "lies"
    evidence = f"{move.names[move.document]} {verb} beyond the hits that the request asks for ({note})"
    return Cause(move.code("outranked"), note, evidence, "size")
