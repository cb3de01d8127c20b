"""Check a test's runs against the baselines that are committed beside it."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from rankcheck.comparison.model import Comparison
from rankcheck.errors import InputError
from rankcheck.pytest_plugin.baseline_file import portable, write_baseline
from rankcheck.runs.run import Run
from rankcheck.suite.rules import Gate
from rankcheck.wording import count, printable, quoted
from rankcheck.workflows.compare import compare

_UPDATE = "`pytest --rankcheck-update`"
_LONGEST_NAME = 80


class Baseline:
    """What the `rankcheck_baseline` fixture gives."""

    def __init__(self, test_file: Path, test_name: str, *, update: bool, note: Callable[[str], object]) -> None:
        self._folder = test_file.parent / "baselines" / test_file.stem
        self._test_name, self._update, self._note = test_name, update, note
        self._names: set[str] = set()
        self._unnamed = 0

    def check(
        self,
        run: Run,
        name: str | None = None,
        *,
        metrics: Sequence[str] | None = None,
        gate: Gate | Mapping[str, object] | None = None,
    ) -> Comparison:
        """Fail the test unless `run` passes against its baseline. With `--rankcheck-update`, it becomes the baseline.

        `name` tells the checks of one test apart. `metrics` and `gate` are as for `compare`.
        """
        __tracebackhide__ = True
        if not isinstance(run, Run):
            raise TypeError(f"check() takes a Run, such as cluster.evaluate(suite), not a {type(run).__name__}.")
        path = self._path(name)
        shown = printable(os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path))
        if not run.complete:
            raise AssertionError(f"An incomplete run can neither pass nor become the baseline {shown}.\n{run}")
        if self._update:
            self._write(run, path, shown)
        elif not path.exists():
            raise AssertionError(f"There is no baseline at {shown}. Write it with {_UPDATE}, and commit it.\n{run}")
        try:
            change = compare(Run.load(path), portable(run), metrics=metrics, gate=gate)
        except InputError as error:
            raise AssertionError(f"{error}\nTo replace the baseline {shown}, run {_UPDATE}.") from None
        if not change.passed:
            raise AssertionError(f"{change}\n{_advice(change, shown)}")
        if change.verdict == "improved":
            self._note(f"Search is better than {shown}. To hold it to that, run {_UPDATE}.")
        if added := change.only_in_candidate:
            self._note(f"{shown} lacks {count(len(added), 'query')} of the run. To compare every query, run {_UPDATE}.")
        return change

    def _path(self, name: str | None) -> Path:
        if name is None:
            self._unnamed += 1
            name = str(self._unnamed) if self._unnamed > 1 else ""
        if name in self._names:
            raise ValueError(f"Two checks of this test have the name {quoted(name)}. Give each its own.")
        self._names.add(name)
        parts = [*self._test_name.split("::", self._test_name.partition("[")[0].count("::")), name]
        return self._folder / f"{'.'.join(_file_name(part) for part in parts if part)}.json"

    def _write(self, run: Run, path: Path, shown: str) -> None:
        existed = path.exists()
        if write_baseline(run, path):
            self._note(f"{'Updated' if existed else 'Wrote'} {shown}: {str(run).splitlines()[0]}")


def _advice(change: Comparison, shown: str) -> str:
    if change.broken_rules and change.broken_rules == change.candidate.broken_rules:
        return "The run breaks the suite's own rules, which no new baseline can mend."
    return f"The baseline is {shown}. If the change is intended, run {_UPDATE} and commit the file."


def _file_name(text: str) -> str:
    """Safe on every file system, also one that ignores case. Two texts never share a name."""
    if len(text) <= _LONGEST_NAME and re.fullmatch(r"Test[A-Za-z0-9_]*|[a-z0-9_\[\]-]+", text):
        return text
    readable = re.sub(r"[^A-Za-z0-9_\[\]-]+", "_", text)[:_LONGEST_NAME]
    return f"{readable}-{sha256(text.encode(errors='replace')).hexdigest()[:8]}"
