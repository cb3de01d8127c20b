"""A sheet of the hits that have no judgment. Filled in, it is a judgments file."""

from rankcheck.report.unrated.sheet import SheetInUseError, check_sheet, unrated_table, write_unrated

__all__ = ["SheetInUseError", "check_sheet", "unrated_table", "write_unrated"]
