"""A child process that cannot outlive us."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

# The child's input is a pipe that only we hold. However we die, it closes, and the subshell kills the whole group.
_TETHERED = 'exec 3<&0; (read _ <&3; kill -s KILL 0) & exec "$@" </dev/null 3<&-'


def spawn(command: Sequence[str | Path], log: Path, cleanup: ExitStack, **options: Any) -> "subprocess.Popen[bytes]":
    with log.open("wb") as output:
        child = subprocess.Popen(
            ["/bin/sh", "-c", _TETHERED, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
            **options,
        )
    cleanup.callback(_kill, child)
    return child


def _kill(child: "subprocess.Popen[bytes]") -> None:
    with child, suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
