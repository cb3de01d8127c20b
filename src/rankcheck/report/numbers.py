"""How every format writes numbers and times."""

from datetime import UTC, datetime


def score(value: float | None) -> str:
    return "none" if value is None else f"{value:.4f}"


def signed(value: float | None) -> str:
    return "none" if value is None else f"{value:+.4f}" if value else "0.0000"


def interval(bounds: tuple[float, float] | None) -> str:
    return "none" if bounds is None else f"{signed(bounds[0])} to {signed(bounds[1])}"


def p_value(value: float | None) -> str:
    return "none" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "none"
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
