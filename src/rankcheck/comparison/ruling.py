"""Did the scores fall, once ties and turnover are set aside? And can the judgments tell?"""

from typing import NamedTuple

from rankcheck.comparison.arrivals import Objection
from rankcheck.comparison.drops import DropRules
from rankcheck.comparison.noise import Noise
from rankcheck.comparison.reading import Reading
from rankcheck.comparison.readings import Readings
from rankcheck.runs.run import BrokenRule

# Shifting term statistics swap near-equal hits at random. Tested every night, that will once be significant.
_LOOKS = 10


class Ruling(NamedTuple):
    reading: Reading  # the one that it rests on
    broken: list[BrokenRule]
    objection: Objection | None = None  # why `broken` may be the judgments' fault


def rule_on_scores(whole: Readings, step: Readings | None, noise: Noise | None) -> Ruling:
    """In a history, `whole` is since the reference and `step` since the last run that passed."""
    turnover = whole.turnover
    drops = _as_the_table_shows(_broken(whole, whole.without_ties, noise), _broken(whole, whole.as_scored, noise))
    # Each deploy since the reference passed in its own step, so a history may go on setting turnover aside.
    if turnover.happened and (_is_harmless(step, noise) if step else turnover.is_alone):
        return _with_turnover_aside(whole, drops, turnover.objection, noise)
    if step and step.turnover.is_alone and step.turnover.objection:
        return _with_turnover_aside(whole, drops, step.turnover.objection, noise)
    if (
        drops
        and turnover.newcomer_count
        and whole.is_well_judged
        and not _broken(whole, whole.without_newcomers, noise)
    ):
        sentence = "Without the unjudged hits that are new, no rule is broken."
        return Ruling(whole.without_ties, drops, Objection("unjudged_hits", sentence))
    return Ruling(whole.without_ties, drops)


def _broken(readings: Readings, reading: Reading, noise: Noise | None) -> list[BrokenRule]:
    return DropRules(reading, readings.pairing.candidate.gate, noise).broken()


def _is_harmless(step: Readings, noise: Noise | None) -> bool:
    """Nothing fell in this step, or no more than ordinary turnover explains."""
    if not _broken(step, step.without_ties, noise):
        return True
    if not step.turnover.happened or step.turnover.objection:
        return False
    return step.turnover.is_alone or not _broken(step, step.without_turnover, noise)


def _with_turnover_aside(
    whole: Readings, drops: list[BrokenRule], objection: Objection | None, noise: Noise | None
) -> Ruling:
    """What remains of the `drops`. An `objection` keeps turnover from excusing them."""
    gate = whole.pairing.candidate.gate
    strict = gate.model_copy(update={"significance": gate.significance / _LOOKS})
    remaining = DropRules(whole.without_turnover, strict, noise).broken() if drops else []
    if objection and (whole.turnover.is_alone or not remaining):
        return Ruling(whole.without_ties, drops, objection if drops else None)
    return Ruling(whole.without_turnover, remaining)


def _as_the_table_shows(rules: list[BrokenRule], as_scored: list[BrokenRule]) -> list[BrokenRule]:
    """A limit that is passed either way is told in the plain numbers. A test is told with the p-value that decided."""
    plain = {one.rule: one for one in as_scored if not one.rule.startswith("min_drop")}
    return [plain.get(one.rule, one) for one in rules]
