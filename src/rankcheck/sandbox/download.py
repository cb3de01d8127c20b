"""Fetch OpenSearch and Java from conda-forge: `python download.py VERSION PREFIX CACHE`.

A program of its own, so that Ctrl-C can stop it at once, and it needs neither the caller's umask nor event loop.
"""

import asyncio
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def download(version: str, prefix: Path, cache: Path) -> None:
    records = await solve(
        ["conda-forge"],
        [f"opensearch {version}.*", "openjdk 21.*"],
        gateway=Gateway(cache_dir=cache / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=cache / "packages", show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(download(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
    except Exception as error:  # rattler's errors share no base class
        sys.exit(str(error))
