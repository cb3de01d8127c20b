"""What a user has said about how to read their files."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from rankcheck.errors import InputError
from rankcheck.wording import quoted, suggestion

ROLES = ("query", "query_id", "document", "grade", "judge", "tags", "params")
RESULT_ROLES = ("rank", "score")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """`columns` gives a role its column's name. An empty name says that no unusually named column has that role."""

    labels: Mapping[str, float | None] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    weight: str | Literal[False] | None = None  # False: every query counts alike
    placeholders: Collection[str] = ()  # the names that the search fills in
    judged_ids: Collection[str] = ()  # the query ids that judgments refer to
    found_elsewhere: Collection[tuple[str, str]] = ()  # the roles and names that another file has, or may have
    given_in: Literal["suite", "library", "command"] = "library"

    def __post_init__(self) -> None:
        for role, name in self.columns.items():
            if role not in (*ROLES, *RESULT_ROLES):
                mend = suggestion(str(role), ROLES) or f" Choose from {', '.join(ROLES)}."
                raise InputError(f"{self.how_to_name(role, name)}: {quoted(role)} is not a role of a column.{mend}")
            if not isinstance(name, str):
                raise InputError(f"The {role} column must be named as text, as in {self.how_to_name(role, 'NAME')}.")

    def names_for(self, role: str) -> list[str]:
        """Only `params` may name several columns."""
        name = (self.weight or "") if role == "weight" else self.columns.get(role, "")
        return [part.strip() for part in (name.split(",") if role == "params" else [name]) if part.strip()]

    @property
    def named_columns(self) -> list[tuple[str, str]]:
        return [(role, name) for role in (*self.columns, "weight") for name in self.names_for(role)]

    def how_to_name(self, role: str, name: str) -> str:
        """The setting that gives this column this role, as it is written where the user is."""
        text = quoted(name)
        bare = name if name.isidentifier() else text
        if self.given_in == "suite":
            return f"`weight: {bare}`" if role == "weight" else f"`columns: {{{role}: {bare}}}`"
        if self.given_in == "command":
            return f"--weight {bare}" if role == "weight" else f"--column {role}={bare}"
        return f"`weight={text}`" if role == "weight" else f'`columns={{"{role}": {text}}}`'
