"""What a program gives in place of a file: an open file, a DataFrame, or plain values."""

import io
import os
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import orjson

from rankcheck.errors import InputError
from rankcheck.files import StrPath, read_stream
from rankcheck.querydsl.values import plain_json
from rankcheck.suite.values import as_plain


@dataclass(frozen=True)
class InMemory:
    """A file's bytes, or a frame's columns. Unlike an open file, it can be read again and pickled."""

    name: str
    data: bytes = b""
    columns: dict[str, list[Any]] | None = None


Readable = StrPath | InMemory


def readable(given: object, argument: str) -> Readable:
    """`argument` is what messages call something that has no name of its own."""
    if isinstance(given, str | os.PathLike | InMemory):
        return given
    if _is_frame(given):
        return InMemory(f"the {argument} frame", columns=_frame_columns(given, argument))
    if hasattr(given, "read"):
        name = getattr(given, "name", None)
        name = name if isinstance(name, str) and name else f"the {argument} file"
        return InMemory(name, _read_open_file(given, name))
    if is_labelled_series(given):
        raise InputError(
            f"The {argument} are a Series of numbers with labels. Give its `to_dict()` or its `reset_index()`."
        )
    if isinstance(given, Mapping | Sequence) or hasattr(given, "tolist"):
        try:
            values = dict(given) if isinstance(given, Mapping) else given
            return InMemory(f"the {argument}", orjson.dumps(plain_json(values), option=orjson.OPT_INDENT_2))
        except ValueError as error:
            raise InputError(f"The {argument} {error}. Give text and numbers.") from None
    raise InputError(f"The {argument} cannot be a {type(given).__name__}. Give a path, an open file or a DataFrame.")


def readables(given: object, argument: str) -> list[Readable]:
    """One, or a list of them. A list of records is one table."""
    if isinstance(given, list | tuple) and not (given and all(isinstance(item, Mapping) for item in given)):
        return [readable(item, argument) for item in given]
    return [] if given is None else [readable(given, argument)]


def is_file(given: object) -> bool:
    """Whether it is a path, an open file or a frame."""
    return isinstance(given, str | os.PathLike) or hasattr(given, "read") or _is_frame(given)


def is_labelled_series(given: Any) -> bool:
    """Such as counts by query, or grades by document. Read as a list, it would give the numbers for the labels."""
    if not (hasattr(given, "dtype") and hasattr(given, "keys")) or given.dtype.kind not in "iuf":
        return False
    return bool(given.index.is_unique) and (given.index.name is not None or given.index.dtype.kind not in "iu")


def _is_frame(given: object) -> bool:
    return hasattr(given, "columns") and hasattr(given, "notna")


def _frame_columns(frame: Any, argument: str) -> dict[str, list[Any]]:
    if levels := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(levels)
    if not frame.columns.is_unique:
        raise InputError(f"The {argument} frame has two columns of one name. Keep one.")
    cells = frame.astype(object).where(frame.notna(), None)
    return {str(name): _plain_cells(cells[name].tolist()) for name in frame.columns}


def _plain_cells(cells: list[Any]) -> list[Any]:
    try:
        return list(as_plain(cells))
    except ValueError:
        return list(map(plain_or_text, cells))


def plain_or_text(value: object) -> Any:
    """A set becomes a list. What JSON cannot hold, such as a timestamp or a decimal, serves as text."""
    try:
        return as_plain(sorted(value, key=str) if isinstance(value, Set) else value)
    except ValueError:
        return str(value)


class _AsBytes(io.RawIOBase):
    """Any object with `read`, whether that gives text or bytes."""

    def __init__(self, file: Any) -> None:
        self._file, self._rest = file, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._rest:
            block = self._file.read(len(buffer))
            self._rest = memoryview(block.encode() if isinstance(block, str) else block)
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _read_open_file(file: object, name: str) -> bytes:
    try:
        return read_stream(io.BufferedReader(_AsBytes(file)), name)
    except InputError:
        raise
    except ValueError as error:  # it is closed, or was opened in another encoding than it has
        raise InputError(f"{name}: cannot be read: {error}. Give its path, or open it in binary mode.") from None
