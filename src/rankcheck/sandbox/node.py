"""What a container and a process have in common: settings in, and a wait for the first answer."""

import json
import time
from collections.abc import Callable, Mapping
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.request import ProxyHandler, build_opener

from rankcheck.errors import SandboxError

LOOPBACK = "127.0.0.1"
START_SECONDS = 180

T = TypeVar("T")


def node_settings(settings: Mapping[str, object]) -> dict[str, str]:
    """Settings as the engine reads them from its command line or environment."""

    def text(value: object) -> str:
        if isinstance(value, list | tuple):
            return ",".join(map(text, value))
        return value if isinstance(value, str) else json.dumps(value)

    return {name: text(value) for name, value in settings.items() if value is not None}


def version_when_ready(url: str) -> str:
    """The engine's version. Raises OSError or HTTPException until it can take an index."""

    def get(path: str) -> Any:
        # A proxy named in the environment could not reach our loopback.
        with build_opener(ProxyHandler({})).open(url + path, timeout=5) as response:
            return json.load(response)

    get("/_cluster/health?wait_for_status=yellow&timeout=1s")
    return str(get("/")["version"]["number"]).removesuffix("-SNAPSHOT")


def wait_for(probe: Callable[[], T], name: str, alive: Callable[[], bool], log: Callable[[], str]) -> T:
    """Repeat `probe` until it answers, or explain with the engine's own log why it never will."""
    deadline = time.monotonic() + START_SECONDS
    while alive() and time.monotonic() < deadline:
        try:
            return probe()
        except (OSError, HTTPException):
            time.sleep(0.1)
    outcome = f"did not answer within {START_SECONDS} s" if alive() else "stopped while starting"
    lines = [line for line in log().splitlines() if line.strip() and not line.lstrip().startswith(("at ", "... "))]
    ending = "\n".join(f"  {line[:500]}" for line in lines[-12:])
    raise SandboxError(
        f"{name} {outcome}. Check the settings, and that 1 GB of memory is free. Its log ends:\n{ending}"
    )
