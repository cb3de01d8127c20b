"""pytest cuts the message of `assert change.passed, change` to 240 characters. This gives the rest back."""

from traceback import walk_tb

from rankcheck.comparison.model import Comparison
from rankcheck.runs.run import Run

# pytest keeps a little more than this of a message's start.
_KEPT = 100


def add_accounts(error: AssertionError) -> None:
    """Add, as a note, the whole text of each run or comparison that the error shows only in part."""
    *_, (frame, _line) = walk_tb(error.__traceback__)
    # A rewritten assertion keeps its operands among the locals, so even a result without a name is there.
    accounts = [str(value) for value in frame.f_locals.values() if isinstance(value, Run | Comparison)]
    shown = _unindented(str(error))
    for account in dict.fromkeys(accounts):
        if _unindented(account[:_KEPT]) in shown and _unindented(account) not in shown:
            error.add_note(f"\nIn full:\n{account}")


def _unindented(text: str) -> str:
    return " ".join(text.split())
