"""A file past the limit is refused within less memory than it would take."""

import gzip
import os
import subprocess
import sys

import pytest

from rankcheck.files import MAX_BYTES

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
from rankcheck.cli import main
sys.exit(main())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on the address space")
@pytest.mark.parametrize(
    ("verb", "packed"), [("validate", False), ("score", False), pytest.param("validate", True, marks=pytest.mark.slow)]
)
def test_under_a_cap_of_one_gigabyte(write, verb, packed):
    if packed:
        path = write(gzip.compress(bytes(1 << 24)) * ((MAX_BYTES >> 24) + 1))
    else:
        os.truncate(path := write("query,doc_id,rank\n"), MAX_BYTES + 1)
    files = [path] if verb == "validate" else [write("1 0 a 1", "qrels"), path]
    done = subprocess.run([sys.executable, "-c", CAPPED, verb, *files], capture_output=True, text=True)
    assert done.returncode == 2 and "more than the limit of 1,024 MB" in done.stderr
