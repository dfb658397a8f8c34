PYTHON ?= $(shell command -v python3.11 || echo python3)
BIN := .venv/bin

ifneq ($(wildcard ../shared/data),)
export ODOR_MIRROR ?= $(abspath ../shared/data)
endif

.PHONY: run test lint install

run: install
	$(BIN)/odor run
	$(BIN)/odor predict vanillin

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
