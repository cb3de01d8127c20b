"""A folder of runs of one suite, and the reference that each new run is held against."""

import gzip
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

from pydantic import AwareDatetime

from rankcheck.errors import InputError
from rankcheck.files import StrPath, write_atomically
from rankcheck.regression.comparison import Comparison, Verdict
from rankcheck.run import Run, RunSummary, Stored
from rankcheck.suite.model import Yardstick
from rankcheck.wording import quoted

# A whole copy, not a pointer, so that pruning old runs cannot take the reference away.
REFERENCE = "reference.json.gz"


class Standing(Stored):
    """How a run fared when it was added."""

    verdict: Verdict | None = None  # None if it was not compared
    reference: AwareDatetime | None = None  # when the reference of that time was made


class Entry(RunSummary):
    history: Standing | None = None  # None in a run that was copied into the folder


class Contents(NamedTuple):
    entries: dict[Path, Entry]  # oldest first
    passed_over: list[str]  # a sentence for each file that is damaged or of another suite


class History:
    """The reference is the first complete run, until a run is significantly better or another is accepted."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self._reference = self.folder / REFERENCE
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder}: is a file, and a history is a folder of runs. Name a folder.")

    def __repr__(self) -> str:
        return f"History({str(self.folder)!r})"

    def record(self, run: Run, comparer: Callable[[Run, Run], Comparison] | None = None) -> Run | Comparison:
        """Compare a run with the reference, and add it. Without a reference, the result is the run alone."""
        from rankcheck.regression.compare import compare

        reference, comparison = self.reference(run), None
        try:
            comparison = (comparer or compare)(reference, run) if reference and run.queries else None
        except InputError as error:
            mend = f"To start afresh from this run: `rankcheck accept {self.folder}`."
            raise InputError(*error.problems, mend) from None
        finally:
            # Also a run that could not be compared, so that it can be accepted.
            self.add(comparison.candidate if comparison else run, comparison)
        return comparison or run

    def reference(self, suite: Yardstick | Run | None = None) -> Run | None:
        """None until there is a complete run. Given a suite, refuses to stand in for a different one."""
        path = self._reference_file()
        if path is None:
            return None
        try:
            reference = Run.load(path)
        except InputError:
            raise self._lost("is damaged") from None
        if suite is not None:
            self._check_same_suite(reference, suite)
        return reference

    def add(self, run: Run, comparison: Comparison | None = None) -> Path:
        """Store a run with the verdict of its comparison with the reference, which an improvement replaces."""
        stamp = f"{run.created.astimezone(UTC):%Y-%m-%dT%H%M%S.%fZ}"
        path = self.folder / f"{stamp}-{uuid.uuid4().hex[:6]}.json"
        with self._locked():
            # A gap is stored even where the reference is lost: it is how the history says so.
            reference = self.reference(run) if run.queries or run.complete else None
            against = comparison.baseline if comparison else reference
            standing = Standing(
                verdict=comparison.verdict if comparison else None, reference=against.created if against else None
            )
            # If another job has moved the reference meanwhile, this run beat one that no longer counts.
            improved = reference and standing.verdict == "improved" and standing.reference == reference.created
            if run.complete and (improved or reference is None):
                self._set_reference(run)
            elif reference and not self._reference.exists():
                self._set_reference(reference)
            head = run.to_json().rstrip().removesuffix(b"}")
            write_atomically(path, head + b',"history":' + standing.model_dump_json().encode() + b"}\n")
        return path

    def accept(self, run: Run | StrPath | None = None) -> Run:
        """Make a run the reference: by default the latest complete one. A file may be named as it is in the folder."""
        if run is None:
            entries = self.contents().entries
            run = max(entries, key=lambda path: (entries[path].complete, entries[path].created))
        if not isinstance(run, Run):
            run = Run.load(self.folder / run if not Path(run).exists() and (self.folder / run).exists() else run)
        if not run.complete:
            raise InputError(
                f"The run of {run.created:%Y-%m-%d %H:%M %Z} is incomplete, so it cannot be the reference. "
                "Name a complete run, or measure again."
            )
        self._must_exist()
        with self._locked():
            try:
                current = self.reference()
            except InputError:
                current = None  # accepting is the mend for a lost reference
            if current:
                self._check_same_suite(current, run)
            self._set_reference(run)
        return run

    def contents(self) -> Contents:
        """Every run, without its bulk. Raises if there is none."""
        self._must_exist()
        entries, passed_over = self._read()
        if not entries:
            raise InputError(
                *passed_over,
                f"{self.folder}: holds no run. Add one with `rankcheck run SUITE --history {self.folder}`.",
            )
        # The suite is that of the first run that was added complete, and so became the reference.
        name = min(entries.values(), key=lambda entry: (not entry.complete, not entry.history)).name
        for path, entry in list(entries.items()):
            if entry.name != name and entry.evaluated:
                passed_over.append(f"{path}: is a run of suite {quoted(entry.name)}, not {quoted(name)}. Move it away.")
                del entries[path]
        return Contents(entries, passed_over)

    def _must_exist(self) -> None:
        if not self.folder.is_dir():
            raise InputError(f"{self.folder}: there is no such folder. Check the path.")

    def _read(self) -> Contents:
        entries, passed_over = {}, []
        for path in sorted(self.folder.glob("[!.]*.json")):
            try:
                entries[path] = Entry.load(path)
            except InputError as error:
                passed_over.append(str(error))
        return Contents(dict(sorted(entries.items(), key=lambda item: item[1].created)), passed_over)

    def _reference_file(self) -> Path | None:
        if self._reference.exists():
            return self._reference
        complete = {path: entry for path, entry in self._read().entries.items() if entry.complete}
        if self._reference.exists():  # another job wrote it while the folder was being read
            return self._reference
        if any(entry.history for entry in complete.values()):
            raise self._lost("is gone")
        return next(iter(complete), None)

    def _lost(self, how: str) -> InputError:
        # Falling back on another run could turn a standing regression green.
        return InputError(
            f"{self._reference}: the history's reference {how}, so no run can be held against it. "
            f"Restore the file, or choose the reference again with `rankcheck accept {self.folder} RUN`."
        )

    def _check_same_suite(self, reference: Run, suite: Yardstick | Run) -> None:
        if isinstance(suite, Run):
            texts = {id_: query.text for id_, query in (suite.queries | suite.failures).items()}
        else:
            texts = {case.id: case.query for case in suite.cases}
        shared = sum(id_ in texts and texts[id_] == query.text for id_, query in reference.queries.items())
        if suite.name != reference.name:
            cause = f"is the history of suite {quoted(reference.name)}, not of {quoted(suite.name)}"
        elif texts and not shared:
            cause = "is the history of other queries: its reference has none of this suite's"
        else:
            return
        raise InputError(f"{self.folder}: {cause}. Give each suite a folder of its own.")

    def _set_reference(self, run: Run) -> None:
        write_atomically(self._reference, gzip.compress(run.to_json(), compresslevel=1, mtime=0))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The system frees this lock when its holder dies, so a killed job leaves nothing stale."""
        import fcntl

        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock = os.open(self.folder / ".lock", os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise InputError(f"{self.folder}: cannot be written: {error.strerror}. Choose another place.") from None
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        finally:
            os.close(lock)
