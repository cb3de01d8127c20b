"""The table of formats, and the calls that render or write any of them."""

from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from rankcheck.diagnosis.one_run.model import Losses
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
WHY_SUFFIXES = (".json", ".html", ".md")


def format_of(path: StrPath, suffixes: Collection[str] = FORMATS) -> Format:
    if (suffix := Path(path).suffix.lower()) in suffixes:
        return FORMATS[suffix]
    raise InputError(f"{path}: its suffix names no format. End it with one of {' '.join(suffixes)}.")


def render_report(source: "Reportable | Losses", format: str) -> str:
    """A run, a comparison, a history or the result of `why` as text.

    `format` is a suffix, such as `html`, or `text` for the summary.
    """
    modules = {suffix[1:]: found.module for suffix, found in FORMATS.items()} | {"text": "terminal"}
    if isinstance(source, Losses):
        modules = {name: f"why.{modules[name]}" for name in (*(suffix[1:] for suffix in WHY_SUFFIXES), "text")}
    module = modules.get(format.lower().removeprefix("."))
    if module is None:
        raise InputError(f"{quoted(format)} is not a report format. Choose from {', '.join(modules)}.")
    shown = source if isinstance(source, Losses) else view_of(source)
    text: str = import_module(f"rankcheck.report.{module}").render(shown)
    return text


def write_report(source: "Reportable | Losses", *paths: StrPath) -> None:
    """Write a run, a comparison, a history or the result of `why` to each file, in the format that its suffix names."""
    for path in paths:
        format_of(path, WHY_SUFFIXES if isinstance(source, Losses) else FORMATS)
    shown = source if isinstance(source, Losses) else view_of(source)
    for path in paths:
        write_atomically(path, render_report(shown, Path(path).suffix).encode())
