"""Users' code passes strict mypy without any plugin: the examples of the docs, and plain dicts where YAML has them."""

import os
import subprocess
import sys

import pytest

from tests.support.pages import PAGES, ROOT, blocks

PLAIN_VALUES = """
from typing import assert_type

import rankcheck
from rankcheck import Case, Engine, Run, Suite, compare, evaluate, sandbox

grades: dict[str, int] = {"a": 2, "b": 0}
floors: dict[str, int] = {"mrr@10": 1}
case = Case(id="tea", query="tea", ratings=grades, expect={"within": {"a": 1}})
suite = Suite(index="shop", request={"size": 1}, cases=[case], metrics=("mrr@10",), gate={"at_least": floors})
run = evaluate(suite, search=lambda case: [("a", 0.5)])
assert_type(run, Run)
assert compare(run, run, gate={"max_drop": 0.1}).passed
assert_type(rankcheck.__version__, str)


def start() -> None:
    with sandbox() as engine:
        assert_type(engine, Engine)
"""
# It must be refused, or mypy did not see our types.
WRONG = 'from rankcheck import Case\n\nCase(id="tea", ratigns={})\n'


def test_plain_values_work():
    exec(PLAIN_VALUES, {})


@pytest.mark.slow
def test_strict_mypy_passes_what_users_write(tmp_path):
    programs = {"plain_values": PLAIN_VALUES, "wrong": WRONG}
    for page in PAGES:
        # A page's examples may build on one another.
        programs[f"page_{page.stem}"] = "\n".join(blocks(page, "python"))
    for name, program in programs.items():
        (tmp_path / f"{name}.py").write_text(program, encoding="utf-8")
    # Errors inside other packages are hidden from users too.
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "--no-error-summary", "."]
    environment = os.environ | {"MYPYPATH": str(ROOT / "src")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    faulty = {line.partition(":")[0] for line in done.stdout.splitlines() if ": error:" in line}
    assert faulty == {"wrong.py"}, done.stdout + done.stderr
