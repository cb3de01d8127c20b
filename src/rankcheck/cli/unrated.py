"""`rankcheck unrated`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rankcheck.cli import exits
from rankcheck.cli.messages import say
from rankcheck.cli.output import wrote_sheet
from rankcheck.errors import InputError
from rankcheck.wording import count, printable


def command(
    *runs: Path,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    limit: int | None = None,
    force: bool = False,
) -> int:
    """Write a sheet of the hits that have no judgment.

    Parameters
    ----------
    runs
        Stored runs. Their hits are pooled.
    output
        A .csv or .xlsx file. Default: CSV on stdout.
    limit
        The most hits to list. Those that could change the score come first.
    force
        Replace the file, even if it holds grades.
    """
    from rankcheck.inputs.cells import to_csv
    from rankcheck.report.unrated import SheetInUseError, unrated_table, write_unrated
    from rankcheck.runs.run import Run

    if not runs:
        raise InputError("No run is named. Store one with `rankcheck run SUITE -o run.json`, and name that file.")
    loaded = [Run.load(path) for path in runs]
    for path, run in zip(runs, loaded, strict=True):
        if run.failures:
            say(f"{path}: has no hits for {count(len(run.failures), 'failed query')}.")
    if output is not None:
        try:
            say(wrote_sheet(write_unrated(loaded, output, limit=limit, overwrite=force), output))
        except SheetInUseError as error:
            raise InputError(f"{error} --force replaces it.") from None
    elif sys.stdout.isatty():
        print(*map(printable, to_csv(unrated_table(loaded, limit)).decode("utf-8-sig").splitlines()), sep="\n")
    else:
        sys.stdout.buffer.write(to_csv(unrated_table(loaded, limit)))
    return exits.FINE
