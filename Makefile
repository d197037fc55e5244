PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint manual docs reports benchmark

run: .venv/has-gdcheck
	$(BIN)/gdcheck run $(ARGS)

test: .venv/has-dev
	$(BIN)/python -c "from gdcheck.solvers.float64 import builds; builds.kernel(1)"
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

manual: .venv/has-dev
	$(BIN)/python -m sphinx --quiet --fail-on-warning docs build/manual

docs: .venv/has-gdcheck
	$(BIN)/gdcheck list --markdown > docs/catalogue.md

reports: .venv/has-gdcheck
	$(BIN)/gdcheck run errata --seed 0 --out reports/errata
	$(BIN)/gdcheck figures --out reports/figures

benchmark: .venv/has-benchmark
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks $(ARGS)

.venv/has-gdcheck: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -e .
	touch $@

.venv/has-%: .venv/has-gdcheck
	$(BIN)/pip install --quiet --disable-pip-version-check --prefer-binary -e ".[$*]"
	touch $@
