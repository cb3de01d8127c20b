"""Which relevant documents have left the index between two runs."""

from typing import NamedTuple

from rankcheck.runs.run import Run
from rankcheck.scoring.formulas import ratio


class Presence(NamedTuple):
    held: int  # relevant documents that the baseline's index is known to have held
    gone: list[str]

    @property
    def gone_share(self) -> float:
        return ratio(len(self.gone), self.held)


def presence(baseline: Run, candidate: Run) -> Presence:
    """`baseline` is as it was stored: it looked up only the documents that its own judgments call relevant."""
    if not candidate.missing_documents or baseline.target is None:
        return Presence(0, [])
    held = {hit for query in baseline.queries.values() for hit in query.hits}
    if baseline.missing_documents is not None:
        held |= baseline.relevant_documents.difference(baseline.missing_documents)
    held &= candidate.relevant_documents.union(candidate.missing_documents)
    return Presence(len(held), [document for document in candidate.missing_documents if document in held])
