PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: test test-fast test-fresh demo lint setup

test: setup
	$(BIN)/pytest -n auto

# Without subprocesses, property tests, and the folders that run whole bundled protocols.
WHOLE := end_to_end protocols plugins/round_table plugins/exporters
test-fast: setup
	$(BIN)/pytest -n auto -m "not (slow or command or hypothesis)" $(WHOLE:%=--ignore=tests/%)

# The property tests, on examples that no earlier run has drawn.
test-fresh: setup
	HYPOTHESIS_PROFILE=fresh $(BIN)/pytest -n auto -m hypothesis

demo: setup
	$(BIN)/protorun run protocols/dual-llm.yaml --runtime local$(if $(MODEL),:$(MODEL)) < /dev/null

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-logo

setup: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[dev,local,mcp,postgres]"
	touch $@

include $(wildcard make/*.mk)
