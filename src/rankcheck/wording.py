"""Phrases that messages share."""

import json
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import islice

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_URL_CREDENTIALS = re.compile(r"(?<=://)\S*@|(?<=['\"])[\w.-]+:(?!//)[^\s'\"]*@(?=[a-zA-Z]|\d+\.)")


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`1 query`, `1,200 queries`."""
    plural = plural or (noun[:-1] + "ies" if noun.endswith("y") else noun + "s")
    return f"{number:,} {noun if number == 1 else plural}"


def quoted(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)


def cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def some(items: Collection[str], shown: int = 5) -> str:
    """`a, b and 12 more`."""
    rest = len(items) - shown
    return ", ".join(islice(items, shown)) + (f" and {rest:,} more" if rest > 0 else "")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """` Did you mean "x"?`, or nothing."""
    close = get_close_matches(word, list(choices), n=1)
    return f" Did you mean {quoted(close[0])}?" if close else ""


def printable(text: str) -> str:
    """One line in which control characters are spelt out, so that users' text cannot steer a terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def without_credentials(message: str) -> str:
    return _URL_CREDENTIALS.sub("", message)
