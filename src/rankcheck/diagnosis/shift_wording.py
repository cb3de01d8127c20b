"""The decisive shift in words: a reason that other queries share, and the evidence from this one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rankcheck.diagnosis.clause_options import FUNCTION_GONE, NEW_FUNCTION, function_changed
from rankcheck.diagnosis.evidence import Evidence
from rankcheck.diagnosis.names import arrow, function_values, number
from rankcheck.diagnosis.score_tree import RESCORE_WEIGHTS, VECTOR_SIMILARITY, Functions, Term
from rankcheck.diagnosis.shifts import Shift, lead
from rankcheck.diagnosis.side import Side
from rankcheck.wording import cut, quoted


class Wording(NamedTuple):
    reason: str
    evidence: str


def unread(names: Sequence[str]) -> Wording:
    what = cut(", ".join(names), 80)
    return Wording(
        "a part of the score that rankcheck cannot read",
        f"the cause lies in a part of the engine's explanation that rankcheck cannot read ({what})",
    )


class ShiftWording:
    def __init__(self, evidence: Evidence) -> None:
        self._move, self._sides, self._fields = evidence.move, evidence.sides, evidence.fields

    def of(self, shift: Shift) -> Wording:
        parts = [*shift.old, *shift.new]
        if shift.factor == "combination":
            note = self._fields.in_combination()
            # A new type also changes what matches, and is then one reason in the tally.
            return Wording(note if note.startswith("type ") else f"how scores are combined ({note})", note)
        if shift.factor == "unread":
            own = "a script that reads _score" if isinstance(parts[0], Functions) else str(shift.subject)
            return unread([f"the similarity of {shift.field}" if shift.field else own])
        if shift.factor == "function":
            return self._function(shift)
        if isinstance(old := parts[0], Term) and isinstance(new := parts[-1], Term):
            return self._term(shift, old, new)
        name = str(shift.subject)
        if name in RESCORE_WEIGHTS.values():
            note = self._fields.in_rescore()
            return Wording(note, note)
        scores = f"{self._move.names[shift.document]} {arrow(shift.before, shift.after)}"
        if name == VECTOR_SIMILARITY and (note := self._fields.in_vector_search("boost")):
            return Wording(f"the vector search ({note})", f"{name} gives {scores} ({note})")
        if ":" not in name:
            return Wording(name, f"{name} gives {scores}")
        return Wording(f"the clause on {name.partition(':')[0]}", f"the clause {cut(name, 80)} gives {scores}")

    def _term(self, shift: Shift, old: Term, new: Term) -> Wording:
        assert shift.factor != "unread"
        field, name, was, now = shift.field, self._move.names[shift.document], old.bm25, new.bm25
        if shift.factor == "boost":
            note = self._fields.of_option(field, "boost")
            return Wording(f"the {field} boost ({note})", f"{field} boost {note}, {self._earns(shift)}")
        if shift.factor == "similarity" and was and now:
            pairs = {"b": (was.b, now.b), "k1": (was.k1, now.k1)}
            note = ", ".join(f"{key} {arrow(*pair)}" for key, pair in pairs.items() if pair[0] != pair[1])
            return Wording(
                f"BM25's {note}",
                f"{note} in {field}, where {name} has a length of {_length(now.length, now.mean_length)}",
            )
        word = quoted(cut(self._sides[1].query_word(self._move.id, shift.document, new), 40))
        reason, told = f"the weight of terms in {field}", f"{name} earns {arrow(shift.before, shift.after)} for {word}"
        if was and now and shift.factor == "term_frequency":
            reason = f"how often a term occurs in {field}"
            told = f"the matches of {word} in {name} went {arrow(was.frequency, now.frequency)}"
        elif was and now and shift.factor == "field_length":
            reason, told = f"the length of {field}", f"{name} has a field length of {arrow(was.length, now.length)}"
        elif was and now and shift.factor == "term_statistics" and shift.subject:
            reason = f"a rarer or commoner term in {field}"
            held = f", {arrow(was.holders, now.holders)} documents" if was.holders and now.holders else ""
            told = f"{word} is {'rarer' if now.idf > was.idf else 'commoner'} (idf {arrow(was.idf, now.idf)}{held})"
        elif was and now and shift.factor == "term_statistics":
            reason, told = f"the length of {field}", f"the mean length is {arrow(was.mean_length, now.mean_length)}"
        factor = "field_length" if shift.factor == "term_statistics" and not shift.subject else shift.factor
        if change := self._fields.behind(shift.document, field, factor):
            return Wording(change.reason, f"{told} in {field} ({change.note})")
        if factor == "term_match" and (note := self._fields.in_strictness(field)):
            return Wording(note, f"{told} in {field} ({note})")
        return Wording(reason, f"{told} in {field}")

    def _earns(self, shift: Shift) -> str:
        trees = [side.standings[self._move.id, shift.document].tree for side in self._sides]
        sums = [sum(term.value for term in tree.terms if term.field == shift.field) for tree in trees if tree]
        return f"where {self._move.names[shift.document]} earns {arrow(*sums)}"

    def _function(self, shift: Shift) -> Wording:
        move = self._move
        winner, loser = move.documents if move.is_gain else reversed(move.documents)
        old, new = ([self._functions(side, one, shift) for one in (winner, loser)] for side in self._sides)
        options = [side.options[move.id] for side in self._sides]
        # A function goes by its filter, so one whose filter changed has another name on each side.
        was, now = ({name for one in pair for name in one.by_name} for pair in (old, new))
        refiltered = {name for name in was ^ now if "filter " in function_changed(name, *options)}
        old, new = ([_by_field_alone(one, refiltered) for one in pair] for pair in (old, new))

        def swing(name: str) -> float:
            undone = (now.value_like(was, name) for was, now in zip(old, new, strict=True))
            return lead(*(now.combined for now in new)) - lead(*undone)

        names = dict.fromkeys(name for one in (*old, *new) for name in one.by_name)
        name = max(names, key=swing, default="the function")
        note = function_changed(name, *options)
        if (mode := self._fields.of_options("score_mode", "max_boost")) and not (note and swing(name) > 0):
            return Wording(f"how functions are combined ({mode})", mode)
        before, after = function_values(name, *old), function_values(name, *new)
        subject = f"{name} ({note})" if note else name
        gave = "" if note == NEW_FUNCTION else f", and gave {before}"
        if note == FUNCTION_GONE:
            return Wording(subject, f"{subject} gave {move.names[winner]} {before}")
        return Wording(subject, f"{subject} gives {move.names[winner]} {after}{gave}")

    def _functions(self, side: Side, document: str, shift: Shift) -> Functions:
        tree = side.standings[self._move.id, document].tree
        return next(
            (one for place, one in enumerate(tree.functions if tree else []) if place == shift.subject), Functions(0)
        )


def _by_field_alone(functions: Functions, names: set[str]) -> Functions:
    by_name = {name.partition(":")[0] if name in names else name: value for name, value in functions.by_name.items()}
    return replace(functions, by_name=by_name)


def _length(length: float, mean: float) -> str:
    return f"{number(length)} against a mean of {number(mean)}"
