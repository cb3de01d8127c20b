"""Geometry for the page's charts, in percent of each chart's box, so that text keeps its size at any width."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import groupby
from math import ceil, floor, log10
from typing import NamedTuple

from rankcheck.comparison.model import MetricChange
from rankcheck.report import numbers

# A line that moves by less than this is drawn flat, not blown up into a cliff.
_LEAST_SPAN = 0.05


class Whisker(NamedTuple):
    low: float
    middle: float
    high: float


class Line(NamedTuple):
    path: str  # broken at the gaps
    heights: list[float | None]
    ticks: list[tuple[float, float]]  # height and value
    reference: float | None


def reach(changes: Iterable[MetricChange]) -> float:
    """Half the width of an axis around zero that holds every interval."""
    ends = (abs(end) for moved in changes for end in (*(moved.interval or ()), moved.change or 0))
    return 1.1 * max(_LEAST_SPAN, *ends, 0)


def whisker(moved: MetricChange, reach: float) -> Whisker:
    change = moved.change or 0
    low, high = moved.interval or (change, change)
    return Whisker(*(round(50 + 50 * value / reach, 2) for value in (low, change, high)))


def places(points: int) -> list[float]:
    """Runs are evenly spaced, so that a burst of them stays readable."""
    return [round(100 * (position + 0.5) / points, 3) for position in range(points)]


def dates(times: Sequence[datetime], *, middle: bool) -> list[str]:
    """Labels for the two ends of the axis, and its middle. Within one day they are times."""
    shown = [times[0], times[len(times) // 2], times[-1]] if middle and len(times) > 4 else [times[0], times[-1]]
    for form in ("%Y-%m-%d", "%m-%d %H:%M", "%H:%M:%S"):
        labels = [time.astimezone(UTC).strftime(form) for time in shown]
        if len(set(labels)) == len(labels):
            return labels
    return [numbers.moment(times[0])]


def line(values: Sequence[float | None], reference: float | None = None) -> Line:
    known = [value for value in (*values, reference) if value is not None] or [0.0, 1.0]
    span = max(max(known) - min(known), _LEAST_SPAN)
    magnitude = 10.0 ** floor(log10(span / 4))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= span / 4)
    first, last = floor(min(known) / step), ceil(max(known) / step)
    first = max(min(first, last - 2), 0)
    last = max(last, first + 2)

    def height(value: float) -> float:
        return round(100 - 100 * (value / step - first) / (last - first), 2)

    heights = [None if value is None else height(value) for value in values]
    stretches = groupby(zip(places(len(values)), heights, strict=True), key=lambda point: point[1] is not None)
    # `h0` gives a lone point between two gaps a length, so that its round cap is drawn.
    path = "".join("M" + "L".join(f"{x} {y}" for x, y in points) + "h0" for drawn, points in stretches if drawn)
    ticks = [(height(tick * step), round(tick * step, 6)) for tick in range(first, last + 1)]
    return Line(path, heights, ticks, None if reference is None else height(reference))
