"""Run the command inside the test process."""

import json
from typing import NamedTuple

import pytest


class Result(NamedTuple):
    code: int
    stdout: str
    stderr: str

    def json(self):
        return json.loads(self.stdout)


@pytest.fixture
def cli(capsys):
    """`cli("run", path, env={...})` returns `.code`, `.stdout`, `.stderr` and `.json()`."""

    def run(*args, env=None):
        from rankcheck.cli import main

        capsys.readouterr()
        with pytest.MonkeyPatch.context() as patch:
            for name, value in (env or {}).items():
                patch.setenv(name, str(value))
            code = main([str(arg) for arg in args])
        return Result(code, *capsys.readouterr())

    return run
