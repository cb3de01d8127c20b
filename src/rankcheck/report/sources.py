"""From anything that can be reported to its view."""

from typing import TYPE_CHECKING, TypeAlias

from rankcheck.comparison.model import Comparison
from rankcheck.report.view import View
from rankcheck.runs.run import Run

if TYPE_CHECKING:
    from rankcheck.workflows.history import History

Reportable: TypeAlias = "Run | Comparison | History | View"


def view_of(source: Reportable) -> View:
    if isinstance(source, View):
        return source
    if isinstance(source, Run):
        return View(source)
    if isinstance(source, Comparison):
        return View(source.candidate, source)
    from rankcheck.report.trend import trend_of

    latest = source.latest()
    return View(latest.run, latest.comparison, trend_of(latest.contents, latest.reference), latest.problem)
