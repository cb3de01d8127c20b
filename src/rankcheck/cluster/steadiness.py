"""Whether the target stood still during a run. Scores from before and after a rebuild must not be averaged."""

from collections.abc import Callable, Mapping
from math import ceil

from rankcheck.runs.rankings import Ranking
from rankcheck.runs.target import Target
from rankcheck.wording import some

# Where nothing else can tell, samples of this many queries are searched again.
_PROBES = 20
# A ranking that keeps under this share of its hits, or an index of its size, has changed, and not merely drifted.
_MOSTLY_THE_SAME = 0.8
# The target has changed if this share of a sample has.
_MANY = 0.25


def replaced_indices(before: Target, now: Target) -> str | None:
    """How the concrete indices differ, in a phrase. A new index alone shows in the hits, if it matters."""
    if gone := [name for name in before.indices if name not in now.indices]:
        return f"lost {some(gone)}"
    uuids = {name: (state.uuid, now.indices[name].uuid) for name, state in before.indices.items()}
    rebuilt = [name for name, (old, new) in uuids.items() if old and new and old != new]
    if rebuilt == [before.name]:
        return "was dropped and rebuilt"
    return f"had {some(rebuilt)} dropped and rebuilt" if rebuilt else None


def may_be_another(before: Target, now: Target) -> bool:
    return before.documents != now.documents or any(state.uuid is None for state in before.indices.values())


def ranks_differently(
    before: Target, now: Target, earlier: Mapping[str, Ranking], search: Callable[[set[str]], Mapping[str, Ranking]]
) -> bool:
    """Whether queries now rank in another way than `earlier`, which is in the order of the run.

    The first queries show a change that lasts, and those from all over the run an index that was refilled meanwhile.
    """
    ids = list(earlier)
    samples = ids[:_PROBES], ids[:: ceil(len(ids) / _PROBES) or 1]
    again = search(probes := {id_ for sample in samples for id_ in sample})
    changed = {id_ for id_ in again if _differ(earlier[id_], again[id_])}
    if all(len(changed.intersection(sample)) < max(2, _MANY * len(sample)) for sample in samples):
        return False
    fewer, more = sorted((before.documents or 0, now.documents or 0))
    if fewer < _MOSTLY_THE_SAME * more:
        return True  # it may still be filling, and so would pass for noisy
    once_more = search(probes)  # a noisy ranking differs every time
    return all(id_ in once_more and not _differ(again[id_], once_more[id_]) for id_ in again)


def _differ(one: Ranking, other: Ranking) -> bool:
    if one.scores == other.scores and one.sorts == other.sorts:
        return False  # at most, ties are broken differently
    shared = set(one.hits) & set(other.hits)
    return len(shared) < _MOSTLY_THE_SAME * max(len(set(one.hits)), len(set(other.hits)))
