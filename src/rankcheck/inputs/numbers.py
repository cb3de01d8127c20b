"""Grades, weights and scores, as tables spell them."""

import re
from collections.abc import Iterable, Mapping

from rankcheck.wording import quoted, suggestion

MAX_GRADE = 1e12
MAX_WEIGHT = 1e15

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
# Three digits after a comma may be thousands.
_DECIMAL_COMMA = re.compile(r"[-+]?(?:0,[0-9]+|[0-9]+,(?![0-9]{3}\Z)[0-9]+|[0-9],[0-9]00)")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:[,.][0-9]{3})+")


def parse_number(cell: str) -> float | None:
    """None for what is no number, or could be either of two."""
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) or _DECIMAL_COMMA.fullmatch(cell) else None


def parse_weights(cells: Iterable[str], *, are_numbers: bool = False) -> dict[str, float | None]:
    """The weight for each filled spelling, or None. Among counts, `1,200` is a count, and `1.200` is in doubt."""
    weights = {cell: parse_number(cell) for cell in set(cells) - {""}}
    grouped = [] if are_numbers else list(filter(_THOUSANDS.fullmatch, weights))
    others = weights.keys() - grouped
    are_counts = bool(others) and all(map(str.isdigit, others))
    for cell in grouped:
        if "," in cell:
            weights[cell] = float(cell.replace(",", "")) if are_counts and "." not in cell else None
        elif are_counts:
            weights[cell] = None
    return {
        cell: weight if weight is not None and 0 <= weight <= MAX_WEIGHT else None for cell, weight in weights.items()
    }


class Grades(dict[str, float | None]):
    """The number for each spelling of a grade: None for a blank, and ValueError for what is no grade."""

    def __init__(self, labels: Mapping[str, float | None]) -> None:
        super().__init__({"": None})
        self.labels = {str(label).strip().casefold(): grade for label, grade in labels.items()}

    def __missing__(self, spelling: str) -> float | None:
        word = spelling.strip().casefold()
        if word in self.labels:
            grade = self.labels[word]
        elif (grade := parse_number(word)) is None:
            mend = suggestion(word, self.labels) or " Use a number, or give the word one in `labels`."
            raise ValueError(f"the grade {quoted(spelling[:80])} is not a number.{mend}")
        if abs(grade or 0) > MAX_GRADE:
            raise ValueError(f"the grade {quoted(spelling[:80])} is beyond the limit of {MAX_GRADE:g}. Rescale it.")
        self[spelling] = grade
        return grade
