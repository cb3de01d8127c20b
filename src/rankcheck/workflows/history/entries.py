"""The runs in a history's folder, each with how it fared."""

import gzip
import uuid
from datetime import UTC
from pathlib import Path
from typing import NamedTuple, Self

import orjson
from pydantic import AwareDatetime

from rankcheck.comparison.model import Comparison, Verdict
from rankcheck.errors import InputError
from rankcheck.files import read_bytes, write_atomically
from rankcheck.runs.run import BrokenRule, Run, RunSummary
from rankcheck.runs.target import Stored

# Beside the newest run. A second look at two runs could not give its repeats or its causes again.
_COMPARISON = ".comparison.json.gz"


class Standing(Stored):
    """How a run fared when it was added. All but `reference` are its comparison's, and unset if it had none."""

    verdict: Verdict | None = None
    reference: AwareDatetime | None = None  # when the reference of that time was made
    passed: bool | None = None
    complete: bool | None = None
    label: str | None = None
    summary: str | None = None
    broken_rules: list[BrokenRule] = []
    overlap: float | None = None  # the mean

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        return cls(
            verdict=comparison.verdict,
            reference=comparison.baseline.created,
            passed=comparison.passed,
            complete=comparison.complete,
            label=comparison.label,
            summary=comparison.summary,
            broken_rules=comparison.broken_rules,
            overlap=comparison.overlap.mean,
        )


class Entry(RunSummary):
    history: Standing | None = None  # None in a run that was copied into the folder

    @property
    def gate_passed(self) -> bool:
        standing = self.history or Standing()
        if standing.passed is None:
            return self.passed and standing.verdict != "regressed"
        return standing.passed


class Contents(NamedTuple):
    entries: dict[Path, Entry]  # oldest first
    passed_over: list[str]  # a sentence for each file that is damaged or of another suite


def read_entries(folder: Path) -> Contents:
    entries, passed_over = {}, []
    for path in sorted(folder.glob("[!.]*.json")):
        try:
            entries[path] = Entry.load(path)
        except InputError as error:
            passed_over.append(str(error))
    return Contents(dict(sorted(entries.items(), key=lambda item: item[1].created)), passed_over)


def write_entry(folder: Path, run: Run, standing: Standing) -> Path:
    path = folder / f"{run.created.astimezone(UTC):%Y-%m-%dT%H%M%S.%fZ}-{uuid.uuid4().hex[:6]}.json"
    write_atomically(path, _with_key(run, "history", standing))
    return path


def write_comparison(entry: Path, comparison: Comparison) -> None:
    """Only the newest is kept."""
    write_packed(entry.with_suffix(_COMPARISON), _with_key(comparison, "baseline", comparison.baseline))
    for older in _comparisons(entry.parent)[:-1]:
        older.unlink()


def read_comparison(entry: Path, run: Run) -> Comparison | None:
    """None where it is not kept, or is damaged."""
    try:
        return Comparison.model_validate(orjson.loads(read_bytes(entry.with_suffix(_COMPARISON))) | {"candidate": run})
    except (InputError, ValueError):
        return None


def forget_comparisons(folder: Path) -> None:
    for path in _comparisons(folder):
        path.unlink()


def write_packed(path: Path, data: bytes) -> None:
    write_atomically(path, gzip.compress(data, compresslevel=1, mtime=0))


def _comparisons(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"*{_COMPARISON}"))


def _with_key(model: Stored, key: str, value: Stored) -> bytes:
    return f'{model.model_dump_json().removesuffix("}")},"{key}":{value.model_dump_json()}}}\n'.encode()
