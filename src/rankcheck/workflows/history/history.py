"""A history's folder: adding runs to it, and keeping its reference."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rankcheck.comparison.model import Comparison
from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.runs.run import Run
from rankcheck.suite.model import QuerySet
from rankcheck.wording import quoted
from rankcheck.workflows.history.entries import (
    Contents,
    Standing,
    forget_comparisons,
    read_comparison,
    read_entries,
    write_comparison,
    write_entry,
)
from rankcheck.workflows.history.reference_files import ReferenceFiles


class Latest(NamedTuple):
    """A history's newest run, with the comparison that it was given, or one with a reference accepted since."""

    run: Run
    comparison: Comparison | None
    problem: str | None  # why it was not compared
    reference: Run | None
    contents: Contents


class History:
    """The reference is the first complete run, until a run is significantly better or another is accepted.

    In a suite with no judgments, it is the last run that passed.
    """

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self._files = ReferenceFiles(self.folder)
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder}: is a file, and a history is a folder of runs. Name a folder.")

    def __repr__(self) -> str:
        return f"History({str(self.folder)!r})"

    def record(self, run: Run, comparer: Callable[[Run, Run], Comparison] | None = None) -> Run | Comparison:
        """Compare a run with the reference, and add it. Without a reference, the result is the run alone.

        `comparer(reference, run)` is `compare` by default, which cannot search a noisy ranking again.
        """
        from rankcheck.workflows.compare import compare

        reference, comparison = self.reference(run), None
        since = self._files.since(reference) if reference and run.queries else None
        try:
            if reference and since:
                comparison = since.annotated((comparer or compare)(since.baseline(reference, run), run))
        except InputError as error:
            mend = f"To start afresh from this run: `rankcheck accept {self.folder}`."
            raise InputError(*error.problems, mend) from None
        finally:
            # Also a run that could not be compared, so that it can be accepted.
            self.add(comparison.candidate if comparison else run, comparison)
        return comparison or run

    def reference(self, suite: QuerySet | Run | None = None) -> Run | None:
        """None until there is a complete run. Given a suite, refuses to stand in for a different one."""
        reference = self._files.load()
        if reference and suite is not None:
            self._files.check_same_suite(reference, suite)
        return reference

    def add(self, run: Run, comparison: Comparison | None = None) -> Path:
        """Store a run with the verdict of its comparison with the reference, which an improvement replaces."""
        with self._locked():
            # A gap is stored even where the reference is lost: it is how the history says so.
            reference = self.reference(run) if run.queries or run.complete else None
            self._files.update(reference, run, comparison)
            uncompared = Standing(reference=reference.created if reference else None)
            path = write_entry(self.folder, run, Standing.of(comparison) if comparison else uncompared)
            if comparison:
                write_comparison(path, comparison)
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
                self._files.check_same_suite(current, run)
            self._files.replace(run)
            forget_comparisons(self.folder)
        return run

    def contents(self) -> Contents:
        """Every run, without its bulk. Raises if there is none."""
        self._must_exist()
        entries, passed_over = read_entries(self.folder)
        if not entries:
            raise InputError(
                *passed_over,
                f"{self.folder}: holds no run. Add one with `rankcheck run SUITE --history {self.folder}`.",
            )
        # The suite is that of the first run that was added complete, and so became the reference.
        name = min(entries.values(), key=lambda entry: (not entry.complete, not entry.history)).name
        for path, entry in list(entries.items()):
            if entry.name != name and (entry.evaluated or entry.complete):
                passed_over.append(f"{path}: is a run of suite {quoted(entry.name)}, not {quoted(name)}. Move it away.")
                del entries[path]
        return Contents(entries, passed_over)

    def latest(self) -> Latest:
        from rankcheck.workflows.compare import compare

        contents = self.contents()
        run = self._newest_whole_run(contents)
        reference = comparison = problem = None
        try:
            reference = self.reference()
            comparison = read_comparison(next(reversed(contents.entries)), run)
            if comparison is None and reference and run.queries and reference.created != run.created:
                comparison = compare(self._files.since(reference).baseline(reference, run), run)
        except InputError as error:
            problem = str(error)
        if reference and not run.name:  # a gap left by a suite that could not be read
            run.name = reference.name
        return Latest(run, comparison, problem, reference, contents)

    def _newest_whole_run(self, contents: Contents) -> Run:
        """One whose bulk is damaged, which the listing does not read, is passed over too."""
        while True:
            path = next(reversed(contents.entries))
            try:
                return Run.load(path)
            except InputError as error:
                del contents.entries[path]
                contents.passed_over.append(str(error))
                if not contents.entries:
                    raise

    def _must_exist(self) -> None:
        if not self.folder.is_dir():
            raise InputError(f"{self.folder}: there is no such folder. Check the path.")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The system frees this lock when its holder dies, so a killed job leaves nothing stale."""
        from filelock import FileLock

        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock"):
                yield
        except OSError as error:
            raise InputError(f"{self.folder}: cannot be written: {error.strerror}. Choose another place.") from None
