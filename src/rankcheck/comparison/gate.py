"""The gate: every rule that needs a baseline, and the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rankcheck.comparison.drops import DropRules
from rankcheck.comparison.losses import broken_emptiness, broken_presence
from rankcheck.comparison.model import Comparison, Doubt, Verdict
from rankcheck.comparison.noise import Noise
from rankcheck.comparison.overlap import TopChanges
from rankcheck.comparison.overlap_rules import broken_overlap, overlap_limits
from rankcheck.comparison.pairing import Pairing
from rankcheck.comparison.passing import Passing, passing_verdict
from rankcheck.comparison.reading import Reading
from rankcheck.comparison.readings import Readings
from rankcheck.comparison.ruling import Ruling, rule_on_scores
from rankcheck.runs.reference import Reference
from rankcheck.runs.rules import ROUNDING
from rankcheck.runs.run import BrokenRule
from rankcheck.wording import count

# A summary is stored, and may be read far from whichever of the two made it.
_SHEET = "`--unrated FILE`, or write_unrated() in Python,"


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    summary: str
    reading: Reading  # the one that it rests on
    broken: list[BrokenRule] = field(default_factory=list)
    label: str | None = None  # where a person would say more than the verdict
    undecided_by: Doubt | None = None
    hangs_on: int | None = None
    complete: bool = True


def decide(
    whole: Readings,
    reference: Reference | None,
    step: Readings | None,
    also_broken: Sequence[BrokenRule],
    noise: Noise | None,
    repeat: Comparison | None,
) -> Decision:
    """`reference` is the baseline, if that is a history's. Then `step` is since the last run that passed."""
    pairing, latest = whole.pairing, (step or whole).pairing
    run, ruling = pairing.candidate, rule_on_scores(whole, step, noise)
    emptied = list(broken_emptiness(pairing, latest, noise.sometimes_empty if noise else ()))
    changed = _broken_overlap(whole, noise)
    alarms = [*ruling.broken, *emptied, *changed]
    is_noise = bool(alarms and repeat and repeat.complete and not _alarms(repeat, also_broken))
    if is_noise:
        ruling, emptied, changed = Ruling(ruling.reading, []), [], []
    nothing = [BrokenRule(rule=run.unmeasurable, message=run.error or "")] if run.unmeasurable else []
    falls, doubted = ([], ruling.broken) if ruling.objection else (ruling.broken, [])
    certain = [*also_broken, *nothing, *falls, *emptied, *broken_presence(latest, reference), *run.broken_rules]
    broken = [*certain, *doubted, *changed]

    if certain:
        rest = f" {count(len(broken) - 1, 'more rule')} broken." if len(broken) > 1 else ""
        decision = Decision("regressed", broken[0].message + rest, ruling.reading, broken)
    elif broken:
        decision = _undecided(whole, ruling, broken)
    else:
        passing = _passing(whole, ruling.reading, noise, repeat, alarms if is_noise else [])
        decision = Decision(passing.verdict, passing.summary, ruling.reading, label=passing.label)

    if not (obstacle := _obstacle(pairing)):
        return decision
    if certain and not pairing.baseline.unmeasurable:
        return replace(decision, summary=f"{obstacle} {decision.summary}", complete=False)
    return Decision("inconclusive", obstacle, ruling.reading, broken, complete=False)


def _obstacle(pairing: Pairing) -> str | None:
    """Why the comparison could not measure."""
    old, new = pairing.baseline, pairing.candidate
    if old.unmeasurable:
        return f"Nothing can be measured against the baseline. {old.error}"
    if not (old.complete and (new.complete or new.unmeasurable)):
        return "Some queries have no score, so the comparison cannot pass."
    if pairing.judges_no_hit:
        return "No hit on either side is judged, so every score is 0. Check that the judgments use the ids of the hits."
    paired, total = pairing.coverage
    if paired < total * new.gate.min_paired - ROUNDING:
        return (
            f"Only {paired:,} of the baseline's {count(total, 'query')} can be compared. Make both runs from the same "
            "suite, or if a subset is meant, set `min_paired: 0` under `gate`."
        )
    return None


def _broken_overlap(whole: Readings, noise: Noise | None) -> list[BrokenRule]:
    run = whole.pairing.candidate
    if overlap_limits(run) == (None, None):
        return []
    has_ties = any(new is not run.queries[id_] for id_, (_, new) in whole.settled.items())
    aside = ", with the order of ties set aside" if has_ties else ""
    return list(broken_overlap(TopChanges(whole.settled, run.headline.k), run, noise, aside))


def _alarms(repeat: Comparison, also_broken: Sequence[BrokenRule]) -> bool:
    """Whether it breaks a rule that noise can break."""
    steady = {"max_missing", *(one.rule for one in (*also_broken, *repeat.candidate.broken_rules))}
    return any(one.rule not in steady for one in repeat.broken_rules)


def _undecided(whole: Readings, ruling: Ruling, broken: list[BrokenRule]) -> Decision:
    if ruling.objection is None:
        advice = f"That says how much changed, not which side is better. {_SHEET} writes the hits to judge."
        return Decision("undecided", f"{broken[0].message} {advice}", ruling.reading, broken, undecided_by="overlap")
    hits = whole.turnover.newcomer_count
    advice = f"The verdict hangs on {count(hits, 'unjudged hit')}: {_SHEET} writes the sheet to grade."
    if ruling.objection.doubt == "stale_judgments" and whole.turnover.too_many_gone:
        advice = "Remove the judgments of the documents that are gone, or make a new baseline."
    summary = f"{broken[0].message} {ruling.objection.sentence} {advice}"
    return Decision("undecided", summary, ruling.reading, broken, undecided_by=ruling.objection.doubt, hangs_on=hits)


def _passing(
    whole: Readings, reading: Reading, noise: Noise | None, repeat: Comparison | None, dismissed: list[BrokenRule]
) -> Passing:
    run = whole.pairing.candidate
    if dismissed:
        return Passing("inconclusive", f"{dismissed[0].message} That did not hold in a repeat: the ranking is noisy.")
    # Setting turnover aside can excuse a fall, and must not make a rise.
    rises = [DropRules(one, run.gate, noise).risen() for one in (reading, whole.without_ties)]
    risen = [name for name in rises[0] if name in rises[1]]
    if risen and repeat and repeat.verdict != "improved":
        return Passing("inconclusive", f"{risen[0]} rose, but that did not hold in a repeat: the ranking is noisy.")
    return passing_verdict(reading, run.gate, risen)
