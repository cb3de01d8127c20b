"""Mean reciprocal rank of plain lists."""

from collections.abc import Collection, Hashable, Iterable
from statistics import fmean
from typing import Any

from rankcheck.errors import InputError
from rankcheck.scoring.formulas import judge, reciprocal_rank


def mean_reciprocal_rank(
    rankings: Iterable[Iterable[Hashable]],
    relevant: Iterable[Hashable | Collection[Hashable]],
    *,
    k: int | None = None,
    ndigits: int | None = 4,
) -> float:
    """The mean of 1 / the rank of each ranking's first relevant id, with 0 where its top `k` has none.

    Each entry of `relevant` is one id or a collection of ids. `ndigits=None` leaves the result unrounded.
    """
    if isinstance(rankings, dict) or isinstance(relevant, dict | set | str):
        raise InputError("rankings and relevant are paired by position. Give two lists.")
    ranked, wanted = list(rankings), [_ids(entry) for entry in relevant]
    if len(ranked) != len(wanted):
        raise InputError(
            f"There are {len(ranked)} rankings and {len(wanted)} entries in relevant. Give one per ranking."
        )
    if not ranked:
        raise InputError("There is no mean of no queries. Give at least one ranking.")
    if k is not None and k < 1:
        raise InputError(f"k is {k}. Give 1 or more, or None for no cut-off.")
    if any(isinstance(ranking, str | bytes | set | frozenset | dict) for ranking in ranked):
        raise InputError("Each ranking must be a list of ids, best first.")
    tops = [list(ranking)[:k] for ranking in ranked]
    for position, (top, ids) in enumerate(zip(tops, wanted, strict=True)):
        if top and ids and {isinstance(hit, str) for hit in top}.isdisjoint(isinstance(one, str) for one in ids):
            raise InputError(f"Query {position}: text ids and number ids never match. Use one type for both.")
    mean = fmean(reciprocal_rank(judge(top, ids), 1) for top, ids in zip(tops, wanted, strict=True))
    return mean if ndigits is None else round(mean, ndigits)


def _ids(entry: Any) -> dict[Hashable, float]:
    if isinstance(entry, dict):
        return entry  # ids with their grades
    return dict.fromkeys(entry if isinstance(entry, Iterable) and not isinstance(entry, str | bytes) else [entry], 1)
