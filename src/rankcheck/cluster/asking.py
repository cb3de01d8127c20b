"""The two ways to get a batch's hits: `_rank_eval`, which scores them, and `_msearch`, which shows failed shards."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import fsum
from typing import Any

from rankcheck.api.causes import Cause, deepest_cause
from rankcheck.api.metrics import AnyMetric
from rankcheck.cluster.binding import Binding
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.persistence import Answers, Hits
from rankcheck.cluster.referee import mismatch, server_ratings
from rankcheck.cluster.searches import CaseSearch
from rankcheck.cluster.shards import shortfall
from rankcheck.errors import ClusterError
from rankcheck.scoring.crosscheck import agree
from rankcheck.suite.model import Suite
from rankcheck.suite.placeholders import values_of


@dataclass(frozen=True)
class Asker:
    """Plain dicts stand for the wire models here: a model per rating and hit would cost more than the search."""

    connection: Connection
    suite: Suite
    binding: Binding
    metric: AnyMetric  # its k is the size of the searches

    @property
    def _source_fields(self) -> list[str]:
        return [*self.suite.summary_fields, *filter(None, [self.binding.id_field])]

    def rank_eval(self, searches: Sequence[CaseSearch], gently: bool) -> Answers:
        threshold = self.suite.relevant_rating_threshold
        ratings = {search.case.id: server_ratings(self.metric, search.case, threshold) for search in searches}
        body: dict[str, Any] = {
            "metric": self.metric.to_body(),
            "requests": [self._item(search, ratings[search.case.id]) for search in searches],
        }
        if templates := [search.template.to_body() for search in searches if search.template]:
            body["templates"] = templates
        if gently:
            body["max_concurrent_searches"] = 1
        params = {"search_type": self.suite.search_type, "filter_path": "-details.*.unrated_docs"}
        response = self.connection.call("POST", self.suite.index, "_rank_eval", body=body, params=params)
        try:
            return self._checked(response, ratings)
        except (KeyError, TypeError, ValueError) as error:
            raise ClusterError(f"The answer to _rank_eval has an unknown shape ({error!r}). Check any proxy.") from None

    def _item(self, search: CaseSearch, ratings: dict[str, int]) -> dict[str, Any]:
        # Keyed by place, since two values of an id_field may name one document.
        places = {self.binding.place(id_): rating for id_, rating in ratings.items()}
        item: dict[str, Any] = {
            "id": search.case.id,
            "ratings": [{"_index": index, "_id": id_, "rating": rating} for (index, id_), rating in places.items()],
        }
        if search.template:
            item |= {"template_id": search.template.id, "params": values_of(search.case) or {"query": ""}}
        else:
            item["request"] = search.body
        if fields := self._source_fields:
            item["summary_fields"] = fields
        return item

    def _checked(self, response: dict[str, Any], ratings: dict[str, dict[str, int]]) -> Answers:
        # Under a filter, some engines leave out what is empty.
        details, failures = response.get("details", {}), response.get("failures", {})
        answers: Answers = {}
        for id_, rated in ratings.items():
            if id_ in failures:
                answers[id_] = deepest_cause(failures[id_]["error"])
            elif id_ in details:
                hits = [entry["hit"] for entry in details[id_].get("hits", ())]
                score = details[id_]["metric_score"]
                answers[id_] = self._stranger(hits) or mismatch(self.metric, rated, self.binding, hits, score) or hits
            else:
                answers[id_] = Cause("cross_check", "the server's answer leaves this query out")
        if details and not any(
            isinstance(answer, Cause) and answer.type == "cross_check" for answer in answers.values()
        ):
            mean = fsum(float(entry["metric_score"]) for entry in details.values()) / len(details)
            if not agree(float(response["metric_score"]), mean):
                reason = (
                    f"the server's mean for its batch is {response['metric_score']}, and the local reference's {mean}"
                )
                answers |= dict.fromkeys(details.keys() & ratings.keys(), Cause("cross_check", reason))
        return answers

    def msearch(self, searches: Sequence[CaseSearch], gently: bool) -> Answers:
        options = {"search_type": self.suite.search_type} if self.suite.search_type else {}
        fetch = {"size": self.metric.k, "_source": self._source_fields or False}
        bodies = [{**(search.body or {}), **fetch} for search in searches]
        post = partial(self.connection.call, "POST", self.suite.index)
        if gently:
            # One shard at a time. `_msearch` accepts this option too, but may ignore it.
            params = {**options, "max_concurrent_shard_requests": 1}
            responses = [post("_search", body=body, params=params) for body in bodies]
        else:
            responses = post("_msearch", body=[line for body in bodies for line in (options, body)])["responses"]
        return {
            search.case.id: shortfall(response) or self._stranger(response["hits"]["hits"]) or response["hits"]["hits"]
            for search, response in zip(searches, responses, strict=True)
        }

    def _stranger(self, hits: Hits) -> Cause | None:
        """After an alias has moved, further hits would make one score out of two indices."""
        strangers = {hit["_index"] for hit in hits} - self.binding.indices
        return Cause("target_changed", f"the target gained {min(strangers)} during the run") if strangers else None
