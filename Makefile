PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# Compiling every module of every package would double the time, so each is compiled when first used, and kept.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE
TEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal --durations 10

.PHONY: demo test test-slow test-long lint dev bench

demo: .venv/installed
	$(BIN)/qforecast demo

test: .venv/installed-dev
	$(TEST) -m "not slow and not long"

test-slow: .venv/installed-dev .venv/duckdb-1
	QFORECAST_TEST_OLD_DUCKDB=$(abspath .venv/duckdb-1) $(TEST) -m "slow and not long"

test-long: .venv/installed-dev
	$(TEST) -m long

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

dev: .venv/installed
	$(BIN)/dagster dev

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) -c constraints.txt -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) -c constraints.txt -e ".[dev,cluster]"
	touch .venv/installed $@

.venv/duckdb-1: .venv/installed-dev
	$(INSTALL) --no-deps --upgrade --target $@ duckdb==1.4.5
	touch $@

# PyTorch and BERTopic are only baselines, so they get an environment of their own.
bench: .venv/installed .venv-bench/installed
	$(BIN)/python benchmarks/stages.py
	PYTHONPATH=. $(BIN)/python benchmarks/first_run.py
	PYTHONPATH=. $(BIN)/python benchmarks/at_scale.py
	PYTHONPATH=. $(BIN)/python benchmarks/dated_map.py .venv-bench/bin/python

.venv-bench/installed:
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet torch==2.16.0 sentence-transformers==6.3.0 bertopic==0.17.4
	touch $@
