"""Gather evidence on the biggest moves from the cluster, in a bounded number of calls."""

from collections.abc import Iterator
from typing import Literal

from rankcheck.cluster.client import Cluster
from rankcheck.comparison.model import Comparison
from rankcheck.comparison.mover import Mover
from rankcheck.diagnosis.causes import CauseFinder
from rankcheck.diagnosis.evidence import Evidence
from rankcheck.diagnosis.moves import Cause, Move
from rankcheck.diagnosis.ranks import find_ranks
from rankcheck.diagnosis.side import Pair, Side, can_be_asked
from rankcheck.diagnosis.stored import StoredCauses, explain_from_runs
from rankcheck.diagnosis.tally import deciding_movers, tally
from rankcheck.diagnosis.texts import with_texts
from rankcheck.errors import ClusterError, InputError, RankcheckError
from rankcheck.findings import Finding, not_checked
from rankcheck.progress import Progress, silently
from rankcheck.runs.target import Target

MAX_EXAMINED = 500
# Of those, this many are kept for the moves that the verdict does not rest on, such as the gains of a regression.
_KEPT_FOR_OTHERS = 100

BaselineState = Literal["same", "written to", "was rebuilt or remapped", "is gone, or cannot be read"]


def diagnose(
    cluster: Cluster, change: Comparison, progress: Progress | None = None, baseline_cluster: Cluster | None = None
) -> Comparison:
    """The comparison with the causes that the cluster can show. A failure here is a finding, and changes no verdict."""
    runs = change.baseline, change.candidate
    was_cut_short = change.candidate.error and change.candidate.failures
    if was_cut_short or not (change.movers and all(map(can_be_asked, runs))):
        return explain_from_runs(change)
    deciding = deciding_movers(change)
    moves = [Move(mover, *runs) for mover in _chosen(change, deciding)]
    try:
        diagnosis = _Diagnosis(cluster, baseline_cluster or cluster, change, moves, progress or silently)
        explained = {(mover.id, mover.metric): mover for mover in diagnosis.run()}
    except RankcheckError as error:
        failure = Finding(code="not_diagnosed", message=f"The causes rest on the runs alone: {error}")
        return explain_from_runs(change).model_copy(update={"findings": [*change.findings, failure]})

    def with_cause(mover: Mover) -> Mover:
        unexamined = {"cause": "not_examined" if mover.document else "unknown"}
        return explained.get((mover.id, mover.metric)) or mover.model_copy(update=unexamined)

    movers = list(map(with_cause, change.movers))
    causes, findings = tally(list(map(with_cause, deciding))), [*change.findings, *diagnosis.findings()]
    return change.model_copy(update={"movers": movers, "causes": causes, "findings": findings})


def _chosen(change: Comparison, deciding: list[Mover]) -> list[Mover]:
    """Those that decide the verdict, and then the others from both ends of the list, where reports take theirs."""
    deciding = [mover for mover in deciding if mover.document]
    taken = {(mover.id, mover.metric) for mover in deciding}
    others = [mover for mover in change.movers if mover.document and (mover.id, mover.metric) not in taken]
    drops, gains = [one for one in others if one.change < 0], [one for one in reversed(others) if one.change > 0]
    places = {id(mover): place for movers in (drops, gains) for place, mover in enumerate(movers)}
    others.sort(key=lambda mover: places[id(mover)])
    return [*deciding[: MAX_EXAMINED - min(len(others), _KEPT_FOR_OTHERS)], *others][:MAX_EXAMINED]


class _Diagnosis:
    def __init__(
        self, cluster: Cluster, baseline_cluster: Cluster, change: Comparison, moves: list[Move], progress: Progress
    ) -> None:
        old, new = change.baseline, change.candidate
        assert old.target and new.target
        ids, k = list(dict.fromkeys(move.id for move in moves)), moves[0].k if moves else new.headline.k
        self._name, self._state = old.target.name, _state_of(baseline_cluster, old.target)
        stands = self._state in ("same", "written to")
        is_read = all(state.mappings for state in old.target.indices.values())
        self._stands_in = not stands and is_read and _is_defined_alike(old.target, new.target)
        if self._stands_in:
            # Today's index is asked the old request, and believed where it gives the stored scores or order.
            old, baseline_cluster = old.model_copy(update={"target": new.target}), cluster
        self._old = Side(baseline_cluster, old, ids, k, progress, live=stands or self._stands_in)
        self._new = Side(cluster, new, ids, k, progress)
        stored = StoredCauses(change.baseline, new)
        self._evidence = [Evidence(move, self._old, self._new) for move in moves]
        self._finders = [CauseFinder(evidence, stored, self._state == "same") for evidence in self._evidence]

    def run(self) -> list[Mover]:
        sides = self._old, self._new
        for side in sides:
            if side.live:
                self._gather(side)
        for finder in self._finders:
            finder.scores.ask_for_words()
        for side in sides:
            side.texts.fetch()
        if any(side.has_shard_statistics for side in sides):
            self._pool_statistics()
        causes = with_texts(lambda: [finder.find() for finder in self._finders], self._old.texts, self._new.texts)
        return list(map(self._explained, self._evidence, causes))

    def _gather(self, side: Side) -> None:
        side.match(_pairs(self._evidence), explain=True)
        trusting = [evidence for evidence in self._evidence if evidence.trusts(side)]
        side.find_exclusions(_pairs(trusting))
        ranked = [one for one in self._evidence if side is self._new or one.agrees_with_run(side)]
        find_ranks(side, [evidence.pairs[0] for evidence in ranked if evidence.worse is side])

    def _pool_statistics(self) -> None:
        finders = [finder for finder in self._finders if finder.scores.may_be_shards]
        pairs = _pairs([finder.evidence for finder in finders])
        old, new = self._old.pooled_scores(pairs), self._new.pooled_scores(pairs)
        for finder in finders:
            finder.scores.compare_pooled(old, new)

    def _explained(self, evidence: Evidence, cause: Cause) -> Mover:
        move = evidence.move
        if cause.cause == "unknown" and move.id in self._new.inspector.refusals:
            cause = Cause("not_examined")
        standing = evidence.standing(evidence.worse, move.document)
        return move.explained(cause, standing.rank or (f"below {standing.below:,}" if standing.below else None))

    def findings(self) -> Iterator[Finding]:
        sides = self._old, self._new
        askable = [one for one in self._evidence if not self._old.is_opaque(one.move.id)]
        refusals = self._old.inspector.refusals | self._new.inspector.refusals
        state: str = self._state
        if state in ("same", "written to"):
            changed = any(not one.agrees_with_run(self._old) and one.move.id not in refusals for one in askable)
            state = "no longer gives the stored hits" if changed else ""
        if state:
            basis = "the hits, mapping and analysis settings stored in its run"
            if self._old.shares_index_with(self._new):
                basis += ", and on what its request finds in today's index"
            message = f"The baseline's index {self._name} {state}, so causes rest on {basis}."
            yield Finding(code="baseline_not_live", message=message)
        if any(side.texts.mapping_unread for side in sides):
            yield not_checked("which change of mapping or analysis is behind a move", "the mapping may not be read")
        elif any(side.inspector.analysis_lacking for side in sides):
            yield not_checked("the words behind every move", "_analyze refused some texts, or they were too many")
        yield from {finding.message: finding for side in sides for finding in side.checks_not_made()}.values()


def _pairs(moves: list[Evidence]) -> list[Pair]:
    return [pair for evidence in moves for pair in evidence.pairs]


def _state_of(cluster: Cluster, stored: Target) -> BaselineState:
    try:
        live = cluster.describe(stored.name)
    except (ClusterError, InputError):
        return "is gone, or cannot be read"
    before, now = ({name: state.uuid for name, state in target.indices.items()} for target in (stored, live))
    if before != now or not _is_defined_alike(stored, live):
        return "was rebuilt or remapped"
    return "same" if stored.documents == live.documents else "written to"


def _is_defined_alike(stored: Target, live: Target) -> bool:
    """A field that has been added since, as dynamic mapping does, is no difference."""
    if (stored.shards, len(stored.indices)) != (live.shards, len(live.indices)):
        return False
    return all(
        (old.analysis, old.similarity) == (new.analysis, new.similarity)
        and old.index_mapping().fields.items() <= new.index_mapping().fields.items()
        for old, new in zip(stored.indices.values(), live.indices.values(), strict=True)
    )
