PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: test demo lint setup

test: setup
	$(BIN)/pytest -n auto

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
	$(BIN)/pip install --quiet --editable ".[dev,local,postgres]"
	touch $@

include $(wildcard make/*.mk)
