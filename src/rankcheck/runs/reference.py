"""The baseline that a history hands to a comparison."""

from pydantic import Field

from rankcheck.runs.run import Run
from rankcheck.runs.target import Stored


class Deploys(Stored):
    """What came with the steps of a history in which more changed than the documents."""

    newcomers: dict[str, set[str]] = {}  # by query id
    turnover: float = 0.0  # the shares of the index that arrived and left in those steps, added up


class Reference(Run):
    """A history's reference, with what has happened since. Any comparer can take it for a plain run."""

    last_passed: Run = Field(exclude=True)  # lost documents and tonight's step are counted from it
    # Documents that went within `max_missing`, night by night, also while the gate failed for another reason.
    lost_gradually: list[str] = Field(default=[], exclude=True)
    deploys: Deploys = Field(default_factory=Deploys, exclude=True)  # up to `last_passed`
