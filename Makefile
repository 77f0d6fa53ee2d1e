PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup demo lint test test-editors vsix

setup: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --only-binary=:all: --editable '.[dev]'
	touch $@

demo: $(READY)
	$(BIN)/infill complete --in-prefix 'def is_even(number):\n    return number %' --in-suffix '\n'

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -m 'not editor'
