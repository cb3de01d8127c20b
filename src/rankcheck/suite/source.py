"""A file being read, and the problems and notes that reading it turns up."""

import io
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from rankcheck.errors import InputError
from rankcheck.files import StrPath, decode, read_bytes
from rankcheck.findings import Finding
from rankcheck.suite.documents import parse_document, parse_json
from rankcheck.suite.snippets import Snippet, find_snippet
from rankcheck.wording import quoted, suggestion

if TYPE_CHECKING:
    from rankcheck.suite.yaml_text import Lines

MAX_PROBLEMS = 1000

# A line number, or the keys that lead to a value of a JSON or YAML document.
Place = int | tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

_ADDRESS = re.compile(r"[^\s\",;@]{1,64}@[\w-]+\.[\w.-]+")
_FENCED = re.compile(r"\s*+```\w*+\n(.*)```\s*", re.DOTALL)
_AFTER_COMMENTS = re.compile(r"(?:\s*+//[^\n]*+)++\s*+([{\[].*)", re.DOTALL)
_COMMENTS = r"(?:\s*+#.*+)*+\s*+"
_STRUCTURED = re.compile(_COMMENTS + r"""(?:[{\[]|---|%YAML|(?:- +)?["']?[\w$-]+["']?:(?:\s|$))""")


class Source:
    def __init__(self, path: StrPath, data: bytes | None = None) -> None:
        self.path = path
        self.data = read_bytes(path) if data is None else data
        self.id_field = "_id"  # what the file says its document ids are
        self.findings: list[Finding] = []
        self.named_files: list[Path] = []
        self._problems: dict[str, int] = {}

    def beside(self, name: str) -> Path:
        """A file that this one names."""
        self.named_files.append(Path(self.path).parent / Path(name).expanduser())
        return self.named_files[-1]

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    @cached_property
    def text(self) -> str:
        text = decode(self.data, self.path)
        text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
        if pasted := _FENCED.fullmatch(text) or _AFTER_COMMENTS.fullmatch(text):
            return "\n" * text.count("\n", 0, pasted.start(1)) + pasted[1]
        return text

    @cached_property
    def snippet(self) -> Snippet | None:
        return find_snippet(self.text, self.path)

    @cached_property
    def is_json_lines(self) -> bool:
        return bool(re.match(r"\s*+\{.*\}[ \t]*\n\s*\{", self.text))

    @property
    def is_structured(self) -> bool:
        """Whether it looks like JSON, YAML or a Dev Tools snippet."""
        return not self.is_workbook and bool(_STRUCTURED.match(self.text) or self.snippet)

    @cached_property
    def document(self) -> Any:
        """The parsed content. JSON Lines give a list."""
        if self.is_json_lines:
            return [parse_json(line, self.path, number) for number, line in self.filled_lines]
        return parse_json(self.snippet.body, self.path) if self.snippet else parse_document(self.text, self.path)

    @cached_property
    def filled_lines(self) -> list[tuple[int, str]]:
        return [(number, line) for number, line in enumerate(self.text.split("\n"), 1) if line.strip()]

    @cached_property
    def _lines(self) -> "Lines":
        from rankcheck.suite.yaml_text import Lines

        return Lines(self.snippet.body if self.snippet else self.text)

    def line(self, place: Place) -> int:
        if isinstance(place, int):
            return place
        if self.is_json_lines:
            return self.filled_lines[int(place[0]) if place else 0][0]
        return self._lines.of(place)

    def problem(self, place: Place | None, message: str) -> None:
        """Record it and read on, so that one pass lists them all."""
        line = 0 if place is None else self.line(place)
        self._problems[f"{self.path}{f', line {line}' if line else ''}: {_without_addresses(message)}"] = line
        if len(self._problems) >= MAX_PROBLEMS:
            raise InputError(*self.problems, f"{self.path}: reading stopped after {MAX_PROBLEMS:,} problems.")

    def refusal(self, place: Place | None, message: str) -> InputError:
        """The error for a problem that ends the reading."""
        self.problem(place, message)
        return InputError(*self.problems)

    @property
    def problems(self) -> list[str]:
        return sorted(self._problems, key=self._problems.__getitem__)

    def check(self) -> None:
        if self._problems:
            raise InputError(*self.problems)

    def note(self, code: str, message: str) -> None:
        finding = Finding(code=code, message=f"{self.path}: {_without_addresses(message)}")
        if finding not in self.findings:
            self.findings.append(finding)

    def validated(self, model: type[Model], data: Any, keys: tuple[str | int, ...] = ()) -> Model:
        """`data` as a model; or an error that gives each problem's line, and never a value, which may be secret."""
        try:
            return model.model_validate(data)
        except ValidationError as error:
            for item in error.errors(include_url=False):
                self.problem((*keys, *item["loc"]) or None, explain(model, item))
        raise InputError(*self.problems)


def _without_addresses(message: str) -> str:
    return _ADDRESS.sub("(an address)", message) if "@" in message else message


def explain(model: type[BaseModel], error: Any) -> str:
    """One of pydantic's errors as a sentence."""
    keys = [key for key in error["loc"] if key != "[key]"]
    if error["type"] == "extra_forbidden":
        known = _keys_at(model, keys[:-1])
        mend = suggestion(str(keys[-1]).lower(), known) or f" Choose from {', '.join(known)}."
        return f"{quoted(keys[-1])} is not a key here.{mend}"
    name = ".".join(map(str, keys))
    if error["type"] == "missing":
        return f"{name} is missing. Add it."
    cause = re.sub(r"^Value error, | or instance of \w+| after validation", "", error["msg"]).rstrip(".")
    return f"{name}: {cause}." if name else f"{cause}."


def _keys_at(model: type[BaseModel], keys: Sequence[str | int]) -> list[str]:
    for key in keys:
        if key in model.model_fields:
            model = next(iter(_models_in(model.model_fields[str(key)].annotation)), model)
    return [str(field.validation_alias or name) for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> Iterable[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in get_args(annotation) for model in _models_in(argument)]
