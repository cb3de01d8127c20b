"""Search through `_rank_eval`, whose score for each query the local reference must match."""

from collections.abc import Sequence
from functools import lru_cache, partial

from rankcheck.api.errors import EngineError, deepest_cause
from rankcheck.api.request import RankEvalRequest, RatedDocument, RatedRequest
from rankcheck.api.response import RankEvalResponse
from rankcheck.cluster.batch_retry import Answers
from rankcheck.cluster.batch_searcher import BatchSearcher, SearchPlan
from rankcheck.cluster.hits import Hits
from rankcheck.cluster.locator import Locations
from rankcheck.cluster.searches import CaseSearch
from rankcheck.cluster.wire import send
from rankcheck.scoring.crosscheck import cross_check
from rankcheck.scoring.server_metric import ServerMetric, server_metric
from rankcheck.suite.model import Case

_SHARED_RATINGS = 50_000


class RankEvalSearcher(BatchSearcher):
    def __init__(self, plan: SearchPlan) -> None:
        super().__init__(plan)
        self.metric = server_metric(plan.suite.all_metrics, plan.suite.scale, plan.suite.grades)
        # Many queries rate the same documents, and can share their frozen models.
        # A method here would make a cycle, and keep the whole suite in memory after the run.
        self._rated_document = lru_cache(_SHARED_RATINGS)(partial(_rated_document, plan.locations, self.metric))

    def ask(self, size: int, searches: Sequence[CaseSearch], gently: bool) -> Answers:
        request = RankEvalRequest(
            requests=[self._rated_request(search) for search in searches],
            metric=self.metric.at(size),
            templates=[search.template for search in searches if search.template],
            max_concurrent_searches=1 if gently else None,
            search_type=self.plan.suite.search_type,
            filter_path="-details.*.unrated_docs",
        )
        return _checked(request, send(self.plan.connection, self.plan.suite.index, request))

    def _rated_request(self, search: CaseSearch) -> RatedRequest:
        id_field, template = self.plan.locations.id_field, search.template
        return RatedRequest(
            id=search.case.id,
            request=search.body,
            template_id=template.id if template else None,
            params=(search.case.placeholder_values or {"query": ""}) if template else None,
            summary_fields=[id_field] if id_field else None,
            ratings=self._ratings(search.case),
        )

    def _ratings(self, case: Case) -> list[RatedDocument]:
        grades = {id_: grade for id_, grade in case.ratings.items() if id_} if "" in case.ratings else case.ratings
        ratings = list(map(self._rated_document, grades, grades.values()))
        if self.plan.locations.id_field:  # two of its values may name one document
            return list({(rated.index, rated.id): rated for rated in ratings}.values())
        return ratings


def _rated_document(locations: Locations, metric: ServerMetric, judged_id: str, grade: float) -> RatedDocument:
    index, id_ = locations.place(judged_id)
    return RatedDocument.model_validate({"_index": index, "_id": id_, "rating": metric.ratings[grade]})


def _checked(request: RankEvalRequest, response: RankEvalResponse) -> Answers:
    answers: Answers = {id_: Hits.of_rank_eval(details.hits) for id_, details in response.details.items()}
    disagreements = cross_check(request, response)
    # One wrong score makes the mean wrong too. A wrong mean alone casts doubt on every query.
    for disagreement in [one for one in disagreements if one.query_id] or disagreements:
        doubted = [disagreement.query_id] if disagreement.query_id else list(answers)
        answers |= dict.fromkeys(doubted, EngineError("cross_check", str(disagreement)))
    return answers | {id_: deepest_cause(failure.error) for id_, failure in response.failures.items()}
