"""What kind of file something is, by its first bytes or lines."""

import re
from itertools import islice

_AS_TABLE = "Save it as CSV or JSON Lines, or read it with pandas and give the DataFrame to the library."
_BY_MAGIC = {
    b"ARROW1\0": f"an Arrow or Feather file. {_AS_TABLE}",
    b"SQLite format 3\0": f"an SQLite database. {_AS_TABLE}",
    b"%PDF-": "a PDF. Export the table as CSV.",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard. Unpack it, or pack it with gzip.",
    b"\xfd7zXZ": "packed with xz. Unpack it, or pack it with gzip.",
    b"version https://git-lfs": "a Git LFS pointer, and not the file itself. Run `git lfs pull`.",
}
_CURL = re.compile(
    r"(?:\s*+#.*+)*+\s*+(?:\$ )?curl(?:\.exe)?\s+(?:\\\s+)?(?:-|[\"']?(?:https?://|localhost|\$|\S+:\d))"
)
_HTML = re.compile(r"\s*+<(?:!doctype html|html)", re.IGNORECASE)
_CONTENT_LINE = re.compile(r"^[ \t]*+[^#\s].*", re.MULTILINE)
_JSON_OR_MARKED_YAML = re.compile(r"""\s*(?:\{|\[\s*(?:[\[\]{"'\d]|$)|---|%YAML)""")
_YAML_LINE = re.compile(r"""- |\s*["']?[\w$-]+["']?:(?:\s|$)|[^\t]*:\s*(?:$|[\[{])""")


def foreign_bytes(data: bytes) -> str | None:
    """What a file seems to be, and the mend, if it is of a kind that is not read."""
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:1000]):
        return f"seems to be a Parquet file. {_AS_TABLE}"
    return next((f"seems to be {kind}" for magic, kind in _BY_MAGIC.items() if data.startswith(magic)), None)


def foreign_text(text: str) -> str | None:
    if _CURL.match(text):
        return "seems to be a curl command. Keep only its JSON body, which follows -d."
    return "seems to be a web page. Download the file itself." if _HTML.match(text) else None


def top_lines(text: str) -> list[str]:
    """The first that are neither blank nor comments."""
    return [line[0][:2000] for line in islice(_CONTENT_LINE.finditer(text), 20)]


def looks_structured(text: str) -> bool:
    """Whether it is JSON or YAML. A list of queries may start with "error: timeout" or "[draft] terms"."""
    top = top_lines(text)
    if not top or _JSON_OR_MARKED_YAML.match(top[0]):
        return bool(top)
    like_yaml = sum(1 for line in top if _YAML_LINE.match(line) or line[0] in " \t}]")
    return bool(_YAML_LINE.match(top[0])) and 2 * like_yaml > len(top)
