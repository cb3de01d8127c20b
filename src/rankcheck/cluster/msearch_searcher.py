"""Search through `_msearch`, which shows failed shards and carries what `_rank_eval` cannot."""

from collections.abc import Sequence

from rankcheck.api.errors import EngineError
from rankcheck.cluster.batch_retry import Answers
from rankcheck.cluster.batch_searcher import BatchSearcher
from rankcheck.cluster.hits import Hits
from rankcheck.cluster.msearch import msearch
from rankcheck.cluster.searches import CaseSearch


class MsearchSearcher(BatchSearcher):
    def ask(self, size: int, searches: Sequence[CaseSearch], gently: bool) -> Answers:
        id_field = self.plan.locations.id_field
        calls = [search.call(size=size, _source=[id_field] if id_field else False) for search in searches]
        answers = msearch(self.plan.connection, self.plan.suite.index, calls, gently)
        return {
            search.case.id: answer if isinstance(answer, EngineError) else Hits.of_search(answer)
            for search, answer in zip(searches, answers, strict=True)
        }
