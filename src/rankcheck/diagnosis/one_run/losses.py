"""Split a run's lost score among its reasons, with a bounded number of searches."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from math import fsum
from typing import get_args

from rankcheck.cluster.client import Cluster
from rankcheck.diagnosis.names import title
from rankcheck.diagnosis.one_run.model import DocumentLoss, Fix, Losses, QueryLoss, Reason, ShownHit
from rankcheck.diagnosis.one_run.obstacles import Obstacles
from rankcheck.diagnosis.one_run.shortfall import Shortfall
from rankcheck.diagnosis.ranks import find_ranks
from rankcheck.diagnosis.side import Pair, Side
from rankcheck.diagnosis.texts import with_texts
from rankcheck.findings import Finding, not_checked
from rankcheck.progress import Progress
from rankcheck.runs.run import Run
from rankcheck.wording import count

# Of the queries that lose, the costliest first: in how many the absent documents are looked for, and scores explained.
MAX_EXAMINED, MAX_EXPLAINED = 5000, 300
MAX_DOCUMENTS = 100  # of one query
_FIXES = 5
_NOTHING_RELEVANT = "No document is judged relevant"


class LossFinder:
    def __init__(self, cluster: Cluster, run: Run, progress: Progress, in_full: bool, document: str | None) -> None:
        """`in_full` accounts for each relevant document of each query, or else for `document` alone."""
        self._run, self._in_full, self._document = run, in_full, document
        metric, scale = run.headline, run.scale
        self._all = [
            Shortfall(id_, query, metric, scale) for id_, query in run.queries.items() if query.scores or in_full
        ]
        self._total_weight = fsum(one.query.counts_as for one in self._all if one.query.scores) or 1.0
        losing = (one for one in self._all if one.lost or in_full)
        self._losing = sorted(losing, key=lambda one: -self._of_suite(one, one.lost))
        self._examined = self._losing[:MAX_EXAMINED]
        self._side = Side(cluster, run, [one.id for one in self._examined], metric.k, progress)
        self._obstacles = Obstacles(self._side, document)

    def _of_suite(self, shortfall: Shortfall, amount: float) -> float:
        return amount * shortfall.query.counts_as / self._total_weight

    def find(self) -> Losses:
        run, side = self._run, self._side
        absent = [(one.id, document) for one in self._examined for document in self._absent(one)]
        side.match(absent)
        side.find_exclusions(absent)
        # Where a document cannot be tried alone, only a deeper list shows that it matches.
        find_ranks(side, [pair for pair in absent if side.is_opaque(pair[0])])
        shares = {one.id: one.shares(self._obstacles.nearest(one)) for one in self._losing}
        told = {one.id: self._told(one, shares[one.id]) for one in self._losing}
        pairs = [(one.id, document) for one in self._examined for document in told[one.id]]
        find_ranks(side, [pair for pair in pairs if not side.is_opaque(pair[0])])
        side.match(self._to_explain(told), explain=True)
        lost: dict[Reason, list[float]] = {reason: [] for reason in get_args(Reason)}
        for one in self._losing:
            reasons = [(self._obstacles.of(one, document).reason, share) for document, share in shares[one.id].items()]
            for reason, share in reasons or [(None, 1.0)]:
                lost[reason or "not_examined"].append(self._of_suite(one, one.lost * share))
        return Losses(
            name=run.name,
            index=side.target.name,
            created=run.created,
            complete=not run.failures,
            evaluated=run.evaluated,
            metric=str(run.headline),
            score=run.scores[str(run.headline)],
            best=fsum(self._of_suite(one, one.best) for one in self._all if one.query.scores),
            lost={reason: fsum(amounts) for reason, amounts in lost.items()},
            fixes=self._fixes(),
            queries=self._queries(told),
            findings=[*run.findings, *self._findings()],
        )

    def _absent(self, shortfall: Shortfall) -> list[str]:
        documents = dict.fromkeys(filter(None, [self._document, *shortfall.relevant]))
        return [document for document in documents if not shortfall.rank(document)][:MAX_DOCUMENTS]

    def _told(self, shortfall: Shortfall, shares: dict[str, float]) -> list[str]:
        """The documents that get a sentence. The first speaks for the query."""
        if self._document is not None:
            return [self._document]
        costliest = sorted(shares, key=lambda document: -shares[document])[:1]
        return list(dict.fromkeys([*costliest, *shortfall.relevant]))[:MAX_DOCUMENTS] if self._in_full else costliest

    def _to_explain(self, told: dict[str, list[str]]) -> list[Pair]:
        pairs = []
        for shortfall in self._examined:
            for document in told[shortfall.id]:
                matches = shortfall.rank(document) or self._side.standings[shortfall.id, document].matches
                if matches:
                    pairs.append([(shortfall.id, one) for one in (document, shortfall.rival(document)) if one])
        return [pair for group in pairs[:MAX_EXPLAINED] for pair in group]

    def _queries(self, told: dict[str, list[str]]) -> dict[str, QueryLoss]:
        def describe(shortfall: Shortfall) -> list[DocumentLoss]:
            return list(
                map(partial(self._obstacles.described, shortfall, with_parts=self._in_full), told[shortfall.id])
            )

        queries = {}
        described = with_texts(lambda: list(map(describe, self._losing)), self._side.texts)
        for shortfall, documents in zip(self._losing, described, strict=True):
            why = "Every relevant document is in its place" if shortfall.relevant else _NOTHING_RELEVANT
            first = documents[0] if documents else DocumentLoss(document=None, reason="not_examined", evidence=why)
            queries[shortfall.id] = QueryLoss(
                **dict(first),
                text=shortfall.query.text,
                score=shortfall.score,
                lost=self._of_suite(shortfall, shortfall.lost),
                hits=self._hits(shortfall) if self._in_full else [],
                documents=documents if self._in_full else [],
            )
        return queries

    def _hits(self, shortfall: Shortfall) -> list[ShownHit]:
        query = shortfall.query
        scores = dict(zip(query.hits, query.hit_scores, strict=False))
        return [
            ShownHit(document=hit, title=title(hit, self._run), grade=query.grades.get(hit), score=scores.get(hit))
            for hit in shortfall.top
        ]

    def _fixes(self) -> list[Fix]:
        lifted: dict[tuple[Reason, str], dict[Shortfall, list[str]]] = defaultdict(lambda: defaultdict(list))
        for shortfall in (one for one in self._losing if one.lost):
            for document in shortfall.relevant:
                reason, sentences = self._obstacles.of(shortfall, document)
                for sentence in sentences:
                    lifted[reason or "not_examined", sentence][shortfall].append(document)
        fixes = []
        for (reason, sentence), queries in lifted.items():
            documents = count(len({one for documents in queries.values() for one in documents}), "relevant document")
            gain = fsum(self._of_suite(one, one.gain_if_placed(placed)) for one, placed in queries.items())
            fixes.append(Fix(reason=reason, text=f"{sentence} {documents}", gain=gain, queries=len(queries)))
        if unjudged := [one for one in self._losing if one.lost and not one.relevant]:
            gain = fsum(self._of_suite(one, one.lost) for one in unjudged)
            text = f"{_NOTHING_RELEVANT} to {count(len(unjudged), 'query')}"
            fixes.append(Fix(reason="not_examined", text=text, gain=gain, queries=len(unjudged)))
        return sorted((fix for fix in fixes if fix.gain), key=lambda fix: -fix.gain)[:_FIXES]

    def _findings(self) -> Iterator[Finding]:
        if failures := self._run.failures:
            first = next(iter(failures.values())).reason
            message = f"{count(len(failures), 'query')} could not be searched, and no figure includes them: {first}"
            yield Finding(code="failed_queries", message=message, queries=list(failures))
        if rest := len(self._losing) - len(self._examined):
            why = f"only the costliest {MAX_EXAMINED:,} queries are examined"
            yield not_checked(f"the absent documents of {count(rest, 'query')}", why)
        yield from self._side.checks_not_made()
