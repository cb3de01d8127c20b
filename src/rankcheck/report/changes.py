"""The rows of a comparison's table of scores."""

from typing import NamedTuple

from rankcheck.comparison.model import Comparison, MetricChange
from rankcheck.report.numbers import signed


class ChangeRow(NamedTuple):
    name: str
    scored: MetricChange
    gated: MetricChange | None  # as the gate read it, with ties and turnover set aside; None where that is not kept


def change_rows(comparison: Comparison) -> list[ChangeRow]:
    """A row for each metric, or with weights, two."""
    gated, plain = comparison.gated_metrics, comparison.unweighted_metrics
    rows = []
    for name, moved in comparison.metrics.items():
        rows.append(ChangeRow(f"{name} weighted" if plain else name, moved, gated[name] if gated else moved))
        if plain:
            rows.append(ChangeRow(f"{name} unweighted", plain[name], None if gated else plain[name]))
    return rows


def gate_read_otherwise(rows: list[ChangeRow]) -> bool:
    """Whether the table needs a column for the change that the gate read."""
    return any(row.gated and signed(row.gated.change) != signed(row.scored.change) for row in rows)
