"""Which column of a click table holds what."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rankcheck.errors import InputError
from rankcheck.inputs.readers import headers
from rankcheck.inputs.readers.headers import plain
from rankcheck.wording import quoted, suggestion


def _counts_of(*nouns: str) -> set[str]:
    return {form.format(noun) for noun in nouns for form in ("{}s", "{}count", "n{}s", "num{}s", "total{}s")}


# In a log, a bare `id` is that of the row or the session.
_ADDRESSES = {*headers.MAYBE_DOCUMENT, "landingpage"} - {"id"}
_DOCUMENTS = {*headers.DOCUMENT, "objectid", "item", "product", "result"} - {*headers.EXPECTED}
_POSITIONS = {"ordinal", "resultposition", "resultrank", "avgposition", "averageposition", "meanposition", "avgpos"}
_CLICKED = {"click", "clicked", "isclick", "isclicked", "wasclicked", "hasclick", "didclick"}
# By role, the usual headers; and then those that count only where the table has none of the usual ones.
_SPELLINGS: dict[str, list[set[str]]] = {
    "query": [set(headers.TEXT)],
    "document": [_DOCUMENTS, _ADDRESSES],
    "position": [{*headers.RANK, *_POSITIONS}],
    "clicks": [_CLICKED | _counts_of("click")],
    "impressions": [_counts_of("impression", "view") | {"impr", "imps", "shown", "timesshown"}, {"count"}],
}
_NEEDED = ("query", "document", "position", "clicks")


def names_a_count_of_clicks(header: str) -> bool:
    return plain(header) in _counts_of("click")


class Columns(NamedTuple):
    """The place of each role in a row. Without `impressions`, a row is one impression."""

    query: int
    document: int
    position: int
    clicks: int
    impressions: int | None = None

    def describe(self, header: Sequence[str]) -> str:
        taken = [f"{role}={header[place].strip()}" for role, place in self._asdict().items() if place is not None]
        return f"Columns: {', '.join(taken)}.{' Each row is one impression.' if self.impressions is None else ''}"


class ColumnFinder:
    """`chosen` is what the user said: a header for some of the roles."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._chosen = {"clicks" if role == "clicked" else role: name for role, name in chosen.items()}
        for role, name in self._chosen.items():
            if role not in _SPELLINGS:
                mend = suggestion(role, _SPELLINGS) or f" Choose from {', '.join(_SPELLINGS)}."
                raise InputError(f"A click log has no role {quoted(role)}.{mend}")
            if role in ("query", "document") and headers.is_visitor(name):
                raise InputError(
                    f"{quoted(name)} says who searched, and the {role} is written out. Name another column."
                )

    def roles_in(self, row: Sequence[str]) -> int:
        """How many of the needed roles the row names. The row that names most is the header."""
        return sum(bool(self._candidates(row, role)) for role in _NEEDED)

    def finds_all(self, header: Sequence[str]) -> bool:
        return self.roles_in(header) == len(_NEEDED)

    def find(self, header: Sequence[str], file: str) -> Columns:
        found = {role: self._candidates(header, role) for role in _SPELLINGS}
        problems = []
        for role, places in found.items():
            if len(places) > 1:
                names = " or ".join(quoted(header[place]) for place in places)
                problems.append(f"the column for {role} could be {names}. Say which with `columns=`, as {role}=NAME.")
            elif not places and role in self._chosen:
                problems.append(f"no column is called {quoted(self._chosen[role])}. Check the file's header.")
            elif not places and role in _NEEDED:
                problems.append(f"no column is known to hold the {role}. Name it with `columns=`, as {role}=NAME.")
        taken = {role: places[0] for role, places in found.items() if places}
        if len(set(taken.values())) < len(taken):
            problems.append("one column is named for two roles. Give each its own.")
        if not self.roles_in(header):
            problems.append('a click table needs a header, such as "query,doc_id,position,clicked".')
        if problems:
            raise InputError(*(f"{file}: {problem}" for problem in problems))
        return Columns(**taken)

    def _candidates(self, row: Sequence[str], role: str) -> list[int]:
        names = [plain(cell) for cell in row]
        if (chosen := self._chosen.get(role)) is not None:
            exact = [place for place, cell in enumerate(row) if cell.strip() == chosen]
            return exact or [place for place, name in enumerate(names) if name and name == plain(chosen)]
        for spellings in _SPELLINGS[role]:
            free = spellings.difference(map(plain, self._chosen.values()))
            if places := [place for place, name in enumerate(names) if name in free]:
                return places
        return []
