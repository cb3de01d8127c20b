"""OpenSearch as a process."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rankcheck.errors import SandboxError
from rankcheck.sandbox.child import spawn
from rankcheck.sandbox.node import LOOPBACK, version_when_ready, wait_for


def start_process(
    version: str, settings: Mapping[str, str], heap: str, say: Callable[[str], object], cleanup: ExitStack
) -> tuple[str, str]:
    """Start OpenSearch, and return its URL and exact version."""
    if sys.platform == "win32":
        raise SandboxError("OpenSearch cannot run as a process on Windows. Start Docker, or use WSL.")
    from rankcheck.sandbox.install import HOME, JAVA_HOME, installed

    try:
        prefix = installed(version, say)
        say(f"Starting OpenSearch {version}...")
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="rankcheck-node-")))
        _copy_config(prefix / HOME / "config", folder / "config")
        defaults = {
            "network.host": LOOPBACK,
            # The system picks free ports, and the node writes them to a file.
            "http.port": "0",
            "transport.port": "0",
            "node.portsfile": "true",
            "path.data": folder / "data",
            "path.logs": folder / "logs",
        }
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "OPENSEARCH_JAVA_HOME": prefix / JAVA_HOME,
            "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}",
            "OPENSEARCH_PATH_CONF": folder / "config",
            "OPENSEARCH_TMPDIR": folder,
        }
        options = [f"-E{name}={value}" for name, value in {**defaults, **settings}.items()]
        log = folder / "output.log"
        log.touch()
        user = _hand_over(folder)
        child = spawn([prefix / HOME / "bin/opensearch", *options], log, cleanup, env=environment, cwd=folder, **user)
    except OSError as error:
        raise SandboxError(
            f"Could not set up OpenSearch in {tempfile.gettempdir()}: {error}. Set TMPDIR to another place."
        ) from error

    def url_and_version() -> tuple[str, str]:
        url = "http://" + (folder / "logs/http.ports").read_text().split()[0]
        return url, version_when_ready(url)

    return wait_for(
        url_and_version, f"OpenSearch {version}", lambda: child.poll() is None, lambda: log.read_text(errors="replace")
    )


def _copy_config(source: Path, target: Path) -> None:
    shutil.copytree(source, target)
    # These would have Java write its logs into the shared installation.
    options = target / "jvm.options"
    options.write_text("\n".join(line for line in options.read_text().splitlines() if "logs/" not in line))


def _hand_over(folder: Path) -> dict[str, Any]:
    """OpenSearch refuses to run as root: give `folder` to nobody, and return the Popen options that run as them."""
    if os.geteuid() != 0:
        return {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    for path in [*folder.rglob("*"), folder]:
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
