"""Hits, their scoring, and the run that stores both."""
