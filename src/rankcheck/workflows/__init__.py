"""Whole jobs, which the command and the library both call."""
