"""Write the files that `--output` names."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rankcheck.cli.messages import say
from rankcheck.errors import InputError
from rankcheck.files import read_bytes, write_atomically

if TYPE_CHECKING:
    from rankcheck.report.view import View


def why_unwritable(path: Path) -> str | None:
    try:
        if path.is_dir():
            return "it is a folder"
        if path.exists() and not path.is_file():
            return None  # a pipe or device is written in place
        folder = next(parent for parent in path.resolve().parents if parent.exists())
    except OSError as error:
        return error.strerror
    if not folder.is_dir():
        return f"{folder} is a file, not a folder"
    return None if os.access(folder, os.W_OK | os.X_OK) else f"there is no permission to write in {folder}"


def write_outputs(view: "View", paths: Sequence[Path], store_run: bool) -> bool:
    """Whether all were written. One that fails does not stop the others."""
    from rankcheck.report.formats import write_report

    written = True
    for path in paths:
        try:
            if path.suffix.lower() == ".json" and not (view.run if store_run else view).complete:
                _keep_complete_run(path)
            write_report(view.run if store_run and path.suffix.lower() == ".json" else view, path)
        except InputError as error:
            say(f"Error: {error}")
            written = False
    return written


def _keep_complete_run(path: Path) -> None:
    from rankcheck.runs.run import RunSummary

    try:
        complete = path.is_file() and RunSummary.load(path).complete
    except InputError:
        return  # not a run
    if complete:
        kept = path.with_suffix(f".last-complete{path.suffix}")
        write_atomically(kept, read_bytes(path))
        say(f"The complete run that was in {path} is kept as {kept}.")
