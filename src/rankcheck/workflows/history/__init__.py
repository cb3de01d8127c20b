"""A folder of runs of one suite, and the reference that each new run is held against."""

from rankcheck.workflows.history.entries import Contents, Entry, Standing
from rankcheck.workflows.history.history import History, Latest
from rankcheck.workflows.history.reference_files import REFERENCE

__all__ = ["REFERENCE", "Contents", "Entry", "History", "Latest", "Standing"]
