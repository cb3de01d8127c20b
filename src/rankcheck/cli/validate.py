"""`rankcheck validate`."""

import sys
from pathlib import Path
from typing import Literal

from rankcheck.cli import exits
from rankcheck.cli.options import Labels, parse_labels
from rankcheck.errors import InputError
from rankcheck.wording import printable


def command(
    file: Path,
    /,
    *,
    queries: Path | None = None,
    label: Labels = (),
    index: str | None = None,
    format: Literal["text", "json"] = "text",
) -> int:
    """Check a suite or a judgments file, without a cluster.

    Parameters
    ----------
    file
        A suite, a judgments file, or a plain _rank_eval body.
    queries
        The query texts, for a judgments file that lacks them.
    index
        The index, for a suite that leaves it to the command line.
    format
        What to print on stdout.
    """
    import orjson

    from rankcheck.suite.validation import validate

    found = validate(file, queries, parse_labels(label), index)
    if format == "json":
        sys.stdout.buffer.write(orjson.dumps(found.to_dict(), option=orjson.OPT_APPEND_NEWLINE))
    if found.problems:
        raise InputError(*found.problems)
    if format == "text":
        text, encoding = "\n".join(map(printable, found.lines())), sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding))
    return exits.FINE
