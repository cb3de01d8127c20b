"""One OpenSearch installation per user and version, kept in the temporary folder."""

import fcntl
import os
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from rankcheck.errors import SandboxError
from rankcheck.sandbox.child import spawn
from rankcheck.sandbox.lifetime import cleanup_stack

HOME = Path("libexec/opensearch")
JAVA_HOME = Path("lib/jvm")
_MANIFEST = "rankcheck-files.txt"


def installed(version: str, say: Callable[[str], object]) -> Path:
    """The folder that holds this version, downloaded now if need be."""
    prefix = _cache_folder() / f"opensearch-{version}"
    with cleanup_stack() as cleanup:
        lock = cleanup.enter_context(prefix.with_name(f"{prefix.name}.lock").open("w"))
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_whole(prefix):
            say(f"Downloading OpenSearch {version} and Java 21 from conda-forge into {prefix} (once)...")
            _install(version, prefix, cleanup)
    return prefix


def _cache_folder() -> Path:
    # Not under HOME: as root we run the engine as `nobody`, who cannot read that.
    folder = Path(tempfile.gettempdir()) / f"rankcheck-sandbox-{os.geteuid()}"
    with suppress(FileExistsError):
        folder.mkdir(0o755)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o022:
        raise SandboxError(
            f"{folder} is not a folder that only you can write to, so no program in it is safe to run. "
            "Remove it, or set TMPDIR to another place."
        )
    folder.chmod(0o755)
    return folder


def _is_whole(prefix: Path) -> bool:
    """An installation may have been interrupted, or thinned out since by a cleaner of temporary files."""
    manifest = prefix / _MANIFEST
    return manifest.exists() and all((prefix / name).exists() for name in manifest.read_text().splitlines())


def _install(version: str, prefix: Path, cleanup: ExitStack) -> None:
    scratch = prefix.with_name(f"{prefix.name}.partial")
    for leftover in (prefix, scratch):
        shutil.rmtree(leftover, ignore_errors=True)
    scratch.mkdir()
    cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
    log = scratch / "log"
    command: list[str | Path] = [
        sys.executable,
        "-P",
        Path(__file__).with_name("download.py"),
        version,
        prefix,
        scratch,
    ]
    child = spawn(command, log, cleanup, umask=0o022)
    while child.poll() is None:  # wait() would hold a lock that clean-up on SIGTERM needs
        time.sleep(0.1)
    if child.returncode:
        raise SandboxError(
            f"Could not download OpenSearch {version} from conda-forge: {log.read_text(errors='replace').strip()}\n"
            "Check the network and the free disk space, or start Docker to use Elasticsearch."
        )
    plugins = prefix / HOME / "plugins"  # the package lacks it, and the engine won't start without
    plugins.mkdir(exist_ok=True)
    plugins.chmod(0o755)
    files = (str(path.relative_to(prefix)) for path in prefix.rglob("*") if path.exists())
    (scratch / _MANIFEST).write_text("\n".join(files))
    (scratch / _MANIFEST).replace(prefix / _MANIFEST)
