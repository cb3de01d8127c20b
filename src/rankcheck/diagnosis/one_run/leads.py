"""By what a rival outscores a document: each of its advantages is taken away in turn."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from rankcheck.diagnosis.names import function_values, number
from rankcheck.diagnosis.score_tree import Clause, Functions, Part, ScoreTree, Term, Unread
from rankcheck.diagnosis.shifts import without
from rankcheck.diagnosis.side import Side, sorts_by_field
from rankcheck.wording import cut, quoted, some


class Lead(NamedTuple):
    label: str  # for adding up: "a shorter title"; empty where there is nothing to fix
    evidence: str  # to follow "which"


class _Advantage(NamedTuple):
    kind: str
    subject: str  # a field, or a clause
    rivals: Part
    own: Part | None
    levelled: float | None  # the rival's part without the advantage


def lead_of(side: Side, query_id: str, document: str, rival: str) -> Lead | None:
    own, other = (side.standings[query_id, one].tree for one in (document, rival))
    if not (own and other and all(side.agrees_with_run(query_id, one) for one in (document, rival))):
        return None
    if sorts_by_field(side.bodies[query_id]):
        return Lead("the sort", "comes first by the request's sort")
    if other.value <= own.value:
        return (
            Lead("the order within a tie", f"ties with it at {number(own.value)}") if other.value == own.value else None
        )
    groups: dict[tuple[str, str], list[_Advantage]] = defaultdict(list)
    for advantage in _advantages(own, other):
        groups[advantage.kind, advantage.subject].append(advantage)
    left = {key: other.value_with({one.rivals: one.levelled for one in group}) for key, group in groups.items()}
    scores = f"scores {number(other.value)} against {number(own.value)}"
    best = min(left, key=left.__getitem__, default=None)
    if best is None or left[best] >= other.value:
        return Lead("", scores)
    label, told = _described(side, (query_id, rival), groups[best])
    return Lead(label, f"{scores}, {told}")


def _advantages(own: ScoreTree, other: ScoreTree) -> Iterator[_Advantage]:
    terms = {(term.field, term.terms): term for term in own.terms}
    for term in other.terms:
        if (same := terms.get((term.field, term.terms))) is None:
            # A part that we cannot read may hide the document's own match.
            if not own.unread - other.unread:
                yield _Advantage("match", term.field, term, None, 0.0)
        elif term.bm25 and same.bm25:
            for kind in ("length", "frequency"):
                levelled = term.bm25._replace(**{kind: getattr(same.bm25, kind)})
                if levelled.tf < term.bm25.tf:
                    yield _Advantage(kind, term.field, term, same, term.value * levelled.tf / term.bm25.tf)
    for place, functions in enumerate(other.functions):
        own_functions = own.functions[place] if place < len(own.functions) else None
        yield _Advantage(
            "function", str(place), functions, own_functions, own_functions.value if own_functions else None
        )
    named = {part.name: part for part in own.parts if isinstance(part, Clause | Unread)}
    for part in other.parts:
        if isinstance(part, Clause | Unread):
            found = named.get(part.name)
            yield _Advantage("clause", part.name, part, found, found.value if found else without(part))


def _described(side: Side, pair: tuple[str, str], group: list[_Advantage]) -> tuple[str, str]:
    group = sorted(group, key=lambda one: (one.levelled or 0) - one.rivals.value)
    kind, subject, rivals, own, _ = group[0]
    if isinstance(rivals, Functions):
        owns = own if isinstance(own, Functions) else Functions(1)
        name = min(rivals.by_name | owns.by_name, key=partial(rivals.value_like, owns), default="a function")
        return name, f"mostly by {name} ({function_values(name, rivals, owns)})"
    if isinstance(rivals, Unread):
        return "", f"mostly by a part of the engine's explanation that rankcheck cannot read ({cut(subject, 80)})"
    if not isinstance(rivals, Term):
        label = f"the clause on {subject.partition(':')[0]}" if ":" in subject else subject
        return label, f"mostly by {cut(subject, 80)} ({number(rivals.value)} against {number(own.value if own else 0)})"
    terms = [one.rivals for one in group if isinstance(one.rivals, Term)]
    words = list(dict.fromkeys(quoted(cut(side.query_word(*pair, term), 40)) for term in terms))
    if not (isinstance(own, Term) and own.bm25 and rivals.bm25):
        return f"matching more in {subject}", f"mostly by its match of {some(words, 3)} in {subject}"
    if kind == "length":
        lengths = f"{number(rivals.bm25.length)} against {number(own.bm25.length)} terms"
        return f"a shorter {subject}", f"mostly by a shorter {subject} ({lengths})"
    times = f"{number(rivals.bm25.frequency)} against {number(own.bm25.frequency)} times"
    return f"repeating a term in {subject}", f"mostly by having {words[0]} more often in {subject} ({times})"


def score_parts(tree: ScoreTree) -> list[str]:
    """Each part of a score in a line, the largest term first."""
    lines = []
    for part in sorted(tree.parts, key=lambda part: (not isinstance(part, Term), -part.value)):
        if isinstance(part, Functions):
            lines += [f"{name}: {number(value)}" for name, value in part.by_name.items()]
        elif isinstance(part, Term):
            bm25 = part.bm25
            factors = f" (boost {number(bm25.boost)}, idf {number(bm25.idf)}, tf {number(bm25.tf)})" if bm25 else ""
            lines.append(f"{quoted(' '.join(part.terms))} in {part.field}: {number(part.value)}{factors}")
        else:
            lines.append(f"{part.name}: {number(part.value)}")
    return lines
