"""Single options that several verbs share."""

from math import isfinite
from typing import Annotated

from cyclopts import Parameter

from rankcheck.errors import InputError
from rankcheck.inputs.options import ReadOptions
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
Columns = Annotated[
    tuple[str, ...],
    Parameter(
        help="Which column has a role, as in document=objectID; repeatable.", consume_multiple=False, show_default=False
    ),
]
Weight = Annotated[str | None, Parameter(help="The column that weighs each query, such as count.")]


def read_options(labels: tuple[str, ...], columns: tuple[str, ...], weight: str | None) -> ReadOptions:
    return ReadOptions(labels=parse_labels(labels), columns=parse_columns(columns), weight=weight, given_in="command")


def parse_columns(options: tuple[str, ...]) -> dict[str, str]:
    for option in options:
        if "=" not in option:
            raise InputError(f"--column {quoted(option)} is not a role and a name. Write it as document=objectID.")
    return {role.strip(): name for role, _, name in (option.partition("=") for option in options)}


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
