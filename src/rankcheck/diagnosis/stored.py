"""The causes that two runs alone can show."""

from typing import Any

from rankcheck.comparison.differences import differences_between
from rankcheck.comparison.model import Comparison
from rankcheck.comparison.mover import Mover
from rankcheck.diagnosis.moves import Cause, Move
from rankcheck.diagnosis.tally import deciding_movers, tally
from rankcheck.runs.run import Run


def explain_from_runs(change: Comparison) -> Comparison:
    stored = StoredCauses(change.baseline, change.candidate)
    movers = list(map(stored.explain, change.movers))
    explained = change.model_copy(update={"movers": movers})
    deciding = [mover if mover.reason else stored.explain(mover) for mover in deciding_movers(explained)]
    return explained.model_copy(update={"causes": tally(deciding)})


class StoredCauses:
    def __init__(self, old: Run, new: Run) -> None:
        self._runs, self._differences = (old, new), differences_between(old, new)
        self._missing = [None if run.missing_documents is None else set(run.missing_documents) for run in self._runs]

    def explain(self, mover: Mover) -> Mover:
        if mover.document is None:
            return mover
        move = Move(mover, *self._runs)
        return move.explained(self.cause(move))

    def cause(self, move: Move, *, matches: bool = False) -> Cause:
        """`matches` says that the document is known to match on its worse side."""
        present = self.is_present(move)
        if present is False:
            return move.missing()
        if present and not (move.worse_rank or matches) and self._holds_every_match(move):
            now = "now matches" if move.is_gain else "is in the index, and no longer matches"
            reason = f"a relevant document {now.removeprefix('is in the index, and ')}"
            return Cause(move.code("no_longer_matches"), reason, f"{move.names[move.document]} {now} the request")
        if (score := self._tied_score(move)) is not None:
            return move.tie(score)
        if self._differences.only_shards:
            shards = self._differences.sentences[0]
            evidence = f"of all that the runs record, only this differs: {shards}"
            return Cause("shard_statistics", f"only shard statistics ({shards})", evidence)
        return move.rivalry() if move.worse_rank or matches else Cause("unknown")

    def is_present(self, move: Move) -> bool | None:
        """A run looks up only the relevant documents, and a baseline only those of its own judgments."""
        missing = move.better_and_worse(*self._missing)[1]
        if missing is not None and move.document in missing:
            return False
        looked_up = not move.is_gain and move.grades[move.document] >= self._runs[1].scale.threshold
        return True if missing is not None and looked_up else None

    def _holds_every_match(self, move: Move) -> bool:
        run = move.better_and_worse(*self._runs)[1]
        query, search = run.queries[move.id], run.search
        if search is None or search.distinct or query.hits_at or query.size is not None:
            return False
        return len(query.hits) < move.k and "collapse" not in (query.request or search.request or {})

    def _tied_score(self, move: Move) -> Any:
        """The score that it shares, on both sides, with every hit that passed it."""
        better, worse = [key for _, key in move.better_hits], [key for _, key in move.worse_hits]
        high, low, same_search = move.better_rank, move.worse_rank, self._differences.same_search
        if high is None or high > len(worse) or (score := better[high - 1]) is None:
            return None
        if low is None:
            return score if same_search and better == worse and score == better[-1] else None
        # The tie may go on below the stored hits. That is taken on trust only where nothing else changed.
        unseen = score if same_search and better[-1] == score else None
        scores = dict(move.better_hits)
        passed = {hit for hit, _ in move.worse_hits[:low]}.difference(list(scores)[:high])
        tied_before = all(scores.get(hit, unseen) == score for hit in passed)
        return worse[low - 1] if passed and tied_before and worse[high - 1] == worse[low - 1] else None
