"""Single options that several verbs share."""

from math import isfinite
from typing import Annotated

from cyclopts import Parameter

from rankcheck.errors import InputError
from rankcheck.wording import quoted

Metrics = Annotated[
    tuple[str, ...],
    Parameter(
        help="Such as ndcg@10; repeatable. The first is the headline.", consume_multiple=False, show_default=False
    ),
]
Labels = Annotated[
    tuple[str, ...],
    Parameter(
        help="A word grade and its number, as in Exact=2; repeatable.", consume_multiple=False, show_default=False
    ),
]


def parse_labels(options: tuple[str, ...]) -> dict[str, float]:
    labels = {}
    for option in options:
        word, _, number = option.rpartition("=")
        try:
            labels[word] = float(number)
            if not (word and isfinite(labels[word])):
                raise ValueError
        except ValueError:
            raise InputError(f"--label {quoted(option)} is not a word and its number. Write it as Exact=2.") from None
    return labels
