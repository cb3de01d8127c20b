"""A history's latest step: from the last run that passed to the candidate."""

from rankcheck.comparison.pairing import pair
from rankcheck.comparison.readings import Readings
from rankcheck.errors import InputError
from rankcheck.runs.reference import Deploys, Reference
from rankcheck.runs.run import Run


def latest_step(reference: Reference, candidate: Run) -> Readings | None:
    try:
        return Readings(pair(reference.last_passed, candidate, None, None))
    except InputError:
        return None  # that run cannot be scored as deep as today's metrics, so all counts from the reference


def deploys_until_now(reference: Reference, step: Readings | None) -> Deploys:
    earlier = reference.deploys
    if step is None or step.turnover.is_alone or not all(step.pairing.documents):
        return earlier
    turnover = step.turnover
    added = {id_: hits | earlier.newcomers.get(id_, set()) for id_, hits in turnover.newcomers.items() if hits}
    return Deploys(newcomers=earlier.newcomers | added, turnover=earlier.turnover + turnover.share)
