"""Fixtures and helpers. They reach an engine over raw HTTP, never through the code under test."""
