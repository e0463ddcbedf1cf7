PYTHON ?= python3
BIN = .venv/bin
# Developers get the extras, and every package at its tested version. Readers get the package alone,
# with only NumPy and SciPy pinned, since the stored numbers depend on those.
READER = .venv/installed
DEV = .venv/installed-dev
BENCH = .venv/installed-bench
# Two tests run at a time, so each gets one BLAS thread.
PYTEST = OMP_NUM_THREADS=1 $(BIN)/pytest

.PHONY: lab figures notebooks book test test-long test-browser test-book test-install lint bench

lab: $(READER)
	$(BIN)/jupyter lab notebooks/00_start_here.ipynb --notebook-dir .

figures: $(READER)
	$(BIN)/rmtlib figures

notebooks: $(DEV)
	$(BIN)/python tools/build_notebooks.py

book: $(DEV)
	PYTHONPATH=tools $(BIN)/python book/build.py

test: $(DEV)
	$(PYTEST) -n 2

test-long: $(DEV)
	$(PYTEST) tests -m long -n 2 --dist load

test-browser: $(DEV)
	$(PYTEST) tests -m browser

test-book: book
	$(PYTEST) tests -m book

test-install: $(DEV)
	$(BIN)/pytest tests -m install

lint: $(DEV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check --exclude '*.md'
	$(BIN)/mypy
	$(BIN)/python tools/check_docstrings.py

bench: $(BENCH) .peers/freealg@0.12.2 .peers/scikit-rmt@2.1.1
	for name in peers rank weighted reliability interfaces; do $(BIN)/python tests/benchmarks/$$name.py || exit; done

$(READER): PINS = $(shell grep -E '^(numpy|scipy)==' constraints.txt)
$(DEV) $(BENCH): PINS = --constraint constraints.txt
$(DEV): EXTRAS = [dev]
$(BENCH): EXTRAS = [dev,bench]
$(READER) $(DEV) $(BENCH): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile $(PINS) --editable ".$(EXTRAS)"
	touch $(READER) $@

.peers/%:
	$(PYTHON) -m venv $@.partial --clear
	$@.partial/bin/python -m pip install --quiet $(subst @,==,$*)
	mv $@.partial $@
