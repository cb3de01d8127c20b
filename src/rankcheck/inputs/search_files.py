"""A request or a template, however it is written: as an object, as text, or as the name of its file."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.inputs.documents import parse_document, parse_json
from rankcheck.inputs.input_file import InputFile
from rankcheck.suite.search import SearchTemplate
from rankcheck.suite.values import as_plain

Locate = Callable[[str], Path]

_REQUEST_LINE = re.compile(r"\s*(?:GET|POST) +\S*_search")
_SCRIPT_KEYS = {"source", "id", "lang", "params"}


def request_from(written: object, locate: Locate = Path) -> dict[str, Any]:
    if isinstance(written, str) and written.lstrip().startswith("{"):
        try:
            return _body(parse_json(written, "the text"), "the text")
        except InputError as error:
            raise InputError(f"{error} Write the body as an object, or make it a `template`.") from None
    if isinstance(written, str | os.PathLike):
        path = locate(os.fspath(written))
        return _body(parse_document(search_text(path), path), path)
    return _body(as_plain(dict(written) if isinstance(written, Mapping) else written), "the request")


def _body(value: object, place: StrPath) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f'{place}: is not a search body. It should look like {{"query": ...}}.')
    return value


def search_text(path: StrPath) -> str:
    source = InputFile(path)
    if _REQUEST_LINE.match(source.text):
        raise source.refusal(None, "seems to be a Dev Tools request. Remove its first line, and keep the body.")
    return source.text


def template_from(written: object, locate: Locate = Path) -> SearchTemplate:
    if isinstance(written, SearchTemplate):
        return written
    if isinstance(written, str) and "{" in written:
        return SearchTemplate(source=written)
    if isinstance(written, str | os.PathLike):
        return _template_file(locate(os.fspath(written)))
    if isinstance(written, Mapping) and isinstance(written.get("file"), os.PathLike):
        written = {**written, "file": os.fspath(written["file"])}
    body = request_from(written)
    script = {key: value for key, value in body.items() if key != "lang" and value is not None}
    if not script.keys() & {"id", "source", "file"}:
        return SearchTemplate(source=body)
    match script:
        case {"id": str() | int() as stored, **rest} if not rest:
            return SearchTemplate(id=str(stored))
        case {"source": str() | dict() as inline, **rest} if not rest:
            return SearchTemplate(source=inline)
        case {"file": str() as name, **rest} if not rest:
            return _template_file(locate(name))
    raise InputError("give exactly one of `source`, `file` and the `id` of a stored template.")


def _template_file(path: Path) -> SearchTemplate:
    text = search_text(path)
    return script_in(text) or SearchTemplate(source=text)


def script_in(text: str) -> SearchTemplate | None:
    """The template inside a body for `_scripts` or `_search/template`, if the text is one."""
    with suppress(InputError):  # mustache need not be JSON
        match parse_json(text, "the template"):
            case {"script": {"source": str() | dict() as source}}:
                return SearchTemplate(source=source)
            case {"source": str() | dict() as source, **rest} if rest.keys() <= _SCRIPT_KEYS:
                return SearchTemplate(source=source)
    return None
