"""The `rankcheck` command: arguments, one library call, an exit code."""

from rankcheck.cli.app import main

__all__ = ["main"]
