# Each target creates its environment, or updates it, when it has to.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
NOTEBOOKS ?= $(wildcard book/*.ipynb)
WORKERS ?= auto

# One thread a process: the workers already fill the cores.
ONE_THREAD := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 NUMBA_NUM_THREADS=1

# A local copy of the Fraser River file spares the download.
ifneq ($(wildcard ../shared/data/external),)
export LAGTOOLS_DATA ?= $(abspath ../shared/data/external)
endif

.PHONY: book test lab notebooks browser wheel-check bench

# --all, because a page that is not read again does not repeat its warnings.
book: $(INSTALLED)
	$(BIN)/jupyter-book build . --all --warningiserror --keep-going

# A notebook's cells stay on one worker. The notebooks are handed out first, as they take longest,
# and the short test files then even out the load.
test: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(ONE_THREAD) $(BIN)/pytest --nbval --nbval-current-env \
		--numprocesses $(WORKERS) --maxprocesses 8 --dist loadfile --no-loadscope-reorder

# --allow-root is for containers, which often have no other user.
lab: $(INSTALLED)
	$(BIN)/jupyter lab --allow-root book/welcome.ipynb

# For one chapter: make notebooks NOTEBOOKS=book/erd.ipynb
notebooks: $(INSTALLED)
	$(ONE_THREAD) LAGTOOLS_PROGRESS=0 $(BIN)/python tools/execute_notebooks.py $(NOTEBOOKS)

# Needs Chromium or Chrome on PATH.
browser: book
	$(BIN)/pytest checks/test_browser.py

wheel-check: $(INSTALLED)
	$(BIN)/pytest checks/test_install.py

# For some parts: make bench PARTS="speed accuracy"
bench: .venv-bench/.installed
	.venv-bench/bin/python -m benchmarks $(PARTS)
	.venv-bench/bin/python -m benchmarks.headlines

$(INSTALLED): requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

# The peers get an environment of their own: some are GPL, and they pin other versions.
.venv-bench/.installed: benchmarks/requirements.txt pyproject.toml
	test -x .venv-bench/bin/python || $(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet -r benchmarks/requirements.txt -e .
	touch $@
