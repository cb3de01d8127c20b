"""Which part of two documents' scores made them change places: each is put back to its old value in turn."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import zip_longest
from math import isclose
from typing import Literal, NamedTuple

from rankcheck.comparison.mover import Factor
from rankcheck.diagnosis.score_tree import RESCORE_WEIGHTS, Clause, Part, ScoreTree, Term, Unread, Values

# A factor that undoes less of the swing than this does not explain it.
_LEAST_SHARE = 0.2
_SAME = 1e-5


class Shift(NamedTuple):
    """Parts of one document's score that differ between the sides."""

    factor: Factor | Literal["unread"]
    field: str
    subject: Hashable  # what it is about within the field, such as a term
    document: str
    old: Sequence[Part]
    new: Sequence[Part]
    undo: float = 0.0  # what the new parts are multiplied by to undo it

    @property
    def before(self) -> float:
        return sum(part.value for part in self.old)

    @property
    def after(self) -> float:
        return sum(part.value for part in self.new)


COMBINATION = Shift("combination", "", "", "", (), ())


class Trees(NamedTuple):
    old: ScoreTree
    new: ScoreTree

    @property
    def respelt_fields(self) -> set[str]:
        """Those in which the two sides match different terms."""
        old, new = ({(term.field, term.terms) for term in tree.terms} for tree in self)
        return {field for field, _ in old ^ new}


class Context(NamedTuple):
    """What the trees alone don't say."""

    word_of: Callable[[str, Term, int], str]  # from a document, its term, and the side: 0 for old, 1 for new
    boost_changed: Callable[[str], bool]  # for a field, in the request
    script_changed: bool
    request_changed: bool


def lead(winner: float, loser: float) -> float:
    """From -1 to 1, whatever the scale of the scores."""
    return (winner - loser) / (abs(winner) + abs(loser)) if winner or loser else 0.0


def without(part: Part) -> float | None:
    """The value that takes it out of a score: a match adds nothing, and a function or weight is not applied."""
    is_match = isinstance(part, Term | Unread) or (
        isinstance(part, Clause) and part.name not in RESCORE_WEIGHTS.values()
    )
    return 0.0 if is_match else None


class Swing:
    """`winner` was behind `loser`, and is now ahead."""

    def __init__(self, winner: str, loser: str, trees: dict[str, Trees], context: Context) -> None:
        self._winner, self._loser, self._context = trees[winner], trees[loser], context
        self._old_lead, self._new_lead = self._lead({}, is_new=False), self._lead({}, is_new=True)
        self._pairs: list[tuple[Part, Part]] = []
        self.shifts = [shift for document, pair in trees.items() for shift in self._shifts(document, pair)]

    @property
    def is_tie(self) -> bool:
        return max(abs(self._old_lead), abs(self._new_lead)) < 1e-7

    @property
    def is_shown(self) -> bool:
        """Whether the scores put them in the order that the runs did."""
        return self._old_lead <= 0 <= self._new_lead

    def decisive(self) -> Shift | None:
        """Of the factor that undoes most of the swing, the shift that does most. None where no factor stands out."""
        factor, effect = self._strongest(self.shifts, lambda shift: shift.factor)
        if self._context.request_changed and (by_combination := self._combination_effect()) > effect:
            factor, effect = [COMBINATION], by_combination
        if effect <= _LEAST_SHARE * (self._new_lead - self._old_lead):
            return None
        in_field, _ = self._strongest(factor, lambda shift: shift.field)
        about_subject, _ = self._strongest(in_field, lambda shift: shift.subject)
        return self._strongest(about_subject, id)[0][0]

    def _strongest(self, shifts: list[Shift], key: Callable[[Shift], Hashable]) -> tuple[list[Shift], float]:
        groups = defaultdict(list)
        for shift in shifts:
            groups[key(shift)].append(shift)
        effects = [(group, self._effect(group)) for group in groups.values()]
        return max(effects, key=lambda pair: pair[1], default=([], 0.0))

    def _lead(self, values: Values, *, is_new: bool) -> float:
        return lead(self._winner[is_new].value_with(values), self._loser[is_new].value_with(values))

    def _effect(self, shifts: list[Shift]) -> float:
        """A part that is gone cannot be put back into the new score, so it is taken out of the old one."""
        undone: dict[Part, float | None] = {}
        done: dict[Part, float | None] = {}
        for shift in shifts:
            for part in shift.new:
                undone[part] = (undone.get(part) or part.value) * shift.undo if shift.old else without(part)
            if not shift.new:
                done |= {part: without(part) for part in shift.old}
        back = self._new_lead - self._lead(undone, is_new=True)
        return back + self._lead(done, is_new=False) - self._old_lead

    def _combination_effect(self) -> float:
        """The parts that both sides have, at their new values, combined in the new way and in the old."""
        out = {part: without(part) for pair in (self._winner, self._loser) for tree in pair for part in tree.parts}
        values = out | {part: new.value for old, new in self._pairs for part in (old, new)}
        return self._lead(values, is_new=True) - self._lead(values, is_new=False)

    def _shifts(self, document: str, trees: Trees) -> Iterator[Shift]:
        yield from self._term_shifts(document, trees)
        for number, pair in enumerate(zip_longest(trees.old.functions, trees.new.functions)):
            old, new = ([part] if part else [] for part in pair)
            follows_query = old and new and old[0].scale_the_query and not self._context.script_changed
            yield from self._whole(Shift("unread" if follows_query else "function", "", number, document, old, new))
        named: dict[tuple[bool, str], tuple[list[Part], list[Part]]] = defaultdict(lambda: ([], []))
        for side, tree in enumerate(trees):
            for part in tree.parts:
                if isinstance(part, Clause | Unread):
                    named[isinstance(part, Clause), part.name][side].append(part)
        for (is_clause, name), parts in named.items():
            yield from self._whole(Shift("clause" if is_clause else "unread", "", name, document, *parts))

    def _whole(self, shift: Shift) -> Iterator[Shift]:
        if len(shift.old) == len(shift.new):
            self._pairs += zip(shift.old, shift.new, strict=True)
        if shift.new and not shift.after:
            shift = shift._replace(new=())  # no multiple of 0 gives the old value
        if not isclose(shift.before, shift.after, rel_tol=_SAME):
            yield shift._replace(undo=shift.before / shift.after if shift.new else 0.0)

    def _term_shifts(self, document: str, trees: Trees) -> Iterator[Shift]:
        """Two analyzers may spell one word's term differently, so terms that differ are paired by the query's word."""
        respelt = trees.respelt_fields
        groups: dict[tuple[str, Hashable], tuple[list[Term], list[Term]]] = defaultdict(lambda: ([], []))
        for side, tree in enumerate(trees):
            for term in sorted(tree.terms, key=lambda term: (term.terms, term.value)):
                key = self._context.word_of(document, term, side) if term.field in respelt else term.terms
                groups[term.field, key][side].append(term)
        for (field, subject), (old, new) in groups.items():
            if len(old) == len(new) == 1 or [term.terms for term in old] == [term.terms for term in new]:
                for pair in zip(old, new, strict=True):
                    yield from self._within_term(document, *pair)
            else:
                yield from self._whole(Shift("term_match", field, subject, document, old, new))

    def _within_term(self, document: str, old: Term, new: Term) -> Iterator[Shift]:
        whole = Shift("similarity", new.field, new.terms, document, [old], [new])
        if not (old.bm25 and new.bm25 and new.value):
            yield from self._whole(whole._replace(factor="similarity" if old.bm25 or new.bm25 else "unread"))
            return
        self._pairs.append((old, new))
        was, now = old.bm25, new.bm25
        boost: Factor = "term_match" if old.terms != new.terms else "similarity" if was.k1 != now.k1 else "clause"
        length: Factor = "field_length" if was.length != now.length else "term_statistics"
        undoings: list[tuple[Factor, Hashable, float]] = [
            ("boost" if self._context.boost_changed(new.field) else boost, new.terms, was.boost / now.boost),
            ("term_statistics", new.terms, was.idf / now.idf),
            ("term_frequency", new.terms, now._replace(frequency=was.frequency).tf / now.tf),
            ("similarity", "", now._replace(k1=was.k1, b=was.b).tf / now.tf),
            (length, "", now._replace(length=was.length, mean_length=was.mean_length).tf / now.tf),
        ]
        for factor, about, undo in undoings:
            if not isclose(undo, 1, rel_tol=_SAME):
                yield whole._replace(factor=factor, subject=about, undo=undo)
