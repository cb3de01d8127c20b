"""The methods that runs and comparisons have for notebooks."""

from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from pandas import DataFrame

    from rankcheck.report.sources import Reportable


class NotebookMethods:
    def to_frame(self) -> "DataFrame":
        """A row for each query, with the columns of the CSV report. It needs pandas."""
        from rankcheck.report.notebook import to_frame

        return to_frame(cast("Reportable", self))

    def _repr_html_(self) -> str:
        from rankcheck.report.notebook import to_html

        return to_html(cast("Reportable", self))
