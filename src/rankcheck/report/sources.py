"""From anything that can be reported to its view."""

from typing import TYPE_CHECKING, TypeAlias

from rankcheck.errors import InputError
from rankcheck.regression.comparison import Comparison
from rankcheck.report.view import View
from rankcheck.run import Run

if TYPE_CHECKING:
    from rankcheck.history import History

Reportable: TypeAlias = "Run | Comparison | History | View"


def view_of(source: Reportable) -> View:
    if isinstance(source, View):
        return source
    if isinstance(source, Run):
        return View(source)
    if isinstance(source, Comparison):
        return View(source.candidate, source)
    return _history_view(source)


def _history_view(history: "History") -> View:
    """The trend, and the latest run as it stands against today's reference."""
    from rankcheck.regression.compare import compare
    from rankcheck.report.trend import trend_of

    contents = history.contents()
    while True:
        path = next(reversed(contents.entries))
        try:
            run = Run.load(path)
            break
        except InputError as error:  # only its bulk is damaged, which the listing does not read
            del contents.entries[path]
            contents.passed_over.append(str(error))
            if not contents.entries:
                raise
    reference = comparison = problem = None
    try:
        reference = history.reference()
        if reference and run.queries and reference.created != run.created:
            comparison = compare(reference, run)
    except InputError as error:
        problem = str(error)
    if reference and not run.name:  # a gap left by a suite that could not be read
        run.name = reference.name
    return View(run, comparison, trend_of(contents, reference), problem)
