"""A file being read, and the problems and notes that reading it turns up."""

import io
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from rankcheck.errors import InputError
from rankcheck.files import StrPath, decode, read_bytes
from rankcheck.findings import Finding
from rankcheck.inputs.documents import parse_document, parse_json
from rankcheck.inputs.in_memory import InMemory, Readable
from rankcheck.inputs.kinds import foreign_bytes, foreign_text, looks_structured
from rankcheck.inputs.options import ReadOptions
from rankcheck.inputs.snippets import Snippet, find_snippet
from rankcheck.wording import quoted, suggestion

if TYPE_CHECKING:
    from rankcheck.inputs.yaml_text import Lines

MAX_PROBLEMS = 1000

# The keys that lead to a value of a JSON or YAML document.
Keys = tuple[str | int, ...]
Place = int | Keys  # or a line's number
Model = TypeVar("Model", bound=BaseModel)

_ADDRESS = re.compile(r"[^\s\",;@]{1,64}@[\w-]+\.[\w.-]+")
_FENCED = re.compile(r"\s*+```\w*+\n(.*)```\s*", re.DOTALL)
_AFTER_COMMENTS = re.compile(r"(?:\s*+//[^\n]*+)++\s*+([{\[].*)", re.DOTALL)


class InputFile:
    def __init__(self, file: Readable, data: bytes | None = None) -> None:
        self.path: StrPath
        self.frame = file.columns if isinstance(file, InMemory) else None
        if isinstance(file, InMemory):
            self.path, self.data = file.name, file.data
        else:
            self.path, self.data = file, read_bytes(file) if data is None else data
        self.options = ReadOptions()
        self.findings: list[Finding] = []
        self._problems: dict[str, int] = {}
        # What its reader finds out.
        self.headers: list[str] = []
        self.roles: dict[str, str] = {}  # the column that was taken for each
        self.weight_columns: list[str] = []  # those that look like weights, and are not used
        self.id_field = "_id"  # what the file says its document ids are
        self.holds_judgments = True  # and not queries alone
        self.is_sheet = False  # from `rankcheck unrated`
        self.ids_may_be_texts = False
        # Of a suite.
        self.named_files: list[Path] = []
        self.columns_read: dict[str, dict[str, str]] = {}  # the roles in each of those files

    def beside(self, name: str) -> Path:
        """A file that this one names."""
        self.named_files.append(Path(self.path).parent / Path(name).expanduser())
        return self.named_files[-1]

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    @cached_property
    def text(self) -> str:
        if cause := foreign_bytes(self.data):
            raise self.refusal(None, cause)
        text = decode(self.data, self.path)
        text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
        if pasted := _FENCED.fullmatch(text) or _AFTER_COMMENTS.fullmatch(text):
            text = "\n" * text.count("\n", 0, pasted.start(1)) + pasted[1]
        if cause := foreign_text(text):
            raise self.refusal(None, cause)
        return text

    @cached_property
    def snippet(self) -> Snippet | None:
        return find_snippet(self.text, self.path)

    @cached_property
    def is_json_lines(self) -> bool:
        return bool(re.match(r"\s*+\{.*\}[ \t]*\n\s*\{", self.text))

    @cached_property
    def is_structured(self) -> bool:
        """Whether it looks like JSON, YAML or a Dev Tools snippet."""
        return not self.is_workbook and (looks_structured(self.text) or self.snippet is not None)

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
        from rankcheck.inputs.yaml_text import Lines

        return Lines(self.snippet.body if self.snippet else self.text)

    def line(self, place: Place) -> int:
        if isinstance(place, int):
            return place
        if self.frame is not None:
            return int(place[0]) + 1
        if self.is_json_lines:
            return self.filled_lines[int(place[0]) if place else 0][0]
        return self._lines.of(place)

    def where(self, place: Place) -> str:
        return f"{'line' if self.frame is None else 'row'} {self.line(place)}"

    def problem(self, place: Place | None, message: str) -> None:
        """Record it and read on, so that one pass lists them all."""
        if place is None or not (self.data or self.frame):
            start, line = f"{self.path}", 0
        else:
            start, line = f"{self.path}, {self.where(place)}", self.line(place)
        self._problems[f"{start}: {_without_addresses(message)}"] = line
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

    def validated(self, model: type[Model], data: object, keys: Keys = ()) -> Model:
        """`data` as a model; or an error that gives each problem's line, and never a value, which may be secret."""
        try:
            return model.model_validate(data)
        except ValidationError as error:
            for item in error.errors(include_url=False):
                self.problem((*keys, *item["loc"]) or None, explain(model, item))
        raise InputError(*self.problems)


def _without_addresses(message: str) -> str:
    return _ADDRESS.sub("(an address)", message) if "@" in message else message


def explain(model: type[BaseModel], error: ErrorDetails) -> str:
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


def _models_in(annotation: object) -> Iterable[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in get_args(annotation) for model in _models_in(argument)]
