"""Evidence about one side: how a run's index and requests treat certain documents."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import isclose
from typing import Any

from rankcheck.cluster.client import Cluster
from rankcheck.cluster.inspection import Body, Hit, Probe
from rankcheck.comparison.movers import ranking
from rankcheck.diagnosis.clause_options import ClauseOptions
from rankcheck.diagnosis.conditions import Condition, Query, conditions_of, vector_search, with_filter
from rankcheck.diagnosis.exclusion import Exclusion, clause_probe, exclusion_from, vector_exclusion, vector_probes
from rankcheck.diagnosis.score_tree import ScoreTree, Term
from rankcheck.diagnosis.texts import Texts
from rankcheck.findings import Finding, not_checked
from rankcheck.progress import Progress
from rankcheck.querydsl.fields import depends_on_size
from rankcheck.runs.run import Run

# An index that is written to scores a little differently from one day to the next.
_DRIFT = 0.02

Pair = tuple[str, str]  # a query and a document


@dataclass
class Standing:
    """Of one document in one query. None is not known."""

    present: bool | None = None
    matches: bool | None = None
    hit: Hit | None = None
    exclusion: Exclusion | None = None
    rank: int | None = None  # where it lies below the run's own hits
    below: int | None = None  # where it was not found this deep

    @cached_property
    def tree(self) -> ScoreTree | None:
        return ScoreTree(self.hit.explanation) if self.hit and self.hit.explanation else None

    @property
    def score(self) -> float | None:
        return self.hit.score if self.hit else None


def can_be_asked(run: Run) -> bool:
    return bool(run.target and run.search) and run.route != "function"


class Side:
    def __init__(
        self, cluster: Cluster, run: Run, ids: Collection[str], k: int, progress: Progress, *, live: bool = True
    ) -> None:
        """`ids` are the queries to look at, as scored at `k`. A side that is not `live` has lost its index."""
        assert run.target and run.search
        self.run, self.target, self.search, self._k, self.progress = run, run.target, run.search, k, progress
        self.inspector = cluster.inspector(run, ids)
        self.texts = Texts(self.inspector, run.target, live=live)
        self._ids, self.live = ids, live
        self.bodies = {id_: _without_retriever(body) for id_, body in self.inspector.bodies.items()}
        self.options = {id_: ClauseOptions(body) for id_, body in self.bodies.items()}
        self.standings: dict[Pair, Standing] = defaultdict(Standing)

    @property
    def has_shard_statistics(self) -> bool:
        return self.target.shards != 1 and self.search.search_type != "dfs_query_then_fetch"

    def shares_index_with(self, other: "Side") -> bool:
        own, others = ({state.uuid for state in side.target.indices.values()} for side in (self, other))
        return self.live and own == others and all(own)

    def is_opaque(self, id_: str) -> bool:
        """Whether its hits come from fusing or reranking lists, so that one document cannot be tried alone."""
        if (body := self.bodies.get(id_)) is None or self.target.has_search_pipeline:
            return True
        return bool(body.keys() & {"retriever", "rank", "search_pipeline"}) or "hybrid" in body.get("query", {})

    def checks_not_made(self) -> Iterator[Finding]:
        if refusals := self.inspector.refusals:
            why = f"the cluster refused a search ({next(iter(refusals.values()))})"
            yield not_checked("the documents of every query", why).model_copy(update={"queries": list(refusals)})
        if any(map(self.is_opaque, self._ids)):
            why = "a search pipeline, a fusing retriever or an unrendered template hides how hits are scored"
            yield not_checked("the clauses and the parts of each score", why)

    def conditions(self, id_: str) -> list[Condition]:
        return conditions_of(self.bodies[id_], self.run.queries[id_].text)

    def query_word(self, id_: str, document: str, term: Term) -> str:
        return self.texts.query_word(document, term.field, self.options[id_].text(term.field) or "", term.terms)

    def match(self, pairs: Iterable[Pair], *, explain: bool = False) -> None:
        """Whether each is in the index, whether it matches, and with what score."""
        pairs = list(pairs)
        hits = self._matches(pairs, "Explaining scores" if explain else "Matching documents", explain=explain)
        for (id_, document), hit in hits.items():
            standing = self.standings[id_, document]
            if hit:
                standing.present, standing.matches, standing.hit = True, True, hit
                self.texts.indices[document] = hit.index_name
            elif document not in self.run.queries[id_].hits:  # or else the index has changed since
                standing.matches = False
        unseen = [pair for pair in pairs if not hits.get(pair) and pair[1] not in self.run.queries[pair[0]].hits]
        if unseen and (places := self.inspector.places({document for _, document in unseen})) is not None:
            self.texts.indices |= {document: index for document, (index, _) in places.items()}
            for pair in unseen:
                self.standings[pair].present = pair[1] in places

    def agrees_with_run(self, id_: str, document: str) -> bool:
        """Whether what was found of the document now fits the hits that the run holds."""
        query, standing = self.run.queries[id_], self.standings[id_, document]
        scores = dict(zip(reversed(query.hits), reversed(query.hit_scores), strict=False))
        if document in query.hits:
            stored = scores.get(document)
            return bool(standing.matches) and (not stored or isclose(stored, standing.score or 0, rel_tol=_DRIFT))
        if not (standing.score and self.is_in_score_order(id_)):
            return True
        last = query.hit_scores[-1] if query.hit_scores else None
        is_full = len(query.hits) >= (query.size or self._k)
        return is_full and (last is None or standing.score <= last * (1 + _DRIFT))

    def pooled_scores(self, pairs: Iterable[Pair]) -> dict[Pair, float | None]:
        """By the term statistics of all shards together."""
        if not self.has_shard_statistics:
            return {pair: self.standings[pair].score for pair in pairs}
        hits = self._matches(pairs, "Pooling term statistics", pooled=True)
        return {pair: hit.score if hit else None for pair, hit in hits.items()}

    def _matches(
        self, pairs: Iterable[Pair], step: str, *, explain: bool = False, pooled: bool = False
    ) -> dict[Pair, Hit | None]:
        def build(id_: str, only: Query) -> Body:
            body = {key: value for key, value in self.bodies[id_].items() if key not in ("collapse", "terminate_after")}
            body["size"] = self._k if depends_on_size(body) else None  # which sets the default window and k
            # Unlike a filter in the query, this changes no score; unlike `_explain`, it works through any alias.
            return body | {"post_filter": with_filter(body.get("post_filter"), only), "explain": explain}

        return self._find(pairs, build, step, pooled)

    def _find(
        self, pairs: Iterable[Pair], build: Callable[[str, Query], Body], step: str, pooled: bool = False
    ) -> dict[Pair, Hit | None]:
        """The best hit of each document in a search that is held to its query's documents. Failures are left out."""
        sought: dict[str, set[str]] = defaultdict(set)
        for id_, document in pairs:
            if not self.is_opaque(id_):
                sought[id_].add(document)
        found: dict[Pair, Hit | None] = {}
        while sought:
            probes = {}
            for id_, documents in sought.items():
                if only := self.inspector.only(sorted(documents)):
                    body = build(id_, only)
                    probes[id_] = Probe(id_, body | {"size": body.get("size") or len(documents)})
            answers = self.inspector.search(probes, pooled=pooled, step=step, progress=self.progress)
            asked, sought = sought, {}
            for id_, answer in answers.items():
                best = {name: hit for hit in reversed(answer.hits) for name in hit.all_ids if name in asked[id_]}
                found |= {(id_, document): hit for document, hit in best.items()}
                rest = asked[id_] - best.keys()
                if len(answer.hits) < probes[id_].body["size"]:
                    found |= {(id_, document): None for document in rest}
                elif best and rest:  # the chunks or copies of some documents filled the answer
                    sought[id_] = rest
        return found

    def find_exclusions(self, pairs: Iterable[Pair]) -> None:
        """For those that are present and don't match."""
        pairs = [pair for pair in pairs if self.standings[pair].present and self.standings[pair].matches is False]
        conditions = {id_: self.conditions(id_) for id_ in dict(pairs)}

        def build(id_: str, only: Query) -> Body:
            return clause_probe(self.bodies[id_], conditions[id_], only)

        for (id_, document), hit in self._find(pairs, build, "Trying clauses").items():
            if hit:
                exclusion = exclusion_from(self.bodies[id_], conditions[id_], hit.matched_queries)
            else:
                exclusion = Exclusion("filter", setting="routing") if self.search.routing else Exclusion("unknown")
            self.standings[id_, document].exclusion = exclusion
        self._try_vectors(pairs)

    def _try_vectors(self, pairs: list[Pair]) -> None:
        searches, nearest, exact = {}, {}, {}
        for id_, document in pairs:
            exclusion, knn = self.standings[id_, document].exclusion, vector_search(self.bodies[id_])
            if knn and exclusion and not exclusion.filters and (only := self.inspector.only([document])):
                alone, one = vector_probes(self.bodies[id_], knn, only, self._k)
                searches[id_], nearest[id_], exact[id_, document] = knn, Probe(id_, alone), Probe(id_, one)
        found = self.inspector.search(nearest)
        for (id_, document), answer in self.inspector.search(exact).items():
            standing = self.standings[id_, document]
            if id_ not in found or any(document in hit.all_ids for hit in found[id_].hits):
                continue
            exclusion = vector_exclusion(searches[id_], found[id_].hits, answer.hits)
            if exclusion.kind == "approximate_search" or not (standing.exclusion and standing.exclusion.failed):
                standing.exclusion = exclusion

    def hits(self, id_: str) -> list[str]:
        return ranking(self.run.queries[id_], self._k)

    def is_in_score_order(self, id_: str) -> bool:
        body = self.bodies[id_]
        reorders = self.search.distinct or body.keys() & {"collapse", "terminate_after"} or depends_on_size(body)
        return not (reorders or "sort" in body)


def _without_retriever(body: Body) -> Body:
    """A `standard` or `knn` retriever, in the keys that mean the same."""
    rest, retriever = {key: value for key, value in body.items() if key != "retriever"}, body.get("retriever", {})
    if "knn" in retriever:
        return rest | {"knn": retriever["knn"]}
    if "standard" not in retriever:
        return body
    keys: dict[str, Any] = {
        key: value for key, value in retriever["standard"].items() if key not in ("filter", "_name")
    }
    if filters := retriever["standard"].get("filter"):
        keys["query"] = {"bool": {"must": keys.get("query", []), "filter": filters}}
    return rest | keys


def sorts_by_field(body: Body) -> bool:
    """Whether something other than the score decides its order first."""
    sort = body.get("sort") or "_score"
    first = sort[0] if isinstance(sort, list) else sort
    return (first if isinstance(first, str) else next(iter(first))) != "_score"
