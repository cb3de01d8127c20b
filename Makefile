PYTHON ?= python3

.PHONY: demo test lint bench

demo: .venv-demo/ready
	.venv-demo/bin/rankcheck demo

test: .venv-test/ready
	.venv-test/bin/pytest -m "not browser" $(ARGS)

lint: .venv-lint/ready
	.venv-lint/bin/ruff check .
	.venv-lint/bin/ruff format --check .
	.venv-lint/bin/mypy
	.venv-lint/bin/lint-imports

bench: .venv-bench/ready
	.venv-bench/bin/python benchmarks/run.py $(ARGS)

.venv-bench/ready: GROUPS = --group benchmark
.venv-test/ready: GROUPS = --group test
.venv-lint/ready: GROUPS = --group lint

# pip reads dependency groups from 25.1 on.
.venv-%/ready: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet "pip>=25.1"
	$(@D)/bin/python -m pip install --quiet --editable ".[sandbox]" $(GROUPS)
	touch $@
