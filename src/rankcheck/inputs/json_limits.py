"""The limits that JSON and YAML share: how deep a document and how long a number may be."""

from typing import Any

from rankcheck.errors import InputError
from rankcheck.files import StrPath

MAX_DEPTH = 100
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."


def whole_number(text: str) -> int | str:
    """Past 64 bits it can only be an id."""
    return int(text) if len(text) < 19 or (len(text) < 21 and -(2**63) <= int(text) < 2**64) else text


def check_depth(document: object, path: StrPath) -> None:
    level: list[Any] = [[document]]
    for _ in range(MAX_DEPTH + 1):
        level = [
            item.values() if type(item) is dict else item
            for items in level
            for item in items
            if type(item) is dict or type(item) is list
        ]
    if level:
        raise InputError(f"{path}: {TOO_DEEP}")
