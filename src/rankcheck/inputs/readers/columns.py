"""Which column of a table has which role. The user's word comes first, and then the usual headers."""

import re
from collections.abc import Iterable, Sequence

from rankcheck.errors import InputError
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.options import ReadOptions
from rankcheck.inputs.readers.grids import Grid
from rankcheck.inputs.readers.headers import plain
from rankcheck.inputs.readers.workbooks import DAMAGED
from rankcheck.wording import quoted, some, suggestion

_MANGLED = re.compile(rf"\n(?:{DAMAGED}|\d(?:[.,]\d+)?[Ee]\+\d\d\n)")


def has_role(source: InputFile, names: Sequence[str], role: str, spellings: Sequence[str]) -> bool:
    """Whether a row of plain names, which may be the header, has a column for this role."""
    return any(name in names for name in (*map(plain, source.options.names_for(role)), *spellings))


def position_of(header: Sequence[str], name: str) -> int | None:
    if name in header:
        return header.index(name)
    return next((position for position, cell in enumerate(header) if plain(cell) == plain(name) != ""), None)


def columns_not_found(options: ReadOptions, headers: Iterable[str]) -> list[str]:
    """A name need not be in every file, but one that is in none is a slip."""
    header = list(filter(None, dict.fromkeys(headers)))
    choices = f" Choose from {some(list(map(quoted, header)), 12)}." if header else " Leave it out."
    return [
        f"{options.how_to_name(role, name)}: no table that was read has this column."
        f"{suggestion(name, header) or choices}"
        for role, name in options.named_columns
        if position_of(header, name) is None and (role, name) not in options.found_elsewhere
    ]


class Table:
    """A grid whose columns are being given their roles. Each choice is recorded, for `validate` and `init` to show."""

    def __init__(self, source: InputFile, grid: Grid, *, takes_names: bool = True) -> None:
        self.source, self.grid, self.names = source, grid, grid.names
        self._named: dict[str, list[int]] = {}
        self._taken: set[int] = set()
        source.headers += grid.header
        for role, name in source.options.named_columns if takes_names else ():
            if (position := position_of(grid.header, name)) is not None:
                self._named.setdefault(role, []).append(position)
                self._taken.add(position)

    def named(self, role: str) -> list[int]:
        """The columns that the user gave this role."""
        return self._named.get(role, [])

    def is_denied(self, role: str) -> bool:
        """Whether the user said that there is no such column to ask about."""
        return self.source.options.columns.get(role) == ""

    @property
    def free(self) -> list[int]:
        """The columns that have no role yet."""
        return [position for position in range(len(self.names)) if position not in self._taken]

    def usual(self, spellings: Iterable[str]) -> int | None:
        free = {self.names[position]: position for position in reversed(self.free)}
        return next((free[spelling] for spelling in spellings if spelling in free), None)

    def choose(self, role: str, spellings: Iterable[str] = ()) -> int | None:
        position = next(iter(self.named(role)), self.usual(spellings))
        if position is not None:
            self.take(role, position)
        return position

    def take(self, role: str, *positions: int) -> None:
        self._taken.update(positions)
        if positions:
            self.source.roles[role] = ", ".join(self.grid.header[position] for position in positions)

    def note_unused(self) -> None:
        self.take("unused", *(position for position in self.free if self.names[position]))

    def listing(self, positions: Iterable[int]) -> str:
        return some([quoted(self.grid.header[position]) for position in positions])

    def how_to_name(self, role: str, position: int | None) -> str:
        return self.source.options.how_to_name(role, "" if position is None else self.grid.header[position])

    def refusal(self, message: str) -> InputError:
        return self.source.refusal(self.grid.header_place, message)

    def check_named_once(self, *positions: int | None) -> None:
        for name in (self.grid.header[position] for position in positions if position is not None):
            if self.grid.header.count(name) > 1:
                raise self.refusal(f"two columns are named {quoted(name)}. Keep one.")


def intact(source: InputFile, grid: Grid, position: int | None) -> list[str]:
    """A column of ids or queries, none of which a spreadsheet may have rewritten."""
    cells = grid.column(position)
    joined = "\n".join(["", *cells, ""])
    if "E+" in joined or "e+" in joined or DAMAGED in joined:
        for cell, place in zip(cells, grid.places, strict=True):
            if _MANGLED.match(f"\n{cell}\n"):
                source.problem(
                    place,
                    f"a spreadsheet has turned this cell into {quoted(cell.lstrip(DAMAGED))}. "
                    "Format the column as text, and enter it again.",
                )
    return cells
