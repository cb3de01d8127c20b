"""Compare two runs."""

from collections import defaultdict
from collections.abc import Sequence

from rankcheck.regression.causes import explain_from_runs, tally_causes
from rankcheck.regression.changes import Pair, metric_changes
from rankcheck.regression.comparison import Comparison
from rankcheck.regression.differences import differences_between
from rankcheck.regression.gate import broken_drops, broken_presence, verdict
from rankcheck.regression.movers import find_movers
from rankcheck.regression.pairing import pair
from rankcheck.run import Run
from rankcheck.suite.rules import Gate


def compare(
    baseline: Run, candidate: Run, *, metrics: Sequence[str] | None = None, gate: Gate | None = None
) -> Comparison:
    """Did search get worse? Both runs are held to the candidate's judgments, metrics and gate, and neither is altered.

    `metrics` and `gate` replace the candidate's own.
    """
    pairing = pair(baseline, candidate, metrics, gate)
    old, new = pairing.baseline, pairing.candidate
    pairs = [(old.queries[id_], new.queries[id_]) for id_ in pairing.scored]
    tagged: dict[str, list[Pair]] = defaultdict(list)
    for one in pairs:
        for tag in set(one[1].tags):
            tagged[tag].append(one)
    names = list(new.scores)
    changes = metric_changes(pairs, names)
    tags = {tag: metric_changes(tagged[tag], names) for tag in sorted(tagged)}
    broken = [*broken_drops(new.gate, changes, tags), *broken_presence(baseline, new), *new.broken_rules]
    complete = baseline.complete and new.complete
    word, summary = verdict(new.gate, changes, broken, complete)
    movers, differences = find_movers(old, new, pairing.scored), differences_between(old, new)
    explain_from_runs(movers, old, new, differences)
    return Comparison(
        verdict=word,
        passed=complete and not broken,
        complete=complete,
        summary=summary,
        paired=len(pairs),
        metrics=changes,
        tags=tags,
        broken_rules=broken,
        causes=tally_causes(movers),
        differences=differences.sentences,
        movers=movers,
        only_in_baseline=pairing.only_in_baseline,
        only_in_candidate=pairing.only_in_candidate,
        findings=pairing.findings,
        baseline=old,
        candidate=new,
    )
