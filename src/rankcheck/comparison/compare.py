"""Compare two runs."""

from collections.abc import Sequence

from rankcheck.comparison.drops import DropRules
from rankcheck.comparison.gate import decide
from rankcheck.comparison.model import Comparison
from rankcheck.comparison.movers import find_movers
from rankcheck.comparison.noise import Noise
from rankcheck.comparison.notes import same_on_both_sides, what_was_set_aside, worst_tag
from rankcheck.comparison.overlap import TopChanges
from rankcheck.comparison.pairing import pair
from rankcheck.comparison.readings import Readings
from rankcheck.comparison.steps import deploys_until_now, latest_step
from rankcheck.memory import collecting_rarely
from rankcheck.runs.reference import Reference
from rankcheck.runs.run import BrokenRule, Run
from rankcheck.scoring.formulas import effective_count
from rankcheck.suite.rules import Gate


@collecting_rarely()
def compare_runs(
    baseline: Run,
    candidate: Run,
    *,
    metrics: Sequence[str] | None = None,
    gate: Gate | None = None,
    also_broken: Sequence[BrokenRule] = (),
    noise: Noise | None = None,
    repeat: Comparison | None = None,
) -> Comparison:
    """The verdict and the movers, with no causes yet.

    `also_broken` are rules that the runs cannot show. A fall or rise counts only if it exceeds the `noise`,
    and holds in the `repeat`, which compares fresh searches of all queries.
    """
    pairing = pair(baseline, candidate, metrics, gate)
    old, new = pairing.baseline, pairing.candidate
    reference = step = deploys = None
    if isinstance(baseline, Reference):
        reference, step = baseline, latest_step(baseline, new)
        deploys = deploys_until_now(reference, step)
    whole = Readings(pairing, deploys)
    decision, scored = decide(whole, reference, step, also_broken, noise, repeat), whole.as_scored
    tags = {tag: scored.changes(rows, weighted=True) for tag, rows in scored.tags.items()}
    compared = pairing.scored or pairing.shared
    is_weighted = scored.weights is not None
    movers = find_movers(old, new, pairing.scored)
    return Comparison(
        verdict=decision.verdict,
        label=decision.label or decision.verdict,
        passed=decision.complete and not decision.broken,
        complete=decision.complete,
        summary=decision.summary,
        notes=[
            *(() if reference else same_on_both_sides(pairing)),
            *what_was_set_aside(whole, decision),
            *worst_tag(tags, str(new.headline)),
        ],
        paired=len(pairing.scored if new.evaluated else pairing.shared),
        metrics=scored.metrics,
        unweighted_metrics=scored.unweighted if is_weighted else None,
        effective_queries=effective_count([one.counts_as for _, one in compared.values()]) if is_weighted else None,
        gated_metrics=None if decision.reading is scored else decision.reading.metrics,
        fell=DropRules(decision.reading, new.gate, noise).fallen(),
        turnover_alone=whole.turnover.is_alone and not whole.turnover.objection,
        undecided_by=decision.undecided_by,
        hangs_on=decision.hangs_on,
        overlap=TopChanges(pairing.shared, new.headline.k).summary(),
        judged_share={"baseline": old.judged_share, "candidate": new.judged_share},
        tags=tags,
        broken_rules=decision.broken,
        differences=pairing.differences.sentences,
        movers=sorted(movers, key=lambda mover: mover.change * new.queries[mover.id].counts_as),
        only_in_baseline=pairing.only_in_baseline,
        only_in_candidate=pairing.only_in_candidate,
        findings=pairing.findings,
        deploys=deploys,
        baseline=old,
        candidate=new,
    )
