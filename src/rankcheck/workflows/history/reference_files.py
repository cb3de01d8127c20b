"""The two files that hold a history's reference, and what has happened since."""

from pathlib import Path

from rankcheck.comparison.model import Comparison
from rankcheck.errors import InputError
from rankcheck.files import read_bytes
from rankcheck.runs.run import Run
from rankcheck.suite.model import QuerySet
from rankcheck.wording import quoted
from rankcheck.workflows.history.entries import read_entries, write_packed
from rankcheck.workflows.history.since import SinceReference

# A whole copy, not a pointer, so that pruning old runs cannot take the reference away.
REFERENCE = "reference.json.gz"
SINCE_REFERENCE = "since-reference.json.gz"


class ReferenceFiles:
    """Whoever writes through this holds the folder's lock."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._reference, self._since = folder, folder / REFERENCE, folder / SINCE_REFERENCE

    def load(self) -> Run | None:
        if (path := self._find()) is None:
            return None
        try:
            reference = Run.load(path)
        except InputError:
            raise self._lost(self._reference, "is damaged") from None
        # An earlier release could make a run without a single hit the reference.
        return reference if reference.complete else None

    def since(self, reference: Run) -> SinceReference:
        nothing = SinceReference(reference=reference.created)
        try:
            since = SinceReference.model_validate_json(read_bytes(self._since)) if self._since.exists() else nothing
        except ValueError:
            raise self._lost(self._since, "is damaged") from None
        return since if since.reference == reference.created else nothing

    def replace(self, run: Run, given_up: dict[str, float] | None = None) -> None:
        write_packed(self._reference, run.to_json())
        self._save(SinceReference(reference=run.created, given_up=given_up or {}))

    def update(self, reference: Run | None, run: Run, comparison: Comparison | None) -> None:
        """For a run that is being added."""
        if reference and not self._reference.exists():
            self.replace(reference)
        if not run.complete:
            return
        if reference is None:
            self.replace(run)
            return
        since = self.since(reference)
        if comparison and comparison.baseline.created != reference.created:
            comparison = None  # another job has moved the reference meanwhile
        if comparison and since.replaces(reference, comparison):
            self.replace(run, since.given_up_with(comparison))
        else:
            self._save(since.after(reference, run, comparison))

    def check_same_suite(self, reference: Run, suite: QuerySet | Run) -> None:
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
        raise InputError(f"{self._folder}: {cause}. Give each suite a folder of its own.")

    def _save(self, since: SinceReference) -> None:
        write_packed(self._since, since.model_dump_json().encode())

    def _find(self) -> Path | None:
        """In a folder of runs that were only saved there, the first complete one stands in."""
        if self._reference.exists():
            return self._reference
        complete = {path: entry for path, entry in read_entries(self._folder).entries.items() if entry.complete}
        if self._reference.exists():  # another job wrote it while the folder was being read
            return self._reference
        if any(entry.history for entry in complete.values()):
            raise self._lost(self._reference, "is gone")
        return next(iter(complete), None)

    def _lost(self, path: Path, how: str) -> InputError:
        # Falling back on another run could turn a standing regression green.
        return InputError(
            f"{path}: the history's reference {how}, so no run can be held against it. "
            f"Restore the file, or choose the reference again with `rankcheck accept {self._folder} RUN`."
        )
