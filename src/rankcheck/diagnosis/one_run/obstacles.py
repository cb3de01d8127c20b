"""What keeps one document from its place in one query's ranking."""

from collections.abc import Sequence
from typing import NamedTuple

from rankcheck.diagnosis.exclusion import Exclusion
from rankcheck.diagnosis.names import judgment, names, title
from rankcheck.diagnosis.one_run.leads import lead_of, score_parts
from rankcheck.diagnosis.one_run.model import DocumentLoss, Reason
from rankcheck.diagnosis.one_run.shortfall import Shortfall
from rankcheck.diagnosis.side import Side
from rankcheck.wording import count, some

_NEAREST_FIRST = ("outranked", "outranked_by_unjudged", "filtered", "no_term_match", "not_examined", "missing")
_LEFT_OUT_BY_VECTORS = {
    "approximate_search": "The approximate vector search misses",
    "not_nearest": "Other vectors are nearer than those of",
}


class Obstacle(NamedTuple):
    reason: Reason | None
    sentences: Sequence[str] = ()  # of the fixes that would lift it; "3 relevant documents" completes each


class Obstacles:
    def __init__(self, side: Side, asked_about: str | None) -> None:
        self._side, self._run = side, side.run
        # A run holds the titles of its hits and its relevant documents, and any document may be asked about.
        if asked_about and asked_about not in side.run.documents and side.search.summary_fields:
            summaries = side.run.documents | side.inspector.sources([asked_about], side.search.summary_fields)
            self._run = side.run.model_copy(update={"documents": summaries})
        self._missing = set(side.run.missing_documents or ())

    def of(self, shortfall: Shortfall, document: str) -> Obstacle:
        standing = self._side.standings[shortfall.id, document]
        if shortfall.rank(document) or standing.matches:
            return self._among_hits(shortfall, document)
        if standing.present is False or document in self._missing:
            return Obstacle("missing", ["The index lacks"])
        if standing.exclusion is None or standing.exclusion.kind == "unknown":
            return Obstacle("not_examined")
        if sentence := _LEFT_OUT_BY_VECTORS.get(standing.exclusion.kind):
            return Obstacle(_outranked(shortfall, document), [sentence])
        return _excluded(standing.exclusion)

    def _among_hits(self, shortfall: Shortfall, document: str) -> Obstacle:
        """The first hit that is worth less decides: if it is unjudged, all of the loss may be unreal."""
        if (rival := shortfall.rival(document)) is None:
            is_cut = not shortfall.top_rank(document) and shortfall.query.size is not None
            return Obstacle("outranked", ["The request's size cuts off"]) if is_cut else Obstacle(None)
        if _outranked(shortfall, document) == "outranked_by_unjudged":
            return Obstacle("outranked_by_unjudged", ["Hits that nobody has judged come before"])
        lead = lead_of(self._side, shortfall.id, document, rival)
        sentences = [f"By {lead.label}, worse hits pass"] if lead and lead.label else []
        return Obstacle("outranked", sentences)

    def nearest(self, shortfall: Shortfall) -> str | None:
        """The relevant document that comes closest to being found."""

        def distance(document: str) -> tuple[int, float]:
            standing = self._side.standings[shortfall.id, document]
            if rank := shortfall.rank(document):
                return 0, rank
            if standing.matches:
                return 1, -(standing.score or 0)
            reason = self.of(shortfall, document).reason
            return 2, _NEAREST_FIRST.index(reason)

        return min(shortfall.relevant, key=distance, default=None)

    def described(self, shortfall: Shortfall, document: str, *, with_parts: bool = False) -> DocumentLoss:
        standing = self._side.standings[shortfall.id, document]
        reason = self.of(shortfall, document).reason
        return DocumentLoss(
            document=document,
            title=title(document, self._run),
            grade=shortfall.query.grades.get(document),
            reason=reason,
            rank=shortfall.rank(document) or standing.rank,
            evidence=self._evidence(shortfall, document, reason),
            score_parts=score_parts(standing.tree) if with_parts and standing.tree else [],
        )

    def _evidence(self, shortfall: Shortfall, document: str, reason: Reason | None) -> str:
        standing, rival = self._side.standings[shortfall.id, document], shortfall.rival(document)
        named, rank = names([document, rival or document], self._run), shortfall.rank(document) or standing.rank
        name = named[document]
        if reason == "missing":
            return f"{name} is missing from the index"
        if standing.exclusion:
            return f"{name} {standing.exclusion.describe(document, self._side.texts)}"
        seen = count(standing.below or len(shortfall.top), "hit")
        place = f"at rank {rank:,}" if rank else f"not among the first {seen}"
        if reason == "not_examined":
            return f"{name} is {place}"
        if rival is None:
            size = f", and the request's size is {shortfall.query.size}" if reason else ""
            return f"{name} is {place}{size}"
        lead = lead_of(self._side, shortfall.id, document, rival)
        behind = f"{named[rival]} ({judgment(rival, shortfall.query.grades)})"
        return f"{name} is {place}, behind {behind}{f', which {lead.evidence}' if lead else ''}"


def _outranked(shortfall: Shortfall, document: str) -> Reason:
    rival = shortfall.rival(document)
    return "outranked" if rival is None or rival in shortfall.query.grades else "outranked_by_unjudged"


def _excluded(exclusion: Exclusion) -> Obstacle:
    if exclusion.kind == "filter":
        filters = [f"filter {condition}" for condition in exclusion.filters] or [exclusion.setting]
        return Obstacle("filtered", [f"The {one} shuts out" for one in filters])
    if (clause := exclusion.text_clause) is None:
        return Obstacle("no_term_match", ["No vector matches in"])
    fields = some(clause.fields) or "searched fields"
    if exclusion.lacks_every_word:
        return Obstacle("no_term_match", [f"No word of the query is in the {fields} of"])
    return Obstacle("no_term_match", [f"The clause on {fields} needs more words than match in"])
