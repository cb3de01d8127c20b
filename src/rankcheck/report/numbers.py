"""How every format writes numbers and times."""

from datetime import UTC, datetime
from math import floor, log10

from rankcheck.comparison.model import MetricChange


def score(value: float | None) -> str:
    return "none" if value is None else f"{value:.4f}"


def signed(value: float | None) -> str:
    """A change that is not zero never looks like zero: a tiny one gets the decimals that it needs."""
    if not value:
        return "none" if value is None else "0.0000"
    decimals = 4 if round(value, 4) else -floor(log10(abs(value)))
    return f"{value:+.{decimals}f}"


def amount(value: float | None) -> str:
    """A weight, which may be a count or a fraction."""
    if value is None:
        return "none"
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def interval(bounds: tuple[float, float] | None) -> str:
    return "none" if bounds is None else " to ".join(signed(round(bound, 6)) for bound in bounds)


def p_value(moved: MetricChange | None) -> str:
    """The one that the gate used. A metric that does not gate has only the unadjusted one."""
    if moved is None:
        return "none"
    value = moved.p_value if moved.adjusted_p_value is None else moved.adjusted_p_value
    if value is None:
        return "none"
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def counts(moved: MetricChange) -> str:
    return f"{moved.better}/{moved.worse}/{moved.same}"


def percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%. A share that is not known must not read as zero."""
    if share is None:
        return "?"
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def moment(time: datetime, *, seconds: bool = False) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S UTC" if seconds else "%Y-%m-%d %H:%M UTC")
