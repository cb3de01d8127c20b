"""Suites: what to ask, of which index, and what the right answers are."""
