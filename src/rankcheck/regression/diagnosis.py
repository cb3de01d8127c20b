"""Gather evidence on the worst drops from the cluster, in a bounded number of calls."""

from math import isclose

from rankcheck.cluster.client import Cluster
from rankcheck.cluster.inspection import Body
from rankcheck.cluster.load import Progress, silently
from rankcheck.errors import ClusterError, InputError, RankcheckError
from rankcheck.findings import Finding
from rankcheck.regression.causes import Ranked, explain, rank_of, rival, stored_evidence, tally_causes
from rankcheck.regression.comparison import Comparison, Mover
from rankcheck.regression.differences import differences_between
from rankcheck.regression.mappings import Layout
from rankcheck.regression.rescoring import case_of
from rankcheck.regression.terms import Reading, analyse, lost_terms
from rankcheck.run import Run
from rankcheck.suite.fields import searched_fields
from rankcheck.suite.model import Suite

MAX_EXAMINED = 100
_DEPTHS = (100, 1000)
_STEP = "Looking for causes"


def diagnose(cluster: Cluster, change: Comparison, progress: Progress | None = None) -> None:
    """Sharpen the causes that the runs alone gave. A failure here is a finding, and changes no verdict."""
    worst = [mover for mover in change.movers[:MAX_EXAMINED] if mover.change < 0 and mover.document]
    if not (worst and change.baseline.search and change.candidate.search):
        return
    try:
        _Diagnosis(cluster, change, worst).run(progress or silently)
        change.causes = tally_causes(change.movers, MAX_EXAMINED)
    except RankcheckError as error:
        change.findings.append(Finding(code="not_diagnosed", message=f"The causes rest on the runs alone: {error}"))


class _Side:
    """A run's index and searches, as far as the movers need them."""

    def __init__(self, cluster: Cluster, run: Run, movers: list[Mover]) -> None:
        assert run.target and run.search
        self.target, self.search = run.target, run.search
        cases = [case_of(mover.id, run.queries[mover.id]) for mover in movers]
        suite = Suite(index=run.target.name, cases=cases, **dict(run.search))
        self.inspector, self.bodies = cluster.inspector(suite, run.target), cluster.search_bodies(suite)
        self.layouts = {name: Layout(state) for name, state in run.target.indices.items()}
        self.documents: dict[str, Body] | None = None
        self.explanations: dict[str, Body | None] = {}

    @property
    def source_fields(self) -> set[str]:
        names = {name for body in self.bodies.values() for name in searched_fields(body)}
        return {origin for one in self.layouts.values() for name in one.matching(names) for origin in one.origins(name)}

    @property
    def has_shard_statistics(self) -> bool:
        return self.target.shards != 1 and self.search.search_type != "dfs_query_then_fetch"

    def hit(self, mover: Mover) -> Body | None:
        return (self.documents or {}).get(mover.document or "")

    def rankings(self, movers: list[Mover], size: int, *, pooled: bool = False) -> dict[str, Ranked]:
        bodies = {mover.id: self.bodies[mover.id] for mover in movers if mover.id in self.bodies}
        return self.inspector.rankings(bodies, size, pooled=pooled)

    def look_up(self, movers: list[Mover], fields: set[str]) -> None:
        self.documents = self.inspector.documents({mover.document or "" for mover in movers}, fields)
        asked = {
            one.id: (self.bodies[one.id], hit) for one in movers if one.id in self.bodies and (hit := self.hit(one))
        }
        self.explanations = self.inspector.explanations(asked)


class _Diagnosis:
    def __init__(self, cluster: Cluster, change: Comparison, movers: list[Mover]) -> None:
        self.cluster, self.change, self.movers = cluster, change, movers
        self.old, self.new = _Side(cluster, change.baseline, movers), _Side(cluster, change.candidate, movers)
        runs = change.baseline, change.candidate
        differences = differences_between(*runs)
        self.evidence = {mover.id: stored_evidence(mover, *runs, differences) for mover in movers}
        self.askable = self._askable_in_baseline()

    def run(self, progress: Progress) -> None:
        steps = (self._look_up, self._find_ranks, self._pool_statistics, self._compare_terms, self._date_rivals)
        for done, step in enumerate(steps):
            progress(_STEP, done, len(steps))
            step()
        for mover in self.movers:
            if self.evidence[mover.id].matches is not None or self.evidence[mover.id].present is False:
                explain(mover, self.evidence[mover.id], self.change.candidate)

    def _note(self, code: str, message: str) -> None:
        self.change.findings.append(Finding(code=code, message=message))

    def _askable_in_baseline(self) -> list[Mover]:
        """Those for which the baseline's index still stands, and still gives the hits that the run holds."""
        stored, state, movers = self.old.target, None, []
        try:
            live = self.cluster.describe(stored.name)
            before, now = ({n: (s.uuid, s.mappings) for n, s in one.indices.items()} for one in (stored, live))
            if before != now:
                state = "was rebuilt or remapped"
        except (ClusterError, InputError):
            state = "is gone, or cannot be read"
        if state is None:
            size = max(len(evidence.old) for evidence in self.evidence.values())
            again = self.old.rankings(self.movers, size)
            for mover in self.movers:
                hits = [hit for hit, _ in self.evidence[mover.id].old]
                if [hit for hit, _ in again.get(mover.id, [])[: len(hits)]] == hits:
                    movers.append(mover)
            state = None if len(movers) == len(self.movers) else "no longer gives the stored hits"
        if state:
            basis = "the hits, mapping and analysis settings stored in its run"
            self._note("baseline_not_live", f"The baseline's index {stored.name} {state}, so causes rest on {basis}.")
        return movers

    def _look_up(self) -> None:
        fields = self.old.source_fields | self.new.source_fields
        self.new.look_up(self.movers, fields)
        if self.askable:
            self.old.look_up(self.askable, fields)
        for mover in self.movers:
            evidence = self.evidence[mover.id]
            if mover.candidate_rank:
                evidence.present = evidence.matches = True
            elif self.new.documents is not None:
                evidence.present = self.new.hit(mover) is not None
                if mover.id in self.new.explanations:
                    evidence.matches = self.new.explanations[mover.id] is not None

    def _find_ranks(self) -> None:
        for depth in _DEPTHS:
            sought = [one for one in self.movers if self.evidence[one.id].matches and one.candidate_rank is None]
            found = self.new.rankings(sought, depth)
            for mover in sought:
                evidence, hits = self.evidence[mover.id], found.get(mover.id, [])
                rank = rank_of(hits, mover.document)
                # Under rescore or knn, a deeper search may put it where the scored one did not.
                if rank and rank > len(evidence.new):
                    evidence.new, mover.candidate_rank = hits, rank
                    mover.ranks = f"{mover.baseline_rank} → {rank:,}"
                elif not rank and len(hits) == depth > len(evidence.new):
                    mover.ranks = f"{mover.baseline_rank} → below {depth:,}"

    def _pool_statistics(self) -> None:
        """Shard statistics alone moved it if, without them, it has one score and one rank on both sides."""
        if not (self.old.has_shard_statistics or self.new.has_shard_statistics):
            return
        movers = [mover for mover in self.movers if self.evidence[mover.id].matches]
        before: dict[str, Ranked] = {mover.id: self.evidence[mover.id].old for mover in movers}
        if self.old.has_shard_statistics:
            before = self.old.rankings(self.askable, _DEPTHS[0], pooled=True)
        after = self.new.rankings(movers, _DEPTHS[0], pooled=True)
        shards = self.old.target.shards, self.new.target.shards
        for mover in movers:
            was, now = (_standing(side.get(mover.id, []), mover) for side in (before, after))
            if was and now and was[0] == now[0] and isclose(was[1], now[1], rel_tol=1e-4):
                self.evidence[mover.id].only_shards = (
                    f"{mover.document} is at {now[0]} on both sides once the shards pool their term statistics "
                    f"(shard count {shards[0]} → {shards[1]})"
                )

    def _compare_terms(self) -> None:
        pairs = {}
        for mover in self.movers:
            hit = self.new.hit(mover)
            if hit and mover.id in self.old.bodies and mover.id in self.new.bodies:
                pairs[mover.id] = _reading(self.old, mover, hit), _reading(self.new, mover, hit)
        analyse(self.old.inspector, [old for old, _ in pairs.values()])
        analyse(self.new.inspector, [new for _, new in pairs.values()])
        for id_, pair in pairs.items():
            self.evidence[id_].lost_terms = lost_terms(*pair)
        unread = any(one.state.mappings is None for side in (self.old, self.new) for one in side.layouts.values())
        if unread or self.old.inspector.analysis_lacking or self.new.inspector.analysis_lacking:
            why = "the mapping may not be read" if unread else "_analyze refused some texts, or they were too many"
            self._note("check_not_made", f"Not checked: whether every drop comes from a lost term, because {why}.")

    def _date_rivals(self) -> None:
        rivals = {mover.id: rival(mover, self.evidence[mover.id], self.change.candidate) for mover in self.askable}
        ids = set(filter(None, rivals.values()))
        if ids and (held := self.old.inspector.documents(ids)) is not None:
            for id_, other in rivals.items():
                self.evidence[id_].rival_is_new = other is not None and other not in held


def _reading(side: _Side, mover: Mover, todays: Body) -> Reading:
    """Where the side cannot be asked, today's document stands in for its own."""
    if hit := side.hit(mover):
        layout, index = side.layouts[hit["_index"]], hit["_index"]
        return Reading(layout, index, side.bodies[mover.id], hit.get("_source", {}), side.explanations.get(mover.id))
    layout = side.layouts.get(todays["_index"]) or next(iter(side.layouts.values()))
    return Reading(layout, None, side.bodies[mover.id], todays.get("_source", {}))


def _standing(hits: Ranked, mover: Mover) -> tuple[int, float] | None:
    """The best rank that the document's score has, and that score."""
    rank = rank_of(hits, mover.document)
    if rank is None or not isinstance(score := hits[rank - 1][1], float):
        return None
    return [key for _, key in hits].index(score) + 1, score
