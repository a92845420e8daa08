PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint dev bench

demo: .venv/installed
	$(BIN)/qforecast demo

# Three processes on two cores, because several tests wait for daemons.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

dev: .venv/installed
	$(BIN)/dagster dev

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev,cluster]"
	touch $@

# PyTorch is only the baseline, so it gets an environment of its own.
bench: .venv/installed .venv-bench/installed
	$(BIN)/python benchmarks/stages.py

.venv-bench/installed:
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet torch==2.13.0 sentence-transformers==6.3.0
	touch $@
