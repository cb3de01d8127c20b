"""Tells findings that are news from those that come with every run, which the short formats keep to a few words."""

import re
from typing import NamedTuple

from rankcheck.findings import Finding
from rankcheck.report.view import View
from rankcheck.wording import cut

# True of an ordinary index with ordinary judgments, night after night, though their figures drift.
_ROUTINE = {"unjudged_hits", "ties", "replicas", "shard_statistics"}
_LONGEST = 100


class Findings(NamedTuple):
    new: list[str]  # in full
    repeated: list[str]  # shortened
    repeated_title: str


def sorted_findings(view: View) -> Findings:
    earlier = view.comparison.baseline.findings if view.comparison else None
    new, repeated = [], []
    for finding in view.findings:
        if _is_repeated(finding, earlier):
            repeated.append(_shortened(finding))
        else:
            new.append(finding.message)
    return Findings(new, repeated, "As in the baseline" if view.comparison else "Routine findings")


def _is_repeated(finding: Finding, earlier: list[Finding] | None) -> bool:
    if earlier is None:
        names_a_command = "`" in finding.message  # advice that the reader may not have had yet
        return finding.code in _ROUTINE and not names_a_command
    if finding.code in _ROUTINE:
        return any(other.code == finding.code for other in earlier)
    return finding in earlier


def _shortened(finding: Finding) -> str:
    """The first sentence, or of a routine finding, its first clause."""
    end = r"[,.:] " if finding.code in _ROUTINE else r"\. "
    return cut(re.split(end, finding.message, maxsplit=1)[0].removesuffix("."), _LONGEST)
