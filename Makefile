PYTHON ?= $(shell command -v python3.11 || command -v python3.12 || command -v python3.13 || echo python3)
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
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 14) else \
	  "odor-pipeline needs Python 3.11 to 3.13, not %d.%d: gensim has no build for 3.14. Try `make PYTHON=python3.13`." \
	  % sys.version_info[:2])'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
