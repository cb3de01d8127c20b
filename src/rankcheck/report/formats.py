"""The table of formats, and the calls that render or write any of them."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from rankcheck.errors import InputError
from rankcheck.files import StrPath, write_atomically
from rankcheck.report.sources import Reportable, view_of
from rankcheck.wording import quoted


class Format(NamedTuple):
    module: str  # has `render(view) -> str`; imported only when used
    shows_status: bool  # someone may look at a stale one, and believe that all is well


FORMATS = {
    ".json": Format("json", False),
    ".html": Format("html", True),
    ".md": Format("markdown", True),
    ".xml": Format("junit", True),
    ".csv": Format("csv", False),
    ".prom": Format("prometheus", True),
    ".trec": Format("trec", False),
}


def format_of(path: StrPath) -> Format:
    if found := FORMATS.get(Path(path).suffix.lower()):
        return found
    raise InputError(f"{path}: its suffix names no format. End it with one of {' '.join(FORMATS)}.")


def render_report(source: Reportable, format: str) -> str:
    """A run, a comparison or a history as text. `format` is a suffix, such as `html`, or `text` for the summary."""
    modules = {suffix[1:]: found.module for suffix, found in FORMATS.items()} | {"text": "terminal"}
    module = modules.get(format.lower().removeprefix("."))
    if module is None:
        raise InputError(f"{quoted(format)} is not a report format. Choose from {', '.join(modules)}.")
    text: str = import_module(f"rankcheck.report.{module}").render(view_of(source))
    return text


def write_report(source: Reportable, *paths: StrPath) -> None:
    """Write a run, a comparison or a history to each file, in the format that its suffix names."""
    for path in paths:
        format_of(path)
    view = view_of(source)
    for path in paths:
        write_atomically(path, render_report(view, Path(path).suffix).encode())
