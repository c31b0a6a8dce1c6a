PYTHON ?= python3
BIN := .venv/bin
# More tables to judge the defaults and the search by: make bench TABLES="folder --skip 'x*'"
TABLES ?=

.PHONY: run test lint-js bench

run: .venv/.app
	$(BIN)/streamlit run streamlit_app.py

test: .venv/.dev lint-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

# Like the browser tests without Chromium, this is skipped without Node.js, except in CI.
ifeq ($(CI)$(shell command -v npm),)
lint-js:
	@echo "npm is not on PATH, so the JavaScript is not linted."
else
lint-js: node_modules/.package-lock.json
	npm run --silent lint
endif

bench: .venv/.dev
	$(BIN)/python -m benchmarks.training
	$(BIN)/python -m benchmarks.defaults $(TABLES)
	$(BIN)/python -m benchmarks.tuning $(TABLES)
	$(BIN)/python -m benchmarks.reading
	$(BIN)/python -m benchmarks.splitting
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.pages
	$(BIN)/python -m benchmarks.live
	$(BIN)/python -m benchmarks.load

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable .
	touch $@

.venv/.dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable ".[dev]"
	touch $@
