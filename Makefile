PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

ifneq ($(wildcard ../shared/data),)
export ODOR_MIRROR ?= $(abspath ../shared/data)
endif

.PHONY: run test lint install

run: install
	$(BIN)/odor run
	$(BIN)/odor predict vanillin

test: lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder -m 'not slow'

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@command -v $(PYTHON) >/dev/null || { echo "odor-pipeline needs $(PYTHON); name yours with make PYTHON=..."; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
