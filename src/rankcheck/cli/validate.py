"""`rankcheck validate`."""

from pathlib import Path
from typing import Literal

from rankcheck.cli import exits
from rankcheck.cli.messages import print_report
from rankcheck.cli.options import Columns, Labels, Weight, read_options
from rankcheck.errors import InputError
from rankcheck.wording import printable


def command(
    file: Path,
    /,
    *,
    queries: Path | None = None,
    label: Labels = (),
    column: Columns = (),
    weight: Weight = None,
    index: str | None = None,
    format: Literal["text", "json"] = "text",
) -> int:
    """Check a suite, judgments or queries, without a cluster.

    Parameters
    ----------
    file
        A suite, a judgments file, a list or log of queries, or a plain _rank_eval body.
    queries
        The query texts, for a judgments file that lacks them.
    index
        The index, for a suite that leaves it to the command line.
    format
        What to print on stdout.
    """
    import orjson

    from rankcheck.inputs.validation import validate

    found = validate(file, queries, read_options(label, column, weight), index)
    if format == "json":
        print_report(orjson.dumps(found.to_dict(), option=orjson.OPT_APPEND_NEWLINE).decode(), format)
    if found.problems:
        raise InputError(*found.problems)
    if format == "text":
        print_report("".join(f"{printable(line)}\n" for line in found.lines()), format)
    return exits.FINE
