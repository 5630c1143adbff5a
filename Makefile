PYTHON ?= python3
BIN := .venv/bin
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes \
	--custom-compile-command "make lock"

.PHONY: install run test lint simulate benchmark docs lock

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes -r requirements.txt -r requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

run: install
	$(BIN)/rocservice serve --demo

lock: install
	$(LOCK) pyproject.toml --extra production -o requirements.txt
	$(LOCK) --group dev -c requirements.txt -o requirements-dev.txt
