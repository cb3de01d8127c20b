"""The `_rank_eval` request in a file of Kibana Dev Tools or OpenSearch Dashboards requests."""

import json
import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from rankcheck.errors import InputError
from rankcheck.files import StrPath

_REQUEST_LINE = r"^[ \t]*(?:GET|POST|PUT|DELETE|HEAD|PATCH)[ \t]+(?P<url>\S+)"
_RANK_EVAL_LINE = re.compile(r"^[ \t]*(?:GET|POST) +(?:\S*/)?_rank_eval\b", re.MULTILINE | re.IGNORECASE)
_TOKEN = re.compile(
    rf'"""(?P<raw>[\s\S]*?)"""|(?P<string>"(?:[^"\\\n]|\\.)*+"?)|{_REQUEST_LINE}|(?:#|//).*|/\*[\s\S]*?(?:\*/|\Z)',
    re.MULTILINE | re.IGNORECASE,
)
_URL = re.compile(r"(?:https?://[^/]*)?/?(?:(?P<index>[^?]*?)/)?_rank_eval/?(?:\?(?P<options>.*))?")
_VARIABLE = re.compile(r"\$\{\w+\}")


class Snippet(NamedTuple):
    """`body` is plain JSON, each value on the line that it has in the file."""

    body: str
    target: str | None
    options: dict[str, str]


def find_snippet(text: str, path: StrPath) -> Snippet | None:
    if "_rank_eval" not in text or not _RANK_EVAL_LINE.search(text):
        return None
    urls: list[str] = []

    def plain(token: re.Match[str]) -> str:
        if token["url"]:
            urls.append(token["url"])
            return "\0"
        kept = token["string"] or ("" if token["raw"] is None else json.dumps(token["raw"], ensure_ascii=False))
        return kept + "\n" * token[0].count("\n")

    before, *bodies = _TOKEN.sub(plain, text.replace("\0", "")).split("\0")
    found, line = [], before.count("\n") + 1
    for url, body in zip(urls, bodies, strict=True):
        if parts := _URL.fullmatch(url):
            found.append((line, parts, body))
        line += body.count("\n")
    if not found:
        return None
    if len(found) > 1:
        lines = ", ".join(str(line) for line, _, _ in found)
        raise InputError(f"{path}: has a _rank_eval request on each of lines {lines}. Keep one in a file.")
    [(line, parts, body)] = found
    if not body.strip():
        raise InputError(f"{path}, line {line}: the _rank_eval request has no body. Paste it below this line.")
    for number, content in enumerate(body.split("\n"), line):
        # A rating's _index is bound anew anyway.
        if (variable := _VARIABLE.search(content)) and not content[: variable.start()].rstrip(' :"').endswith("_index"):
            raise InputError(f"{path}, line {number}: {variable[0]} is a Dev Tools variable. Write its value here.")
    return Snippet(
        "\n" * (line - 1) + body, unquote(parts["index"] or "") or None, dict(parse_qsl(parts["options"] or ""))
    )
